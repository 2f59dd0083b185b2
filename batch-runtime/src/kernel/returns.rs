//! A `return` that a macro such as `bail!` hides.
//!
//! The body runs in a closure of its own, which catches that `return`. By the end of the body rustc knows whether there
//! was one, since it has then given the closure's result a type. So a macro that never returns asks nothing of the function
//! around the loop.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::exit::NoExit;

/// The type that the closure returns.
pub struct Returns<R>(PhantomData<fn() -> R>);

/// How a body ended in which no macro returned. The user's code cannot make one, so a macro can only return a failure.
pub struct Finished<F>(F);

impl<R> Returns<R> {
    /// Not yet known.
    pub const OPEN: Self = Self(PhantomData);

    /// Runs the body.
    #[inline(always)]
    pub fn call(&self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

impl<F> Returns<Finished<F>> {
    /// Settles the type if the body has left it open. As an inherent method, it is then found before [`MayFail`].
    #[inline(always)]
    pub fn __batch_settle(&self) {}
}

/// Leaves the type as a macro's `return` has made it.
pub trait MayFail {
    /// Does nothing.
    #[inline(always)]
    fn __batch_settle(&self) {}
}

impl<R> MayFail for Returns<R> {}

/// What the closure may return.
#[diagnostic::on_unimplemented(
    message = "a macro in this loop returns a `{Self}`, and `batch!` follows only one that returns an `Err` or `None`",
    label = "this may leave the loop",
    note = "write its `return` out in the loop's body"
)]
pub trait Caught {
    /// How a body ends.
    type Flow;
    /// What goes to the caller.
    type Failure;
    /// The value that stands for no failure.
    fn finished(flow: Self::Flow) -> Self;
    /// Takes it apart.
    fn split(self) -> Result<Self::Flow, Self::Failure>;
}

#[diagnostic::do_not_recommend]
impl<F> Caught for Finished<F> {
    type Flow = F;
    type Failure = NoExit;

    #[inline(always)]
    fn finished(flow: F) -> Self {
        Self(flow)
    }

    #[inline(always)]
    fn split(self) -> Result<F, NoExit> {
        Ok(self.0)
    }
}

#[diagnostic::do_not_recommend]
impl<F, E> Caught for Result<Finished<F>, E> {
    type Flow = F;
    type Failure = Result<Infallible, E>;

    #[inline(always)]
    fn finished(flow: F) -> Self {
        Ok(Finished(flow))
    }

    #[inline(always)]
    fn split(self) -> Result<F, Self::Failure> {
        self.map(|finished| finished.0).map_err(Err)
    }
}

#[diagnostic::do_not_recommend]
impl<F> Caught for Option<Finished<F>> {
    type Flow = F;
    type Failure = Option<Infallible>;

    #[inline(always)]
    fn finished(flow: F) -> Self {
        Some(Finished(flow))
    }

    #[inline(always)]
    fn split(self) -> Result<F, Self::Failure> {
        self.map(|finished| finished.0).ok_or(None)
    }
}

/// A failure, on its way out of a function that returns an `R`.
#[diagnostic::on_unimplemented(
    message = "a macro in this loop returns a failure that is no `{R}`",
    note = "convert the error in the macro, or write its `return` out in the loop's body"
)]
pub trait Failure<R> {
    /// The function's result.
    fn returned(self) -> R;
}

impl<R> Failure<R> for NoExit {
    fn returned(self) -> R {
        match self {}
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Failure<Result<T, E>> for Result<Infallible, E> {
    #[inline(always)]
    fn returned(self) -> Result<T, E> {
        self.map(|never| match never {})
    }
}

#[diagnostic::do_not_recommend]
impl<T> Failure<Option<T>> for Option<Infallible> {
    #[inline(always)]
    fn returned(self) -> Option<T> {
        None
    }
}

macro_rules! refusals {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        pub trait $name {
            /// Requires that no macro returns.
            #[inline(always)]
            fn check(&self) {}
        }

        #[diagnostic::do_not_recommend]
        impl<F> $name for Finished<F> {}
    )*};
}

refusals! {
    /// The result of a body under `scatter`.
    #[diagnostic::on_unimplemented(
        message = "a macro that returns is refused with `scatter`, since whether a conflict is seen would depend on timing",
        label = "this may leave the loop",
        note = "name the array in `ordered(..)` in place of `scatter(..)`"
    )]
    AllowedWithScatter;

    /// The result of a body in which a macro may quote code that `batch!` has rewritten.
    #[diagnostic::on_unimplemented(
        message = "this macro may quote its condition in the error, and `batch!` has rewritten that condition",
        label = "this has no message",
        note = "give it a message, or bind what it tests with a `let` before it"
    )]
    AllowedToQuote;
}
