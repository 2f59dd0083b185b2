//! `reduce(v, identity, combine)`.

use std::any::type_name;
use std::borrow::BorrowMut;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::marker::PhantomData;
use std::mem;

use super::toll::{Division, Regrouping, Toll, copy_nanos};
use super::{ForFirst, Reducer};
use crate::team::stack;

/// The size that is assumed of a value on the heap, where its type does not tell.
const UNKNOWN_BYTES: usize = 32 << 10;
/// A shorter list is not taken for a table.
const TABLE_BYTES: usize = 1 << 10;

/// Whether a value costs next to nothing to make and to move.
const fn is_small<T>() -> bool {
    size_of::<T>() <= 64 && !mem::needs_drop::<T>()
}

/// A variable whose size is asked for.
pub struct Weighed<'a, T>(pub &'a T);

impl<T> Weighed<'_, T> {
    /// Passes the identity through. It may be what gives the variable a type, which the questions below need.
    #[inline(always)]
    pub fn starting_from<I: Fn() -> T>(self, identity: I) -> I {
        identity
    }
}

/// A list of some length, as its partials then probably are; or a map or a set.
#[derive(Clone, Copy)]
pub struct Collection {
    bytes: usize,
    has_integers: bool,
    /// Whether the body only indexes it.
    is_indexed: bool,
}

/// A bound would be asked for before inference has found the type.
#[inline(always)]
fn is_integer<T>() -> bool {
    matches!(
        type_name::<T>(),
        "()" | "bool" | "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32" | "i64" | "isize"
    )
}

macro_rules! tables {
    ($($type:ty $(, const $n:ident)?;)*) => {$(
        impl<T $(, const $n: usize)?> Weighed<'_, $type> {
            /// What it holds.
            #[inline(always)]
            pub fn __batch_table(self, is_indexed: bool) -> Option<Collection> {
                let has_integers = is_integer::<T>();
                let table = Collection { bytes: size_of_val(&self.0[..]), has_integers, is_indexed };
                Some(table).filter(|_| table.bytes >= TABLE_BYTES || is_indexed && !mem::needs_drop::<T>())
            }
        }
    )*};
}

tables! {
    Vec<T>;
    Box<[T]>;
    [T; N], const N;
}

macro_rules! maps {
    ($($name:ident<$($parameter:ident),*> of $value:ty;)*) => {$(
        impl<$($parameter),*> Weighed<'_, $name<$($parameter),*>> {
            /// Its partials start empty, whatever it holds.
            #[inline(always)]
            pub fn __batch_table(self, _: bool) -> Option<Collection> {
                is_integer::<$value>().then_some(Collection { bytes: TABLE_BYTES, has_integers: true, is_indexed: false })
            }
        }
    )*};
}

maps! {
    HashMap<K, V, S> of V;
    BTreeMap<K, V> of V;
    HashSet<K, S> of ();
    BTreeSet<K> of ();
}

/// Found second by method lookup.
pub trait NoTable: Sized {
    /// Any other type does not tell.
    #[inline(always)]
    fn __batch_table(self, _is_indexed: bool) -> Option<Collection> {
        None
    }
}

impl<T> NoTable for Weighed<'_, T> {}

/// How a partial holds a `T`: as it is, or in a box.
pub trait Holds<T>: BorrowMut<T> + From<T> {
    /// The value.
    fn into_value(self) -> T;
}

impl<T> Holds<T> for T {
    #[inline(always)]
    fn into_value(self) -> T {
        self
    }
}

impl<T> Holds<T> for Box<T> {
    fn into_value(self) -> T {
        *self
    }
}

/// An array that is not worth a box.
pub trait FewElements {}

macro_rules! few_elements {
    ($($n:literal)*) => {$(impl<T> FewElements for [T; $n] {})*};
}

few_elements!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 36 48 64);

impl<T, const N: usize> Weighed<'_, [T; N]>
where
    [T; N]: FewElements,
{
    /// How its partials hold it.
    #[inline(always)]
    pub fn __batch_holder(self) -> PhantomData<[T; N]> {
        PhantomData
    }
}

/// Found second by method lookup.
pub trait InBox<T>: Sized {
    /// Partials are moved many times, so a long array goes into a box.
    #[inline(always)]
    fn __batch_holder(self) -> PhantomData<Box<T>> {
        PhantomData
    }
}

impl<T, const N: usize> InBox<[T; N]> for Weighed<'_, [T; N]> {}

/// Found last.
pub trait AsItIs<T> {
    /// Any other type is held as it is.
    #[inline(always)]
    fn __batch_holder(&self) -> PhantomData<T> {
        PhantomData
    }
}

impl<T> AsItIs<T> for Weighed<'_, T> {}

/// How a value is held that each iteration moves.
#[inline(always)]
pub fn unboxed<T>(_: &T) -> PhantomData<T> {
    PhantomData
}

