//! Loading the header of a row before an inner loop over it.
//!
//! In `a[i][j]` the compiler cannot move the loads of the row's pointer and length ahead of a check that may panic,
//! so it repeats them for each `j` and does not vectorise. Once an earlier load is certain, it reuses that.

/// Loads the header of a row.
#[inline(always)]
pub(super) fn load_header<T>(row: &[T]) {
    // SAFETY: the slice is live.
    unsafe { crate::array::nested::load_header(row) };
}

/// Leaves alone a view whose elements are not `Vec`s. Those that are have an inherent method, which is found first.
pub trait NoRows {
    /// Does nothing.
    #[inline(always)]
    fn __batch_load_rows(&self) {}
}

impl<T: ?Sized> NoRows for super::read::Read<'_, T> {}
impl<P, I> NoRows for super::blocks::View<P, I> {}
impl<T, const GROUP: usize, const LOW: i64, const HIGH: i64> NoRows
    for super::read::Swept<'_, T, GROUP, LOW, HIGH>
{
}
