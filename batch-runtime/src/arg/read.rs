//! Arguments that every iteration reads.

use std::hint::assert_unchecked;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::Arg;
use crate::array::strided::for_each_axis;
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::space::{Space, progression};

/// A shared reference, as an argument.
pub struct Read<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Read<'a, T> {
    /// The one place where a hoisted value is checked to be `Sync`.
    #[inline(always)]
    pub fn new(value: &'a T) -> Self
    where
        T: Sync,
    {
        Self(value)
    }
}

// SAFETY: `new` requires `Sync`, and an array that is `Sync` has elements that are.
unsafe impl<'a, T: ?Sized> Arg for Read<'a, T> {
    type Direct = &'a T;
    type Side = ();
    type View = Self;

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a T, ()) {
        (self.0, ())
    }

    #[inline(always)]
    fn view(value: &'a T, (): ()) -> Self {
        Self(value)
    }
}

impl<'a, T: ?Sized> Read<'a, T> {
    /// The reference.
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        self.0
    }
}

/// Hoists a place that is only indexed as its elements, where it is a slice in all but name. The pointer and the
/// length are then arguments themselves. Method lookup on `(&&&read)` tries this first, and then a
/// reference to anything else, which is hoisted as that thing, so that its fields are known not to change.
pub trait AsElements {
    /// A [`Read`] of it.
    type Elements;
    /// Any other type is hoisted as it is.
    fn __batch_elements(&self) -> Self::Elements;
}

/// The fallback of [`AsElements`].
pub trait AsItself {
    /// The same [`Read`].
    type Itself;
    /// Passes it on.
    fn __batch_elements(&self) -> Self::Itself;
}

impl<'a, T: ?Sized> AsItself for Read<'a, T> {
    type Itself = Self;

    #[inline(always)]
    fn __batch_elements(&self) -> Self {
        Self(self.0)
    }
}

impl<'x, T: ?Sized> AsElements for &Read<'_, &'x T> {
    type Elements = Read<'x, T>;

    #[inline(always)]
    fn __batch_elements(&self) -> Self::Elements {
        Read(*self.0)
    }
}

impl<'a, T: ?Sized> AsElements for &Read<'a, &mut T> {
    type Elements = Read<'a, T>;

    #[inline(always)]
    fn __batch_elements(&self) -> Self::Elements {
        Read(&**self.0)
    }
}

macro_rules! as_elements {
    ($($container:ty => $elements:ty $(, const $n:ident)?;)*) => {$(
        as_elements!(@ 'a, $container, $elements $(, $n)?);
        as_elements!(@ 'x, &'x $container, $elements $(, $n)?);
        as_elements!(@ 'a, &mut $container, $elements $(, $n)?);
    )*};
    (@ $life:lifetime, $place:ty, $elements:ty $(, $n:ident)?) => {
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, 'x, T $(, const $n: usize)?> AsElements for &&Read<'a, $place> {
            type Elements = Read<$life, $elements>;

            #[inline(always)]
            fn __batch_elements(&self) -> Self::Elements {
                Read(self.0)
            }
        }
    };
}

as_elements!([T] => [T]; Vec<T> => [T]; Box<[T]> => [T]; [T; N] => [T; N], const N;);

/// A type of another crate that is indexed just as a slice is.
pub trait Sliced {
    /// The type of an element.
    type Element: Sync;
    /// That slice.
    fn as_slice(&self) -> &[Self::Element];
}

impl<'a, A: Sliced<Element: 'a>> AsElements for &&Read<'a, A> {
    type Elements = Read<'a, [A::Element]>;

    #[inline(always)]
    fn __batch_elements(&self) -> Self::Elements {
        Read(self.0.as_slice())
    }
}

/// A slice that every iteration reads at its counter plus `LOW..=HIGH`.
///
/// If all of those indices are in bounds the kernel is told so, and drops its checks. They would keep a
/// reduction from vectorising, and end every other loop in a scalar stretch.
pub struct Swept<'a, T, const GROUP: usize, const LOW: i64, const HIGH: i64> {
    slice: &'a [T],
    counter: i64,
}

impl<'a, T, const GROUP: usize, const LOW: i64, const HIGH: i64> Swept<'a, T, GROUP, LOW, HIGH> {
    /// The slice.
    #[inline(always)]
    pub fn get(&self) -> &'a [T] {
        self.slice
    }
}

