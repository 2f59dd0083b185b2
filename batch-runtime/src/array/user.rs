//! A user's own array types.

use std::ops::Index;

use crate::index::extent::MAX_AXES;
use crate::index::int::Int;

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
