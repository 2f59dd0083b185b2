//! The receivers of `.iter()`, `.chunks()` and their kin in a header.
//!
//! The iterators that some of those methods return cannot be split, so the macro starts from the receiver.

/// Borrows a receiver as a method call would, also through a binding that is not `mut`.
pub trait Receiver {
    /// Borrows it.
    #[inline(always)]
    fn __batch_ref(&self) -> &Self {
        self
    }

    /// Borrows it for writing.
    #[inline(always)]
    fn __batch_mut(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Receiver for T {}

/// Reaches the slice behind a receiver.
pub trait SliceReceiver<T> {
    /// The slice.
    fn __batch_slice(&self) -> &[T];
    /// The slice, for writing.
    fn __batch_slice_mut(&mut self) -> &mut [T];
}

impl<T> SliceReceiver<T> for [T] {
    #[inline(always)]
    fn __batch_slice(&self) -> &[T] {
        self
    }

    #[inline(always)]
    fn __batch_slice_mut(&mut self) -> &mut [T] {
        self
    }
}

/// The type of a receiver. `(&&Kind::of(receiver)).__batch_stand_in()` picks who answers the method call.
pub struct Kind<T: ?Sized>(std::marker::PhantomData<fn(&T)>);

impl<T: ?Sized> Kind<T> {
    /// That of this receiver.
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(std::marker::PhantomData)
    }
}

/// Lets the receiver answer for itself.
pub struct Itself;

impl Itself {
    /// The receiver.
    #[inline(always)]
    pub fn stand_in<R>(self, receiver: R) -> R {
        receiver
    }
}

/// Found second by method lookup.
pub trait AnyReceiver {
    /// No stand-in.
    #[inline(always)]
    fn __batch_stand_in(&self) -> Itself {
        Itself
    }
}

impl<T: ?Sized> AnyReceiver for Kind<T> {}

/// Found first, for receivers that need a stand-in.
pub trait SpecialReceiver {
    /// What makes the stand-in.
    type Maker;
    /// The maker.
    fn __batch_stand_in(&self) -> Self::Maker;
}
