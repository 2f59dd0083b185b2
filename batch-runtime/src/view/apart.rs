//! One element of an array that a loop writes into, and the others, which it reads.

use std::ops::Index;

use crate::array::out_of_bounds;

/// Every element of an array but one.
pub struct Others<'a, T> {
    name: &'static str,
    before: &'a [T],
    after: &'a [T],
    /// Whether an element lies between the two.
    has_gap: bool,
}

/// Borrows the element at `index` for writing, and the others for reading.
#[inline]
#[track_caller]
pub fn apart<'a, T>(name: &'static str, index: usize, array: &'a mut [T]) -> (&'a mut T, Others<'a, T>) {
    let len = array.len();
    let Some((before, [element, after @ ..])) = array.split_at_mut_checked(index) else {
        out_of_bounds(name, 0..len as i64, index as i64)
    };
    (element, Others { name, before, after, has_gap: true })
}

/// The same for an element that the body may never get to. If there is none, all can be read.
#[inline]
pub fn apart_if_any<'a, T>(
    name: &'static str,
    index: Option<usize>,
    array: &'a mut [T],
) -> (Option<&'a mut T>, Others<'a, T>) {
    match index.filter(|&index| index < array.len()) {
        Some(index) => {
            let (element, others) = apart(name, index, array);
            (Some(element), others)
        }
        None => (None, Others { name, before: array, after: &[], has_gap: false }),
    }
}

/// Checks an index that was evaluated before the loop to find an element, and returns it.
#[inline(always)]
#[track_caller]
pub fn same_index<I: PartialEq>(name: &'static str, first: &Option<I>, now: I) -> I {
    assert!(
        first.as_ref() == Some(&now),
        "conflict on `{name}`: an index that no counter enters has changed since the loop began. \
         Put it in a variable before the loop, or, if it is meant to change, add the option `ordered({name})`"
    );
    now
}

/// The first value of such an index that calls nothing unknown, and whether all that may be a constructor is one.
pub struct Built<'a, I>(pub &'a Option<I>, pub bool);

impl<I: PartialEq> Built<'_, I> {
    /// [`same_index`]. As an inherent method, it is found before that of [`Incomparable`].
    #[inline(always)]
    #[track_caller]
    pub fn __batch_same_index(self, name: &'static str, now: I) -> I {
        same_index(name, self.0, now)
    }
}

/// One that cannot be compared.
pub trait Incomparable<I> {
    /// Requires constructors, which always give the same.
    fn __batch_same_index(self, name: &'static str, now: I) -> I;
}

impl<I> Incomparable<I> for Built<'_, I> {
    #[inline(always)]
    #[track_caller]
    fn __batch_same_index(self, name: &'static str, now: I) -> I {
        same_index(name, &Some(true), self.1);
        now
    }
}

impl<T> Index<usize> for Others<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        let Self { name, before, after, has_gap } = *self;
        if !has_gap {
            return &before[index];
        }
        assert!(
            index != before.len(),
            "conflict on `{name}`: the loop writes into index {index}, and also reads it by another expression. \
             Borrow that element before the loop, or spell its index the same way in each access"
        );
        match before.get(index).or_else(|| after.get(index - before.len() - 1)) {
            Some(element) => element,
            None => out_of_bounds(name, 0..(before.len() + 1 + after.len()) as i64, index as i64),
        }
    }
}
