//! What stands between brackets. Safety rests on a key selecting no more elements than its span has.

use std::ops::{Range, RangeInclusive};
use std::ptr;

use crate::index::int::Int;

mod sealed {
    pub trait SealedKey {}
    impl<I: super::Int> SealedKey for I {}
    impl SealedKey for super::Range<usize> {}
    impl SealedKey for super::RangeInclusive<usize> {}
}

/// What may stand between brackets: one index of type `I`, or a range.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot tell which elements an index of type `{Self}` covers",
    note = "use `{I}` or a range with both ends; write the indices of several axes out, as in `a[[i, j]]`"
)]
pub trait Key<I>: Sized + sealed::SealedKey {
    /// The same kind of index, into a part.
    type Shifted;
    /// What it selects from elements of type `T`.
    type Output<T>: ?Sized;
    /// Whether it is a range, which may be empty.
    const IS_RANGE: bool = true;

    /// The first index, and the number of elements.
    fn span(&self) -> (i64, u64);
    /// Whether it is a range that ends before it starts, for which `span` panics.
    #[inline(always)]
    fn is_backwards(&self) -> bool {
        false
    }
    /// The index for these elements of a part.
    fn shifted(start: usize, len: usize) -> Self::Shifted;
    /// The selection that starts at `first`.
    fn select<T>(first: *mut T, len: usize) -> *mut Self::Output<T>;
}

#[diagnostic::do_not_recommend]
impl<I: Int> Key<I> for I {
    type Shifted = usize;
    type Output<T> = T;
    const IS_RANGE: bool = false;

    #[inline(always)]
    fn span(&self) -> (i64, u64) {
        (self.to_i64(), 1)
    }

    #[inline(always)]
    fn shifted(start: usize, _: usize) -> usize {
        start
    }

    #[inline(always)]
    fn select<T>(first: *mut T, _: usize) -> *mut T {
        first
    }
}

macro_rules! range_keys {
    ($($type:ty => |$range:ident| $ends:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Key<usize> for $type {
            type Shifted = Range<usize>;
            type Output<T> = [T];

            #[inline(always)]
            #[track_caller]
            fn span(&self) -> (i64, u64) {
                let $range = self;
                let (start, end): (usize, usize) = $ends;
                assert!(start <= end, "slice index starts at {start} but ends at {end}");
                (start as i64, (end - start) as u64)
            }

            #[inline(always)]
            fn is_backwards(&self) -> bool {
                let $range = self;
                let (start, end): (usize, usize) = $ends;
                start > end
            }

            #[inline(always)]
            fn shifted(start: usize, len: usize) -> Range<usize> {
                start..start + len
            }

            #[inline(always)]
            fn select<T>(first: *mut T, len: usize) -> *mut [T] {
                ptr::slice_from_raw_parts_mut(first, len)
            }
        }
    )*};
}

range_keys! {
    Range<usize> => |range| (range.start, range.end);
    RangeInclusive<usize> => |range| (*range.start(), range.end().saturating_add(1));
}
