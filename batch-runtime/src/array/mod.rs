//! Arrays as shapes and strides: how they are found, and where their elements lie.
//!
//! There is no `unsafe` here, but `raw` follows pointers by the answers of the files that say so.

pub mod collect;
pub mod key;
pub mod lengths;
pub mod placement;
pub mod request;
pub mod shape;
pub mod spacing;
pub mod user;
pub mod walk;

use std::marker::PhantomData;
use std::ops::{Index, Range};

/// Finds, by auto-dereferencing, the first type that can be indexed, just as `y[i]` does.
///
/// Going straight to a slice would bypass the `IndexMut` of a type that also dereferences to one.
pub trait FindIndexed<I> {
    /// Borrows that type.
    #[inline(always)]
    fn __batch_indexed(&mut self) -> Indexable<'_, Self, I> {
        Indexable(self, PhantomData)
    }
}

impl<I, T: ?Sized + Index<I>> FindIndexed<I> for T {}

/// An array, and an index type that inference has yet to choose.
pub struct Indexable<'a, A: ?Sized, I>(&'a mut A, PhantomData<I>);

/// An array whose elements a loop can hand to different threads.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot hand the elements of a `{Self}` to different threads",
    label = "written by the loop",
    note = "name it in the option `ordered(..)`, which runs the statements that use it in order; to split its writes, \
            implement `batch::Array` for a type of your own, or turn on the feature `image`, `nalgebra`, `ndarray` or \
            `ndarray-0_16` for that crate's, or take a slice of the data before the loop; the elements must be `Send`"
)]
pub trait Storage<'a> {
    /// One type that indexes it.
    type Key;
    /// Its elements.
    type Cells;
    /// Gives the elements up, for as long as the borrow lasts.
    fn cells(&'a mut self) -> Self::Cells;

    /// The same, for an array that takes either one index or two.
    #[inline(always)]
    #[track_caller]
    fn cells_of_rank(&'a mut self, _rank: usize) -> Self::Cells {
        self.cells()
    }
}

/// The elements of a written array.
#[inline(always)]
#[track_caller]
pub fn cells<'a, A: ?Sized + Storage<'a, Key = I, Cells = C>, I, C>(array: Indexable<'a, A, I>) -> C {
    array.0.cells()
}

/// The same, where the loop gives it two indices.
#[inline(always)]
#[track_caller]
pub fn cells_by_pairs<'a, A: ?Sized + Storage<'a, Key = I, Cells = C>, I, C>(
    array: Indexable<'a, A, I>,
) -> C {
    array.0.cells_of_rank(2)
}

/// An accumulated array itself.
#[inline(always)]
pub fn whole<'a, A: ?Sized + Storage<'a, Key = I>, I>(array: Indexable<'a, A, I>) -> &'a mut A {
    array.0
}

/// Whether a type seems to be one number, and not a struct of which a loop may use only some fields.
pub(crate) const fn is_number<T>() -> bool {
    size_of::<T>() == align_of::<T>()
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn out_of_bounds(name: &str, indices: Range<i64>, index: i64) -> ! {
    match indices.start {
        0 => panic!("index out of bounds: the len is {} but the index is {index}, in `{name}`", indices.end),
        _ => panic!("index out of bounds: the indices are {indices:?} but the index is {index}, in `{name}`"),
    }
}
