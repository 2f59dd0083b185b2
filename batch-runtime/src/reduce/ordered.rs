//! Reductions in which order shows: last values, flags, pushes, and the user's own.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::mem;

use super::{ForFirst, Reducer};

/// A variable that keeps the last value assigned to it.
pub struct Last<T>(PhantomData<fn() -> T>);

impl<T> Last<T> {
    /// For a variable whose type [`Last::conjure`] fixes.
    #[inline(always)]
    #[expect(clippy::new_without_default, reason = "only expansions make one")]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    /// Assigned to the variable in dead code. Unlike a borrow, that works before the variable has a value.
    pub fn conjure(&self) -> T {
        unreachable!("only dead code conjures")
    }
}

impl<T> Copy for Last<T> {}

impl<T> Clone for Last<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Reducer for Last<T> {
    type Partial = Option<T>;

    #[inline(always)]
    fn identity(&self) -> Option<T> {
        None
    }

    #[inline(always)]
    fn merge(&self, earlier: Option<T>, later: Option<T>) -> Option<T> {
        later.or(earlier)
    }
}

/// The value of a temporary. The first argument is initialised beside it, so rustc proves that it has one.
#[inline(always)]
pub fn assigned<R>((): (), value: Option<R>) -> R {
    value.expect("the temporary was assigned earlier in this iteration")
}

/// Takes code such as the `test` of `any = any || test`, and does not call it. A chunk runs that code even if an
/// earlier one has settled the result, so `Fn` keeps it from changing anything.
#[inline(always)]
pub fn skippable(_must_not_change_anything: impl Fn()) {}

/// `any = any || test` or `all = all && test`, with the incoming value.
pub struct Flag<const IS_ANY: bool>(pub bool);

impl<const IS_ANY: bool> Reducer for Flag<IS_ANY> {
    type Partial = bool;

    #[inline(always)]
    fn identity(&self) -> bool {
        self.0
    }

    #[inline(always)]
    fn merge(&self, earlier: bool, later: bool) -> bool {
        if IS_ANY { earlier || later } else { earlier && later }
    }
}

/// A variable that a loop which runs in order updates in place.
pub struct InPlace<'a, T>(ForFirst<&'a mut T>);

/// The variable, while a chunk has it.
pub struct Loan<'a, T>(Option<&'a mut T>);

impl<'a, T> InPlace<'a, T> {
    /// Borrows the variable.
    #[inline(always)]
    pub fn new(variable: &'a mut T) -> Self {
        Self(ForFirst::new(Some(variable)))
    }
}

impl<T> Loan<'_, T> {
    /// The variable.
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        self.0.as_mut().expect("the loop runs in order")
    }
}

impl<'a, T> Reducer for InPlace<'a, T> {
    type Partial = Loan<'a, T>;

    #[inline(always)]
    fn identity(&self) -> Loan<'a, T> {
        Loan(None)
    }

    #[inline(always)]
    fn merge(&self, earlier: Loan<'a, T>, later: Loan<'a, T>) -> Loan<'a, T> {
        Loan(earlier.0.or(later.0))
    }

    #[inline(always)]
    fn first(&mut self, _: bool) -> Loan<'a, T> {
        Loan(self.0.take())
    }
}

/// A sequence that iterations may push to.
#[diagnostic::on_unimplemented(
    message = "`batch!` keeps the order of pushes to a `Vec`, `VecDeque` or `String`, and this is a `{Self}`",
    note = "push to a `Vec` and move its items after the loop, or write `reduce(variable, identity, |a, b| ..)`; \
            for a concurrent queue, call the method as a function: `Queue::push(&queue, item)`"
)]
pub trait Sequence: Default {
    /// Its own methods that only append. Any other method of such a name is a user's.
    const APPENDERS: &[&str];
    /// Adds what later iterations have pushed.
    fn join(&mut self, later: Self);
}

macro_rules! sequences {
    ($([$($t:ident)?] $type:ty, $appenders:expr => |$earlier:ident, $later:ident| $join:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl$(<$t>)? Sequence for $type {
            const APPENDERS: &[&str] = &$appenders;

            #[inline]
            fn join(&mut self, $later: Self) {
                let $earlier = self;
                if $earlier.capacity() == 0 { *$earlier = $later } else { $join }
            }
        }
    )*};
}

