//! Questions about types, which the macro cannot see. Method lookup answers them, with a type of its own.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::UnwindSafe;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

/// One answer.
pub struct No;
/// The other.
pub struct Yes;

/// [`Yes`] or [`No`].
pub trait Verdict {
    /// Which.
    const VALUE: bool;
}

macro_rules! verdicts {
    ($($type:ident $value:literal |$other:pat_param| $or:ty = $either:expr;)*) => {$(
        impl Verdict for $type {
            const VALUE: bool = $value;
        }

        impl $type {
            /// Whether this or another is [`Yes`].
            #[inline(always)]
            pub fn or<V>(self, $other: V) -> $or {
                $either
            }

            /// As a value.
            #[inline(always)]
            pub fn value(self) -> bool {
                $value
            }
        }
    )*};
}

verdicts! {
    No false |other| V = other;
    Yes true |_| Yes = Yes;
}

/// An answer that is used before the loop, and given by dead code in its body.
pub struct Inferred<V>(PhantomData<V>);

impl<V> Copy for Inferred<V> {}

impl<V> Clone for Inferred<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Verdict> Inferred<V> {
    /// Not yet given.
    pub const OPEN: Self = Self(PhantomData);

    /// Gives it.
    #[inline(always)]
    pub fn is(&self, _: V) {}

    /// As a value.
    #[inline(always)]
    pub fn value(&self) -> bool {
        V::VALUE
    }
}

/// The type of something that the body calls, given in the same way.
pub struct Callee<F>(PhantomData<fn(&F)>);

impl<F> Callee<F> {
    /// Not yet given.
    pub const OPEN: Self = Self(PhantomData);

    /// Gives it.
    #[inline(always)]
    pub fn is(&self, _: &F) {}

    /// Whether it makes a tuple struct or a variant. No function can have that name, and if rustc stops using it, loops
    /// only run in order.
    #[inline(always)]
    pub fn is_constructor(&self) -> bool {
        std::any::type_name::<F>().ends_with("::{{constructor}}")
    }
}

/// Starts dead code.
pub fn diverge() -> ! {
    unreachable!("only types are taken from this")
}

/// A type to ask about. Each inherent method is found before that of [`AnyType`], where its bounds hold.
pub struct TypeOf<T: ?Sized>(pub(crate) PhantomData<T>);

impl<T: ?Sized> TypeOf<T> {
    /// That of a value.
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }

    /// That of a place.
    #[inline(always)]
    pub fn at(_: *const T) -> Self {
        Self(PhantomData)
    }
}

impl<T: Clone + Sync> TypeOf<T> {
    /// What can be cloned holds no `&mut` and no lock's guard, and what can be shared no `Cell`.
    #[inline(always)]
    pub fn __batch_may_write(self) -> No {
        No
    }

    /// Likewise.
    #[inline(always)]
    pub fn __batch_may_reach(self) -> No {
        No
    }
}

/// Found second. A `&mut` is not `UnwindSafe`, and neither is what holds one.
pub trait Detached: Sized {
    /// See [`AnyType`].
    #[inline(always)]
    fn __batch_may_reach(self) -> No {
        No
    }
}

impl<T: UnwindSafe + Sync + ?Sized> Detached for TypeOf<T> {}

/// A type whose comparisons either order two values or fail for one of them every time.
pub trait Linear {}

impl Linear for f32 {}
impl Linear for f64 {}
impl<T: Linear> Linear for &T {}

impl<T: Linear> TypeOf<T> {
    /// A NaN neither wins nor loses, so it needs no care.
    #[inline(always)]
    pub fn __batch_is_partly_ordered(self) -> No {
        No
    }
}

/// The answers that are found second.
pub trait TotallyOrdered: Sized {
    /// See [`AnyType`].
    #[inline(always)]
    fn __batch_is_partly_ordered(self) -> No {
        No
    }
}

impl<T: Ord + ?Sized> TotallyOrdered for TypeOf<T> {}

/// Likewise.
pub trait OwnPointer: Sized {
    /// See [`AnyType`].
    fn __batch_is_lazy(self) -> Yes {
        Yes
    }
}

impl<T: Deref + Sync + ?Sized> OwnPointer for TypeOf<T> {}

macro_rules! plain_pointers {
    ($($pointer:ty $(where $bound:path)?),*) => {$(
        impl<T: ?Sized $(+ $bound)?> TypeOf<$pointer> {
            /// What it points to.
            pub fn __batch_peel(self) -> TypeOf<T> {
                TypeOf(PhantomData)
            }

            /// Its `deref` has no effect.
            pub fn __batch_is_lazy(self) -> No {
                No
            }
        }
    )*};
}

plain_pointers!(
    &T, &mut T, Box<T>, Rc<T>, Arc<T>, Pin<&T>, Pin<&mut T>, Pin<Box<T>>, Cow<'_, T> where ToOwned,
    MutexGuard<'_, T>, RwLockReadGuard<'_, T>, RwLockWriteGuard<'_, T>
);

/// The answers for any other type.
pub trait AnyType {
    /// Whether a value of it may be a way to write.
    #[inline(always)]
    fn __batch_may_write(&self) -> Yes {
        Yes
    }

    /// Whether it may hold a `&mut` or a `Cell`.
    #[inline(always)]
    fn __batch_may_reach(&self) -> Yes {
        Yes
    }

    /// Whether two values of it may be incomparable.
    #[inline(always)]
    fn __batch_is_partly_ordered(&self) -> Yes {
        Yes
    }

    /// Itself, as it is no pointer of the standard library.
    fn __batch_peel(self) -> Self
    where
        Self: Sized,
    {
        self
    }

    /// Whether it is a pointer whose `deref` may have an effect, such as a `LazyLock`.
    fn __batch_is_lazy(&self) -> No {
        No
    }
}

impl<T: ?Sized> AnyType for TypeOf<T> {}
