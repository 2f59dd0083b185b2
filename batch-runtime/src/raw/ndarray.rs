//! ndarray's arrays as spaces, as written arrays and as operands of a broadcast.
//!
//! It is compiled once for each version of ndarray.
//!
//! Contract: those of [`Space`], [`Row`] and [`Elements`]. They hold because a view that can be written has its
//! elements to itself, and none of them twice.

use std::marker::PhantomData;

use super::version::{
    Array, ArrayBase, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dim, Dimension, NdProducer, RawDataClone,
    RawViewRepr, RemoveAxis, ShapeBuilder,
};

use super::version::iter::{AxisChunksIter, AxisChunksIterMut, Lanes, LanesMut};
use crate::array::Storage;
use crate::array::placement::Stride;
use crate::index::extent::{Counters, Extent, MAX_AXES, Progression, for_each_axis, one_counter};
use crate::index::int::Int;
use crate::index::interval::Interval;
use crate::index::ticks::Odometer;
use crate::raw::cells::Strided;
use crate::raw::dense::RowMajor;
use crate::raw::operands::{Elements, ElementsMut};
use crate::raw::parts::{FromPart, Part};
use crate::raw::rows::{Row, entered};
use crate::raw::space::{Flat, Space};
use crate::view::indexed::Indexed;

/// A shared or an exclusive borrow of `T`s.
///
/// # Safety
///
/// What it makes may be made and used on any thread.
pub unsafe trait Borrow {
    /// The type of an element.
    type Element;
    /// How a raw view of this kind holds its elements.
    type Raw: RawDataClone<Elem = Self::Element>;
    /// A view with this kind of borrow.
    type View<D: Dimension>;
    /// # Safety
    ///
    /// The element is borrowed in this way, and no other exclusive reference to it is made.
    unsafe fn element(element: *mut Self::Element) -> Self;
    /// # Safety
    ///
    /// As for `element`, for each element of the view.
    unsafe fn view<D: Dimension>(raw: ArrayBase<Self::Raw, D>) -> Self::View<D>;
}

macro_rules! borrow {
    ($bound:ident, $view:ident, $pointer:ty, $deref:ident $(, $mutable:tt)?) => {
        // SAFETY: the bound is the one under which this kind of reference is `Send`.
        unsafe impl<'a, T: $bound> Borrow for &'a $($mutable)? T {
            type Element = T;
            type Raw = RawViewRepr<$pointer>;
            type View<D: Dimension> = $view<'a, T, D>;

            #[inline(always)]
            unsafe fn element(element: *mut T) -> Self {
                // SAFETY: the caller's promise.
                unsafe { &$($mutable)? *element }
            }

            #[inline(always)]
            unsafe fn view<D: Dimension>(raw: ArrayBase<Self::Raw, D>) -> $view<'a, T, D> {
                // SAFETY: the caller's promise.
                unsafe { raw.$deref() }
            }
        }
    };
}

borrow!(Sync, ArrayView, *const T, deref_into_view);
borrow!(Send, ArrayViewMut, *mut T, deref_into_view_mut, mut);

/// Answers `iter`, `axis_iter` and their kin for an array that is borrowed as `B`.
pub struct StandIn<B: Borrow, D> {
    raw: ArrayBase<B::Raw, D>,
    borrow: PhantomData<B>,
}

impl<'a, T: Sync, D: Dimension> StandIn<&'a T, D> {
    #[inline]
    pub(crate) fn shared(view: ArrayView<'a, T, D>) -> Self {
        Self { raw: view.raw_view(), borrow: PhantomData }
    }
}

impl<'a, T: Send, D: Dimension> StandIn<&'a mut T, D> {
    #[inline]
    pub(crate) fn exclusive(mut view: ArrayViewMut<'a, T, D>) -> Self {
        Self { raw: view.raw_view_mut(), borrow: PhantomData }
    }
}

macro_rules! lanes {
    ($borrow:ty, $bound:ident, $lanes:ident, $rows:ident, $columns:ident $(, $mutable:tt)?) => {
        impl<'a, T: $bound, D: Dimension> StandIn<$borrow, D> {
            /// Its rows, or else its columns.
            #[inline]
            pub(crate) fn lanes(self, are_rows: bool) -> $lanes<'a, T, D::Smaller> {
                // SAFETY: the stand-in has this borrow, and is used up.
                let $($mutable)? view = unsafe { <$borrow>::view(self.raw) };
                let lanes = if are_rows { view.$rows() } else { view.$columns() };
                // SAFETY: lanes hold a view of their own, of the elements that are borrowed for `'a`.
                unsafe { std::mem::transmute::<$lanes<'_, T, D::Smaller>, $lanes<'a, T, D::Smaller>>(lanes) }
            }
        }
    };
}

