//! A loop's kernel, and the way from a call of it to its result.

#[cfg(test)]
mod captures;
mod chunk;
pub mod exit;
mod results;
mod slots;
pub mod vector;
pub mod version;

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use crate::arg::{Arg, Lent};
use crate::index::listed::Checks;
use crate::nest::{Nest, Point, Variables};
use crate::reduce::Reducer;
use crate::schedule::cutoff::{Site, Stopwatch};
use crate::schedule::cuts::{Chunk, Cuts, Grouping, Walk};
use crate::schedule::job::{Feed, Functions, Task};
use crate::schedule::options::Options;
use crate::schedule::plan::Needs;
use crate::space::{Space, discard, iterations};
use chunk::{Pace, Unreached, Work};
use exit::Flow;
use results::Results;
use vector::Spread;
use version::Version;

/// What a loop leaves: the partials of its ordered and its grouped reductions, and how it ended.
pub type Outcome<O, G, E> = (<O as Reducer>::Partial, <G as Reducer>::Partial, Flow<E>);

/// A closure that the threads of a loop may share.
#[diagnostic::on_unimplemented(
    message = "this loop uses a closure, or a name inside a macro, that cannot be shared between threads",
    note = "replace any `Rc` in it by `Arc` or a reference, and any `Cell` or `RefCell` by an atomic or a `Mutex`; \
            bound an `impl Fn` by `Sync`; or give each thread its own with `local(name = ..)`"
)]
pub trait Shared: Sync {}

#[diagnostic::do_not_recommend]
impl<T: Sync> Shared for T {}

/// A value that a loop hands from one thread to another.
#[diagnostic::on_unimplemented(
    message = "a reduction, `state`, `return` or `?` of this loop carries a value that cannot go to another thread",
    note = "use a type that is `Send`: `Arc` in place of `Rc`, `Box<dyn Error + Send + Sync>` in place of `Box<dyn Error>`"
)]
pub trait Carried: Send {}

#[diagnostic::do_not_recommend]
impl<T: Send> Carried for T {}

/// A loop that is ready to run. `NESTED` says that its body has loops of its own.
pub struct Loop<'r, S, N, A, I, O, G, K, E, const NESTED: bool, const V: usize> {
    space: S,
    nest: Nest<N, V>,
    args: A,
    make_local: I,
    ordered: &'r mut O,
    grouped: G,
    kernel: K,
    /// The version of the kernel that the arguments and the CPU allow.
    version: Version,
    exit: PhantomData<fn() -> E>,
}

/// Puts a loop together. `kernel` is one iteration: it gets the item, the hoisted arguments, the point
/// at which it starts, the thread's `local` values, and the partials of the reductions.
#[inline(always)]
pub fn assemble<'r, const NESTED: bool, const V: usize, S, N, A, L, I, O, G, K, E>(
    space: S,
    nest: Nest<N, V>,
    args: A,
    make_local: I,
    ordered: &'r mut O,
    grouped: G,
    _exit: &exit::Exits<E>,
    kernel: K,
) -> Loop<'r, S, N, A, I, O, G, K, E, NESTED, V>
where
    S: Space,
    A: Arg,
    I: Fn() -> L,
    O: Reducer,
    G: Reducer,
    N: Variables,
    K: for<'v> Fn(
        S::Item,
        Lent<'v, A::View>,
        Point<'v, V>,
        &mut L,
        &mut O::Partial,
        &mut G::Partial,
    ) -> Flow<E>,
{
    Loop {
        space,
        nest,
        args,
        make_local,
        ordered,
        grouped,
        kernel,
        version: Version::Baseline,
        exit: PhantomData,
    }
}

impl<S, N, A, L, I, O, G, K, E, const NESTED: bool, const V: usize>
    Loop<'_, S, N, A, I, O, G, K, E, NESTED, V>