sequences! {
    [T] Vec<T>, ["push", "extend", "extend_from_slice", "append"] => |earlier, later| earlier.extend(later);
    [T] VecDeque<T>, ["push_back", "extend", "append"] => |earlier, later| earlier.extend(later);
    [] String, ["push", "push_str", "extend"] => |earlier, later| earlier.push_str(&later);
}

/// `push` and `extend`: each chunk fills a sequence of its own.
///
/// It holds the sequence's functions, so that a type which is none is reported once.
pub struct Pushes<S> {
    empty: fn() -> S,
    join: fn(&mut S, S),
    real: ForFirst<S>,
}

impl<S> Pushes<S> {
    /// The reducer for a target on which these methods are called, and what brings the result into it.
    #[inline(always)]
    pub fn to<'a>(target: &'a mut S, methods: &[&str]) -> (Self, Appender<'a, S>)
    where
        S: Sequence,
    {
        let is_in_order = !methods.iter().all(|method| S::APPENDERS.contains(method));
        let real = ForFirst::new(is_in_order.then(|| mem::take(target)));
        (Self { empty: S::default, join: S::join, real }, Appender(target, S::join, is_in_order))
    }
}

/// The user's sequence, while a loop pushes to others in its place.
pub struct Appender<'a, S>(&'a mut S, fn(&mut S, S), bool);

impl<S> Appender<'_, S> {
    /// Whether a method of the user's is called, which must see the whole sequence.
    #[inline(always)]
    pub fn is_in_order(&self) -> bool {
        self.2
    }

    /// Adds what the loop has pushed.
    #[inline]
    pub fn finish(self, pushed: S) {
        (self.1)(self.0, pushed);
    }
}

impl<S> Reducer for Pushes<S> {
    type Partial = S;

    #[inline(always)]
    fn identity(&self) -> S {
        (self.empty)()
    }

    #[inline]
    fn merge(&self, mut earlier: S, later: S) -> S {
        (self.join)(&mut earlier, later);
        earlier
    }

    #[inline(always)]
    fn first(&mut self, _: bool) -> S {
        self.real.take().unwrap_or_else(self.empty)
    }
}

/// `reduce(v, identity, combine)`.
pub struct Custom<T, I, F> {
    identity: I,
    combine: F,
    is_in_order: bool,
    incoming: ForFirst<Box<T>>,
}

/// Its partial result, which an iteration may move out and put back.
pub struct Held<T>(Option<T>);

impl<T> Held<T> {
    const PRESENT: &str = "every iteration puts the value back";

    /// The value, in place.
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        self.0.as_mut().expect(Self::PRESENT)
    }

    /// Moves the value out.
    #[inline(always)]
    pub fn take(&mut self) -> T {
        self.0.take().expect(Self::PRESENT)
    }

    /// Puts it back.
    #[inline(always)]
    pub fn put(&mut self, value: T) {
        self.0 = Some(value);
    }
}

impl<T, I: Fn() -> T, F: Fn(T, T) -> T> Custom<T, I, F> {
    /// In a loop that runs in order, the partial is the variable's own value.
    #[inline(always)]
    pub fn new(variable: &mut T, identity: I, combine: F, is_in_order: bool) -> Self {
        let incoming = ForFirst::new(is_in_order.then(|| Box::new(mem::replace(variable, identity()))));
        Self { identity, combine, is_in_order, incoming }
    }

    /// Brings the result into the user's variable.
    #[inline]
    pub fn finish(&self, variable: &mut T, mut partial: Held<T>) {
        let incoming = mem::replace(variable, (self.identity)());
        *variable = if self.is_in_order { partial.take() } else { (self.combine)(incoming, partial.take()) };
    }
}

impl<T, I: Fn() -> T, F: Fn(T, T) -> T> Reducer for Custom<T, I, F> {
    type Partial = Held<T>;
    const EXACT: bool = false;

    #[inline]
    fn identity(&self) -> Held<T> {
        Held(Some((self.identity)()))
    }

    #[inline]
    fn merge(&self, mut earlier: Held<T>, mut later: Held<T>) -> Held<T> {
        Held(Some((self.combine)(earlier.take(), later.take())))
    }

    #[inline]
    fn first(&mut self, _: bool) -> Held<T> {
        self.incoming.take().map_or_else(|| self.identity(), |incoming| Held(Some(*incoming)))
    }
}
