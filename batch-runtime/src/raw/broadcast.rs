//! Running a broadcast, into its destinations or into a new array.
//!
//! Contract: the operands are settled for the very walk that the loop takes, over shapes that were checked to fit.

use std::mem::{MaybeUninit, needs_drop};

use super::computed::Integers;
use super::kernel::assemble;
use super::operands::{Operands, Written};
use super::space::Space;
use super::vector::Spread;
use crate::array::collect::Collects;
use crate::array::shape::{Layout, Shape, are_column_major, misfit};
use crate::array::spacing::{Copied, Spacing};
use crate::array::walk::{Spot, Walk};
use crate::kernel::exit::{Exits, Flow};
use crate::kernel::{Carried, SentElement, Shared};
use crate::nest::variables::nest;
use crate::reduce::Reducer;
use crate::schedule::cutoff::Site;
use crate::schedule::options::Options;
use crate::view::lent::Lent;

/// A broadcast of at most `N` operands that is ready to run. `NESTED` says that its expression has loops.
pub struct Broadcast<A, G, K, const N: usize, const NESTED: bool> {
    operands: A,
    reducer: G,
    kernel: K,
}

/// Puts a broadcast together. `kernel` gets the operands at one element, the partial of any reduction, and whether it
/// is compiled with a fused multiply-add.
#[inline(always)]
pub fn broadcast<const N: usize, const NESTED: bool, A, G, K, R>(
    operands: A,
    reducer: G,
    kernel: K,
) -> Broadcast<A, G, K, N, NESTED>
where
    A: Operands,
    G: Reducer,
    K: Fn(Lent<'_, A::View>, &mut G::Partial, bool) -> R,
{
    Broadcast { operands, reducer, kernel }
}

impl<A, G, K, const N: usize, const NESTED: bool> Broadcast<A, G, K, N, NESTED>
where
    A: Operands + Spread,
    G: Reducer,
    K: Fn(Lent<'_, A::View>, &mut G::Partial, bool),
{
    /// Checks the shapes, and runs it.
    #[inline(always)]
    #[track_caller]
    pub fn run(mut self, site: &Site, options: Options) -> G::Partial
    where
        K: Shared,
        G: Shared + Reducer<Partial: Carried>,
    {
        if const { A::IS_FLAT } {
            let positions = Integers::between(0, common_length(&self.operands), false);
            // SAFETY: slices of one length are walked densely from their starts.
            unsafe { self.operands.settle(&mut || Some(0)) };
            // SAFETY: likewise.
            unsafe { self.over(positions, site, options) }
        } else {
            let layouts = layouts::<N>(&self.operands);
            let walk = Walk::new(&layouts, &Shape::common(&layouts), G::LANES);
            let mut starts = (0..N).map(|number| walk.dense_from(number));
            // SAFETY: the walk is made from these operands.
            unsafe { self.operands.settle(&mut || starts.next().flatten()) };
            // SAFETY: likewise.
            unsafe { self.over(walk, site, options) }
        }
    }

    /// # Safety
    ///
    /// The operands are settled for this walk.
    #[inline(always)]
    #[track_caller]
    unsafe fn over<S: Space<Item: Spot>>(self, walk: S, site: &Site, options: Options) -> G::Partial
    where
        K: Shared,
        G: Shared + Reducer<Partial: Carried>,
    {
        let Self { operands, reducer, kernel } = self;
        if walk.len() == 0 {
            return reducer.identity();
        }
        let mut unordered = ();
        let whole = assemble::<NESTED, 0, _, _, _, _, _, _, _, _, _>(
            walk,
            nest(()),
            operands,
            || (),
            &mut unordered,
            reducer,
            &Exits::NONE,
            #[inline(always)]
            move |spot, view, point, (), (), partial| {
                // SAFETY: the loop gives each chunk's view the spots of that chunk.
                unsafe { A::seek(view.0, &spot, &mut 0) };
                kernel(view, partial, point.fuses());
                Flow::Next
            },
        );
        whole.run::<false>(site, options).1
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
        K: Fn(Lent<'_, A::View>, &mut (), bool) -> T + Shared,
    {
        if const { A::IS_FLAT } {
            let len = common_length(&self.operands);
            return C::shaped(self.elements(len, len, site, options), &[len], false);
        }
        let layouts = layouts::<N>(&self.operands);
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
    fn elements<T: SentElement>(self, len: usize, axes: impl Spacing, site: &Site, options: Options) -> Vec<T>
    where
        K: Fn(Lent<'_, A::View>, &mut (), bool) -> T + Shared,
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
        axes: impl Spacing,
        wrap: impl Fn(T) -> U + Sync,
        site: &Site,
        options: Options,
    ) where
        K: Fn(Lent<'_, A::View>, &mut (), bool) -> T + Shared,
    {
        let Self { operands, kernel, .. } = self;
        // SAFETY: the caller's promise.
        let result = unsafe { Written::new("the result", slots.as_mut_ptr(), axes) };
        let whole = broadcast::<N, NESTED, _, _, _, _>(
            (result, operands),
            (),
            #[inline(always)]
            move |views, partial, fuses| {
                let (result, operands) = views.split();
                *{ result }.open(&mut ()) = wrap(kernel(operands, partial, fuses))
            },
        );
        whole.run(site, options);
    }
}

#[inline(always)]
fn layouts<const N: usize>(operands: &impl Operands) -> [Option<Layout<'_>>; N] {
    let (mut layouts, mut number) = ([None; N], 0);
    operands.layouts(&mut |layout| {
        layouts[number] = layout;
        number += 1;
    });
    layouts
}

/// The length of operands that are all slices. Without any, there is one element.
#[inline(always)]
#[track_caller]
fn common_length(operands: &impl Operands) -> usize {
    let (mut first, mut other) = (None, None);
    operands.layouts(&mut |layout| {
        if let Some(Layout { name, shape: &[len], .. }) = layout
            && first.get_or_insert((name, len)).1 != len
        {
            other.get_or_insert((name, len));
        }
    });
    if let Some(((first, len), (other, other_len))) = first.zip(other) {
        misfit(first, &[len], other, &[other_len]);
    }
    first.map_or(1, |(_, len)| len)
}