where
    S: Space,
    A: Spread,
    I: Fn() -> L,
    O: Reducer,
    G: Reducer,
    N: Variables,
    K: for<'v> Fn(
        S::Item,
        Lent<'v, A::View>,
        Point<'v, V>,
        &mut L,
        &mut O::Partial,
        &mut G::Partial,
    ) -> Flow<E>,
{
    /// Runs a loop that has at least one iteration.
    #[inline(always)]
    #[track_caller]
    pub fn run(mut self, site: &Site, options: Options) -> Outcome<O, G, E>
    where
        (I, K, O, G): Shared,
        (O::Partial, G::Partial, E): Carried,
    {
        let len = iterations(&self.space);
        assert!(len != 0, "batch: an empty loop is not run");
        let mut needs = Needs {
            bounded_chunks: size_of::<(O::Partial, G::Partial)>() != 0,
            few_chunks: O::COPIES,
            repeatable_chunks: !O::EXACT,
            blocks: !G::EXACT,
            one_wave: size_of::<L>() != 0,
            may_exit: size_of::<Flow<E>>() != 0,
            ..Needs::default()
        };
        // SAFETY: a panic ends the loop before it has begun.
        let unreached = unsafe { Unreached::new(&self.space, 0..len) };
        self.args.prepare(&self.space, &mut needs);
        let checks = self.args.checks(&self.nest.measure(&self.space));
        self.version =
            Version::choose(if needs.has_short_rows { Checks::All } else { checks }, options.makes_calls);
        if needs.allows_one_chunk() && options.min_batch.is_none() && site.is_short(len) {
            let stopwatch = Stopwatch::start();
            let chunk = Chunk { index: 0, start: 0, end: len, block: 0, is_whole: true };
            let pace = Pace::alone(if G::EXACT {
                Walk::by(u64::MAX)
            } else {
                Grouping::new(0, len, options.is_light).walk(true)
            });
            let partials = (self.ordered.first(false), self.grouped.identity());
            let mut local = (self.make_local)();
            unreached.hand_on();
            // SAFETY: this is the only chunk.
            let outcome = unsafe { self.run_chunk(chunk, pace, &mut local, partials) };
            stopwatch.stop(site, len);
            return outcome;
        }
        unreached.hand_on();
        let functions = &const {
            Functions { work: Self::work, discard: if S::OWNS_ITEMS { Some(Self::discard) } else { None } }
        };
        let task = Task { site, options, needs, len, kernel: (&raw mut self).cast(), functions };
        // SAFETY: the functions are those of this type, and `self` outlives the call. Threads may share it:
        // `Space` and `Arg` promise so, and the bounds above cover the rest.
        unsafe { results::execute::<O, G, E>(&task, Self::cut) }
    }

    /// # Safety
    ///
    /// The arguments are prepared and cut, and the chunk's positions are run or discarded nowhere else.
    #[inline(always)]
    unsafe fn run_chunk(
        &self,
        chunk: Chunk,
        pace: Pace<'_, G::Partial>,
        local: &mut L,
        (ordered, grouped): (O::Partial, G::Partial),
    ) -> Outcome<O, G, E> {
        // SAFETY: the caller's promise.
        let (direct, side) = unsafe { self.args.lend(&self.space, &chunk) };
        let work = Work { start: chunk.start, end: chunk.end, pace, local, ordered, grouped };
        // SAFETY: the arguments were lent for these positions, and the version came from them.
        unsafe { A::call(self.version, self, work, direct, side) }
    }

    /// Readies the arguments for a wave, and lends out the reducers.
    ///
    /// # Safety
    ///
    /// `shared` is the pointer that `run` made, and no thread is using it.
    unsafe fn cut(shared: *mut (), cuts: &Cuts, is_first: bool) -> (*const O, *const G, Option<O::Partial>) {
        // SAFETY: the caller's promise.
        let this = unsafe { &mut *shared.cast::<Self>() };
        // SAFETY: a panic ends the loop before this wave and the later ones.
        let unreached = unsafe { Unreached::new(&this.space, cuts.chunk(0).start..iterations(&this.space)) };
        this.args.cut(&this.space, cuts);
        let first = is_first.then(|| this.ordered.first(cuts.chunks() > 1));
        unreached.hand_on();
        (ptr::from_ref(this.ordered), &raw const this.grouped, first)
    }

    /// The trampoline: one thread's part of the loop. See `Functions::work`.
    unsafe fn work(shared: *const (), results: *const (), feed: &mut Feed<'_>) {
        // SAFETY: `execute` passes the pointer that `run` made.
        let this = unsafe { &*shared.cast::<Self>() };
        // SAFETY: and one to its results.
        let results = unsafe { &*results.cast::<Results<'_, O, G, E>>() };
        let mut local = None;
        while let Some(chunk) = feed.next() {
            // SAFETY: the feed has given this chunk to this thread alone.
            let unreached = unsafe { Unreached::new(&this.space, chunk.start..chunk.end) };
            let local = local.get_or_insert_with(&this.make_local);
            // SAFETY: likewise.
            let (pace, partials) = unsafe { results.begin(&chunk, feed) };
            unreached.hand_on();
            // SAFETY: likewise, and `execute` has called `cut`.
            let outcome = unsafe { this.run_chunk(chunk, pace, local, partials) };
            // SAFETY: likewise.
            unsafe { results.end(&chunk, feed, outcome) };
        }
    }

    /// See `Functions::discard`.
    unsafe fn discard(shared: *const (), positions: Range<u64>) {
        // SAFETY: `execute` passes the pointer that `run` made.
        let this = unsafe { &*shared.cast::<Self>() };
        // SAFETY: the feed has claimed these positions, and will not run them.
        unsafe { discard(&this.space, positions) };
    }
}
