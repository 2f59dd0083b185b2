//! Loops whose items the calling thread takes in order: those over an iterator, and those with `ordered`.

pub mod header;
pub mod table;
mod tallied;
pub mod waves;

/// Calls the closure of a header's `map` in the body, with the same help for inference. It is made anew for each
/// item, so it must be `Fn`: a `move` closure would otherwise change a fresh copy of its state.
#[inline(always)]
pub fn mapped<T, R>(item: T, closure: impl Fn(T) -> R) -> R {
    closure(item)
}

/// Likewise for `filter`.
#[inline(always)]
pub fn passes<T>(item: &T, closure: impl Fn(&T) -> bool) -> bool {
    closure(item)
}

/// The next item of a header, for the copy of a body that only clippy sees.
pub fn next_item<S: waves::Supply>(items: &mut S) -> Option<S::Item> {
    items.next()
}
