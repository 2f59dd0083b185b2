//! The elements of a written array, by raw pointer: those of a slice, and those of a strided array.
//!
//! Contract: that of [`Cells`]. Every index is checked, and different indices lead to elements that do not overlap.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Index, IndexMut, Range, RangeInclusive};
use std::ptr::{self, NonNull};

use crate::array::key::Key;
use crate::array::placement::{Placement, Stride};
use crate::array::request::Extents;
use crate::array::user::{Array, Coordinates};
use crate::array::{Storage, out_of_bounds};
use crate::index::extent::{MAX_AXES, for_each_axis};
use crate::index::int::Int;
use crate::view::deferred::Perhaps;

/// Exclusive access to the elements of an array, by raw pointer.
///
/// # Safety
///
/// It may be used from any thread, and its elements may be written there. Different indices of one rank lead
/// to elements that do not overlap.
pub unsafe trait Cells {
    /// The type of an element.
    type Element;
    /// The integer type of its indices.
    type Index: Int;
    /// Whether the elements are those of the outermost slice.
    const IS_ROOT: bool = false;
    /// Whether the outermost slice holds only the headers of rows, which the loop never changes.
    const ROOT_IS_FROZEN: bool = false;
    /// Whether `is_adjacent_along` may say no.
    const HAS_STRIDES: bool = false;

    /// Whether neighbours on an axis are adjacent, where only a stride tells.
    #[inline(always)]
    fn is_adjacent_along(&self, _axis: usize) -> bool {
        true
    }

    /// The bytes of the outermost slice.
    #[inline(always)]
    fn root(&self) -> *mut [MaybeUninit<u8>] {
        &mut []
    }

    /// A copy that reaches the outermost slice through `root`, if one is given.
    ///
    /// # Safety
    ///
    /// `root` points to the same slice, and the copy is used under the same rules as `self`.
    unsafe fn alias(&self, root: Option<NonNull<u8>>) -> Self;

    /// How many indices lead to an element.
    fn rank(&self) -> usize;
    /// How many axes, from the first, have the same bounds under all indices.
    fn even_axes(&self) -> usize;
    /// The lowest index and the length of the axis that follows these indices. It panics if one is out of bounds.
    ///
    /// # Safety
    ///
    /// There are fewer than `rank` indices, and no reference to anything but whole elements is live.
    unsafe fn axis_under(&self, name: &'static str, outer: &[i64]) -> (i64, u64);
    /// The element at `rank` indices. It panics if one is out of bounds.
    ///
    /// # Safety
    ///
    /// There are `rank` indices, and no reference to anything but whole elements is live.
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut Self::Element;
}

/// Cells that are not nested, so that they can be numbered and, with rank one, cut into parts.
///
/// # Safety
///
/// `number` gives different elements different numbers.
pub unsafe trait Plain: Cells {
    /// Consecutive elements of an array of rank one, indexed from zero.
    type Part;

    /// The indices of the first axis.
    fn indices(&self) -> Range<i64>;
    /// The number of elements.
    fn count(&self) -> usize;
    /// The number of the element at an index that is in bounds, below `count`.
    fn number(&self, index: &[i64]) -> usize;
    /// # Safety
    ///
    /// The rank is one, the indices are in bounds, and nothing else uses these elements while the part is used.
    unsafe fn part(&self, indices: Range<i64>) -> Self::Part;
    /// The length of a part.
    fn part_len(part: &Self::Part) -> usize;
}

/// The elements of a slice.
pub struct Contiguous<'a, T> {
    pub(super) slice: NonNull<[T]>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Send> Contiguous<'a, T> {
    #[inline(always)]
    pub(crate) fn new(slice: &'a mut [T]) -> Self {
        Self { slice: NonNull::from(slice), borrow: PhantomData }
    }
}