lanes!(&'a T, Sync, Lanes, rows, columns);
lanes!(&'a mut T, Send, LanesMut, rows_mut, columns_mut, mut);

/// The views at each index of one axis.
pub struct Subviews<B: Borrow, D> {
    array: StandIn<B, D>,
    axis: Axis,
    count: usize,
}

// SAFETY: `Borrow` lets views go to any thread.
unsafe impl<B: Borrow, D: RemoveAxis> Flat for Subviews<B, D> {
    type Item = B::View<D::Smaller>;
    const REPEATS: bool = true;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline]
    unsafe fn at(&self, position: u64) -> Self::Item {
        // SAFETY: views at different indices are disjoint, and each is asked for once.
        unsafe { B::view(self.array.raw.clone().index_axis_move(self.axis, position as usize)) }
    }
}

/// The elements of an array in logical order, with their indices if `INDEXED`.
pub struct ArrayItems<B: Borrow, D, const INDEXED: bool> {
    origin: *mut B::Element,
    rank: usize,
    /// The axes, padded at the front.
    counts: [u64; MAX_AXES],
    steps: [isize; MAX_AXES],
    borrow: PhantomData<(B, D)>,
}

impl<B: Borrow, D: Dimension> StandIn<B, D> {
    #[inline]
    #[track_caller]
    pub(crate) fn subviews(self, axis: Axis) -> Subviews<B, D> {
        Subviews { count: self.raw.len_of(axis), array: self, axis }
    }

    #[inline]
    pub(crate) fn elements<const INDEXED: bool>(self) -> ArrayItems<B, D, INDEXED> {
        let (mut counts, mut steps, mut at) = ([1; MAX_AXES], [0; MAX_AXES], MAX_AXES);
        for (&len, &step) in self.raw.shape().iter().zip(self.raw.strides()).rev() {
            if !INDEXED && at < MAX_AXES && (len == 1 || step == steps[at] * counts[at] as isize) {
                counts[at] *= len as u64;
            } else {
                assert!(at > 0, "batch: a header takes an array of at most {MAX_AXES} axes");
                at -= 1;
                (counts[at], steps[at]) = (len as u64, step);
            }
        }
        ArrayItems {
            origin: self.raw.as_ptr().cast_mut(),
            rank: MAX_AXES - at,
            counts,
            steps,
            borrow: PhantomData,
        }
    }
}

/// A place in [`ArrayItems`].
#[derive(Clone, Copy)]
pub struct ArrayCursor {
    digits: Odometer<MAX_AXES>,
    /// The offset of its element from the origin.
    element: isize,
    position: u64,
}

impl<B: Borrow, D: Dimension, const INDEXED: bool> ArrayItems<B, D, INDEXED> {
    #[inline]
    fn cursor(&self, digits: Odometer<MAX_AXES>, position: u64) -> ArrayCursor {
        let element = digits.0.iter().zip(self.steps).map(|(&digit, step)| digit as isize * step).sum();
        ArrayCursor { digits, element, position }
    }

    #[inline(always)]
    fn index(&self, cursor: &ArrayCursor, offset: u64) -> Counters {
        let (rank, mut index) = (D::NDIM.unwrap_or(self.rank), [0; MAX_AXES]);
        for_each_axis!(axis < rank => {
            index[axis] = (cursor.digits.0[MAX_AXES - rank + axis] + if axis + 1 == rank { offset } else { 0 }) as i64;
        });
        index
    }
}

macro_rules! array_items {
    ($indexed:literal, $item:ty, |$this:ident, $cursor:ident, $offset:ident, $element:ident| $make:expr) => {
        // SAFETY: `Borrow` lets elements go to any thread. Each position has its own element and its own index.
        unsafe impl<B: Borrow, D: Dimension> Space for ArrayItems<B, D, $indexed> {
            type Item = $item;
            type Cursor = ArrayCursor;
            const REPEATS: bool = true;
            const OWNS_ITEMS: bool = false;
            const GROUPS: usize = 1;
            const HAS_ROWS: bool = true;

            #[inline]
            fn len(&self) -> u128 {
                self.counts.iter().product::<u64>().into()
            }

            #[inline]
            fn seek(&self, position: u64) -> ArrayCursor {
                self.cursor(Odometer::at(position, self.counts), position)
            }

            #[inline(always)]
            fn run(&self, cursor: &ArrayCursor) -> u64 {
                cursor.digits.run(self.counts)
            }

            #[inline]
            fn advance(&self, cursor: &mut ArrayCursor, by: u64) {
                cursor.digits.advance(by, self.counts);
                *cursor = self.cursor(cursor.digits, cursor.position + by);
            }

            #[inline(always)]
            unsafe fn item(&self, $cursor: &ArrayCursor, $offset: u64) -> $item {
                let $this = self;
                let at = $cursor.element + $offset as isize * $this.steps[MAX_AXES - 1];
                // SAFETY: the element is in the array, and each is asked for once.
                let $element = unsafe { B::element($this.origin.wrapping_offset(at)) };
                $make
            }

            #[inline(always)]
            fn counters(&self, _: usize, cursor: &ArrayCursor, offset: u64) -> Counters {
                if $indexed && D::NDIM != Some(1) {
                    self.index(cursor, offset)
                } else {
                    one_counter((cursor.position + offset) as i64)
                }
            }

            #[inline]
            fn extent(&self, _: usize) -> Option<Extent> {
                let mut axes = [Progression::default(); MAX_AXES];
                for (axis, &count) in axes.iter_mut().zip(&self.counts[MAX_AXES - self.rank..]) {
                    *axis = Progression { first: 0, step: 1, count };
                }
                ($indexed && D::NDIM != Some(1)).then_some(Extent { rank: self.rank, axes })
            }

            #[inline(always)]
            fn counter_type(_: usize, axis: usize) -> Option<Interval> {
                if $indexed && axis < D::NDIM? { usize::VALUES } else { None }
            }
        }
    };
}

array_items!(false, B, |this, cursor, offset, element| element);
array_items!(true, (D::Pattern, B), |this, cursor, offset, element| {
    let (counters, mut index) = (this.index(cursor, offset), D::zeros(D::NDIM.unwrap_or(this.rank)));
    for_each_axis!(axis < index.ndim() => index[axis] = counters[axis] as usize);
    (index.into_pattern(), element)
});

#[inline(always)]
fn strides<'a>(shape: &'a [usize], steps: &'a [isize]) -> impl ExactSizeIterator<Item = Stride> + 'a {
    shape.iter().zip(steps).map(|(&len, &step)| Stride { first: 0, len, step })
}

macro_rules! storage {
    ($type:ty $(, $data:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<'a, T: Send + 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> Storage<'a> for $type {
            type Key = D;
            type Cells = Strided<'a, T, usize>;

            #[inline]
            #[track_caller]
            fn cells(&'a mut self) -> Self::Cells {
                // A shared array copies its elements here, so its strides are read afterwards.
                let mut view = self.view_mut();
                let origin = view.as_mut_ptr();
                // SAFETY: a mutable view borrows its elements exclusively, and none of them twice.
                unsafe { Strided::new(origin, strides(view.shape(), view.strides())) }
            }
        }
    };
}

storage!(ArrayBase<S, D>, S);
with_array_ref!(storage!(super::version::ArrayRef<T, D>););

macro_rules! row {
    ($type:ty) => {
        // SAFETY: an owned array or a mutable view has its elements to itself, and none of them twice.
        #[diagnostic::do_not_recommend]
        unsafe impl<T, const N: usize> Row<N> for $type
        where
            Dim<[usize; N]>: Dimension,
        {
            type Element = T;

            #[inline(always)]
            unsafe fn len_of(row: *mut Self, axis: usize) -> usize {
                // SAFETY: the row is live, and nobody writes to its header.
                unsafe { &*row }.shape()[axis]
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn element(row: *mut Self, name: &'static str, index: &[i64]) -> *mut T {
                // SAFETY: the row is live, and nobody writes to its header.
                let row = unsafe { &*row };
                let mut offset = 0;
                for_each_axis!(axis < N => {
                    let stride = Stride { first: 0, len: row.shape()[axis], step: row.strides()[axis] };
                    offset += stride.offset(name, index[axis]);
                });
                // The header holds a raw pointer with write access, of which this is a copy.
                row.as_ptr().cast_mut().wrapping_offset(offset)
            }
        }
    };
}

entered!([const N: usize] Array<T, Dim<[usize; N]>>, N where Dim<[usize; N]>: Dimension);
entered!([const N: usize] ArrayViewMut<'_, T, Dim<[usize; N]>>, N where Dim<[usize; N]>: Dimension);
row!(Array<T, Dim<[usize; N]>>);
row!(ArrayViewMut<'_, T, Dim<[usize; N]>>);

/// The kind of operands among which are ndarray's arrays, of at most this dimension.
#[derive(Default)]
pub struct Dimensioned<D>(PhantomData<D>);

macro_rules! elements {
    ($type:ty $(, $data:ident)?) => {
        // SAFETY: these are ndarray's own shape and strides.
        unsafe impl<'a, T: 'a, D: Dimension $(, $data: Data<Elem = T>)?> Elements<'a> for $type {
            type Element = T;
            type Axes = (&'a [usize], &'a [isize]);
            type Kind = Dimensioned<D>;

            #[inline]
            fn elements(&'a self) -> (*const T, Self::Axes) {
                (self.as_ptr(), (self.shape(), self.strides()))
            }
        }

        // SAFETY: an array that can be written has its elements to itself, and none of them twice.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> ElementsMut<'a> for $type {
            #[inline]
            fn elements_mut(&'a mut self) -> (*mut T, Self::Axes) {
                // A shared array copies its elements here, so its strides are read afterwards.
                let origin = self.view_mut().as_mut_ptr();
                (origin, Self::elements(self).1)
            }
        }
    };
}

elements!(ArrayBase<S, D>, S);
with_array_ref!(elements!(super::version::ArrayRef<T, D>););

macro_rules! row_major {
    ($type:ty $(, $data:ident)?) => {
        impl<'a, T: Sync + 'a, $($data: Data<Elem = T>,)? L, X, const N: usize> Indexed<'a, $type, L, X>
        where
            Dim<[usize; N]>: Dimension,
        {
            /// The argument for its elements. As an inherent method, it is found before the one for other types.
            #[inline(always)]
            pub fn __batch_row_major(&self) -> RowMajor<'a, T, X, N> {
                let array = self.array;
                // SAFETY: these are ndarray's own shape and strides, and the array is shared for `'a`.
                unsafe { RowMajor::of(array.as_ptr(), array.shape(), array.strides()) }
            }
        }
    };
}

row_major!(ArrayBase<S, Dim<[usize; N]>>, S);
with_array_ref!(row_major!(super::version::ArrayRef<T, Dim<[usize; N]>>););

/// The chunks along one axis.
pub struct Slabs<B: Borrow, D> {
    /// The first, as which all but the last are shaped, and the last.
    ends: Option<[ArrayBase<B::Raw, D>; 2]>,
    /// The bytes from one to the next.
    step: isize,
    count: usize,
    borrow: PhantomData<B>,
}

macro_rules! views {
    ($view:ident $chunks:ident $raw_view:ident $bound:ident $writes:literal $(, $mutable:tt)?) => {
        impl<'a, T, D: Dimension> AtPointer<T, D> for $view<'a, T, D> {
            #[inline]
            unsafe fn at_pointer(origin: *mut T, shape: D, steps: impl Iterator<Item = isize> + Clone) -> Self {
                if shape.size() == 0 {
                    return Self::from_shape(shape, &$($mutable)? []).expect("the shape is empty");
                }
                let (mut strides, mut lowest) = (shape.clone(), origin);
                for (axis, step) in steps.clone().enumerate() {
                    strides[axis] = step.unsigned_abs();
                    lowest = lowest.wrapping_offset(step.min(0) * (shape[axis] - 1) as isize);
                }
                // SAFETY: the caller's promise. These are the same elements, from the lowest address.
                let mut view = unsafe { Self::from_shape_ptr(shape.strides(strides), lowest) };
                steps.enumerate().filter(|(_, step)| *step < 0).for_each(|(axis, _)| view.invert_axis(Axis(axis)));
                view
            }
        }

        impl<'a, T, D: Dimension> FromPart<Part<'a, T, $writes>> for $view<'a, T, D> {
            #[inline]
            fn from_part(Part { origin, request, steps, .. }: Part<'a, T, $writes>) -> Self {
                let ranges = request.picks.iter().zip(steps).filter(|(pick, _)| pick.is_range);
                let rank = ranges.clone().count() + request.new_axes.count_ones() as usize;
                let axes = (0..rank).scan(ranges, |ranges, axis| match request.new_axes >> axis & 1 {
                    1 => Some((1, 0)),
                    _ => ranges.next().map(|(pick, step)| (pick.count, step)),
                });
                let mut shape = D::zeros(rank);
                axes.clone().enumerate().for_each(|(axis, (count, _))| shape[axis] = count);
                assert!(origin.is_some() || shape.size() == 0);
                // SAFETY: these are the part's elements, which are borrowed in this way for `'a`.
                unsafe { Self::at_pointer(origin.unwrap_or(std::ptr::dangling_mut()), shape, axes.map(|(_, step)| step)) }
            }
        }

        impl<'a, T: $bound, D: Dimension> From<$chunks<'a, T, D>> for Slabs<&'a $($mutable)? T, D> {
            #[inline]
            fn from(chunks: $chunks<'a, T, D>) -> Self {
                let (count, mut chunks) = (chunks.len(), chunks.map(|$($mutable)? chunk| chunk.$raw_view()));
                let ends = chunks.next().map(|first| [first.clone(), chunks.next_back().unwrap_or(first)]);
                let reach = ends.as_ref().map_or(0, |[first, last]| last.as_ptr().addr().wrapping_sub(first.as_ptr().addr()));
                Self { ends, step: reach as isize / (count.max(2) - 1) as isize, count, borrow: PhantomData }
            }
        }

        // SAFETY: the bound is the one under which such a view may go to any thread.
        unsafe impl<'a, T: $bound, D: Dimension> Flat for Slabs<&'a $($mutable)? T, D> {
            type Item = $view<'a, T, D>;
            const REPEATS: bool = true;

            #[inline(always)]
            fn count(&self) -> u128 {
                self.count as u128
            }

            #[inline]
            unsafe fn at(&self, position: u64) -> Self::Item {
                let [first, last] = self.ends.as_ref().expect("the position is below the count");
                let model = if position as usize + 1 == self.count { last } else { first };
                let origin = first.as_ptr().cast_mut().wrapping_byte_offset(position as isize * self.step);
                // SAFETY: chunks are evenly spaced, so it is the one that the iterator had here, which is asked for once.
                unsafe { $view::at_pointer(origin, model.raw_dim(), model.strides().iter().copied()) }
            }
        }
    };
}

