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

    /// An empty slot for the variable's type.
    #[inline(always)]
    pub fn unset(&self) -> Option<T> {
        None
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
pub fn assigned<T>((): (), slot: &mut Option<T>) -> &mut T {
    slot.as_mut().expect("the temporary was assigned earlier in this iteration")
}

/// `if candidate < best { best = candidate; at = i; }`, where `C` holds the companions such as `at`.
pub struct Contest<T, C, F> {
    incoming: T,
    companions: C,
    beats: F,
}

/// The state of a [`Contest`] after some iterations.
pub struct Leader<T, C: Reducer> {
    /// The best value so far.
    pub value: T,
    /// Whether any of these iterations beat the incoming value.
    pub is_new: bool,
    /// What was assigned along with it.
    pub companions: C::Partial,
}

impl<T: Clone, C, F: Fn(T, T) -> bool> Contest<T, C, F> {
    /// `beats` is the user's comparison, of a candidate with the best so far.
    #[inline(always)]
    pub fn new(incoming: &T, companions: C, beats: F) -> Self {
        Self { incoming: incoming.clone(), companions, beats }
    }
}

impl<T: Clone, C: Reducer, F: Fn(T, T) -> bool> Reducer for Contest<T, C, F> {
    type Partial = Leader<T, C>;

    #[inline(always)]
    fn identity(&self) -> Leader<T, C> {
        Leader { value: self.incoming.clone(), is_new: false, companions: self.companions.identity() }
    }

    #[inline(always)]
    fn merge(&self, earlier: Leader<T, C>, later: Leader<T, C>) -> Leader<T, C> {
        if later.is_new && (self.beats)(later.value.clone(), earlier.value.clone()) { later } else { earlier }
    }
}

/// A sequence that iterations may push to.
#[diagnostic::on_unimplemented(
    message = "`batch!` keeps the order of pushes to a `Vec`, `VecDeque` or `String`, and this is a `{Self}`",
    note = "push to a `Vec` and move its items after the loop, or write `reduce(variable, identity, |a, b| ..)`; \
            for a concurrent queue, call the method as a function: `Queue::push(&queue, item)`"
)]
pub trait Sequence {
    /// The sequence, without any `&mut` around it.
    type Owned: Default;
    /// Adds what later iterations have pushed.
    fn join(&mut self, later: Self::Owned);
}

macro_rules! sequences {
    ($([$($t:ident)?] $type:ty => |$earlier:ident, $later:ident| $join:expr;)*) => {$(
        impl$(<$t>)? Sequence for $type {
            type Owned = Self;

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

#[diagnostic::do_not_recommend]
impl<S: Sequence> Sequence for &mut S {
    type Owned = S::Owned;

    #[inline]
    fn join(&mut self, later: S::Owned) {
        S::join(self, later);
    }
}

/// `push` and `extend`: each chunk fills a sequence of its own.
pub struct Pushes<S>(PhantomData<fn() -> S>);

impl<S> Pushes<S> {
    /// For this target.
    #[inline(always)]
    pub fn to<T: Sequence<Owned = S>>(_: &mut T) -> Self {
        Self(PhantomData)
    }
}

impl<S: Sequence<Owned = S> + Default> Reducer for Pushes<S> {
    type Partial = S;

    #[inline(always)]
    fn identity(&self) -> S {
        S::default()
    }

    #[inline]
    fn merge(&self, mut earlier: S, later: S) -> S {
        earlier.join(later);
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
