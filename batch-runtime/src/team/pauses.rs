//! Tells a caller whose loops come singly, after long pauses. A worker that lingered for its next one would only spin.

use std::cell::Cell;

use super::LINGER;
use super::sync::Instant;

/// Only the caller uses it, and only for loops that have to recruit.
#[derive(Default)]
pub(super) struct Pauses {
    /// The number of the last such loop.
    last_loop: Cell<u64>,
    /// When it ended, unless it is still running.
    ended: Cell<Option<Instant>>,
    /// How many loops in a row have come after a long pause.
    in_a_row: Cell<u32>,
}

impl Pauses {
    /// Notes a loop that recruits. One pause is not enough, since loops may come in pairs.
    pub(super) fn is_rare(&self, loop_number: u64, now: Instant) -> bool {
        let is_next = self.last_loop.replace(loop_number) + 1 == loop_number;
        let has_paused = self.ended.take().is_some_and(|ended| now > ended + 8 * LINGER);
        self.in_a_row.set(if is_next && has_paused { self.in_a_row.get().saturating_add(1) } else { 0 });
        self.in_a_row.get() >= 2
    }

    #[inline]
    pub(super) fn note_end(&self) {
        if self.ended.get().is_none() {
            self.ended.set(Some(Instant::now()));
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Which loops are rare, given each one's number and the milliseconds before it.
    fn verdicts<const N: usize>(loops: [(u64, u64); N]) -> [bool; N] {
        let pauses = Pauses::default();
        loops.map(|(number, millis)| {
            let ended = pauses.ended.get().unwrap_or_else(Instant::now);
            let is_rare = pauses.is_rare(number, ended + Duration::from_millis(millis));
            pauses.note_end();
            is_rare
        })
    }

    #[test]
    fn only_single_loops_after_pauses_are_rare() {
        assert_eq!(verdicts([(1, 20), (2, 20), (3, 20), (4, 20), (5, 0)]), [false, false, true, true, false]);
        assert_eq!(verdicts([(1, 20), (2, 0), (3, 20), (4, 0), (5, 20)]), [false; 5]);
        assert_eq!(verdicts([(1, 20), (3, 20), (5, 20), (7, 20)]), [false; 4]);
    }
}