/// Calls `work`, through whose frames a `T` passes that the loop's own stack has no room set aside for.
#[inline(always)]
fn with_room_for<T, S, R>(work: impl FnOnce() -> R) -> R {
    if const { size_of::<T>() > 8 << 10 && size_of::<S>() < size_of::<T>() } {
        stack::with_room(size_of::<T>().saturating_mul(64).saturating_add(8 << 20), work)
    } else {
        work()
    }
}

/// The reducer. Its partials hold the value in an `S`.
pub struct Custom<'a, T, S, I, F> {
    holder: PhantomData<fn() -> S>,
    variable: ForFirst<&'a mut T>,
    identity: I,
    combine: F,
    table: Option<Collection>,
    /// Whether the first partial goes on from the variable's value. That saves making one and joining it.
    goes_on: bool,
    /// Whether the body moves the value, and so cannot work on the variable in place.
    is_moved: bool,
}

/// Its partial result, which an iteration may move out and put back.
pub struct Held<'a, T, S> {
    /// Without one, the variable itself is the partial.
    own: Option<S>,
    /// The first partial has it.
    variable: Option<&'a mut T>,
}

impl<T, S: Holds<T>> Held<'_, T, S> {
    const PRESENT: &'static str = "every iteration puts the value back";

    /// The value, in place.
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        let variable = if const { is_small::<T>() } { None } else { self.variable.as_deref_mut() };
        self.own.as_mut().map(S::borrow_mut).or(variable).expect(Self::PRESENT)
    }

    /// Moves the value out.
    #[inline(always)]
    pub fn take(&mut self) -> T {
        self.own.take().expect(Self::PRESENT).into_value()
    }

    /// Puts it back.
    #[inline(always)]
    pub fn put(&mut self, value: T) {
        self.own = Some(value.into());
    }
}

impl<'a, T, S: Holds<T>, I: Fn() -> T, F: Fn(T, T) -> T> Custom<'a, T, S, I, F> {
    /// In a loop that runs in order, the partial is the variable's own value.
    #[inline(always)]
    pub fn new(
        (table, _holder): (Option<Collection>, PhantomData<S>),
        variable: &'a mut T,
        identity: I,
        combine: F,
        is_in_order: bool,
        is_moved: bool,
    ) -> Self {
        let (variable, goes_on) = (ForFirst::new(Some(variable)), is_in_order || !is_small::<T>());
        Self { holder: PhantomData, variable, identity, combine, table, goes_on, is_moved }
    }

    /// Brings the result into the user's variable.
    #[inline]
    pub fn finish(&self, partial: Held<'a, T, S>) {
        let Held { own: Some(own), variable: Some(variable) } = partial else { return };
        with_room_for::<T, S, _>(|| match self.goes_on {
            true => *variable = own.into_value(),
            false => *variable = (self.combine)(mem::replace(variable, (self.identity)()), own.into_value()),
        });
    }
}

impl<'a, T, S: Holds<T>, I: Fn() -> T, F: Fn(T, T) -> T> Reducer for Custom<'a, T, S, I, F> {
    type Partial = Held<'a, T, S>;
    const EXACT: bool = false;

    #[inline(always)]
    fn charge(&self, toll: &mut Toll) {
        // Integers have no rounding to repeat, so timing may decide whether a table of them is worth its copies.
        if !self.table.is_some_and(|table| table.has_integers && table.bytes >= TABLE_BYTES) {
            toll.regroup(Regrouping::Seen);
        }
        toll.is_open |= !self.table.is_some_and(|table| table.is_indexed && table.bytes >= TABLE_BYTES);
        if const { !is_small::<T>() } {
            let unknown = size_of::<T>().max(if mem::needs_drop::<T>() { UNKNOWN_BYTES } else { 0 });
            // A join leaves an identity in the variable, so there are two to make.
            let nanos = 2 * copy_nanos(self.table.map_or(unknown, |table| table.bytes));
            toll.copy_nanos = toll.copy_nanos.saturating_add(nanos);
            (toll.is_large, toll.is_dear) = (true, true);
        }
    }

    #[inline]
    fn identity(&self) -> Self::Partial {
        Held { own: Some(with_room_for::<T, S, _>(|| (self.identity)().into())), variable: None }
    }

    #[inline]
    fn merge(&self, mut earlier: Self::Partial, mut later: Self::Partial) -> Self::Partial {
        with_room_for::<T, S, _>(|| {
            let value = match earlier.own {
                Some(_) => earlier.take(),
                None => mem::replace(earlier.get(), (self.identity)()),
            };
            earlier.put((self.combine)(value, later.take()));
        });
        earlier
    }

    #[inline]
    fn first(&mut self, _: Division) -> Self::Partial {
        let mut first = Held { own: None, variable: self.variable.take() };
        if self.is_moved || is_small::<T>() {
            first.own = self.identity().own;
        }
        if let (true, Some(own), Some(variable)) = (self.goes_on, &mut first.own, &mut first.variable) {
            mem::swap(own.borrow_mut(), *variable);
        }
        first
    }
}
