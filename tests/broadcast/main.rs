//! `broadcast!`, by topic.

#![allow(non_snake_case, mixed_script_confusables, uncommon_codepoints)]

mod destinations;
mod expressions;
#[cfg(feature = "ndarray")]
mod layouts;
mod macros;
mod operands;
mod reductions;
mod threads;

/// The elements that a plain loop makes.
fn each<T>(len: usize, element: impl FnMut(usize) -> T) -> Vec<T> {
    (0..len).map(element).collect()
}

/// The value, once a second thread is in the broadcast too.
fn met<T>(value: T) -> T {
    test_support::meet();
    value
}
