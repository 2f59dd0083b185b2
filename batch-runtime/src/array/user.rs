//! A user's own array types.

use std::ops::Index;

use super::Storage;
use super::strided::{Stride, Strided};
use crate::int::Int;
use crate::space::MAX_AXES;

/// An array type of your own, which `batch!` may write and `broadcast!` may take as an operand.
///
/// The elements lie in one slice, evenly spaced along each axis: row-major, column-major, padded or reversed.
/// The layout is read off your `Index` implementation, so the two cannot disagree. It is checked at the corners
/// and the middle of the array, and a loop panics if it is uneven there or maps two indices to one element.
/// Inside a loop elements are then reached directly, without calling `Index` or `IndexMut`.
///
/// ```
/// # use batch::batch;
/// use std::ops::{Index, IndexMut};
///
/// /// Column-major, with one ghost cell before each column.
/// struct Field { rows: usize, columns: usize, data: Vec<f64> }
///
/// impl Index<(isize, isize)> for Field {
///     type Output = f64;
///     fn index(&self, (i, j): (isize, isize)) -> &f64 { &self.data[j as usize * (self.rows + 1) + (i + 1) as usize] }
/// }
///
/// impl batch::Array for Field {
///     type Index = (isize, isize);
///     type Element = f64;
///     fn shape(&self) -> [usize; 2] { [self.rows + 1, self.columns] }
///     fn first_index(&self) -> (isize, isize) { (-1, 0) }
///     fn data(&self) -> &[f64] { &self.data }
///     fn data_mut(&mut self) -> &mut [f64] { &mut self.data }
/// }
///
/// let mut u = Field { rows: 2, columns: 2, data: vec![0.0; 6] };
/// batch!(for j in 0..2 { for i in -1..2 { u[(i, j)] = (10 * j + i) as f64; } });
/// assert_eq!(u.data, [-1.0, 0.0, 1.0, 9.0, 10.0, 11.0]);
/// ```
pub trait Array: Index<Self::Index, Output = Self::Element> {
    /// What stands between the brackets: an integer, or a tuple or array of up to six of one type.
    type Index: Coordinates;
    /// The type of an element.
    type Element;

    /// Whether `broadcast!` repeats an axis of length one, as it does for device arrays.
    #[doc(hidden)]
    const STRETCHES: bool = false;

    /// The length of each axis, as a `[usize; N]`.
    fn shape(&self) -> <Self::Index as Coordinates>::Shape;

    /// The lowest index of each axis. It is zero unless you say otherwise.
    fn first_index(&self) -> Self::Index {
        Coordinates::from_axes([0; MAX_AXES])
    }

    /// The slice that holds every element.
    fn data(&self) -> &[Self::Element];

    /// The same slice, for writing.
    fn data_mut(&mut self) -> &mut [Self::Element];
}

/// The index type of an [`Array`]: an integer, or a tuple or array of integers of one type.
///
/// ```
/// fn rank<I: batch::Coordinates>() -> usize {
///     size_of::<I::Shape>() / size_of::<usize>()
/// }
///
/// assert_eq!([rank::<usize>(), rank::<(i32, i32)>(), rank::<[u8; 3]>()], [1, 2, 3]);
/// ```
pub trait Coordinates: Copy {
    /// `[usize; N]`, for `N` axes.
    type Shape: AsRef<[usize]>;
    #[doc(hidden)]
    type Int: Int;
    #[doc(hidden)]
    fn from_axes(axes: [i64; MAX_AXES]) -> Self;
    #[doc(hidden)]
    fn to_axes(self) -> [i64; MAX_AXES];
}

impl<I: Int> Coordinates for I {
    type Shape = [usize; 1];
    type Int = I;

    fn from_axes(axes: [i64; MAX_AXES]) -> I {
        I::from_i64(axes[0])
    }

    fn to_axes(self) -> [i64; MAX_AXES] {
        [self].to_axes()
    }
}

impl<I: Int, const N: usize> Coordinates for [I; N] {
    type Shape = [usize; N];
    type Int = I;

    fn from_axes(axes: [i64; MAX_AXES]) -> Self {
        const { assert!(N <= MAX_AXES, "a `batch::Array` has at most six axes") };
        std::array::from_fn(|axis| I::from_i64(axes[axis]))
    }

    fn to_axes(self) -> [i64; MAX_AXES] {
        std::array::from_fn(|axis| self.get(axis).map_or(0, |index| index.to_i64()))
    }
}

macro_rules! tuples {
    ($($rank:literal $type:ty;)*) => {$(
        impl<I: Int> Coordinates for $type {
            type Shape = [usize; $rank];
            type Int = I;

            fn from_axes(axes: [i64; MAX_AXES]) -> Self {
                <[I; $rank]>::from_axes(axes).into()
            }

            fn to_axes(self) -> [i64; MAX_AXES] {
                <[I; $rank]>::from(self).to_axes()
            }
        }
    )*};
}

