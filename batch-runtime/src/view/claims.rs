//! Which iteration has used each element of a scattered array, in a table that all threads share.
//!
//! While few elements are claimed, the table is a hash table. A thread that finds it crowded moves the claims to a
//! larger one, and in the end to one with a place for each element. It leaves `MOVED` in every slot, so a claim is
//! either made before its slot moves, and moves with it, or is made in the next table.
//!
//! There is no `unsafe` here, but safety rests on it: an element that one iteration writes is granted to no other.
//! Relaxed claims are enough for that.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// A claim is one of these, or an iteration's tag: twice its position plus two, and one more if it has written.
const FREE: u32 = 0;
const READ_BY_SEVERAL: u32 = 1;
/// A slot is zero, or this, or an element's number above its claim.
const MOVED: u64 = u64::MAX;
const LONGEST_PROBE: usize = 16;

/// The tag of an iteration that has not written.
#[inline(always)]
pub(crate) fn tag_of(position: u64) -> u32 {
    2 * position as u32 + 2
}

/// The slots of a hash table for `expected` of `count` elements, unless they would take more than `bytes`.
#[inline]
pub(super) fn slots_for(expected: usize, count: usize, bytes: usize) -> Option<usize> {
    let slots = expected.max(8).checked_mul(3)?.checked_next_power_of_two()?;
    (slots < bytes / size_of::<u64>() && count < u32::MAX as usize).then_some(slots)
}

/// Where an element's search starts, among a power of two of slots.
#[inline(always)]
pub(super) fn home(number: usize, slots: usize) -> usize {
    ((number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & slots.wrapping_sub(1)
}

#[inline(always)]
pub(super) fn packed(number: usize, claim: u32) -> u64 {
    (number as u64) << 32 | u64::from(claim)
}

/// What a claim becomes when an iteration uses the element, unless that is a conflict.
#[inline(always)]
pub(crate) fn renewed(seen: u32, tag: u32, writes: bool) -> Option<u32> {
    match seen {
        _ if seen == FREE || seen == tag => Some(tag + u32::from(writes)),
        _ if seen == tag + 1 => Some(seen),
        _ if !writes && (seen == READ_BY_SEVERAL || seen.is_multiple_of(2)) => Some(READ_BY_SEVERAL),
        _ => None,
    }
}

/// One table. One of its lists is empty.
pub struct Claims {
    count: usize,
    each: Vec<AtomicU32>,
    hashed: Vec<AtomicU64>,
    next: OnceLock<Box<Claims>>,
}

impl Claims {
    /// For `count` elements, of which about `expected` will be used.
    pub(crate) fn new(count: usize, expected: usize) -> Self {
        let (each, slots) = match slots_for(expected, count, count.saturating_mul(size_of::<u32>())) {
            Some(slots) => (0, slots),
            None => (count, 0),
        };
        // Zeros come from the allocator, often without touching their pages.
        let each = vec![FREE; each].into_iter().map(AtomicU32::new).collect();
        let hashed = vec![0; slots].into_iter().map(AtomicU64::new).collect();
        Self { count, each, hashed, next: OnceLock::new() }
    }

    /// The table that follows this one. Other threads wait while one moves the claims.
    #[cold]
    fn successor(&self) -> &Self {
        self.next.get_or_init(|| {
            let next = Box::new(Self::new(self.count, 2 * self.hashed.len()));
            for slot in self.hashed.iter().map(|slot| slot.swap(MOVED, Relaxed)).filter(|&slot| slot != 0) {
                let number = (slot >> 32) as usize;
                match next.each.get(number) {
                    Some(claim) => claim.store(slot as u32, Relaxed),
                    None => {
                        let (after, before) = (home(number, next.hashed.len()).., ..);
                        let mut slots = next.hashed[after].iter().chain(&next.hashed[before]);
                        let vacant = slots.find(|slot| slot.load(Relaxed) == 0);
                        vacant.expect("the next table is larger").store(slot, Relaxed);
                    }
                }
            }
            next
        })
    }

    #[inline(always)]
    pub(crate) fn claimant(&self) -> Claimant<'_> {
        Claimant { table: self, each: &self.each, hashed: &self.hashed }
    }

    /// [`Claimant::claim`] in any table. It returns the one that it ended in.
    #[inline(never)]
    fn search(&self, number: usize, tag: u32, writes: bool, is_alone: bool) -> Option<&Self> {
        if let Some(claim) = self.each.get(number) {
            return claim_in_place(claim, tag, writes, is_alone).then_some(self);
        }
        let (start, mask) = (home(number, self.hashed.len()), self.hashed.len() - 1);
        'slots: for slot in (start..start + LONGEST_PROBE).map(|at| &self.hashed[at & mask]) {
            let mut seen = slot.load(Relaxed);
            while seen == 0 || seen >> 32 == number as u64 {
                let wanted = packed(number, renewed(seen as u32, tag, writes)?);
                if is_alone {
                    slot.store(wanted, Relaxed);
                } else if wanted != seen
                    && let Err(now) = slot.compare_exchange(seen, wanted, Relaxed, Relaxed)
                {
                    seen = now;
                    continue;
                }
                return Some(self);
            }
            if seen == MOVED {
                break 'slots;
            }
        }
        self.successor().search(number, tag, writes, is_alone)
    }
}

