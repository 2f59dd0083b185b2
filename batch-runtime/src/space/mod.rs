//! What may stand after `in`. It becomes a space, which `raw::space` defines.

pub mod counter;
pub mod decoys;
pub mod grid;
pub mod receiver;

use crate::raw::space::Space;

/// A value that can stand after `in`.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot split a `{Self}` between threads",
    label = "this header cannot be split",
    note = "what is borrowed must be `Sync`, and anything else `Send`, as by the bound `T: Sync`; bind a range of other \
            things than integers to a variable, and loop over that"
)]
pub trait IntoSpace {
    /// The space it becomes.
    type Space: Space;
    /// Converts.
    fn into_space(self) -> Self::Space;
}

/// Converts the value that a header starts from.
#[inline(always)]
pub fn space<H: IntoSpace<Space = S>, S>(header: H) -> S {
    header.into_space()
}

/// An item that gives no way to write, as one that can be cloned does not.
#[diagnostic::on_unimplemented(
    message = "`break` is refused in a loop over `{Self}` items, since later iterations may already have changed theirs",
    note = "find the index to stop at first, and loop up to it; or iterate by shared reference"
)]
pub trait ReadOnly {}

#[diagnostic::do_not_recommend]
impl<T: Clone> ReadOnly for T {}

/// Requires that a loop with a `break` cannot write through its items.
#[inline(always)]
pub fn read_only<S: Space<Item: ReadOnly>>(space: S) -> S {
    space
}
