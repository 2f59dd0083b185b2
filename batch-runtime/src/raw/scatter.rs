//! `scatter`: any element, claimed by the first iteration that uses it.
//!
//! Contract: that of [`Arg`]. An element that one iteration writes is handed to no other.

use std::cell::Cell;
use std::sync::OnceLock;

use super::arg::Arg;
use super::cells::{Selects, select};
use super::rows::Numbered;
use super::space::{Space, iterations};
use crate::array::key::Key;
use crate::index::int::Int;
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::schedule::trial::note_surplus;
use crate::view::claims::{Claimant, Claims, renewed, tag_of};
use crate::view::conflict::{self, expect_rank};
use crate::view::lent::Lent;

/// What a claim costs more with a locked instruction.
const LOCK_NANOS: u64 = 10;
/// Inner loops are taken to make an access this often.
const ACCESS_NANOS: u64 = 16;

/// An array with `RANK` axes, and the claims on its elements.
pub struct Scatter<C: Numbered, const RANK: usize> {
    pub(super) name: &'static str,
    pub(super) cells: C,
    pub(super) table: C::Table,
    pub(super) count: usize,
    /// The accesses in the text of the body, and from `prepare` on in the whole loop. Inner loops may make more.
    pub(super) expected: usize,
    claims: OnceLock<Claims>,
}

/// Hoists a scattered array, which the body names `accesses` times.
#[inline]
#[track_caller]
pub fn scatter<const RANK: usize, C: Numbered>(
    name: &'static str,
    cells: C,
    accesses: usize,
) -> Scatter<C, RANK> {
    expect_rank(name, cells.rank(), RANK);
    let (table, count) = cells.table();
    Scatter { name, cells, table, count, expected: accesses, claims: OnceLock::new() }
}

impl<C: Numbered, const RANK: usize> Scatter<C, RANK> {
    #[inline]
    #[track_caller]
    pub(super) fn expect<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        let (name, len) = (self.name, iterations(space));
        assert!(len < (1 << 31) - 1, "`scatter({name})` takes a loop of fewer than 2^31 iterations");
        self.expected =
            self.expected.saturating_mul(len as usize).max((needs.last_nanos / ACCESS_NANOS) as usize);
        (needs.toll.is_dear, needs.toll.is_locked) = (true, true);
    }

    #[inline(always)]
    pub(super) fn view(&self, is_alone: bool) -> ScatterView<'_, C, RANK> {
        let claims = self.claims.get_or_init(|| Claims::new(self.count, self.expected));
        ScatterView {
            array: self,
            // SAFETY: the copy is used as the original would be.
            cells: unsafe { self.cells.alias(None) },
            claimant: Cell::new(claims.claimant()),
            is_alone,
            is_usual: is_alone && !claims.claimant().each().is_empty(),
            claimed: Cell::new(0),
            iteration: Iteration::FIRST,
        }
    }
}

/// The iteration that a view is in.
#[derive(Clone, Copy)]
pub(super) struct Iteration {
    pub(super) tag: u32,
    /// What a conflict calls it.
    pub(super) counter: i64,
}

impl Iteration {
    pub(super) const FIRST: Self = Self { tag: 2, counter: 0 };

    #[inline(always)]
    pub(super) fn at<S: Space>(space: &S, cursor: &S::Cursor, position: u64, offset: u64) -> Self {
        let counter =
            if space.extent(0).is_none() { space.counters(0, cursor, offset)[0] } else { position as i64 };
        Self { tag: tag_of(position), counter }
    }
}

/// The array, as one iteration sees it. It has copies of what each access needs, since the compiler loads all that
/// is in memory again after an atomic operation.
pub struct ScatterView<'a, C: Numbered, const RANK: usize> {
    array: &'a Scatter<C, RANK>,
    pub(super) cells: C,
    claimant: Cell<Claimant<'a>>,
    /// Whether no other thread runs.
    is_alone: bool,
    /// Whether that is so, and the first table has a claim for each element.
    is_usual: bool,
    /// The claims with a locked instruction.
    claimed: Cell<u64>,
    iteration: Iteration,
}

