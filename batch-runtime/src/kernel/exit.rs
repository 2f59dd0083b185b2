//! Leaving a loop early: `break`, `return` and `?`.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::ControlFlow;

/// How an iteration ended. Since the kernel returns this type, a `return` hidden in a macro does not compile.
pub enum Flow<E> {
    /// The loop goes on.
    Next,
    /// The loop ends here.
    Exit(E),
}

/// Which of a loop's exits was taken, and what it carries: a tree of these, filled up with [`NoExit`].
pub enum Exit<A, Rest> {
    /// One of the first part.
    Here(A),
    /// A later one.
    Later(Rest),
}

/// An exit that is never taken.
pub enum NoExit {}

/// The type of a loop's exits.
pub struct Exits<E>(PhantomData<fn() -> E>);

impl Exits<NoExit> {
    /// A loop without exits.
    pub const NONE: Self = Self(PhantomData);
}

impl<E> Exits<E> {
    /// One exit. What it carries has the type that the slot was tied to.
    #[inline(always)]
    pub fn of(_: &crate::reduce::ordered::Last<E>) -> Self {
        Self(PhantomData)
    }

    /// These exits, and later ones.
    #[inline(always)]
    pub fn or<Rest>(self, _: Exits<Rest>) -> Exits<Exit<E, Rest>> {
        Exits(PhantomData)
    }
}

/// What `?` works on. The failure goes to the caller unconverted, as its target type may not be `Send`.
#[diagnostic::on_unimplemented(
    message = "`?` in a `batch!` loop takes a `Result`, an `Option` or a `ControlFlow`, and this is a `{Self}`"
)]
pub trait Question {
    /// What `?` gives.
    type Value;
    /// The same type with only its failing variant.
    type Failure;
    /// Takes it apart.
    fn ask(self) -> Result<Self::Value, Self::Failure>;
}

/// Takes the operand of a `?` apart.
#[inline(always)]
pub fn ask<Q: Question<Value = V, Failure = F>, V, F>(operand: Q) -> Result<V, F> {
    operand.ask()
}

#[diagnostic::do_not_recommend]
impl<T, E> Question for Result<T, E> {
    type Value = T;
    type Failure = Result<Infallible, E>;

    #[inline(always)]
    fn ask(self) -> Result<T, Self::Failure> {
        self.map_err(Err)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Question for Option<T> {
    type Value = T;
    type Failure = Option<Infallible>;

    #[inline(always)]
    fn ask(self) -> Result<T, Self::Failure> {
        self.ok_or(None)
    }
}

#[diagnostic::do_not_recommend]
impl<B, C> Question for ControlFlow<B, C> {
    type Value = C;
    type Failure = ControlFlow<B, Infallible>;

    #[inline(always)]
    fn ask(self) -> Result<C, Self::Failure> {
        match self {
            Self::Continue(value) => Ok(value),
            Self::Break(reason) => Err(ControlFlow::Break(reason)),
        }
    }
}
