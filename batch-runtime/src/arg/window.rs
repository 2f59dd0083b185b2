//! The consecutive elements that one iteration owns, within its chunk's part of an array.

use std::hint::assert_unchecked;
use std::marker::PhantomData;

use super::conflict;
use crate::array::{Key, out_of_bounds};
use crate::index::fits;

/// Turns the user's indices into indices of the chunk's part, and checks that the iteration owns them.
///
/// Safety rests on the part alone. The window makes a conflict panic however the loop is split.
pub struct Window<I> {
    pub(super) name: &'static str,
    pub(super) counter: i64,
    pub(super) low: i64,
    pub(super) width: u64,
    /// The array's index of the part's first element.
    pub(super) part_start: i64,
    pub(super) part_len: usize,
    /// The ends of the whole array.
    pub(super) array_start: i64,
    pub(super) array_end: i64,
    /// Whether `clamp` has set the window, so that one check does for both.
    pub(super) is_clamped: bool,
    pub(super) index: PhantomData<I>,
}

impl<I> Copy for Window<I> {}

impl<I> Clone for Window<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Window<I> {
    pub(super) fn new(name: &'static str, array: std::ops::Range<i64>, part: std::ops::Range<i64>) -> Self {
        Self {
            name,
            counter: 0,
            low: 0,
            width: 0,
            part_start: part.start,
            part_len: (part.end - part.start) as usize,
            array_start: array.start,
            array_end: array.end,
            is_clamped: false,
            index: PhantomData,
        }
    }

    /// Sets the window to those indices of `low..end` that the part has.
    #[inline(always)]
    pub(super) fn clamp(&mut self, low: i64, end: i64) {
        let part_end = self.part_start.wrapping_add(self.part_len as i64);
        self.low = low.max(self.part_start);
        let end = end.min(part_end).max(self.low);
        (self.width, self.is_clamped) = (end.wrapping_sub(self.low) as u64, true);
    }

    /// The index into the part.
    #[inline(always)]
    #[track_caller]
    pub fn index<K: Key<I>>(&self, key: K) -> K::Shifted {
        let (start, len) = key.span();
        let (in_window, in_part) =
            (start.wrapping_sub(self.low) as u64, start.wrapping_sub(self.part_start) as u64);
        if !K::IS_RANGE {
            if in_window >= self.width {
                refuse(self.name, start, self.counter, self.array_start, self.array_end);
            }
            if self.is_clamped {
                // SAFETY: the index is in the window, which lies in the part.
                unsafe { assert_unchecked(in_part < self.part_len as u64) };
            } else if in_part >= self.part_len as u64 {
                refuse(self.name, start, self.counter, self.array_start, self.array_end);
            }
        } else if len == 0 && (self.array_start..=self.array_end).contains(&start) {
            return K::shifted(0, 0);
        } else if !(fits(in_window, len, self.width) && fits(in_part, len, self.part_len as u64)) {
            let starts_well = in_window < self.width && in_part < self.part_len as u64;
            let index = if starts_well { start.wrapping_add(len as i64 - 1) } else { start };
            refuse(self.name, index, self.counter, self.array_start, self.array_end);
        }
        K::shifted(in_part as usize, len as usize)
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse(name: &str, index: i64, counter: i64, array_start: i64, array_end: i64) -> ! {
    if !(array_start..array_end).contains(&index) {
        out_of_bounds(name, array_start..array_end, index);
    }
    conflict::not_owned(name, &[index], &[counter])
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

impl<T> Reborrow for crate::array::strided::Line<'_, T> {
    type Target = Self;

    #[inline(always)]
    fn reborrow(&mut self) -> &mut Self {
        self
    }
}