impl<C: Numbered, const RANK: usize> ScatterView<'_, C, RANK> {
    /// Whether the iteration with this tag may use the element with this number.
    #[inline(always)]
    pub(super) fn claim(&self, number: usize, tag: u32, writes: bool) -> bool {
        if self.is_usual {
            // SAFETY: no other thread runs, and this one has no other reference to the claim.
            let claim = unsafe { &mut *self.claimant.get().each()[number].as_ptr() };
            return renewed(*claim, tag, writes).map(|wanted| *claim = wanted).is_some();
        }
        self.claimed.set(self.claimed.get().wrapping_add(u64::from(!self.is_alone)));
        let next = self.claimant.get().claim(number, tag, writes, self.is_alone);
        next.map(|next| self.claimant.set(next)).is_some()
    }
}

/// Apart from the view's destructor, which must be small enough to inline, or the view could not stay in registers.
#[inline(never)]
fn note_locked(claims: u64) {
    note_surplus(claims.saturating_mul(LOCK_NANOS));
}

impl<C: Numbered, const RANK: usize> Drop for ScatterView<'_, C, RANK> {
    #[inline(always)]
    fn drop(&mut self) {
        note_locked(self.claimed.get());
    }
}

impl<C: Numbered, const RANK: usize> Lent<'_, ScatterView<'_, C, RANK>> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn select<K: Key<C::Index>>(
        &self,
        outer: &[C::Index],
        last: K,
        writes: bool,
    ) -> *mut K::Output<C::Element>
    where
        C: Selects<K>,
    {
        let (Scatter { name, table, .. }, Iteration { tag, counter }) = (self.array, self.iteration);
        let (start, len) = last.span();
        let mut index = [start; RANK];
        index[..RANK - 1].iter_mut().zip(outer).for_each(|(index, outer)| *index = outer.to_i64());
        // SAFETY: `scatter` checked the rank, and only whole elements are ever borrowed.
        let selection = unsafe { select::<C, K>(&self.cells, name, &mut index, len) };
        for step in 0..len {
            index[RANK - 1] = start + step as i64;
            if !self.claim(self.cells.number_in(table, &index), tag, writes) {
                conflict::claimed(name, &{ index }, &[counter]);
            }
        }
        selection
    }

    /// Reads at the indices `outer`, then `last`.
    #[inline(always)]
    #[track_caller]
    pub fn get<K: Key<C::Index>, const N: usize>(
        &self,
        outer: [C::Index; N],
        last: K,
    ) -> &K::Output<C::Element>
    where
        C: Selects<K>,
        C::Element: Sync,
    {
        // SAFETY: no other iteration has written the elements, or can from now on.
        unsafe { &*self.select(&outer, last, false) }
    }

    /// Writes at the indices `outer`, then `last`.
    #[inline(always)]
    #[track_caller]
    pub fn get_mut<K: Key<C::Index>, const N: usize>(
        &mut self,
        outer: [C::Index; N],
        last: K,
    ) -> &mut K::Output<C::Element>
    where
        C: Selects<K>,
    {
        // SAFETY: no other iteration has used the elements, or can from now on.
        unsafe { &mut *self.select(&outer, last, true) }
    }
}

// SAFETY: each position has its own tag, and every access goes through a claim.
unsafe impl<'a, C: Numbered, const RANK: usize> Arg for &'a mut Scatter<C, RANK> {
    type Direct = &'a Scatter<C, RANK>;
    type Side = bool;
    type View = ScatterView<'a, C, RANK>;
    const IS_WIDE: bool = false;
    const HAS_USUAL: bool = true;

    #[inline(always)]
    fn is_usual(view: &Self::View) -> bool {
        view.is_usual
    }

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        self.expect(space, needs);
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, chunk: &Chunk) -> (Self::Direct, bool) {
        // SAFETY: a view is dropped before its argument, and gives out nothing that outlives it.
        (unsafe { &*std::ptr::from_ref::<Scatter<C, RANK>>(self) }, chunk.is_whole)
    }

    #[inline(always)]
    fn view(array: Self::Direct, is_alone: bool) -> Self::View {
        array.view(is_alone)
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        space: &S,
        cursor: &S::Cursor,
        position: u64,
        offset: u64,
    ) {
        view.iteration = Iteration::at(space, cursor, position, offset);
    }
}
