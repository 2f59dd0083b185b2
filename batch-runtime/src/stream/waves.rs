//! The turns of a loop with `ordered`. The expansion runs a plain turn itself, and the ordered statements of a wave.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::raw::space::Space;
use crate::raw::stream::{Drawn, Parcel, Recorded, SentItem, Wave};
use crate::reduce::ordered::Last;
use crate::schedule::options::Options;
use crate::schedule::pacing::{Manner, Pacer, Pacing, Turn};
use crate::types::TypeOf;

/// The items of a header, in order.
pub trait Supply {
    /// What the loop's pattern binds.
    type Item;
    /// A space with the same counters.
    type Counted: Space;

    /// The next item.
    fn next(&mut self) -> Option<Self::Item>;
    /// The counters of all items, from the first.
    fn counted(&self) -> &Self::Counted;
    /// Whether it seems to take its items from something that outlives the loop, and that a wave would run ahead in
    /// or wait for.
    fn is_lent() -> bool {
        false
    }
    /// Whether its items come from code that may read anything.
    const IS_ITERATOR: bool = false;
}

impl<S: Space> Supply for Drawn<S> {
    type Item = S::Item;
    type Counted = S;

    #[inline(always)]
    fn next(&mut self) -> Option<S::Item> {
        Iterator::next(self)
    }

    #[inline(always)]
    fn counted(&self) -> &S {
        self.space()
    }
}

impl<T> TypeOf<T> {
    /// That of the items of a supply.
    #[inline(always)]
    pub fn of_supply(_: &impl Supply<Item = T>) -> Self {
        Self(PhantomData)
    }
}

/// How a loop with a `break` runs. Iterations after that must not write through their items, or use up another's.
#[inline(always)]
pub fn manner_with_break<H: Supply>(_: &H, may_write: bool) -> Manner {
    if may_write || H::is_lent() { Manner::Plain } else { Manner::Free }
}

/// How a loop runs whose body changes, through `&`, something that an iterator may read.
#[inline(always)]
pub fn manner_if_fed<H: Supply>(_: &H, otherwise: Manner) -> Manner {
    if H::IS_ITERATOR { Manner::Plain } else { otherwise }
}

/// One call of a loop.
pub struct Waves<H> {
    /// `None` during a plain turn, and once the loop has ended.
    supply: Option<H>,
    pacer: Pacer,
    /// The position of the current turn, and its most items.
    start: u64,
    wanted: u64,
    /// The items of the current wave, and the bytes of each.
    taken: (u64, usize),
    /// The wave's first panic, which waits for the ordered statements before it.
    failure: Option<Box<dyn Any + Send>>,
}

/// The items of a plain turn. It owns the supply, so that the compiler can keep that in registers.
pub struct Portion<H> {
    supply: H,
    left: u64,
    is_spent: bool,
}

impl<H: Supply> Iterator for Portion<H> {
    type Item = H::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<H::Item> {
        if self.left == 0 {
            self.is_spent = true;
            return None;
        }
        let item = self.supply.next()?;
        self.left -= 1;
        Some(item)
    }
}

/// Keeps a copy of the end of a range. As a call, it leaves the header's temporaries alive.
#[inline(always)]
pub fn noted<T: Copy>(end: T, copy: &mut Option<T>) -> T {
    *copy.insert(end)
}

/// The counters of a plain turn, none of which is above that end.
#[inline(always)]
pub fn clamped<T: Copy + PartialOrd>(
    items: impl Iterator<Item = T>,
    end: Option<T>,
) -> impl Iterator<Item = T> {
    let end = end.expect("the header has been evaluated");
    items.map(move |item| if item < end { item } else { end })
}

impl<H: Supply> Waves<H> {
    const IN_TURN: &str = "batch: a turn has begun";

    /// Starts the loop.
    #[inline(always)]
    pub fn new(supply: H, pacing: &'static Pacing, options: Options, manner: Manner) -> Self {
        let pacer = Pacer::new(pacing, options, manner);
        Self { supply: Some(supply), pacer, start: 0, wanted: 0, taken: (0, 0), failure: None }
    }

    /// Begins the next turn, if there may be one, and returns whether it is plain.
    #[inline(always)]
    pub fn turn(&mut self) -> Option<bool> {
        self.supply.as_ref()?;
        let turn = self.pacer.next();
        let (Turn::Plain(wanted) | Turn::Wave(wanted)) = turn;
        self.wanted = wanted;
        Some(matches!(turn, Turn::Plain(_)))
    }