// SAFETY: it is made only from an exclusive borrow of `Send` elements.
unsafe impl<T> Cells for Contiguous<'_, T> {
    type Element = T;
    type Index = usize;
    const IS_ROOT: bool = true;

    #[inline(always)]
    fn root(&self) -> *mut [MaybeUninit<u8>] {
        ptr::slice_from_raw_parts_mut(self.slice.as_ptr().cast(), self.slice.len() * size_of::<T>())
    }

    #[inline(always)]
    unsafe fn alias(&self, root: Option<NonNull<u8>>) -> Self {
        let slice =
            root.map_or(self.slice, |root| NonNull::slice_from_raw_parts(root.cast(), self.slice.len()));
        Self { slice, borrow: PhantomData }
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        1
    }

    #[inline(always)]
    fn even_axes(&self) -> usize {
        1
    }

    #[inline(always)]
    unsafe fn axis_under(&self, _: &'static str, _: &[i64]) -> (i64, u64) {
        (0, self.slice.len() as u64)
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut T {
        // SAFETY: the slice is live.
        unsafe { element_of(self.slice.as_ptr(), name, index[0]) }
    }
}

/// # Safety
///
/// The slice lies in one allocation.
#[inline(always)]
#[track_caller]
pub(super) unsafe fn element_of<T>(slice: *mut [T], name: &'static str, index: i64) -> *mut T {
    if index as u64 >= slice.len() as u64 {
        out_of_bounds(name, 0..slice.len() as i64, index);
    }
    // SAFETY: the index is within the slice.
    unsafe { slice.cast::<T>().add(index as usize) }
}

// SAFETY: an element's number is its index.
unsafe impl<'a, T> Plain for Contiguous<'a, T> {
    type Part = &'a mut [T];

    #[inline(always)]
    fn indices(&self) -> Range<i64> {
        // Only a slice of zero-sized elements can be longer.
        let len =
            if size_of::<T>() == 0 { self.slice.len().min(isize::MAX as usize) } else { self.slice.len() };
        0..len as i64
    }

    fn count(&self) -> usize {
        self.slice.len()
    }

    #[inline(always)]
    fn number(&self, index: &[i64]) -> usize {
        index[0] as usize
    }

    #[inline(always)]
    unsafe fn part(&self, indices: Range<i64>) -> &'a mut [T] {
        let first = self.slice.cast::<T>().as_ptr().wrapping_add(indices.start as usize);
        // SAFETY: the caller's promise.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(first, (indices.end - indices.start) as usize) }
    }

    #[inline(always)]
    fn part_len(part: &Self::Part) -> usize {
        part.len()
    }
}

/// The elements of an array with a stride for each axis, indexed by `I`. With `UNIT`, that of the first is one.
pub struct Strided<'a, T, I, const UNIT: bool = false> {
    origin: *mut T,
    rank: usize,
    axes: [Stride; MAX_AXES],
    borrow: PhantomData<(&'a mut T, I)>,
}

impl<T: Send, I, const UNIT: bool> Strided<'_, T, I, UNIT> {
    /// # Safety
    ///
    /// `origin` is the element at the lowest indices. Every index within the axes leads from it to a different
    /// element, borrowed exclusively for this value's lifetime.
    #[inline]
    #[track_caller]
    pub(crate) unsafe fn new(origin: *mut T, strides: impl ExactSizeIterator<Item = Stride>) -> Self {
        let (rank, mut axes) = (strides.len(), [Stride::default(); MAX_AXES]);
        assert!(rank <= MAX_AXES, "batch: a written array has at most {MAX_AXES} axes, and this has {rank}");
        axes.iter_mut().zip(strides).for_each(|(axis, stride)| *axis = stride);
        assert!(!UNIT || axes[0].step == 1);
        Self { origin, rank, axes, borrow: PhantomData }
    }

    /// No elements, so that any access panics.
    #[inline]
    pub(crate) fn empty(rank: usize) -> Self {
        let axes = (0..rank.max(1)).map(|_| Stride { step: UNIT.into(), ..Stride::default() });
        // SAFETY: there is an axis, and no index is within it.
        unsafe { Self::new(ptr::dangling_mut(), axes) }
    }
}

impl<T, I> Strided<'_, T, I> {
    #[inline(always)]
    pub(super) fn steps(&self) -> [isize; MAX_AXES] {
        self.axes.map(|axis| axis.step)
    }
}

