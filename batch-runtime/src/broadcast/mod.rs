//! `broadcast!`: one loop over the common shape of some operands.
//!
//! The macro hoists each `operand` and `destination`, and method lookup tells arrays from scalars. Their `shape`s
//! are checked, and a `walk` through memory becomes the space of an ordinary loop, with its cut-off, its vector
//! dispatch and its reductions.

pub mod collect;
pub mod destination;
mod elements;
pub mod operand;
mod partial;
mod shape;
mod walk;

use std::ops::Range;

use crate::arg::{Arg, Lent};
use crate::kernel::exit::{Exits, Flow};
use crate::kernel::vector::Spread;
use crate::kernel::{Carried, Shared, assemble};
use crate::reduce::Reducer;
use crate::schedule::cutoff::Site;
use crate::schedule::options::Options;
use crate::space::{Space, space};
use shape::{Layout, Shape};
use walk::{Spot, Walk};

/// The arguments of a broadcast: one, or a tuple. Each has a number, in the order that `layouts` visits them.
///
/// # Safety
///
/// A layout describes the elements that `seek` leads to, and `IS_FLAT` is true only if all have one axis of step 1.
pub unsafe trait Operands: Arg {
    /// Whether every array is a slice.
    const IS_FLAT: bool = true;

    /// Visits each operand, with its layout if it is an array.
    #[inline(always)]
    fn layouts<'s>(&'s self, visit: &mut impl FnMut(Option<Layout<'s>>)) {
        visit(None);
    }

    /// Tells each operand in turn whether the walk is dense and, if so, the offset at which it starts.
    ///
    /// # Safety
    ///
    /// The answers are those of the walk that the loop then takes, over shapes that fit.
    #[inline(always)]
    unsafe fn settle(&mut self, dense_from: &mut impl FnMut() -> Option<isize>) {
        dense_from();
    }

    /// Moves the view to an element. `number` is that of the first operand, and is moved past the last.
    ///
    /// # Safety
    ///
    /// The spot is of that walk, within the view's chunk.
    #[inline(always)]
    unsafe fn seek<S: Spot>(_view: &mut Self::View, _spot: &S, number: &mut usize) {
        *number += 1;
    }
}

macro_rules! tuples {
    ([$($operand:ident $at:tt)*] $($rest:tt)*) => {
        // SAFETY: it passes every call on to each of its members, in order.
        #[allow(unused_variables)]
        unsafe impl<$($operand: Operands),*> Operands for ($($operand,)*) {
            const IS_FLAT: bool = true $(&& $operand::IS_FLAT)*;

            #[inline(always)]
            fn layouts<'s>(&'s self, visit: &mut impl FnMut(Option<Layout<'s>>)) {
                $(self.$at.layouts(visit);)*
            }

            #[inline(always)]
            unsafe fn settle(&mut self, dense_from: &mut impl FnMut() -> Option<isize>) {
                // SAFETY: the caller's promise.
                $(unsafe { self.$at.settle(dense_from) };)*
            }

            #[inline(always)]
            unsafe fn seek<S: Spot>(view: &mut Self::View, spot: &S, number: &mut usize) {
                // SAFETY: the caller's promise.
                $(unsafe { $operand::seek(&mut view.$at, spot, number) };)*
            }
        }

        tuples!(@ [$($operand $at)*] $($rest)*);
    };
    (@ [$($done:tt)*] $operand:ident $at:tt $($rest:tt)*) => {
        tuples!([$($done)* $operand $at] $($rest)*);
    };
    (@ $done:tt) => {};
}

tuples!([] A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6 A7 7 A8 8 A9 9 A10 10 A11 11 A12 12 A13 13 A14 14 A15 15);

/// A broadcast of at most `N` operands that is ready to run. `NESTED` says that its expression has loops.
pub struct Broadcast<A, G, K, const N: usize, const NESTED: bool> {
    operands: A,
    reducer: G,
    kernel: K,
}

/// Puts a broadcast together. `kernel` gets the operands at one element, and the partial of any reduction.
#[inline(always)]
pub fn broadcast<const N: usize, const NESTED: bool, A, G, K, R>(
    operands: A,
    reducer: G,
    kernel: K,
) -> Broadcast<A, G, K, N, NESTED>
where
    A: Operands,
    G: Reducer,
    K: Fn(Lent<'_, A::View>, &mut G::Partial) -> R,
{
    Broadcast { operands, reducer, kernel }
}

impl<A, G, K, const N: usize, const NESTED: bool> Broadcast<A, G, K, N, NESTED>
where
    A: Operands + Spread,
    G: Reducer,
    K: Fn(Lent<'_, A::View>, &mut G::Partial),
{
    /// Checks the shapes, and runs it.
    #[inline(always)]
    #[track_caller]
    pub fn run(mut self, site: &Site, options: Options) -> G::Partial
    where
        K: Shared,
        G: Shared + Reducer<Partial: Carried>,
    {
        if const { A::IS_FLAT } {
            let positions: Range<usize> = 0..shape::common_length(&self.operands);
            // SAFETY: slices of one length are walked densely from their starts.
            unsafe { self.operands.settle(&mut || Some(0)) };
            // SAFETY: likewise.
            unsafe { self.over(space(positions), site, options) }
        } else {
            let layouts = shape::layouts::<N>(&self.operands);
            let walk = Walk::new(&layouts, &Shape::common(&layouts), G::LANES);
            let mut starts = (0..N).map(|number| walk.dense_from(number));
            // SAFETY: the walk is made from these operands.
            unsafe { self.operands.settle(&mut || starts.next().flatten()) };
            // SAFETY: likewise.
            unsafe { self.over(walk, site, options) }
        }
    }

    /// # Safety
    ///
    /// The operands are settled for this walk.
    #[inline(always)]
    #[track_caller]
    unsafe fn over<S: Space<Item: Spot>>(self, walk: S, site: &Site, options: Options) -> G::Partial
    where
        K: Shared,
        G: Shared + Reducer<Partial: Carried>,
    {
        let Self { operands, reducer, kernel } = self;
        if walk.len() == 0 {
            return reducer.identity();
        }
        let mut unordered = ();
        let whole = assemble::<NESTED, 0, _, _, _, _, _, _, _, _, _>(
            walk,
            crate::nest::variables::nest(()),
            operands,
            || (),
            &mut unordered,
            reducer,
            &Exits::NONE,
            #[inline(always)]
            move |spot, view, _, (), (), partial| {
                // SAFETY: the loop gives each chunk's view the spots of that chunk.
                unsafe { A::seek(view.0, &spot, &mut 0) };
                kernel(view, partial);
                Flow::Next
            },
        );
        whole.run(site, options).1
    }
}
