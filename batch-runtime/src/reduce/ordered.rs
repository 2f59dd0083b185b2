//! Reductions in which order shows: last values, flags and pushes.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::mem;

use super::toll::{Division, Toll};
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
    fn first(&mut self, _: Division) -> Loan<'a, T> {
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

/// `push` and `extend`: the first chunk fills the user's sequence, and each thread of a later one a sequence of its own.
///
/// It holds the sequence's functions, so that a type which is none is reported once.
pub struct Pushes<'a, S> {
    empty: fn() -> S,
    join: fn(&mut S, S),
    target: ForFirst<&'a mut S>,
}

/// What some chunks have pushed.
pub struct Pushed<'a, S> {
    items: S,
    /// The variable from which the items were taken. They go back when this is dropped, also after a panic.
    home: Option<&'a mut S>,
}

impl<S> Pushed<'_, S> {
    /// The sequence.
    #[inline(always)]
    pub fn get(&mut self) -> &mut S {
        &mut self.items
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self) {}
}

impl<S> Drop for Pushed<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(home) = &mut self.home {
            mem::swap(*home, &mut self.items);
        }
    }
}

impl<'a, S> Pushes<'a, S> {
    /// The reducer for a target on which these methods are called, and whether one is the user's, which must see the
    /// whole sequence.
    #[inline(always)]
    pub fn to(target: &'a mut S, methods: &[&str]) -> (Self, bool)
    where
        S: Sequence,
    {
        let is_in_order = !methods.iter().all(|method| S::APPENDERS.contains(method));
        (Self { empty: S::default, join: S::join, target: ForFirst::new(Some(target)) }, is_in_order)
    }
}

impl<'a, S> Reducer for Pushes<'a, S> {
    type Partial = Pushed<'a, S>;

    #[inline(always)]
    fn identity(&self) -> Self::Partial {
        Pushed { items: (self.empty)(), home: None }
    }

    #[inline]
    fn merge(&self, mut earlier: Self::Partial, mut later: Self::Partial) -> Self::Partial {
        (self.join)(&mut earlier.items, mem::replace(&mut later.items, (self.empty)()));
        earlier.home = earlier.home.take().or(later.home.take());
        earlier
    }

    #[inline(always)]
    fn first(&mut self, _: Division) -> Self::Partial {
        let home = self.target.take().expect("a loop has one first chunk");
        Pushed { items: mem::replace(home, (self.empty)()), home: Some(home) }
    }

    #[inline]
    fn follow(&self, earlier: &mut Self::Partial) -> Self::Partial {
        mem::replace(earlier, self.identity())
    }

    #[inline(always)]
    fn charge(&self, toll: &mut Toll) {
        toll.is_dear = true;
    }
}
