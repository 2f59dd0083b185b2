//! `state(v = &mut slice)`: one chunk for each element.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{Arg, Lent};
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::space::Space;

/// The elements of a `state` option.
pub struct State<'a, T> {
    name: &'static str,
    elements: NonNull<[T]>,
    borrow: PhantomData<&'a mut [T]>,
}

/// One chunk's element.
pub struct Element<'a, T>(&'a mut T);

impl<'a, T: crate::kernel::Carried> State<'a, T> {
    /// Borrows the elements.
    #[inline(always)]
    pub fn new(name: &'static str, elements: &'a mut [T]) -> Self {
        Self { name, elements: NonNull::from(elements), borrow: PhantomData }
    }
}

impl<T> Lent<'_, Element<'_, T>> {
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
    type View = Element<'a, T>;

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
    fn view(element: &'a mut T, (): ()) -> Element<'a, T> {
        Element(element)
    }
}
