//! `accumulate`: the first chunk updates the array itself, and each other chunk a private copy.

use super::{ForFirst, Reducer};

/// One level of an array that can be accumulated into.
#[diagnostic::on_unimplemented(
    message = "`accumulate` cannot make private copies of a `{Self}`",
    note = "it takes slices, arrays, `Vec`s and ndarray arrays, also nested; for anything else use `reduce`"
)]
pub trait Level {
    /// What indexing gives.
    type Element;
    /// A container of the same shape.
    type Like<U>;
    /// A container of the same shape, filled by `make`.
    fn mirror<U>(&self, make: impl FnMut(&Self::Element) -> U) -> Self::Like<U>;
    /// Visits each element with its counterpart in a mirror.
    fn absorb<U>(&mut self, mirror: Self::Like<U>, visit: impl FnMut(&mut Self::Element, U));
    /// An element, in code that only names its type.
    fn any(&self) -> &Self::Element {
        unreachable!("only types are taken from this")
    }
}

macro_rules! slice_levels {
    ($($type:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Level for $type {
            type Element = T;
            type Like<U> = Vec<U>;

            fn mirror<U>(&self, make: impl FnMut(&T) -> U) -> Vec<U> {
                self.iter().map(make).collect()
            }

            fn absorb<U>(&mut self, mirror: Vec<U>, mut visit: impl FnMut(&mut T, U)) {
                self.iter_mut().zip(mirror).for_each(|(element, partial)| visit(element, partial));
            }
        }
    )*};
}

slice_levels!([T]; Vec<T>; Box<[T]>; &mut [T];);

/// An array's mirror keeps its length in its type, so that an index which needs no check in the one needs none
/// in the other.
macro_rules! array_levels {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, const N: usize> Level for $type {
            type Element = T;
            type Like<U> = Box<[U; N]>;

            fn mirror<U>(&self, make: impl FnMut(&T) -> U) -> Box<[U; N]> {
                self[..].mirror(make).try_into().ok().expect("a mirror has the length of its array")
            }

            fn absorb<U>(&mut self, mirror: Box<[U; N]>, visit: impl FnMut(&mut T, U)) {
                self[..].absorb(Vec::from(mirror as Box<[U]>), visit);
            }
        }
    )*};
}

array_levels!([T; N] Box<[T; N]>);

/// Where one chunk's updates go.
pub enum Tally<'a, A: ?Sized, R, P> {
    /// Into the user's array, each as a reduction of one term.
    Real(&'a mut A, R),
    /// Into a mirror of it, whose elements are partial results.
    Private(P),
}

/// The reducer of one accumulated array. `R` reduces one element, field by field.
pub struct Copies<'a, A: ?Sized, R, P, M, J> {
    array: ForFirst<&'a mut A>,
    /// A mirror with nothing in it but the shape, since the first chunk has the array while others start.
    shape: Option<P>,
    element: R,
    mirror: M,
    join: J,
}

/// How to mirror an array, and how to mirror that mirror.
pub struct Mirrors<F, G>(F, G);

impl<'a, A: ?Sized, R, P, F, G, J> Copies<'a, A, R, P, Mirrors<F, G>, J>
where
    F: Fn(&A, &R) -> P,
    G: Fn(&P, &R) -> P,
    J: Fn(&mut A, P),
{
    /// `of_array` and `of_mirror` make a mirror of identities; `join` adds one to the array.
    #[inline(always)]
    pub fn new(array: &'a mut A, element: R, of_array: F, of_mirror: G, join: J) -> Self {
        Self {
            array: ForFirst::new(Some(array)),
            shape: None,
            element,
            mirror: Mirrors(of_array, of_mirror),
            join,
        }
    }
}

impl<'a, A: ?Sized, R: Reducer + Copy, P, F, G, J> Reducer for Copies<'a, A, R, P, Mirrors<F, G>, J>
where
    F: Fn(&A, &R) -> P,
    G: Fn(&P, &R) -> P,
    J: Fn(&mut A, P),
{
    type Partial = Tally<'a, A, R, P>;
    const EXACT: bool = R::EXACT;
    const COPIES: bool = true;

    fn identity(&self) -> Self::Partial {
        Tally::Private((self.mirror.1)(self.shape.as_ref().expect("`first` kept the shape"), &self.element))
    }

    fn merge(&self, earlier: Self::Partial, later: Self::Partial) -> Self::Partial {
        let (Tally::Real(array, _), Tally::Private(copy)) = (earlier, later) else {
            unreachable!("partials are joined from the first chunk onwards")
        };
        (self.join)(array, copy);
        Tally::Real(array, self.element)
    }

    #[inline]
    fn first(&mut self, has_later_chunks: bool) -> Self::Partial {
        let array = self.array.take().expect("a loop has one first chunk");
        if has_later_chunks {
            self.shape = Some((self.mirror.0)(array, &self.element));
        }
        Tally::Real(array, self.element)
    }
}
