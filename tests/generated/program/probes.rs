//! Values that show how often they were changed, called, dropped or locked.

use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::sync::{LockResult, Mutex, MutexGuard, TryLockError};
use std::thread::{self, ThreadId};

use crate::trial;

#[derive(Clone, Debug)]
pub struct Task {
    pub cost: i64,
    pub polls: u32,
    pub ticket: Option<usize>,
}

impl Task {
    pub fn each_of(costs: &[i64]) -> Vec<Self> {
        costs.iter().enumerate().map(|(at, &cost)| Self { cost, polls: 0, ticket: Some(at) }).collect()
    }

    pub fn poll(&mut self) -> bool {
        self.polls += 1;
        self.cost % 2 == 0
    }
}

pub fn poll(task: &mut Task) -> bool {
    task.poll()
}

#[derive(Debug, Default)]
pub struct Calls(pub AtomicUsize);

impl Calls {
    pub fn count(&self) -> usize {
        self.0.fetch_add(1, SeqCst)
    }

    pub fn pass<T>(&self, value: T) -> T {
        self.0.fetch_add(1, SeqCst);
        value
    }
}

static TOKENS: AtomicIsize = AtomicIsize::new(0);

/// It owns no memory, so that a second drop is counted and does no harm.
#[derive(Debug)]
pub struct Token(pub i64);

impl Token {
    pub fn new(value: i64) -> Self {
        TOKENS.fetch_add(1, SeqCst);
        Self(value)
    }

    pub fn each_of(values: &[i64]) -> Vec<Self> {
        values.iter().copied().map(Self::new).collect()
    }

    pub fn alive() -> isize {
        TOKENS.load(SeqCst)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        TOKENS.fetch_sub(1, SeqCst);
    }
}

/// A mutex that reports at once a thread that waits for itself. Other hangs take the trial's whole time limit.
pub struct Lock<T> {
    value: Mutex<T>,
    last_holder: Mutex<Option<ThreadId>>,
}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), last_holder: Mutex::new(None) }
    }

    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        let this_thread = Some(thread::current().id());
        loop {
            let mut holder = self.last_holder.lock().unwrap();
            match self.value.try_lock() {
                Ok(guard) => {
                    *holder = this_thread;
                    return Ok(guard);
                }
                Err(TryLockError::Poisoned(error)) => return Err(error),
                Err(_) if *holder == this_thread => trial::give_up("hangs: it takes a lock that it holds"),
                Err(_) => drop(holder),
            }
            thread::yield_now();
        }
    }
}

#[derive(Clone, Debug)]
pub struct Particle {
    pub place: i64,
    pub charge: i64,
    pub force: i64,
    pub spin: [i64; 2],
    pub pair: (i64, i64),
}

impl Particle {
    pub fn each_of(places: &[i64]) -> Vec<Self> {
        let at =
            |&place: &i64| Self { place, charge: place % 3, force: 1, spin: [place, 2], pair: (3, -place) };
        places.iter().map(at).collect()
    }
}
