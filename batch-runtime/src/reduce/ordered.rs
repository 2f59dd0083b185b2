//! Reductions in which order shows: last values, argmin, pushes, and the user's own.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::mem;

use super::Reducer;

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

/// `if candidate < best { best = candidate; at = i; }`, where `C` holds the companions such as `at`.
pub struct BestBy<T, C, F> {
    incoming: T,
    companions: C,
    beats: F,
}

/// The state of a [`BestBy`] after some iterations.
pub struct BestSoFar<T, C: Reducer> {
    /// The best value so far.
    pub value: T,
    /// Whether any of these iterations beat the incoming value.
    pub is_new: bool,
    /// What was assigned along with it.
    pub companions: C::Partial,
}

impl<T: Clone, C, F: Fn(T, T) -> bool> BestBy<T, C, F> {
    /// `beats` is the user's comparison, of a candidate with the best so far.
    #[inline(always)]
    pub fn new(incoming: &T, companions: C, beats: F) -> Self {
        Self { incoming: incoming.clone(), companions, beats }
    }
}

impl<T: Clone, C: Reducer, F: Fn(T, T) -> bool> Reducer for BestBy<T, C, F> {
    type Partial = BestSoFar<T, C>;

    #[inline(always)]
    fn identity(&self) -> BestSoFar<T, C> {
        BestSoFar { value: self.incoming.clone(), is_new: false, companions: self.companions.identity() }
    }

    #[inline(always)]
    fn merge(&self, earlier: BestSoFar<T, C>, later: BestSoFar<T, C>) -> BestSoFar<T, C> {
        if later.is_new && (self.beats)(later.value.clone(), earlier.value.clone()) { later } else { earlier }
    }
}

/// `m = if m > x { m } else { x }`. Unlike a maximum it takes a NaN, and forgets all that came before.
pub struct Kept<T, F> {
    keeps: F,
    value: PhantomData<fn() -> T>,
}

/// The state of a [`Kept`] after some iterations.
pub struct KeptSoFar<T, F> {
    keeps: F,
    value: Option<T>,
    has_forgotten: bool,
}

impl<T, F: Fn(&T, &T) -> bool + Copy> Kept<T, F> {
    /// `keeps` is the user's comparison, of the value so far with a new one. The variable is passed for its type.
    #[inline(always)]
    pub fn new(_variable: &T, keeps: F) -> Self {
        Self { keeps, value: PhantomData }
    }
}

impl<T: PartialOrd, F: Fn(&T, &T) -> bool> KeptSoFar<T, F> {
    /// The user's assignment.
    #[inline(always)]
    pub fn offer(&mut self, value: T) {
        self.has_forgotten |= value.partial_cmp(&value).is_none();
        if !self.value.as_ref().is_some_and(|held| (self.keeps)(held, &value)) {
            self.value = Some(value);
        }
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        if let Some(value) = self.value.filter(|value| self.has_forgotten || !(self.keeps)(variable, value)) {
            *variable = value;
        }
    }
}

impl<T: PartialOrd, F: Fn(&T, &T) -> bool + Copy> Reducer for Kept<T, F> {
    type Partial = KeptSoFar<T, F>;

    #[inline(always)]
    fn identity(&self) -> KeptSoFar<T, F> {
        KeptSoFar { keeps: self.keeps, value: None, has_forgotten: false }
    }

    #[inline(always)]
    fn merge(&self, mut earlier: KeptSoFar<T, F>, later: KeptSoFar<T, F>) -> KeptSoFar<T, F> {
        match later.value {
            Some(_) if later.has_forgotten => return later,
            Some(value) => earlier.offer(value),
            None => {}
        }
        earlier
    }
}

/// A sequence that iterations may push to.
#[diagnostic::on_unimplemented(
    message = "`batch!` keeps the order of pushes to a `Vec`, `VecDeque` or `String`, and this is a `{Self}`",
    note = "push to a `Vec` and move its items after the loop, or write `reduce(variable, identity, |a, b| ..)`; \
            for a concurrent queue, call the method as a function: `Queue::push(&queue, item)`"
)]
pub trait Sequence: Default {
    /// Adds what later iterations have pushed.
    fn join(&mut self, later: Self);
}

macro_rules! sequences {
    ($([$($t:ident)?] $type:ty => |$earlier:ident, $later:ident| $join:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl$(<$t>)? Sequence for $type {
            #[inline]
            fn join(&mut self, $later: Self) {
                let $earlier = self;
                if $earlier.capacity() == 0 { *$earlier = $later } else { $join }
            }
        }
    )*};
}

sequences! {
    [T] Vec<T> => |earlier, later| earlier.extend(later);
    [T] VecDeque<T> => |earlier, later| earlier.extend(later);
    [] String => |earlier, later| earlier.push_str(&later);
}

/// `push` and `extend`: each chunk fills a sequence of its own.
///
/// It holds the sequence's functions, so that a type which is none is reported once.
pub struct Pushes<S> {
    empty: fn() -> S,
    join: fn(&mut S, S),
}

impl<S> Pushes<S> {
    /// The reducer for a target, and what brings the result into it.
    #[inline(always)]
    pub fn to(target: &mut S) -> (Self, Appender<'_, S>)
    where
        S: Sequence,
    {
        (Self { empty: S::default, join: S::join }, Appender(target, S::join))
    }
}

/// The user's sequence, while a loop pushes to others in its place.
pub struct Appender<'a, S>(&'a mut S, fn(&mut S, S));

impl<S> Appender<'_, S> {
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
}

/// `reduce(v, identity, combine)`.
pub struct Custom<I, F> {
    identity: I,
    combine: F,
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

impl<T, I: Fn() -> T, F: Fn(T, T) -> T> Custom<I, F> {
    /// The variable is passed for its type.
    #[inline(always)]
    pub fn new(_variable: &T, identity: I, combine: F) -> Self {
        Self { identity, combine }
    }

    /// Brings the result into the user's variable.
    #[inline]
    pub fn finish(&self, variable: &mut T, mut partial: Held<T>) {
        let incoming = mem::replace(variable, (self.identity)());
        *variable = (self.combine)(incoming, partial.take());
    }
}

impl<T, I: Fn() -> T, F: Fn(T, T) -> T> Reducer for Custom<I, F> {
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
}
