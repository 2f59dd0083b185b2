//! The hoisted arguments of a kernel, and the part of each that an iteration is lent.

pub mod blocks;
mod conflict;
pub mod footprints;
pub mod indexed;
mod lent;
pub mod query;
pub mod read;
pub mod scatter;
pub mod segments;
pub mod state;
pub mod window;

pub use lent::Lent;

use crate::index::listed::Checks;
use crate::nest::{Measured, Variables};
use crate::schedule::cuts::{Chunk, Cuts};
use crate::schedule::plan::Needs;
use crate::space::Space;

/// One hoisted argument. The runtime prepares it, lends a view of it to each chunk, and enters each iteration.
///
/// # Safety
///
/// A shared reference may be used on any thread. The views of different chunks may be used at once, and nothing
/// that a [`Lent`] view gives out outlives that borrow, unless it is shared for the whole loop.
pub unsafe trait Arg {
    /// The part of a view that is passed as a parameter of its own, so that it is known not to alias.
    type Direct;
    /// The rest of it.
    type Side;
    /// What the kernel gets.
    type View;
    /// Whether 512-bit vectors suit it. With them the compiler gathers and scatters elements that are not adjacent,
    /// which is slower than taking them one by one.
    const IS_WIDE: bool = true;
    /// Whether `checks` may give [`Checks::Doubtful`], so that a kernel for that is worth compiling.
    const HAS_DOUBT: bool = false;

    /// Looks at the loop's space, which is not empty.
    #[inline(always)]
    fn prepare<S: Space>(&mut self, _space: &S, _needs: &mut Needs) {}

    /// The checks that it needs in the kernel. It is asked after `prepare`, of the nest over the same space.
    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, _nest: &Measured<N, V>) -> Checks {
        Checks::Unlisted
    }

    /// Looks at the chunks of a wave. It is skipped if the whole loop is one chunk.
    #[inline(always)]
    fn cut<S: Space>(&mut self, _space: &S, _cuts: &Cuts) {}

    /// # Safety
    ///
    /// `prepare` and `cut` saw this space and this chunk, which is not empty and is lent once. The view is
    /// dropped before the argument is moved, cut again or dropped.
    unsafe fn lend<S: Space>(&self, space: &S, chunk: &Chunk) -> (Self::Direct, Self::Side);

    /// Puts together what `lend` returned.
    fn view(direct: Self::Direct, side: Self::Side) -> Self::View;

    /// Moves the view to the iteration at `position`, which is `offset` after the cursor.
    ///
    /// # Safety
    ///
    /// Positions belong to the view's chunk and come in order. `PROVEN` is false if `checks` asked for
    /// all. It is called before the kernel gets the view.
    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        _view: &mut Self::View,
        _space: &S,
        _cursor: &S::Cursor,
        _position: u64,
        _offset: u64,
    ) {
    }
}

/// Leaves as it is an array whose elements are no slices.
pub trait NoRows: Sized {
    /// Passes it on.
    #[inline(always)]
    fn __batch_rows(self) -> Self {
        self
    }
}

/// Panics unless an array takes as many indices as the loop gives it.
#[inline(always)]
#[track_caller]
fn expect_rank(name: &str, rank: usize, indices: usize) {
    assert!(rank == indices, "batch: `{name}` has {rank} axes, and the loop gives it {indices} indices");
}
