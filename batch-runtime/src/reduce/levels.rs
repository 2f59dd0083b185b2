//! The arrays that `accumulate` takes, one level at a time, and their mirrors: containers of the same shape.

use std::any::Any;
use std::cell::Cell;
use std::mem::{MaybeUninit, needs_drop};
use std::ops::Index;

use crate::team::stack;

/// One level of an array that can be accumulated into.
#[diagnostic::on_unimplemented(
    message = "`accumulate` cannot make private copies of a `{Self}`",
    note = "it takes slices, arrays, `Vec`s and ndarray arrays, also nested; for anything else use `reduce`"
)]
pub trait Level {
    /// What indexing gives.
    type Element;
    /// Its mirror, on the heap.
    type Like<U>;
    /// Its mirror inside another, where an array needs no allocation of its own.
    type RowLike<U>;

    /// A mirror, filled by `make`.
    fn mirror<U>(&self, make: impl FnMut(&Self::Element) -> U) -> Self::Like<U>;
    /// The same, inside another.
    fn mirror_row<U>(&self, make: impl FnMut(&Self::Element) -> U) -> Self::RowLike<U>;
    /// Its elements, in the order of their positions.
    fn elements(&mut self) -> impl Iterator<Item = &mut Self::Element>;
    /// The element at a position that [`Locates`] has given.
    fn at(&mut self, position: usize) -> &mut Self::Element;
    /// The number of elements, and a typical one.
    fn sample(&self) -> Option<(usize, &Self::Element)>;

    /// About how many bytes a mirror has, given that for an element.
    #[inline(always)]
    fn weigh(&self, each: impl FnOnce(&Self::Element) -> usize) -> usize {
        // An allocation takes as long as copying this much.
        let allocation = if needs_drop::<Self::Element>() { 128 } else { 0 };
        self.sample().map_or(0, |(len, element)| len.saturating_mul(each(element).saturating_add(allocation)))
    }

    /// Visits each element with its counterpart in a mirror.
    #[inline]
    fn absorb<M: Level>(
        &mut self,
        mirror: &mut M,
        mut visit: impl FnMut(&mut Self::Element, &mut M::Element),
    ) {
        self.elements().zip(mirror.elements()).for_each(|(element, partial)| visit(element, partial));
    }

    /// An element, in code that only names its type.
    fn any(&self) -> &Self::Element {
        unreachable!("only types are taken from this")
    }
}

/// A mirror that takes an index of type `K`.
pub trait Locates<K>: Level {
    /// The position of an element, and the element. It panics as indexing does.
    fn locate(&self, key: K) -> (usize, &Self::Element);
}

/// An element that is never touched. Its address tells its position.
type Peg = MaybeUninit<u8>;

/// The position that a key leads to among `len` elements. A key of the user's own indexes a `Vec` or an array of any
/// element, so `find` tries it on pegs.
#[inline(always)]
#[track_caller]
fn position_of<K: Any>(len: usize, key: K, find: impl FnOnce(&Vec<Peg>, K) -> &Peg) -> usize {
    thread_local!(static PEGS: Cell<Vec<Peg>> = const { Cell::new(Vec::new()) });
    if let Some(&position) = (&key as &dyn Any).downcast_ref() {
        return position;
    }
    let pegs = PEGS.try_with(Cell::take).ok().filter(|pegs| pegs.len() == len);
    let pegs = pegs.unwrap_or_else(|| Box::new_uninit_slice(len).into_vec());
    let position = find(&pegs, key).as_ptr().addr().wrapping_sub(pegs.as_ptr().addr());
    let _ = PEGS.try_with(|kept| kept.set(pegs));
    position
}

impl<T, K: Any> Locates<K> for Vec<T>
where
    Vec<Peg>: Index<K, Output = Peg>,
{
    #[inline(always)]
    #[track_caller]
    fn locate(&self, key: K) -> (usize, &T) {
        let position = position_of(self.len(), key, |pegs, key| &pegs[key]);
        (position, &self.as_slice()[position])
    }
}

impl<T, K: Any, const N: usize> Locates<K> for [T; N]
where
    [Peg; N]: Index<K, Output = Peg>,
{
    #[inline(always)]
    #[track_caller]
    fn locate(&self, key: K) -> (usize, &T) {
        let position = position_of(N, key, |pegs, key| &pegs.first_chunk::<N>().expect("there are `N`")[key]);
        (position, &self.as_slice()[position])
    }
}

impl<T, K, const N: usize> Locates<K> for Box<[T; N]>
where
    [T; N]: Locates<K, Element = T>,
{
    #[inline(always)]
    #[track_caller]
    fn locate(&self, key: K) -> (usize, &T) {
        (**self).locate(key)
    }
}

/// The outermost level of a mirror.
pub trait Mirror {
    /// What an iteration indexes.
    type Contents: ?Sized;
    /// Borrows that.
    fn contents(&mut self) -> &mut Self::Contents;
}

