//! `reduce(v, identity, combine)`.

use std::any::type_name;
use std::mem;

use super::toll::{Division, Regrouping, Toll, copy_nanos};
use super::{ForFirst, Reducer};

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

/// A variable that is a list of some length, as its partials then probably are.
#[derive(Clone, Copy)]
pub struct Table {
    bytes: usize,
    has_integers: bool,
    /// Whether the body only indexes it.
    is_indexed: bool,
}

macro_rules! tables {
    ($($type:ty $(, const $n:ident)?;)*) => {$(
        impl<T $(, const $n: usize)?> Weighed<'_, $type> {
            /// What it holds.
            #[inline(always)]
            pub fn __batch_table(self, is_indexed: bool) -> Option<Table> {
                // A bound would be asked before inference has found the type of the elements.
                let has_integers = matches!(
                    type_name::<T>(),
                    "bool" | "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32" | "i64" | "isize"
                );
                let table = Table { bytes: size_of_val(&self.0[..]), has_integers, is_indexed };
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

/// Found second by method lookup.
pub trait NoTable: Sized {
    /// Any other type does not tell.
    #[inline(always)]
    fn __batch_table(self, _is_indexed: bool) -> Option<Table> {
        None
    }
}

impl<T> NoTable for Weighed<'_, T> {}

/// The reducer.
pub struct Custom<'a, T, I, F> {
    variable: ForFirst<&'a mut T>,
    identity: I,
    combine: F,
    table: Option<Table>,
    /// Whether the first partial goes on from the variable's value. That saves making one and joining it.
    goes_on: bool,
    /// Whether the body moves the value, and so cannot work on the variable in place.
    is_moved: bool,
}

/// Its partial result, which an iteration may move out and put back.
pub struct Held<'a, T> {
    /// Without one, the variable itself is the partial.
    own: Option<T>,
    /// The first partial has it.
    variable: Option<&'a mut T>,
}

impl<T> Held<'_, T> {
    const PRESENT: &'static str = "every iteration puts the value back";

    /// The value, in place.
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        let variable = if const { is_small::<T>() } { None } else { self.variable.as_deref_mut() };
        self.own.as_mut().or(variable).expect(Self::PRESENT)
    }

    /// Moves the value out.
    #[inline(always)]
    pub fn take(&mut self) -> T {
        self.own.take().expect(Self::PRESENT)
    }

    /// Puts it back.
    #[inline(always)]
    pub fn put(&mut self, value: T) {
        self.own = Some(value);
    }
}

impl<'a, T, I: Fn() -> T, F: Fn(T, T) -> T> Custom<'a, T, I, F> {
    /// In a loop that runs in order, the partial is the variable's own value.
    #[inline(always)]
    pub fn new(
        table: Option<Table>,
        variable: &'a mut T,
        identity: I,
        combine: F,
        is_in_order: bool,
        is_moved: bool,
    ) -> Self {
        let (variable, goes_on) = (ForFirst::new(Some(variable)), is_in_order || !is_small::<T>());
        Self { variable, identity, combine, table, goes_on, is_moved }
    }

    /// Brings the result into the user's variable.
    #[inline]
    pub fn finish(&self, partial: Held<'a, T>) {
        let Held { own: Some(own), variable: Some(variable) } = partial else { return };
        *variable = match self.goes_on {
            true => own,
            false => (self.combine)(mem::replace(variable, (self.identity)()), own),
        };
    }
}

impl<'a, T, I: Fn() -> T, F: Fn(T, T) -> T> Reducer for Custom<'a, T, I, F> {
    type Partial = Held<'a, T>;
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
    fn identity(&self) -> Held<'a, T> {
        Held { own: Some((self.identity)()), variable: None }
    }

    #[inline]
    fn merge(&self, mut earlier: Held<'a, T>, mut later: Held<'a, T>) -> Held<'a, T> {
        let value = earlier.own.take().unwrap_or_else(|| mem::replace(earlier.get(), (self.identity)()));
        earlier.put((self.combine)(value, later.take()));
        earlier
    }

    #[inline]
    fn first(&mut self, _: Division) -> Held<'a, T> {
        let variable = self.variable.take().expect("a loop has one first chunk");
        let own = (self.is_moved || is_small::<T>()).then(|| match (self.identity)() {
            identity if self.goes_on => mem::replace(variable, identity),
            identity => identity,
        });
        Held { own, variable: Some(variable) }
    }
}
