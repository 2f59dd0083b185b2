//! `scatter`: any element, claimed by the first iteration that uses it.
//!
//! Contract: that of [`Arg`]. An element that one iteration writes is handed to no other.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::arg::Arg;
use super::cells::{Selects, select};
use super::rows::Numbered;
use super::space::{Space, iterations};
use crate::array::key::Key;
use crate::index::int::Int;
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::view::conflict::{self, expect_rank};
use crate::view::lent::Lent;

/// A claim is one of these, or an iteration's tag: twice its position plus two, and one more if it has written.
const FREE: u32 = 0;
const READ_BY_SEVERAL: u32 = 1;

/// An array with `RANK` axes, and a claim for each element.
///
/// Relaxed claims are enough: an element that one iteration writes is never handed to another.
pub struct Scatter<C: Numbered, const RANK: usize> {
    name: &'static str,
    cells: C,
    table: C::Table,
    claims: Vec<AtomicU32>,
}

/// Hoists a scattered array.
#[track_caller]
pub fn scatter<const RANK: usize, C: Numbered>(name: &'static str, cells: C) -> Scatter<C, RANK> {
    expect_rank(name, cells.rank(), RANK);
    let (table, count) = cells.table();
    let claims = (0..count).map(|_| AtomicU32::new(FREE)).collect();
    Scatter { name, cells, table, claims }
}

/// The array, as one iteration sees it.
pub struct ScatterView<'a, C: Numbered, const RANK: usize> {
    array: &'a Scatter<C, RANK>,
    /// Whether no other thread runs, so that a claim needs no locked instruction.
    is_alone: bool,
    reader: u32,
    counter: i64,
}

impl<C: Numbered, const RANK: usize> Lent<'_, ScatterView<'_, C, RANK>> {
    #[inline(always)]
    #[track_caller]
    fn claim<K: Key<C::Index>>(&self, outer: &[C::Index], last: K, writes: bool) -> *mut K::Output<C::Element>
    where
        C: Selects<K>,
    {
        let Scatter { name, cells, table, claims } = self.array;
        let (start, len) = last.span();
        let mut index = [start; RANK];
        index[..RANK - 1].iter_mut().zip(outer).for_each(|(index, outer)| *index = outer.to_i64());
        // SAFETY: `scatter` checked the rank, and only whole elements are ever borrowed.
        let selection = unsafe { select::<C, K>(cells, name, &mut index, len) };
        let (reader, writer) = (self.reader, self.reader + 1);
        for step in 0..len {
            index[RANK - 1] = start + step as i64;
            let claim = &claims[cells.number_in(table, &index)];
            let mut seen = claim.load(Relaxed);
            loop {
                let wanted = match seen {
                    _ if seen == writer => break,
                    _ if seen == FREE || seen == reader => reader + u32::from(writes),
                    _ if !writes && (seen == READ_BY_SEVERAL || seen % 2 == 0) => READ_BY_SEVERAL,
                    _ => conflict::claimed(name, &{ index }, &[self.counter]),
                };
                if wanted == seen {
                    break;
                } else if self.is_alone {
                    break claim.store(wanted, Relaxed);
                }
                match claim.compare_exchange_weak(seen, wanted, Relaxed, Relaxed) {
                    Ok(_) => break,
                    Err(now) => seen = now,
                }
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
        unsafe { &*self.claim(&outer, last, false) }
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
        unsafe { &mut *self.claim(&outer, last, true) }
    }
}

// SAFETY: each position has its own tag, and every access goes through a claim.
unsafe impl<'a, C: Numbered, const RANK: usize> Arg for &'a mut Scatter<C, RANK> {
    type Direct = &'a Scatter<C, RANK>;
    type Side = bool;
    type View = ScatterView<'a, C, RANK>;
    const IS_WIDE: bool = false;

    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, _: &mut Needs) {
        let name = self.name;
        assert!(
            iterations(space) < (1 << 31) - 1,
            "`scatter({name})` takes a loop of fewer than 2^31 iterations"
        );
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, chunk: &Chunk) -> (Self::Direct, bool) {
        // SAFETY: a view is dropped before its argument, and gives out nothing that outlives it.
        (unsafe { &*std::ptr::from_ref::<Scatter<C, RANK>>(self) }, chunk.is_whole)
    }

    #[inline(always)]
    fn view(array: Self::Direct, is_alone: bool) -> Self::View {
        ScatterView { array, is_alone, reader: 2, counter: 0 }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        space: &S,
        cursor: &S::Cursor,
        position: u64,
        offset: u64,
    ) {
        view.reader = 2 * position as u32 + 2;
        view.counter =
            if space.extent(0).is_none() { space.counters(0, cursor, offset)[0] } else { position as i64 };
    }
}
