//! A broadcast without a destination: its result is a new `Vec`, or an ndarray array if an operand is one.

use std::mem::{MaybeUninit, needs_drop};

use super::destination::{SentElement, Written};
use super::elements::{Axes, Copied};
use super::shape::{self, Layout, Shape};
use super::{Broadcast, Operands};
use crate::arg::Lent;
use crate::kernel::Shared;
use crate::schedule::cutoff::Site;
use crate::schedule::options::Options;

/// The kind of operands among which there is no array.
#[derive(Clone, Copy, Default)]
pub struct NoArray;

/// The kind of operands whose arrays are slices, or a user's own.
#[derive(Clone, Copy, Default)]
pub struct Flat;

/// The kind of two groups of operands together.
pub trait Join<K>: Sized {
    /// That kind.
    type Joined: Default;

    /// Makes it.
    #[inline(always)]
    fn __batch_join(self, _: K) -> Self::Joined {
        Self::Joined::default()
    }
}

impl<K: Default> Join<K> for NoArray {
    type Joined = K;
}

impl Join<NoArray> for Flat {
    type Joined = Self;
}

impl Join<Self> for Flat {
    type Joined = Self;
}

/// A kind that says what the new array is.
#[diagnostic::on_unimplemented(
    message = "no operand of this `broadcast!` is an array, so its result has no shape",
    note = "use a slice, a `Vec`, an ndarray array or a `batch::Array`; for the elements of a `[T; N]`, write `a[..]`"
)]
pub trait Collects {
    /// The new array.
    type Array<T>;
    /// Whether it may be column-major.
    const HAS_LAYOUT: bool = false;
    /// Gives the elements their shape.
    fn shaped<T>(elements: Vec<T>, shape: &[usize], is_column_major: bool) -> Self::Array<T>;
}

#[diagnostic::do_not_recommend]
impl Collects for Flat {
    type Array<T> = Vec<T>;

    #[inline(always)]
    fn shaped<T>(elements: Vec<T>, _: &[usize], _: bool) -> Vec<T> {
        elements
    }
}

impl<A: Operands, K, const N: usize, const NESTED: bool> Broadcast<A, (), K, N, NESTED> {
    /// Runs it into a new array, which counts as one of the `N` operands.
    #[inline(always)]
    #[track_caller]
    pub fn collect<C: Collects<Array<T> = R>, T: SentElement, R>(
        self,
        _kind: C,
        site: &Site,
        options: Options,
    ) -> R
    where
        K: Fn(Lent<'_, A::View>, &mut ()) -> T + Shared,
    {
        if const { A::IS_FLAT } {
            let len = shape::common_length(&self.operands);
            return C::shaped(self.elements(len, len, site, options), &[len], false);
        }
        let layouts = shape::layouts::<N>(&self.operands);
        let (shape, is_column_major) = (Shape::common(&layouts), C::HAS_LAYOUT && are_column_major(&layouts));
        let shape = shape.lengths();
        let step = |axis: usize| {
            let faster = if is_column_major { &shape[..axis] } else { &shape[axis + 1..] };
            faster.iter().product::<usize>() as isize
        };
        let axes = Copied::new((0..shape.len()).map(|axis| (shape[axis], step(axis))));
        C::shaped(self.elements(shape.iter().product(), axes, site, options), shape, is_column_major)
    }

    /// The `len` elements, in the order of `axes`, which cover `0..len` once.
    #[inline(always)]
    #[track_caller]
    fn elements<T: SentElement>(self, len: usize, axes: impl Axes, site: &Site, options: Options) -> Vec<T>
    where
        K: Fn(Lent<'_, A::View>, &mut ()) -> T + Shared,
    {
        if const { needs_drop::<T>() } {
            // After a panic, the elements made so far are dropped.
            let mut slots: Vec<Option<T>> = std::iter::repeat_with(|| None).take(len).collect();
            // SAFETY: the axes cover the slots once.
            unsafe { self.fill(&mut slots, axes, Some, site, options) };
            slots.into_iter().map(|slot| slot.expect("a broadcast makes every element")).collect()
        } else {
            let mut elements = Vec::with_capacity(len);
            // SAFETY: likewise.
            unsafe {
                self.fill(&mut elements.spare_capacity_mut()[..len], axes, MaybeUninit::new, site, options)
            };
            // SAFETY: `fill` has returned, so it has written every slot.
            unsafe { elements.set_len(len) };
            elements
        }
    }

    /// # Safety
    ///
    /// Each index within the axes leads to a different slot.
    #[inline(always)]
    #[track_caller]
    unsafe fn fill<T, U: Send>(
        self,
        slots: &mut [U],
        axes: impl Axes,
        wrap: impl Fn(T) -> U + Sync,
        site: &Site,
        options: Options,
    ) where
        K: Fn(Lent<'_, A::View>, &mut ()) -> T + Shared,
    {
        let Self { operands, kernel, .. } = self;
        // SAFETY: the caller's promise.
        let result = unsafe { Written::new("the result", slots.as_mut_ptr(), axes) };
        let whole = super::broadcast::<N, NESTED, _, _, _, _>(
            (result, operands),
            (),
            #[inline(always)]
            move |views, partial| {
                let (result, operands) = views.split();
                *{ result }.open(&mut ()) = wrap(kernel(operands, partial))
            },
        );
        whole.run(site, options);
    }
}

/// Whether some operands are column-major, and none is row-major.
fn are_column_major(layouts: &[Option<Layout<'_>>]) -> bool {
    let mut orders = layouts.iter().flatten().filter_map(|layout| {
        let mut steps = layout.shape.iter().zip(layout.steps).filter(|&(&len, &step)| len > 1 && step != 0);
        Some(steps.next()?.1.unsigned_abs() < steps.next_back()?.1.unsigned_abs())
    });
    orders.next() == Some(true) && orders.all(|is_column_major| is_column_major)
}

#[cfg(feature = "ndarray")]
pub use dimensioned::Dimensioned;

#[cfg(feature = "ndarray")]
mod dimensioned {
    use std::marker::PhantomData;

    use ndarray::{Array, DimMax, Dimension, ShapeBuilder};

    use super::{Collects, Flat, Join, NoArray};

    /// The kind of operands among which are ndarray's arrays, of at most this dimension.
    #[derive(Default)]
    pub struct Dimensioned<D>(PhantomData<D>);

    impl<D: Dimension> Join<NoArray> for Dimensioned<D> {
        type Joined = Self;
    }

    impl<D: Dimension> Join<Flat> for Dimensioned<D> {
        type Joined = Self;
    }

    impl<D: Dimension> Join<Dimensioned<D>> for Flat {
        type Joined = Dimensioned<D>;
    }

    impl<D: Dimension + DimMax<E>, E: Dimension> Join<Dimensioned<E>> for Dimensioned<D> {
        type Joined = Dimensioned<<D as DimMax<E>>::Output>;
    }

    #[diagnostic::do_not_recommend]
    impl<D: Dimension> Collects for Dimensioned<D> {
        type Array<T> = Array<T, D>;
        const HAS_LAYOUT: bool = true;

        #[track_caller]
        fn shaped<T>(elements: Vec<T>, shape: &[usize], is_column_major: bool) -> Array<T, D> {
            assert!(
                D::NDIM.is_none_or(|rank| rank == shape.len()),
                "broadcast: the result has shape {shape:?}, with more axes than any ndarray operand; give it a destination"
            );
            let mut dimension = D::zeros(shape.len());
            dimension.slice_mut().copy_from_slice(shape);
            Array::from_shape_vec(dimension.set_f(is_column_major), elements)
                .expect("the elements fill the shape")
        }
    }
}
