//! A kernel's hoisted arguments, and those that are not cut by index: what is only read, and `state`.
//!
//! Contract: that of [`Arg`]. The views of different chunks may be used at once.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::rows::load_header;
use super::space::Space;
use crate::array::lengths::Lengths;
use crate::index::listed::{Accesses, Checks, Indices, Listed, Member};
use crate::nest::{Measured, Point, Variables};
use crate::schedule::cuts::{Chunk, Cuts};
use crate::schedule::plan::Needs;
use crate::view::indexed::Indexed;
use crate::view::lent::{Lent, Reader};
use crate::view::read::Read;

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
    /// Likewise for [`Checks::Strides`].
    const HAS_STRIDES: bool = false;
    /// Whether `prepare` may ask for `search_further`.
    const MAY_SEARCH: bool = false;
    /// Whether `enter` takes the chunk's positions in any order, and each any number of times: it keeps no state.
    const ENTERS_FREELY: bool = false;
    /// Whether a view has a usual case, for which a kernel should have a copy of its body.
    const HAS_USUAL: bool = false;
    /// Whether iterations in conflict may see each other's values, since their claims are compared after the loop.
    const CHECKS_LATE: bool = false;

    /// Whether it is in that case, if it has one.
    #[inline(always)]
    fn is_usual(_view: &Self::View) -> bool {
        true
    }

    /// Looks at the loop's space, which is not empty.
    #[inline(always)]
    fn prepare<S: Space>(&mut self, _space: &S, _needs: &mut Needs) {}

    /// Does the slow part of `prepare`, if any argument has asked for that. Apart, it leaves the usual call free
    /// of anything that takes the argument's address.
    #[inline(always)]
    fn search_further<S: Space>(&mut self, _space: &S) {}

    /// The checks that it needs in the kernel. It is asked after those two, of the nest over the same space.
    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, _nest: &Measured<N, V>) -> Checks {
        Checks::Unlisted
    }

    /// Looks at the chunks of a wave. It is skipped if the whole loop is one chunk.
    #[inline(always)]
    fn cut<S: Space>(&mut self, _space: &S, _cuts: &Cuts) {}

    /// Panics if such a conflict has happened. No view is left.
    #[inline(always)]
    fn check_late(&mut self) {}

    /// # Safety
    ///
    /// `prepare` and `cut` saw this space and this chunk, which is not empty and is lent once. The view is
    /// dropped before the argument is moved, cut again or dropped.
    unsafe fn lend<S: Space>(&self, space: &S, chunk: &Chunk) -> (Self::Direct, Self::Side);

    /// As `lend`, with no need for the argument to be in memory.
    ///
    /// # Safety
    ///
    /// As for `lend`. If it `MAY_SEARCH`, it has not asked to, and the view is for a kernel with proofs.
    #[inline(always)]
    unsafe fn lend_proved<S: Space>(&self, space: &S, chunk: &Chunk) -> (Self::Direct, Self::Side) {
        // SAFETY: the caller's promise.
        unsafe { self.lend(space, chunk) }
    }

    /// Puts together what `lend` returned. It must be given nothing else, so the trait is not exported.
    fn view(direct: Self::Direct, side: Self::Side) -> Self::View;

    /// Moves the view to the iteration at `position`, which is `offset` after the cursor.
    ///
    /// # Safety
    ///
    /// Positions belong to the view's chunk and come in order, unless it enters freely. `PROVEN` is false if
    /// `checks` asked for all. It is called before the kernel gets the view.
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

// SAFETY: `new` requires `Sync`, and an array that is `Sync` has elements that are.
unsafe impl<'a, T: ?Sized> Arg for Read<'a, T> {
    type Direct = &'a T;
    type Side = ();
    type View = Self;
    const ENTERS_FREELY: bool = true;

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a T, ()) {
        (self.0, ())
    }

    #[inline(always)]
    fn view(value: &'a T, (): ()) -> Self {
        Self(value)
    }
}

