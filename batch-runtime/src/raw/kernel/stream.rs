//! A loop over an iterator. The caller runs each item as it comes, or takes a wave of them and shares that.
//!
//! Contract: that of the kernel. The arguments are prepared once, for every position that the iterator may reach, so
//! what an iteration owns does not depend on the waves. Nothing is proved in bounds.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Loop, assemble};
use crate::index::listed::Checks;
use crate::kernel::Outcome;
use crate::kernel::exit::{Exits, Flow};
use crate::nest::variables::nest;
use crate::nest::{Point, Variables};
use crate::raw::items::SliceItems;
use crate::raw::space::{Space, iterations};
use crate::raw::stream::Consumer;
use crate::raw::vector::Spread;
use crate::reduce::Reducer;
use crate::reduce::ordered::Last;
use crate::reduce::toll::Division;
use crate::schedule::cutoff::Site;
use crate::schedule::cuts::{Chunk, Cuts, MAX_PARTS};
use crate::schedule::options::Options;
use crate::schedule::pacing::{Manner, Pacer, Pacing, Turn, threads_for};
use crate::schedule::plan::Needs;
use crate::view::lent::Lent;

const CHUNKS_A_THREAD: usize = 32;
const GIVEN_BACK: &str = "each turn gives the iterator back";

type Running<O, G> = (<O as Reducer>::Partial, <G as Reducer>::Partial);

/// One chunk of a wave, and what it leaves.
struct Load<'a, T, O: Reducer, G: Reducer> {
    chunk: Chunk,
    items: &'a mut [Option<T>],
    /// The first chunk goes on from those of the loop so far.
    partials: Option<Running<O, G>>,
    /// Where grouping shows, each iteration's own partial. They are joined one by one, as in a plain turn.
    terms: Vec<G::Partial>,
    has_left: bool,
}

// SAFETY: only `run_wave` makes one, of items and partials that its caller knows to be `Send`.
unsafe impl<T, O: Reducer, G: Reducer> Send for Load<'_, T, O, G> {}

impl<S, N, A, L, I, O, G, K, E, P, const NESTED: bool, const V: usize> Consumer<S>
    for Loop<'_, S, N, A, I, O, G, K, E, NESTED, V, P>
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
    type Output = Outcome<O, G, E>;

    fn space(&mut self) -> &mut S {
        &mut self.body.space
    }

    #[inline]
    unsafe fn consume(
        &mut self,
        (mut first, rest): (S::Item, impl Iterator<Item = S::Item>),
        (pacing, may_run_ahead): (&'static Pacing, bool),
        site: &Site,
        options: Options,
    ) -> Self::Output {
        let (len, mut needs) = (iterations(&self.body.space), Needs { may_exit: true, ..Needs::default() });
        self.ordered.charge(&mut needs.toll);
        self.args.prepare(&self.body.space, &mut needs);
        if A::MAY_SEARCH && needs.wants_search {
            self.args.search_further(&self.body.space);
        }
        self.args.checks(&self.body.nest.measure(&self.body.space));
        let manner = match needs.exact_chunks {
            Some(_) => Manner::Steady,
            None if options.is_in_order || !may_run_ahead => Manner::Plain,
            None if O::EXACT => Manner::Free,
            None => Manner::Steady,
        };
        let mut pacer = Pacer::new(pacing, options, manner);
        let division = Division { is_shared: manner != Manner::Plain, ..Division::NONE };
        let mut partials = (self.ordered.first(division), self.body.grouped.identity());
        let (mut start, mut local, mut rest) = (0, None, Some(rest));
        loop {
            assert!(start < len, "batch: the iterator has more items than it said");
            let turn = pacer.next();
            let (Turn::Plain(wanted) | Turn::Wave(wanted)) = turn;
            let (end, mut failure) = (len.min(start.saturating_add(wanted)), None);
            let (taken, (ordered, grouped, flow)) = if let Turn::Plain(_) = turn {
                let cuts = Cuts::new(start..end, len, None, 1);
                self.args.cut(&self.body.space, &cuts);
                let local = local.get_or_insert_with(&self.make_local);
                let join = |total, own| self.body.grouped.merge(total, own);
                // SAFETY: the arguments are cut for this chunk, which comes by once.
                unsafe { self.run_items(cuts.chunk(0), first, &mut rest, local, partials, join) }
            } else {
                let mut items = vec![Some(first)];
                // An item before the one that fails may end the loop.
                let count = usize::try_from(end - start - 1).unwrap_or(usize::MAX);
                let more = rest.as_mut().expect(GIVEN_BACK).take(count);
                failure =
                    catch_unwind(AssertUnwindSafe(|| more.for_each(|item| items.push(Some(item))))).err();
                // SAFETY: the caller's promise, and these positions come by once.
                let outcome = pacer.in_parallel(|| unsafe {
                    self.run_wave(start, &mut items, partials, &needs, site, options)
                });
                (items.len() as u64, outcome)
            };
            pacer.end(taken, size_of::<(Option<S::Item>, G::Partial)>(), 0);
            let goes_on = matches!(flow, Flow::Next);
            if let Some(failure) = failure.filter(|_| goes_on) {
                resume_unwind(failure);
            }
            start += taken;
            let Some(next) = rest.as_mut().filter(|_| goes_on && start == end).and_then(Iterator::next)
            else {
                return (ordered, grouped, flow);
            };
            (first, partials) = (next, (ordered, grouped));
        }
    }
}

