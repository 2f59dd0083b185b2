//! The panics that name a conflict, or a wrong number of indices.

use std::fmt;
use std::panic::Location;

/// An index or a point of a grid, as the user would write it.
struct Tuple<'a>(&'a [i64]);

impl fmt::Display for Tuple<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [one] => write!(f, "{one}"),
            many => write!(f, "{many:?}"),
        }
    }
}

/// An access outside what the iteration owns.
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn not_owned(name: &str, index: &[i64], iteration: &[i64]) -> ! {
    panic!(
        "conflict on `{name}`: iteration {} uses index {}, which it does not own. If iterations depend on each \
         other, add the option `ordered({name})`; if they only add into shared elements, use `accumulate({name})`; \
         if they share none, add the option `scatter({name})`",
        Tuple(iteration),
        Tuple(index),
    )
}

/// An update outside what the iteration owns, of an array that the loop only updates.
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn updated(name: &str, index: &[i64], iteration: &[i64]) -> ! {
    panic!(
        "conflict on `{name}`: iteration {} uses index {}, which it does not own. To add into shared elements, \
         use the option `accumulate({name})`, which gives each thread a copy to update; `ordered({name})` takes any loop",
        Tuple(iteration),
        Tuple(index),
    )
}

/// A segment that starts on the wrong side of the one before it.
#[cold]
#[inline(never)]
pub(crate) fn out_of_order(name: &str, location: &Location<'_>, start: i64, iteration: i64) -> ! {
    panic!(
        "conflict on `{name}`: the segment of iteration {iteration} starts at index {start}, out of order with those \
         before it, at {location}. If no two iterations use one element, add the option `scatter({name})`, and \
         otherwise `ordered({name})`"
    )
}

/// Two iterations on one element under `scatter`.
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn claimed(name: &str, index: &[i64], iteration: &[i64]) -> ! {
    panic!(
        "conflict on `{name}`: iteration {} and another both use index {}, and one of them writes it. \
         To add into shared elements, use `accumulate({name})`; otherwise use `ordered({name})`",
        Tuple(iteration),
        Tuple(index),
    )
}

/// The same, found after the loop.
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn marked(name: &str, index: usize) -> ! {
    panic!(
        "conflict on `{name}`: one iteration and another both use index {index}, and one of them writes it. \
         To add into shared elements, use `accumulate({name})`; otherwise use `ordered({name})`"
    )
}

/// A size that depends on what the loop writes.
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn changed(call: &str) -> ! {
    panic!(
        "conflict on `{call}`: the loop's writes change its value, so iterations depend on each other. \
         If they should all use its first value, call it before the loop; otherwise use a plain `for`"
    )
}

/// Panics unless an array takes as many indices as the loop gives it.
#[inline(always)]
#[track_caller]
pub(crate) fn expect_rank(name: &str, rank: usize, indices: usize) {
    assert!(rank == indices, "batch: `{name}` has {rank} axes, and the loop gives it {indices} indices");
}
