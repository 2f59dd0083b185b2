//! A clock that makes a worker look at its mailbox once, and then leave.

use std::cell::Cell;
use std::ops::Add;
use std::time::Duration;

use crate::team::LINGER;

loom::thread_local!(static NOW: Cell<Duration> = Cell::new(Duration::ZERO));

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(NOW.with(|now| now.replace(now.get() + LINGER)))
    }

    pub fn elapsed(&self) -> Duration {
        Self::now().0 - self.0
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, later: Duration) -> Self {
        Self(self.0 + later)
    }
}