impl<S, N, A, L, I, O, G, K, E, P, const NESTED: bool, const V: usize>
    Loop<'_, S, N, A, I, O, G, K, E, NESTED, V, P>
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
    /// Runs items until the chunk, the iterator or the loop ends, and returns how many. Where grouping shows, `join`
    /// gets the total and each iteration's own partial.
    ///
    /// # Safety
    ///
    /// The arguments are prepared and cut, and the chunk is not empty and runs nowhere else.
    #[inline(never)]
    unsafe fn run_items(
        &self,
        chunk: Chunk,
        first: S::Item,
        lent: &mut Option<impl Iterator<Item = S::Item>>,
        local: &mut L,
        (mut ordered, mut total): Running<O, G>,
        mut join: impl FnMut(G::Partial, G::Partial) -> G::Partial,
    ) -> (u64, Outcome<O, G, E>) {
        // SAFETY: the caller's promise.
        let (direct, side) = unsafe { self.args.lend(&self.body.space, &chunk) };
        let (mut view, mut position) = (A::view(direct, side), chunk.start);
        // As a local variable it can live in registers, for which the compiler inlines more.
        let mut rest = lent.take().expect(GIVEN_BACK);
        // Each item is read where `next` has put it: a copy would wait for those stores.
        let (mut next, mut flow) = (Some(first), Flow::Next);
        while let Some(item) = next {
            let (cursor, mut own) = (self.body.space.seek(position), self.body.grouped.identity());
            // SAFETY: the position is within the chunk, for which the view was lent.
            unsafe { A::enter::<S, false>(&mut view, &self.body.space, &cursor, position, 0) };
            let point = self.body.nest.start(&self.body.space, &cursor, 0, Checks::All);
            let partial = if G::EXACT { &mut total } else { &mut own };
            flow = (self.body.kernel)(item, Lent::new(&mut view), point, local, &mut ordered, partial);
            if !G::EXACT {
                total = join(total, own);
            }
            position += 1;
            next = if matches!(flow, Flow::Next) && position < chunk.end { rest.next() } else { None };
        }
        *lent = Some(rest);
        (position - chunk.start, (ordered, total, flow))
    }

    /// Shares the items from position `start` on, as a loop over their chunks.
    ///
    /// # Safety
    ///
    /// As for [`Consumer::consume`]. The arguments are prepared, and the positions are the space's and run nowhere else.
    #[inline(never)]
    unsafe fn run_wave(
        &mut self,
        start: u64,
        mut items: &mut [Option<S::Item>],
        partials: Running<O, G>,
        needs: &Needs,
        site: &Site,
        options: Options,
    ) -> Outcome<O, G, E> {
        let (count, each) = (items.len() as u64, if needs.toll.is_large { 1 } else { CHUNKS_A_THREAD });
        let room = (count / options.min_batch.unwrap_or(1)).clamp(1, MAX_PARTS as u64) as usize;
        let chunks = needs.exact_chunks.unwrap_or_else(|| room.min(threads_for(&options) * each));
        let cuts = Cuts::new(start..start + count, iterations(&self.body.space), None, chunks);
        self.args.cut(&self.body.space, &cuts);
        let mut incoming = Some(partials);
        let load = |chunk: Chunk| {
            let items = items.split_off_mut(..(chunk.end - chunk.start) as usize)?;
            Some(Load::<_, O, G> {
                chunk,
                items,
                partials: incoming.take(),
                terms: Vec::new(),
                has_left: false,
            })
        };
        let filled = (0..chunks).map(|index| cuts.chunk(index)).filter(|chunk| chunk.start < chunk.end);
        let mut loads: Vec<_> = filled.filter_map(load).collect();

        let this = &*self;
        let run = |load: &mut Load<'_, S::Item, O, G>, local: &mut L| {
            let partials = load
                .partials
                .take()
                .unwrap_or_else(|| (this.ordered.identity(), this.body.grouped.identity()));
            let mut items = load.items.iter_mut().map_while(Option::take);
            let first = items.next().expect("a chunk has an item");
            let mut terms =
                Vec::with_capacity(if G::EXACT { 0 } else { items.size_hint().1.unwrap_or(0) + 1 });
            let keep = |total, own| {
                terms.push(own);
                total
            };
            // SAFETY: the arguments are cut for these chunks, and each is run once.
            let (_, (ordered, grouped, flow)) =
                unsafe { this.run_items(load.chunk, first, &mut Some(items), local, partials, keep) };
            (load.partials, load.terms) = (Some((ordered, grouped)), terms);
            load.has_left = matches!(flow, Flow::Exit(_));
            flow
        };
        let with_terms = |(ordered, grouped): Running<O, G>, terms: Vec<G::Partial>| {
            (ordered, terms.into_iter().fold(grouped, |total, own| this.body.grouped.merge(total, own)))
        };
        if options.is_in_order {
            let (mut local, mut running) = ((this.make_local)(), loads[0].partials.take());
            let mut flow = Flow::Next;
            for mut load in loads {
                if let Flow::Next = flow {
                    load.partials = running;
                    flow = run(&mut load, &mut local);
                    running = load.partials.map(|partials| with_terms(partials, load.terms));
                }
            }
            let (ordered, grouped) = running.expect("a chunk leaves its partials");
            return (ordered, grouped, flow);
        }

        // A free loop comes here only if waves have been the faster way.
        let is_shared = options.min_batch.is_some() || (O::EXACT && needs.exact_chunks.is_none());
        let options = Options { min_batch: is_shared.then_some(1), ..options };
        let (space, nothing) = (SliceItems::new(&mut loads[..]), &mut ());
        let over_loads = assemble::<true, 0, _, _, _, _, _, _, _, _, _>(
            space,
            nest(()),
            (),
            &this.make_local,
            nothing,
            (),
            &Exits::of(&Last::<E>::new()),
            |load, _, _, local, _, _| run(load, local),
        );
        // SAFETY: threads may share what it captures, which is the loop, and its exits are the loop's.
        let ((), (), flow) = unsafe { over_loads.run_here::<false>(site, options) };

        let mut joined: Option<Running<O, G>> = None;
        for load in loads {
            let (ordered, grouped) = load.partials.expect("the chunks up to an exit have run");
            let partials = match joined {
                Some((earlier, total)) if G::EXACT => {
                    (this.ordered.merge(earlier, ordered), this.body.grouped.merge(total, grouped))
                }
                Some((earlier, total)) => (this.ordered.merge(earlier, ordered), total),
                None => (ordered, grouped),
            };
            joined = Some(with_terms(partials, load.terms));
            if load.has_left {
                break;
            }
        }
        let (ordered, grouped) = joined.expect("a wave has a chunk");
        (ordered, grouped, flow)
    }
}