#[inline(always)]
fn claim_in_place(claim: &AtomicU32, tag: u32, writes: bool, is_alone: bool) -> bool {
    let mut seen = claim.load(Relaxed);
    loop {
        let Some(wanted) = renewed(seen, tag, writes) else { return false };
        if is_alone {
            claim.store(wanted, Relaxed);
        } else if wanted != seen
            && let Err(now) = claim.compare_exchange_weak(seen, wanted, Relaxed, Relaxed)
        {
            seen = now;
            continue;
        }
        return true;
    }
}

/// The last table that a chunk has seen, in a form that stays in registers.
#[derive(Clone, Copy)]
pub(crate) struct Claimant<'a> {
    table: &'a Claims,
    each: &'a [AtomicU32],
    hashed: &'a [AtomicU64],
}

impl<'a> Claimant<'a> {
    /// The claim of each element, or none while the table is hashed.
    #[inline(always)]
    pub(crate) fn each(self) -> &'a [AtomicU32] {
        self.each
    }

    /// Claims an element, whose number is below the count. It returns the claimant for the next one, or `None` on a
    /// conflict. `is_alone` says that no other thread makes claims, so that they need no locked instruction.
    #[inline(always)]
    pub(crate) fn claim(self, number: usize, tag: u32, writes: bool, is_alone: bool) -> Option<Self> {
        if let Some(claim) = self.each.get(number) {
            return claim_in_place(claim, tag, writes, is_alone).then_some(self);
        }
        if is_alone && let Some(slot) = self.hashed.get(home(number, self.hashed.len())) {
            let seen = slot.load(Relaxed);
            if seen == 0 || seen == packed(number, tag) {
                slot.store(packed(number, tag + u32::from(writes)), Relaxed);
                return Some(self);
            }
        }
        Some(self.table.search(number, tag, writes, is_alone)?.claimant())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: usize = if cfg!(miri) { 2000 } else { 100_000 };

    #[test]
    fn claims_outlast_every_move() {
        for is_alone in [true, false] {
            let claims = Claims::new(COUNT, 1);
            let (stale, mut claimant) = (claims.claimant(), claims.claimant());
            assert!(claimant.each.is_empty());
            let used = |at: usize| (at * 7919 % COUNT, tag_of(at as u64), at.is_multiple_of(2));
            for (at, (number, tag, writes)) in (0..COUNT).map(used).enumerate() {
                claimant = claimant.claim(number, tag, writes, is_alone).unwrap();
                let (number, tag, has_written) = used(at / 2);
                assert!(stale.claim(number, tag, has_written, is_alone).is_some());
                assert!(claimant.claim(number, tag + 2, true, is_alone).is_none());
                assert_eq!(stale.claim(number, tag + 2, false, is_alone).is_none(), has_written);
            }
            assert_eq!(claimant.each.len(), COUNT);
        }
    }

    #[test]
    fn of_threads_that_race_through_moves_one_gets_each_element() {
        let claims = Claims::new(COUNT, 1);
        let granted = |thread| {
            let mut claimant = claims.claimant();
            let claim = |&number: &usize| {
                claimant.claim(number, tag_of(thread), true, false).map(|next| claimant = next).is_some()
            };
            (0..COUNT).map(|at| at * 7919 % COUNT).filter(claim).count()
        };
        let counts = std::thread::scope(|scope| {
            [0, 1, 2].map(|thread| scope.spawn(move || granted(thread))).map(|thread| thread.join().unwrap())
        });
        assert_eq!(counts.iter().sum::<usize>(), COUNT);
    }
}
