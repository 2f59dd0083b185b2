//! Integer ranges as spaces.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive};

use crate::index::int::Int;
use crate::raw::computed::Integers;
use crate::space::IntoSpace;

#[diagnostic::do_not_recommend]
impl<T: Int> IntoSpace for Range<T> {
    type Space = Integers<T, false>;

    #[inline(always)]
    fn into_space(self) -> Self::Space {
        Integers::between(self.start, self.end, false)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Int> IntoSpace for RangeInclusive<T> {
    type Space = Integers<T, false>;

    #[inline(always)]
    fn into_space(self) -> Self::Space {
        // A range that has been iterated to its end reports an excluded bound.
        let has_end = matches!(self.end_bound(), Bound::Included(_));
        Integers::between(*self.start(), *self.end(), has_end)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Int> IntoSpace for RangeFrom<T> {
    type Space = Integers<T, true>;

    #[inline(always)]
    fn into_space(self) -> Self::Space {
        Integers::starting_at(self.start)
    }
}