/// Cells whose axes are the same under all indices.
pub trait Rectangular: Sized {
    fn extents(&self) -> Extents;
    /// The addresses between which the elements lie.
    fn addresses(&self) -> Range<usize>;
    /// The same elements, with further axes of length one up to this rank.
    fn padded(self, _rank: usize) -> Self {
        self
    }
}

impl<T> Rectangular for Contiguous<'_, T> {
    #[inline(always)]
    fn extents(&self) -> Extents {
        Extents::new(1, |_| self.slice.len())
    }

    #[inline(always)]
    fn addresses(&self) -> Range<usize> {
        self.root().addr()..self.root().addr() + self.root().len()
    }
}

impl<T, I, const UNIT: bool> Rectangular for Strided<'_, T, I, UNIT> {
    #[inline(always)]
    fn extents(&self) -> Extents {
        Extents::new(self.rank, |axis| self.axes[axis].len)
    }

    #[inline]
    fn addresses(&self) -> Range<usize> {
        let (mut low, mut high) = (self.origin, self.origin);
        for axis in &self.axes[..self.rank] {
            let Some(last) = axis.len.checked_sub(1) else { return 0..0 };
            let reach = axis.step.wrapping_mul(last as isize);
            (low, high) = (low.wrapping_offset(reach.min(0)), high.wrapping_offset(reach.max(0)));
        }
        low.addr()..high.addr() + size_of::<T>()
    }

    #[inline]
    fn padded(mut self, rank: usize) -> Self {
        let rank = rank.max(self.rank);
        self.axes[self.rank..rank].fill(Stride { first: 0, len: 1, step: 1 });
        Self { rank, ..self }
    }
}

impl<'a, T: Send, I, const UNIT: bool> Perhaps<Strided<'a, T, I, UNIT>> {
    /// Gives no cells in their place, so that any access panics.
    #[inline]
    pub fn __batch_or_empty(self, rank: usize) -> Strided<'a, T, I, UNIT> {
        self.0.unwrap_or_else(|| Strided::empty(rank))
    }
}

#[diagnostic::do_not_recommend]
impl<'a, A: Array<Element: Send + 'a>> Storage<'a> for A {
    type Key = A::Index;
    type Cells = Strided<'a, A::Element, <A::Index as Coordinates>::Int>;

    #[inline]
    #[track_caller]
    fn cells(&'a mut self) -> Self::Cells {
        let layout = Placement::of(self);
        let data = self.data_mut();
        let axes = layout.axes_within::<A>(data.len());
        // SAFETY: the layout was checked to lead to different elements, all within `data`.
        unsafe { Strided::new(data.as_mut_ptr().wrapping_add(layout.origin), axes.iter().copied()) }
    }
}

