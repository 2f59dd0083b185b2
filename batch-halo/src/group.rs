//! The ways to name the arrays of one exchange: one, a slice of them, or a tuple of those.

use batch_runtime::Error;

use crate::element::Element;
use crate::field::AnyField;

/// What a walk through the arrays of an exchange comes to.
pub enum Met<'a, const N: usize> {
    /// An array.
    Array(&'a mut dyn AnyField<N>),
    /// A slice of this many arrays, which come next.
    List(usize),
}

/// What is done with each of those.
pub type Visit<'a, const N: usize> = &'a mut dyn FnMut(Met<'_, N>) -> Result<(), Error>;

/// The arrays of one exchange.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array, or a group of arrays, whose halos a domain can fill",
    note = "pass `&mut array`, or several as `(&mut a, &mut b)`"
)]
pub trait Fields<const N: usize> {
    /// Visits each array, always in the same order, until one fails.
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error>;
}

/// What may stand behind `&mut`: an array, or a slice of arrays.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array whose halos a domain can fill",
    note = "use a mutable slice, `Vec` or ndarray array (feature `ndarray`) of `halo::Element`s"
)]
pub trait Lent<const N: usize> {
    /// As [`Fields::each`].
    fn visit(&mut self, visit: Visit<'_, N>) -> Result<(), Error>;
}

/// What a slice holds, which tells whether it is one array or a list of them.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot travel between ranks",
    note = "use numbers, or arrays and pairs of them, or implement `batch::halo::Element` for a type of your own"
)]
pub trait Item<const N: usize>: Sized {
    /// As [`Fields::each`].
    fn visit_all(items: &mut [Self], visit: Visit<'_, N>) -> Result<(), Error>;
}

/// [`Item::visit_all`] for items that are arrays.
pub fn visit_list<A: AnyField<N>, const N: usize>(
    arrays: &mut [A],
    visit: Visit<'_, N>,
) -> Result<(), Error> {
    visit(Met::List(arrays.len()))?;
    arrays.iter_mut().try_for_each(|array| visit(Met::Array(array)))
}

impl<T: Element, const N: usize> Item<N> for T {
    fn visit_all(mut items: &mut [T], visit: Visit<'_, N>) -> Result<(), Error> {
        visit(Met::Array(&mut items))
    }
}

macro_rules! listed {
    ($($array:ty),*) => {$(
        impl<T: Element, const N: usize> Item<N> for $array {
            fn visit_all(items: &mut [Self], visit: Visit<'_, N>) -> Result<(), Error> {
                visit_list(items, visit)
            }
        }
    )*};
}

listed!(Vec<T>, Box<[T]>, &mut [T], &mut Vec<T>);

macro_rules! lent {
    ($([$($generics:tt)*] $lent:ty => $visit:path;)*) => {$(
        impl<$($generics)*, const N: usize> Lent<N> for $lent {
            fn visit(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
                $visit(self, visit)
            }
        }
    )*};
}

lent! {
    [T: Item<N>] [T] => T::visit_all;
    [T: Item<N>] Vec<T> => T::visit_all;
    [T: Item<N>, const K: usize] [T; K] => T::visit_all;
    [L: Lent<N> + ?Sized] Box<L> => L::visit;
    [L: Lent<N> + ?Sized] &mut L => L::visit;
}

impl<L: Lent<N> + ?Sized, const N: usize> Fields<N> for &mut L {
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        L::visit(self, visit)
    }
}

impl<F: Fields<N>, const N: usize, const K: usize> Fields<N> for [F; K] {
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        self.iter_mut().try_for_each(|fields| fields.each(visit))
    }
}

impl<F: Fields<N>, const N: usize> Fields<N> for Vec<F> {
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        self.iter_mut().try_for_each(|fields| fields.each(visit))
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<$($member: Fields<N>,)* const N: usize> Fields<N> for ($($member,)*) {
            fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
                $(self.$index.each(visit)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