impl<T, const GROUP: usize, const LOW: i64, const HIGH: i64> Swept<'_, Vec<T>, GROUP, LOW, HIGH> {
    /// Loads the headers of the iteration's rows. See [`super::rows`].
    #[inline(always)]
    pub fn __batch_load_rows(&self) {
        for_each_axis!(step < 5 => if LOW.saturating_add(step as i64) <= HIGH
            && let Some(row) = self.slice.get(self.counter.wrapping_add(LOW.wrapping_add(step as i64)) as usize)
        {
            super::rows::load_header(row);
        });
    }
}

impl<'a, T> Read<'a, [T]> {
    /// Marks a slice as [`Swept`]. As an inherent method, it is found before [`NotSwept`].
    #[inline(always)]
    pub fn __batch_swept<const GROUP: usize, const LOW: i64, const HIGH: i64>(
        self,
    ) -> Swept<'a, T, GROUP, LOW, HIGH> {
        Swept { slice: self.0, counter: 0 }
    }
}

impl<'a, T, const N: usize> Read<'a, [T; N]> {
    /// Marks an array as [`Swept`].
    #[inline(always)]
    pub fn __batch_swept<const GROUP: usize, const LOW: i64, const HIGH: i64>(
        self,
    ) -> Swept<'a, T, GROUP, LOW, HIGH> {
        Swept { slice: self.0, counter: 0 }
    }
}

/// Leaves anything that is not a slice as it is.
pub trait NotSwept: Sized {
    /// Passes it on.
    #[inline(always)]
    fn __batch_swept<const GROUP: usize, const LOW: i64, const HIGH: i64>(self) -> Self {
        self
    }
}

impl<T: ?Sized> NotSwept for Read<'_, T> {}

// SAFETY: it comes from a `Read`.
unsafe impl<'a, T, const GROUP: usize, const LOW: i64, const HIGH: i64> Arg
    for Swept<'a, T, GROUP, LOW, HIGH>
{
    type Direct = &'a [T];
    type Side = ();
    type View = Self;
    const IS_WIDE: bool = super::is_number::<T>();

    #[inline(always)]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        let (lowest, highest) = progression(space, GROUP).ends();
        let is_inside =
            lowest + i128::from(LOW) >= 0 && highest + i128::from(HIGH) < self.slice.len() as i128;
        needs.full_checks |= !is_inside;
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a [T], ()) {
        (self.slice, ())
    }

    #[inline(always)]
    fn view(slice: &'a [T], (): ()) -> Self {
        Self { slice, counter: 0 }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self,
        space: &S,
        cursor: &S::Cursor,
        _: u64,
        offset: u64,
    ) {
        view.counter = space.counters(GROUP, cursor, offset)[0];
        if PROVEN {
            // SAFETY: `prepare` found these indices in bounds for every counter.
            unsafe { assume_in_bounds::<LOW, HIGH>(view.counter, view.slice.len()) };
        }
    }
}

/// Tells the compiler, for up to five indices one by one, that they are below `len`.
///
/// # Safety
///
/// Every index from `base + LOW` to `base + HIGH` is in `0..len`.
#[inline(always)]
pub(super) unsafe fn assume_in_bounds<const LOW: i64, const HIGH: i64>(base: i64, len: usize) {
    macro_rules! assume {
        ($($step:literal)*) => {$(
            if const { HIGH as i128 - LOW as i128 >= $step } {
                // SAFETY: the caller's promise.
                unsafe { assert_unchecked((base.wrapping_add(LOW.wrapping_add($step)) as usize) < len) };
            }
        )*};
    }
    assume!(0 1 2 3 4);
}

/// Wraps the receiver of a method call, so that a method which needs `&mut` gets an error that teaches.
///
/// The expansion leaves `M` open until the call has been checked, so that rustc accepts the mutable borrow, and
/// then sets it to a type whose missing trait carries the message.
pub struct Unchanged<'a, T: ?Sized, M>(&'a T, PhantomData<M>);

/// Has no implementation that can return, so nothing is ever changed through [`Unchanged`].
pub trait Changeable {
    /// Diverges.
    fn never() -> !;
}

/// Wraps a receiver.
#[inline(always)]
pub fn unchanged<T: ?Sized, M>(receiver: &T, message: PhantomData<M>) -> Unchanged<'_, T, M> {
    Unchanged(receiver, message)
}

impl<T: ?Sized, M> Deref for Unchanged<'_, T, M> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: ?Sized, M: Changeable> DerefMut for Unchanged<'_, T, M> {
    fn deref_mut(&mut self) -> &mut T {
        M::never()
    }
}