macro_rules! indexed {
    ($($holder:ident)*) => {$(
        impl<'v, 'a, A: ?Sized, L: Lengths<A>, X> $holder<'v, Indexed<'a, A, L, X>> {
            /// The array.
            #[inline(always)]
            pub fn get(&self) -> &'a A {
                self.array
            }

            /// The index on one axis of the access at `Path`, if it is proved.
            #[inline(always)]
            pub fn index<Path, const AXIS: usize, const V: usize>(&self, point: Point<'v, V>) -> Option<i64>
            where
                X: Member<Path>,
            {
                if AXIS >= L::RANK.min(<X::Found as Listed>::Indices::LEN) {
                    return None;
                }
                let index = point.proved::<X::Found>()?;
                let len = L::len_under(self.array, &index[..AXIS]);
                // SAFETY: `checks` found this access in bounds over the ranges of the nest that the point is in.
                unsafe { std::hint::assert_unchecked((index[AXIS] as u64) < len) };
                Some(index[AXIS])
            }
        }
    )*};
}

indexed!(Lent Reader);

impl<'v, T, L: Lengths<[Vec<T>]>, X> Lent<'v, Indexed<'_, [Vec<T>], L, X>> {
    /// Loads the header of the row that an access starts with. See [`load_header`].
    #[inline(always)]
    pub fn __batch_load_row<Path, const V: usize>(&self, point: Point<'v, V>)
    where
        X: Member<Path>,
    {
        if let Some(row) = self.index::<Path, 0, V>(point) {
            load_header(&self.array[row as usize][..]);
        }
    }
}

// SAFETY: it comes from a `Read`.
unsafe impl<'a, A: ?Sized, L: Lengths<A>, X: Accesses> Arg for Indexed<'a, A, L, X> {
    type Direct = &'a A;
    type Side = ();
    type View = Self;
    const ENTERS_FREELY: bool = true;
    const IS_WIDE: bool = L::IS_WIDE;
    const HAS_DOUBT: bool = X::HAS_DOUBT && L::RANK != 0;

    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, nest: &Measured<N, V>) -> Checks {
        nest.checks::<X>(self)
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a A, ()) {
        (self.array, ())
    }

    #[inline(always)]
    fn view(array: &'a A, (): ()) -> Self {
        Self { array, known: PhantomData }
    }
}

/// The elements of a `state` option.
pub struct State<'a, T> {
    name: &'static str,
    elements: NonNull<[T]>,
    borrow: PhantomData<&'a mut [T]>,
}

/// One chunk's element.
pub struct StateView<'a, T>(&'a mut T);

impl<'a, T: crate::kernel::Carried> State<'a, T> {
    /// Borrows the elements.
    #[inline(always)]
    pub fn new(name: &'static str, elements: &'a mut [T]) -> Self {
        Self { name, elements: NonNull::from(elements), borrow: PhantomData }
    }
}

impl<T> Lent<'_, StateView<'_, T>> {
    /// The element.
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        self.0.0
    }
}

// SAFETY: the elements are `Send`, and each goes to one chunk.
unsafe impl<'a, T> Arg for State<'a, T> {
    type Direct = &'a mut T;
    type Side = ();
    type View = StateView<'a, T>;
    const ENTERS_FREELY: bool = true;

    #[track_caller]
    fn prepare<S: Space>(&mut self, _: &S, needs: &mut Needs) {
        let (name, len) = (self.name, self.elements.len());
        assert!(len != 0, "`state({name} = ..)` has no elements; give one for each share of the loop");
        assert!(u32::try_from(len).is_ok(), "`state({name} = ..)` has more than 2^32 elements");
        let shares = *needs.exact_chunks.get_or_insert(len);
        assert!(
            len == shares,
            "`state({name} = ..)` has {len} elements and another state has {shares}; make them equal"
        );
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, chunk: &Chunk) -> (&'a mut T, ()) {
        // SAFETY: there are as many chunks as elements, and each is lent once.
        (unsafe { &mut *self.elements.cast::<T>().as_ptr().wrapping_add(chunk.index) }, ())
    }

    #[inline(always)]
    fn view(element: &'a mut T, (): ()) -> StateView<'a, T> {
        StateView(element)
    }
}
