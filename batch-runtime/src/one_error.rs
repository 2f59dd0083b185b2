//! Keeps one unmet bound from being reported again at every later use of the value.
//!
//! A function returns its value through [`Once`], asked of an associated type of the bound. If the bound fails,
//! that type stays unknown, so the value's does too, and rustc says no more about it.

/// Passes a `T` on, once `Self` is known.
pub trait Once<T> {
    /// `T`.
    type Out;
    /// Returns its argument.
    fn pass(value: T) -> Self::Out;
}

impl<Known: ?Sized, T> Once<T> for Known {
    type Out = T;

    #[inline(always)]
    fn pass(value: T) -> T {
        value
    }
}

/// Nothing implements it. Where only one `impl` could apply, rustc takes its associated types before it checks
/// its bounds; a second `impl` under this bound makes it check first.
pub trait Never {}