tuples!(2 (I, I); 3 (I, I, I); 4 (I, I, I, I); 5 (I, I, I, I, I); 6 (I, I, I, I, I, I););

/// Where the elements of an [`Array`] lie in its data.
pub(crate) struct Layout {
    /// The offset of the element at the lowest indices.
    pub(crate) origin: usize,
    rank: usize,
    axes: [Stride; MAX_AXES],
    /// The least length of a slice that holds every element.
    end: usize,
}

impl Layout {
    #[inline]
    #[track_caller]
    pub(crate) fn of<A: Array + ?Sized>(array: &A) -> Self {
        let data = array.data().as_ptr().addr();
        let offset = |index| {
            let element = std::ptr::from_ref(&array[Coordinates::from_axes(index)]).addr();
            (element.wrapping_sub(data) as isize / size_of::<A::Element>().max(1) as isize) as i128
        };
        let is_zero_sized = size_of::<A::Element>() == 0;
        Self::measure(array.shape().as_ref(), array.first_index().to_axes(), is_zero_sized, &offset)
            .unwrap_or_else(|fault| panic!("batch: `{}` {fault}", std::any::type_name::<A>()))
    }

    fn measure(
        shape: &[usize],
        first: [i64; MAX_AXES],
        is_zero_sized: bool,
        offset: &impl Fn([i64; MAX_AXES]) -> i128,
    ) -> Result<Self, &'static str> {
        let (rank, mut axes) = (shape.len(), [Stride::default(); MAX_AXES]);
        if rank > MAX_AXES
            || shape.iter().zip(first).any(|(&len, first)| (len as u64 | first.unsigned_abs()) >> 56 != 0)
        {
            return Err("has too many axes, or an axis that is too long");
        }
        for (axis, &len) in shape.iter().enumerate() {
            axes[axis] = Stride { first: first[axis], len, step: 0 };
        }
        if shape.contains(&0) {
            return Ok(Self { origin: 0, rank, axes, end: 0 });
        } else if is_zero_sized {
            // Their addresses say nothing, but each must exist: a type may have few values, or none.
            let count = shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len));
            return Ok(Self { origin: 0, rank, axes, end: count.ok_or(Self::OUTSIDE)? });
        }
        let origin = offset(first);
        let from_origin = |along: &dyn Fn(usize) -> usize| {
            offset(std::array::from_fn(|axis| first[axis] + if axis < rank { along(axis) as i64 } else { 0 }))
                - origin
        };
        for axis in (0..rank).filter(|&axis| shape[axis] > 1) {
            axes[axis].step = from_origin(&|other| usize::from(other == axis)) as isize;
        }
        let is_even = |along: &dyn Fn(usize) -> usize| {
            from_origin(along) == (0..rank).map(|axis| along(axis) as i128 * axes[axis].step as i128).sum()
        };
        if !(is_even(&|axis| shape[axis] - 1)
            && is_even(&|axis| shape[axis] / 2)
            && (0..rank).all(|end| is_even(&|axis| if axis == end { shape[axis] - 1 } else { 0 })))
        {
            return Err("does not space its elements evenly along each axis, as `batch::Array` requires");
        }
        let mut sorted = axes;
        sorted[..rank].sort_unstable_by_key(|axis| axis.step.unsigned_abs());
        let (mut low, mut high) = (origin, origin);
        for axis in sorted[..rank].iter().filter(|axis| axis.len > 1) {
            if axis.step.unsigned_abs() as i128 <= high - low {
                return Err("maps two indices to one element; check its `shape` against its `Index`");
            }
            let reach = axis.step as i128 * (axis.len as i128 - 1);
            (low, high) = (low + reach.min(0), high + reach.max(0));
        }
        match usize::try_from(high + 1) {
            Ok(end) if low >= 0 => Ok(Self { origin: origin as usize, rank, axes, end }),
            _ => Err(Self::OUTSIDE),
        }
    }

    const OUTSIDE: &str = "has elements outside its `data`";

    /// The axes, once the slice that they are used on is known to be long enough.
    #[inline]
    #[track_caller]
    pub(crate) fn axes_within<A: ?Sized>(&self, len: usize) -> &[Stride] {
        assert!(self.end <= len, "batch: `{}` {}", std::any::type_name::<A>(), Self::OUTSIDE);
        &self.axes[..self.rank]
    }
}

#[diagnostic::do_not_recommend]
impl<'a, A: Array<Element: Send + 'a>> Storage<'a> for A {
    type Key = A::Index;
    type Cells = Strided<'a, A::Element, <A::Index as Coordinates>::Int>;

    #[inline]
    #[track_caller]
    fn cells(&'a mut self) -> Self::Cells {
        let layout = Layout::of(self);
        let data = self.data_mut();
        let axes = layout.axes_within::<A>(data.len());
        // SAFETY: the layout was checked to lead to different elements, all within `data`.
        unsafe { Strided::new(data.as_mut_ptr().wrapping_add(layout.origin), axes.iter().copied()) }
    }
}
