//! Numbering the elements of an array, also one with rows of different lengths, for `scatter`.

use super::nested::{Inside, SliceRow};
use super::{Cells, Contiguous, Plain};

/// Cells whose elements have numbers from zero up.
///
/// # Safety
///
/// Given the table of the same cells, `number_in` gives different elements different numbers.
#[diagnostic::on_unimplemented(
    message = "`scatter` cannot number the elements of this array",
    note = "it takes one array of any rank, or `Vec`s, arrays and slices inside each other"
)]
pub unsafe trait Numbered: Cells {
    /// Where each row starts.
    type Table: Sync;

    /// The table, and the number of elements. It is called before any element is borrowed.
    fn table(&self) -> (Self::Table, usize);
    /// The number of the element at an index that is in bounds.
    fn number_in(&self, table: &Self::Table, index: &[i64]) -> usize;
}

// SAFETY: the promise of `Plain`.
#[diagnostic::do_not_recommend]
unsafe impl<C: Plain> Numbered for C {
    type Table = ();

    fn table(&self) -> ((), usize) {
        ((), self.count())
    }

    #[inline(always)]
    fn number_in(&self, (): &(), index: &[i64]) -> usize {
        self.number(index)
    }
}

/// Cells that lie in slices.
pub trait InSlices: Numbered {
    /// Visits the slices, in the order of their elements' numbers. It is called before any element is borrowed.
    fn each_slice(&self, visit: &mut dyn FnMut(*mut [Self::Element]));

    /// Visits each element in that order.
    fn each(&self, mut visit: impl FnMut(*mut Self::Element)) {
        self.each_slice(&mut |slice| {
            (0..slice.len()).for_each(|at| visit(slice.cast::<Self::Element>().wrapping_add(at)))
        });
    }
}

impl<T> InSlices for Contiguous<'_, T> {
    fn each_slice(&self, visit: &mut dyn FnMut(*mut [T])) {
        visit(self.slice.as_ptr());
    }
}

impl<C: InSlices<Element: SliceRow>> InSlices for Inside<C, 1> {
    fn each_slice(&self, visit: &mut dyn FnMut(*mut [Self::Element])) {
        // SAFETY: the row is an element of an array that the loop has borrowed.
        self.0.each(|row| visit(unsafe { SliceRow::slice(row) }));
    }
}

// SAFETY: each row's numbers start after those of the rows before it, and no row changes its length.
#[diagnostic::do_not_recommend]
unsafe impl<C: InSlices<Element: SliceRow>> Numbered for Inside<C, 1> {
    type Table = (C::Table, Vec<usize>);

    fn table(&self) -> (Self::Table, usize) {
        let (rows, mut starts, mut count) = (self.0.table().0, Vec::new(), 0usize);
        self.each_slice(&mut |row| {
            starts.push(count);
            count = count.checked_add(row.len()).expect("`scatter` takes at most `usize::MAX` elements");
        });
        ((rows, starts), count)
    }

    #[inline(always)]
    fn number_in(&self, (rows, starts): &Self::Table, index: &[i64]) -> usize {
        let (row, column) = index.split_at(index.len() - 1);
        starts[self.0.number_in(rows, row)] + column[0] as usize
    }
}
