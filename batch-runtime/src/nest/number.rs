//! Reading, before the loop, the numbers that stay the same throughout it.
//!
//! The macro sees only names. Method lookup confirms that a variable is an integer, or that `len` is asked of an
//! array; whatever else it finds is [`Unknown`], and is not evaluated.

use super::variables::Variable;
use crate::index::expression::{Ranges, Reach, Slots};
use crate::index::extent::Counted;
use crate::index::int::Int;
use crate::index::interval::Interval;

/// A [`Number`], or [`Unknown`].
pub trait Fixed: Variable {
    /// What stands for one that could not be read.
    const MISSING: Self;
    fn value(&self) -> Option<i64>;
}

/// An integer of type `T`, unless it is missing.
pub struct Number<T>(Option<T>);

/// Anything else.
pub struct Unknown;

impl<T: Int> Fixed for Number<T> {
    const MISSING: Self = Self(None);

    #[inline(always)]
    fn value(&self) -> Option<i64> {
        let (value, of_type) = (self.0?.to_i64(), T::VALUES?);
        (value >= of_type.low).then_some(value)
    }
}

impl<T: Int> Variable for Number<T> {
    #[inline(always)]
    fn is_known<S: Counted>(_: Slots) -> bool {
        T::VALUES.is_some()
    }

    #[inline(always)]
    fn range<S: Counted>(&self, _: &S, _: Ranges<'_>) -> Option<Reach> {
        Some(Reach { values: Interval::point(self.value()?), of_type: T::VALUES? })
    }
}

impl Fixed for Unknown {
    const MISSING: Self = Self;

    #[inline(always)]
    fn value(&self) -> Option<i64> {
        None
    }
}

impl Variable for Unknown {
    #[inline(always)]
    fn is_known<S: Counted>(_: Slots) -> bool {
        false
    }

    #[inline(always)]
    fn range<S: Counted>(&self, _: &S, _: Ranges<'_>) -> Option<Reach> {
        None
    }
}

/// A value whose type is to be looked at.
pub struct Probe<'a, T: ?Sized>(pub &'a T);

impl<T: Int> Probe<'_, T> {
    /// The integer. As an inherent method, it is found before [`ProbeReference`] and [`ProbeOther`].
    #[inline(always)]
    pub fn __batch_number(self) -> Number<T> {
        Number(Some(*self.0))
    }
}

/// Found second.
pub trait ProbeReference<T> {
    /// The integer behind the reference.
    fn __batch_number(self) -> Number<T>;
}

impl<T: Int> ProbeReference<T> for Probe<'_, &T> {
    #[inline(always)]
    fn __batch_number(self) -> Number<T> {
        Number(Some(**self.0))
    }
}

/// An array of the standard library or of ndarray, whose sizes can be asked with no panic and no effect.
pub trait Measurable {
    /// Whether it answers a question itself, with no method of the user's.
    fn answers(&self, question: Query) -> bool;
}

/// What the body asks of an array.
#[derive(Clone, Copy)]
pub enum Query {
    /// `len`.
    Length,
    /// `nrows`, `ncols` or `dim`.
    Shape,
    /// The element at this index.
    Element(usize),
}

macro_rules! measurable {
    ($([$($generics:tt)*] $type:ty => |$array:pat_param, $question:ident| $answers:expr;)*) => {$(
        impl<$($generics)*> Measurable for $type {
            #[inline(always)]
            fn answers(&self, $question: Query) -> bool {
                let $array = self;
                $answers
            }
        }
    )*};
}

measurable! {
    [T] [T] => |slice, question| match question {
        Query::Length => true,
        Query::Shape => false,
        Query::Element(index) => index < slice.len(),
    };
    [T] Vec<T> => |vector, question| vector[..].answers(question);
    [T, const N: usize] [T; N] => |array, question| array[..].answers(question);
    [A: Measurable + ?Sized] &A => |array, question| A::answers(array, question);
    [A: Measurable + ?Sized] &mut A => |array, question| A::answers(array, question);
    [A: Measurable + ?Sized] Box<A> => |array, question| A::answers(array, question);
}

impl<A: Measurable + ?Sized> Probe<'_, A> {
    /// Calls `ask`, which puts this question, if the array answers it.
    #[inline(always)]
    pub fn __batch_ask<F: Fixed>(self, question: Query, ask: impl FnOnce() -> F) -> F {
        if self.0.answers(question) { ask() } else { F::MISSING }
    }
}

/// Found last, since it needs a reference.
pub trait ProbeOther {
    /// Nothing.
    #[inline(always)]
    fn __batch_number(&self) -> Unknown {
        Unknown
    }

    /// Asks nothing.
    #[inline(always)]
    fn __batch_ask<F>(&self, _question: Query, _ask: impl FnOnce() -> F) -> Unknown {
        Unknown
    }
}

impl<T: ?Sized> ProbeOther for Probe<'_, T> {}