    /// The items of a plain turn.
    #[inline(always)]
    pub fn plain(&mut self) -> Portion<H> {
        Portion { supply: self.supply.take().expect(Self::IN_TURN), left: self.wanted, is_spent: false }
    }

    /// Ends a plain turn, and the loop too if the items have run out or a `break` has left some.
    #[inline(always)]
    pub fn end_plain(&mut self, Portion { supply, left, is_spent }: Portion<H>) {
        self.pacer.end(self.wanted - left, 0, 0);
        self.start += self.wanted;
        self.supply = is_spent.then_some(supply);
    }

    /// Runs a wave up to its later ordered statements, and returns what each iteration has recorded for those.
    ///
    /// `first` has the ordered statements before the parallel part, and gives `None` if the loop ends in them.
    // Inlined, so that what the closures capture does not escape, and the plain turn may keep it in registers.
    #[inline(always)]
    pub fn wave<T: SentItem, R: Send>(
        &mut self,
        mut first: impl FnMut(H::Item) -> Option<T>,
        blank: impl FnMut() -> R,
        parallel: impl FnOnce(Wave<'_, H::Counted, T, R>),
    ) -> Vec<R> {
        let (mut supply, mut items) = (self.supply.take().expect(Self::IN_TURN), Vec::new());
        let gather = || {
            while (items.len() as u64) < self.wanted
                && let Some(item) = supply.next().and_then(&mut first)
            {
                items.push(Parcel::new(item));
            }
        };
        let later_failure = catch_unwind(AssertUnwindSafe(gather)).err();
        self.taken = (items.len() as u64, size_of::<(T, R)>());
        let mut records: Vec<R> = std::iter::repeat_with(blank).take(items.len()).collect();
        let wave = Wave::new(items, &mut records, supply.counted(), self.start);
        self.failure = self
            .pacer
            .in_parallel(|| catch_unwind(AssertUnwindSafe(|| parallel(wave))))
            .err()
            .or(later_failure);
        self.supply = (self.taken.0 == self.wanted).then_some(supply);
        records
    }

    /// Ends a wave whose inner loops have made this many records.
    pub fn end_wave(&mut self, records: u64) {
        if let Some(failure) = self.failure.take() {
            resume_unwind(failure);
        }
        self.pacer.end(self.taken.0, self.taken.1, records);
        self.start += self.taken.0;
    }

    /// Checks a variable that both ordered stages use, and that is not ordered itself.
    #[inline(always)]
    pub fn unchanged<T: ReadAhead + ?Sized>(&self, _borrow: Option<&T>) {}
}

/// A variable that the first stage may read ahead of the later stage's uses.
#[diagnostic::on_unimplemented(
    message = "this `{Self}` may change through `&`, and ordered statements use it before and after the parallel part",
    note = "name it in `ordered` too; or, if it does not change, use a type that is `Sync`"
)]
pub trait ReadAhead: Sync {}

#[diagnostic::do_not_recommend]
impl<T: Sync + ?Sized> ReadAhead for T {}

/// Records a value.
#[inline(always)]
pub fn record<T: Recorded>(value: T) -> Parcel<T> {
    Parcel::new(value)
}

/// A variable of which an ordered statement may get a clone. One that is `Sync` has no `Cell`.
#[diagnostic::on_unimplemented(
    message = "an ordered statement borrows this `{Self}`, which the loop uses again, so it needs a clone of it",
    note = "bind the part that the statement needs with a `let` before it, or put the statement after the other uses; \
            or use a type that is `Clone`, `Send` and `Sync`"
)]
pub trait Duplicated: Clone + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync> Duplicated for T {}

/// Records a clone of a variable.
#[inline(always)]
pub fn record_clone<T: Duplicated>(value: &T) -> Parcel<T> {
    Parcel::new(value.clone())
}

/// Gives what an exit carries the type that its slot was tied to.
#[inline(always)]
pub fn carried<T>(_slot: Last<T>, value: T) -> T {
    value
}

/// Keeps a borrow alive. The borrow checker shows its name.
#[inline(always)]
pub fn shared_unless_ordered<T>(_borrow: &T) {}

/// Begins the records of an inner loop's iteration.
#[inline(always)]
pub fn next_records<R>(all: &mut Vec<R>, blank: R) -> &mut R {
    all.push(blank);
    let last = all.len() - 1;
    &mut all[last]
}