impl<U> Mirror for Vec<U> {
    type Contents = [U];

    #[inline(always)]
    fn contents(&mut self) -> &mut [U] {
        self
    }
}

impl<U, const N: usize> Mirror for Box<[U; N]> {
    type Contents = [U; N];

    #[inline(always)]
    fn contents(&mut self) -> &mut [U; N] {
        self
    }
}

/// The mirror of a slice. Its elements pass through the stack, and may be large arrays.
fn mirror_of<T, U>(slice: &[T], make: impl FnMut(&T) -> U) -> Vec<U> {
    let collect = || slice.iter().map(make).collect();
    match size_of::<U>() {
        ..=4096 => collect(),
        bytes => stack::with_room(bytes.saturating_mul(64), collect),
    }
}

/// An array's mirror keeps its length in its type, so that an index which needs no check in the one needs none
/// in the other.
fn boxed_mirror_of<T, U, const N: usize>(array: &[T; N], make: impl FnMut(&T) -> U) -> Box<[U; N]> {
    mirror_of(array, make).try_into().ok().expect("a mirror has the length of its array")
}

#[inline]
fn inline_mirror_of<T, U, const N: usize>(array: &[T; N], mut make: impl FnMut(&T) -> U) -> [U; N] {
    std::array::from_fn(|at| make(&array[at]))
}

macro_rules! levels {
    ($($type:ty $(, const $n:ident)? => $like:ty = $mirror:ident, $row:ty = $mirror_row:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T $(, const $n: usize)?> Level for $type {
            type Element = T;
            type Like<U> = $like;
            type RowLike<U> = $row;

            fn mirror<U>(&self, make: impl FnMut(&T) -> U) -> $like {
                $mirror(self, make)
            }

            #[inline]
            fn mirror_row<U>(&self, make: impl FnMut(&T) -> U) -> $row {
                $mirror_row(self, make)
            }

            #[inline(always)]
            fn elements(&mut self) -> impl Iterator<Item = &mut T> {
                self.iter_mut()
            }

            #[inline(always)]
            fn at(&mut self, position: usize) -> &mut T {
                &mut self[position]
            }

            #[inline(always)]
            fn sample(&self) -> Option<(usize, &T)> {
                Some((self.len(), self.get(self.len() / 2)?))
            }
        }
    )*};
}

levels! {
    [T] => Vec<U> = mirror_of, Vec<U> = mirror_of;
    Vec<T> => Vec<U> = mirror_of, Vec<U> = mirror_of;
    Box<[T]> => Vec<U> = mirror_of, Vec<U> = mirror_of;
    &mut [T] => Vec<U> = mirror_of, Vec<U> = mirror_of;
    [T; N], const N => Box<[U; N]> = boxed_mirror_of, [U; N] = inline_mirror_of;
    Box<[T; N]>, const N => Box<[U; N]> = boxed_mirror_of, Box<[U; N]> = boxed_mirror_of;
}

/// An accumulated array. Behind a reference, a `Vec`'s pointer and length would be loaded again after each update.
pub struct Summed<'a, A: ?Sized>(pub &'a mut A);

impl<'a, T> Summed<'a, Vec<T>> {
    /// Its slice.
    #[inline(always)]
    pub fn __batch_level(self) -> &'a mut [T] {
        self.0
    }
}

impl<T> Summed<'_, [T]> {
    /// A key for this slice, from one for the `Vec` that it stands for.
    #[inline(always)]
    #[track_caller]
    pub fn __batch_key<K: Any>(self, key: K) -> usize
    where
        Vec<Peg>: Index<K, Output = Peg>,
    {
        position_of(self.0.len(), key, |pegs, key| &pegs[key])
    }
}

/// Found second by method lookup.
pub trait OwnLevel<'a, A: ?Sized>: Sized {
    /// The array itself.
    fn __batch_level(self) -> &'a mut A;

    /// The key itself.
    #[inline(always)]
    fn __batch_key<K>(self, key: K) -> K {
        key
    }
}

impl<'a, A: ?Sized> OwnLevel<'a, A> for Summed<'a, A> {
    #[inline(always)]
    fn __batch_level(self) -> &'a mut A {
        self.0
    }
}

/// A target of this type, for code that never runs.
pub fn element_like<'a, T>(_: &T) -> &'a mut T {
    crate::types::diverge()
}

/// What tells an element from the others of its array.
#[inline(always)]
pub fn address_of<T>(element: &T) -> usize {
    std::ptr::from_ref(element).addr()
}

/// Checks that an assignment such as `a[k] = a[k].max(x)` has written the element that it read.
#[inline(always)]
#[track_caller]
pub fn same_element(array: &str, is_same: bool) {
    assert!(
        is_same,
        "conflict on `{array}`: the index changed between the read and the write, so this is no update; \
         write `ordered({array})` in place of `accumulate`"
    );
}