// SAFETY: the promise made to `new`.
unsafe impl<T, I: Int, const UNIT: bool> Cells for Strided<'_, T, I, UNIT> {
    type Element = T;
    type Index = I;
    const HAS_STRIDES: bool = !UNIT;

    #[inline(always)]
    fn is_adjacent_along(&self, axis: usize) -> bool {
        UNIT || self.axes[axis].step == 1
    }

    #[inline(always)]
    unsafe fn alias(&self, _: Option<NonNull<u8>>) -> Self {
        Self { ..*self }
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    fn even_axes(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    unsafe fn axis_under(&self, _: &'static str, outer: &[i64]) -> (i64, u64) {
        (self.axes[outer.len()].first, self.axes[outer.len()].len as u64)
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut T {
        let mut offset = 0;
        for_each_axis!(axis < index.len() => {
            let stride = if UNIT && axis == 0 { Stride { step: 1, ..self.axes[0] } } else { self.axes[axis] };
            offset += stride.offset(name, index[axis]);
        });
        // SAFETY: every index is in bounds.
        unsafe { self.origin.offset(offset) }
    }
}

// SAFETY: elements are numbered in row-major order.
unsafe impl<'a, T, I: Int, const UNIT: bool> Plain for Strided<'a, T, I, UNIT> {
    type Part = Line<'a, T>;

    #[inline(always)]
    fn indices(&self) -> Range<i64> {
        self.axes[0].first..self.axes[0].first + self.axes[0].len as i64
    }

    fn count(&self) -> usize {
        self.axes[..self.rank].iter().map(|axis| axis.len).product()
    }

    #[inline]
    fn number(&self, index: &[i64]) -> usize {
        self.axes
            .iter()
            .zip(index)
            .fold(0, |number, (axis, at)| number * axis.len + (at - axis.first) as usize)
    }

    #[inline(always)]
    unsafe fn part(&self, indices: Range<i64>) -> Line<'a, T> {
        let Stride { first, step, .. } = self.axes[0];
        let origin = self.origin.wrapping_offset(((indices.start - first) as isize).wrapping_mul(step));
        Line { origin, len: (indices.end - indices.start) as usize, step, borrow: PhantomData }
    }

    #[inline(always)]
    fn part_len(part: &Self::Part) -> usize {
        part.len
    }
}

/// Evenly spaced elements, borrowed exclusively.
pub struct Line<'a, T> {
    origin: *mut T,
    len: usize,
    pub(super) step: isize,
    borrow: PhantomData<&'a mut T>,
}

impl<T> Line<'_, T> {
    #[inline(always)]
    pub(super) fn element(&self, index: usize) -> *mut T {
        assert!(index < self.len);
        self.origin.wrapping_offset(index as isize * self.step)
    }
}

impl<T> Index<usize> for Line<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        // SAFETY: the element belongs to this line.
        unsafe { &*self.element(index) }
    }
}

impl<T> IndexMut<usize> for Line<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        // SAFETY: the element belongs to this line, which is borrowed exclusively.
        unsafe { &mut *self.element(index) }
    }
}

/// A part of an array, as the body indexes it.
pub trait Reborrow {
    /// A slice, or a line of a strided array.
    type Target: ?Sized;
    /// Lends it to one iteration.
    fn reborrow(&mut self) -> &mut Self::Target;
}

impl<T> Reborrow for &mut [T] {
    type Target = [T];

    #[inline(always)]
    fn reborrow(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Reborrow for Line<'_, T> {
    type Target = Self;

    #[inline(always)]
    fn reborrow(&mut self) -> &mut Self {
        self
    }
}

/// Cells that a key of type `K` can select from: any for one index, and slices for a range.
///
/// # Safety
///
/// If `K` is a range, consecutive indices on the last axis lead to adjacent elements.
#[diagnostic::on_unimplemented(message = "only slices, arrays and `Vec`s take a range between brackets")]
pub unsafe trait Selects<K> {}

// SAFETY: an integer is no range.
unsafe impl<C: Cells<Index = I>, I: Int> Selects<I> for C {}

// SAFETY: it is a slice.
unsafe impl<T> Selects<Range<usize>> for Contiguous<'_, T> {}
// SAFETY: likewise.
unsafe impl<T> Selects<RangeInclusive<usize>> for Contiguous<'_, T> {}

/// The `len` elements from `index` along the last axis. It panics if one is out of bounds.
///
/// # Safety
///
/// As for [`Cells::element`].
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn select<C: Cells + Selects<K>, K: Key<C::Index>>(
    cells: &C,
    name: &'static str,
    index: &mut [i64],
    len: u64,
) -> *mut K::Output<C::Element> {
    let last_axis = index.len() - 1;
    let start = index[last_axis];
    if K::IS_RANGE && (len != 0 || start != 0) {
        index[last_axis] = start.saturating_add(len.min(i64::MAX as u64) as i64).wrapping_sub(1);
        // SAFETY: the caller's promise. This checks the end of the range.
        unsafe { cells.element(name, index) };
        index[last_axis] = start;
    }
    if K::IS_RANGE && len == 0 {
        return K::select(ptr::dangling_mut(), 0);
    }
    // SAFETY: the caller's promise.
    K::select(unsafe { cells.element(name, index) }, len as usize)
}
