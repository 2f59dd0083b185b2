//! The lengths of the axes of an array that a loop reads, as deep as its type shows them.
//!
//! Safety rests on their being the same each time that they are asked.

use std::marker::PhantomData;

/// A slice in all but name.
pub trait Slice {
    type Element;
    /// Whether all of its type have one length.
    const IS_FIXED: bool = false;
    fn slice(&self) -> &[Self::Element];
}

macro_rules! slices {
    ($([$($generics:tt)*] $type:ty => $element:ty, $is_fixed:expr, |$array:ident| $slice:expr;)*) => {$(
        impl<$($generics)*> Slice for $type {
            type Element = $element;
            const IS_FIXED: bool = $is_fixed;

            #[inline(always)]
            fn slice(&self) -> &[$element] {
                let $array = self;
                $slice
            }
        }
    )*};
}

slices! {
    [T] [T] => T, false, |slice| slice;
    [T] Vec<T> => T, false, |vector| vector;
    [T, const N: usize] [T; N] => T, true, |array| array;
    [A: Slice + ?Sized] &A => A::Element, A::IS_FIXED, |array| A::slice(array);
    [A: Slice + ?Sized] &mut A => A::Element, A::IS_FIXED, |array| A::slice(array);
    [A: Slice + ?Sized] Box<A> => A::Element, A::IS_FIXED, |array| A::slice(array);
}

/// What is known of the axes of an `A`. It is not exported, so nothing else can implement it.
pub trait Lengths<A: ?Sized> {
    /// What the known axes lead to, if further ones may be found in it.
    type Element;
    /// The number of known axes.
    const RANK: usize;
    /// How many of them, from the first, have one length under all indices.
    const EVEN_AXES: usize = Self::RANK;
    /// Whether 512-bit vectors suit its elements.
    const IS_WIDE: bool;

    /// The length of the axis that follows fewer than `RANK` indices. It panics if one is out of bounds.
    fn len_under(array: &A, outer: &[i64]) -> u64;
    /// Looks at the element at `RANK` indices, if further axes may be found in it.
    fn look_at(_array: &A, _index: &[i64], _look: impl FnOnce(&Self::Element) -> u64) -> u64 {
        0
    }
}

/// Nothing is known.
pub struct Opaque;

impl<A: ?Sized> Lengths<A> for Opaque {
    type Element = ();
    const RANK: usize = 0;
    const IS_WIDE: bool = true;

    fn len_under(_: &A, _: &[i64]) -> u64 {
        0
    }
}

/// An array whose outermost axes are known.
pub trait Outermost {
    type Lengths: Lengths<Self>;
}

/// The only axis of a slice.
pub struct OneAxis;

impl<T> Outermost for [T] {
    type Lengths = OneAxis;
}

impl<T, const N: usize> Outermost for [T; N] {
    type Lengths = OneAxis;
}

impl<A: Slice + ?Sized> Lengths<A> for OneAxis {
    type Element = A::Element;
    const RANK: usize = 1;
    const IS_WIDE: bool = super::is_number::<A::Element>();

    #[inline(always)]
    fn len_under(array: &A, _: &[i64]) -> u64 {
        array.slice().len() as u64
    }

    #[inline(always)]
    fn look_at(array: &A, index: &[i64], look: impl FnOnce(&A::Element) -> u64) -> u64 {
        look(&array.slice()[index[0] as usize])
    }
}

/// The axes of `L`, and that of the slices that they lead to.
pub struct Deeper<L>(PhantomData<L>);

impl<A: ?Sized, L: Lengths<A, Element: Slice>> Lengths<A> for Deeper<L> {
    type Element = <L::Element as Slice>::Element;
    const RANK: usize = L::RANK + 1;
    const EVEN_AXES: usize =
        L::EVEN_AXES + (L::EVEN_AXES == L::RANK && <L::Element as Slice>::IS_FIXED) as usize;
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn len_under(array: &A, outer: &[i64]) -> u64 {
        if outer.len() < L::RANK {
            return L::len_under(array, outer);
        }
        L::look_at(array, outer, |row| row.slice().len() as u64)
    }

    #[inline(always)]
    fn look_at(array: &A, index: &[i64], look: impl FnOnce(&Self::Element) -> u64) -> u64 {
        L::look_at(array, index, |row| look(&row.slice()[index[L::RANK] as usize]))
    }
}
