//! Rows whose elements only a `&mut` of the row can find, as a user's `Array` is. Each is asked once, before the loop.
//!
//! Contract: that of [`Cells`]. The rows are borrowed one by one, so their elements are disjoint.

use std::ptr::NonNull;
use std::sync::Arc;

use super::cells::{Cells, Contiguous, Plain, Strided};
use super::rows::Entered;
use crate::array::user::{Array, Coordinates};
use crate::array::{Storage, out_of_bounds};

/// The elements of rows with `N` axes.
pub struct Tabled<'a, T, const N: usize>(Arc<[Strided<'a, T, usize>]>);

impl<'a, T, const N: usize> Tabled<'a, T, N> {
    #[track_caller]
    pub(crate) fn new<R: Storage<'a, Cells = Strided<'a, T, usize>>>(rows: Contiguous<'a, R>) -> Self {
        // SAFETY: these are all its elements, and it is used up here.
        let rows = unsafe { rows.part(rows.indices()) };
        let rows: Arc<[_]> = rows.iter_mut().map(|row| row.cells_of_rank(N)).collect();
        if let Some(row) = rows.iter().find(|row| row.rank() != N) {
            let name = std::any::type_name::<R>();
            panic!("batch: a `{name}` has {} axes, and the loop gives it {N} indices", row.rank());
        }
        Self(rows)
    }

    #[inline(always)]
    #[track_caller]
    fn row(&self, name: &'static str, index: i64) -> &Strided<'a, T, usize> {
        match self.0.get(index as usize) {
            Some(row) => row,
            None => out_of_bounds(name, 0..self.0.len() as i64, index),
        }
    }
}

// SAFETY: each row's cells keep the contract, and come from a borrow of their own. The table is only read.
unsafe impl<T, const N: usize> Cells for Tabled<'_, T, N> {
    type Element = T;
    type Index = usize;

    #[inline(always)]
    unsafe fn alias(&self, _: Option<NonNull<u8>>) -> Self {
        Self(Arc::clone(&self.0))
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        1 + N
    }

    #[inline(always)]
    fn even_axes(&self) -> usize {
        1
    }

    #[inline(always)]
    unsafe fn axis_under(&self, name: &'static str, outer: &[i64]) -> (i64, u64) {
        let Some((&row, within)) = outer.split_first() else { return (0, self.0.len() as u64) };
        // SAFETY: the caller's promise, and the row has `N` axes.
        unsafe { self.row(name, row).axis_under(name, within) }
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut T {
        // SAFETY: the caller's promise, and the row has `N` axes.
        unsafe { self.row(name, index[0]).element(name, &index[1..]) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, A, const N: usize> Entered<Contiguous<'a, A>, N> for A
where
    A: Array<Element: Send + 'a, Index: Coordinates<Int = usize>>,
{
    type Inside = Tabled<'a, A::Element, N>;

    #[track_caller]
    fn enter(rows: Contiguous<'a, A>) -> Self::Inside {
        Tabled::new(rows)
    }
}