/// A view, made with steps of either sign.
trait AtPointer<T, D> {
    /// # Safety
    ///
    /// The shape and its steps lead from `origin` to different elements, borrowed as the view has them.
    unsafe fn at_pointer(origin: *mut T, shape: D, steps: impl Iterator<Item = isize> + Clone) -> Self;
}

views!(ArrayView AxisChunksIter raw_view Sync false);
views!(ArrayViewMut AxisChunksIterMut raw_view_mut Send true, mut);

/// The views of one of ndarray's producers, such as its lanes or windows, in the order of its iterator.
pub struct Produced<P>(P);

impl<P: NdProducer<Item: Send>> Produced<P> {
    #[inline]
    pub(crate) fn new(producer: P) -> Self {
        Self(producer)
    }
}

// SAFETY: the trait is sealed. Its types are pointers and shapes that are only read, and `new` requires `Send` items.
unsafe impl<P: NdProducer> Flat for Produced<P> {
    type Item = P::Item;
    const REPEATS: bool = true;

    #[inline]
    fn count(&self) -> u128 {
        self.0.raw_dim().size() as u128
    }

    #[inline]
    unsafe fn at(&self, position: u64) -> P::Item {
        let (mut index, mut rest) = (self.0.raw_dim(), position as usize);
        for axis in (1..index.ndim()).rev() {
            (index[axis], rest) = (rest % index[axis], rest / index[axis]);
        }
        if index.ndim() != 0 {
            index[0] = rest;
        }
        // SAFETY: the position is below the count, so the index is within the shape.
        let pointer = unsafe { self.0.uget_ptr(&index) };
        // SAFETY: it is the producer's own pointer to an item, which is asked for once.
        unsafe { self.0.as_ref(pointer) }
    }
}
