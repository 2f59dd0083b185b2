//! The automatic cut-off follows a call site as its length or its cost changes, in both directions.
//!
//! A shared loop need not reach a second thread, since the caller takes back what nobody has started. So these
//! tests watch `batch::run`'s shares as well as `batch!`'s threads.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use batch::batch;
use test_support::{eventually, on_pool};

/// A site counts as serial after this many calls in a row on one thread.
const CALLS_IN_A_ROW: usize = 2000;
const SLOW: Duration = Duration::from_micros(500);

fn spend(cost: Duration) {
    if !cost.is_zero() {
        let started = Instant::now();
        while started.elapsed() < cost {}
    }
}

/// Makes a call site: a function that runs `len` iterations of `cost` each, and says whether it was shared.
macro_rules! site {
    (batch) => {
        |len: usize, cost: Duration| {
            let (caller, was_helped) = (rayon::current_thread_index(), AtomicBool::new(false));
            batch!(for i in 0..len {
                spend(cost);
                if i + 1 == len && rayon::current_thread_index() != caller {
                    was_helped.store(true, Relaxed);
                }
            });
            was_helped.into_inner()
        }
    };
    (run, $distinct:literal) => {
        |len: usize, cost: Duration| {
            let shares = AtomicUsize::new(0);
            batch::run(0..len, &(cost, &shares), |(cost, shares), share| {
                shares.fetch_add(1, Relaxed);
                // Equal functions may be merged, and would then be one site.
                share.for_each(|_| spend(black_box((*cost, $distinct)).0));
            });
            shares.into_inner() > 1
        }
    };
}

fn becomes_shared(call: impl Fn() -> bool) {
    assert!(eventually(call), "the site stayed serial");
}

fn becomes_serial(call: impl Fn() -> bool) {
    assert!(eventually(|| (0..CALLS_IN_A_ROW).all(|_| !call())), "the site stayed shared");
}

fn follows_length(site: impl Fn(usize, Duration) -> bool + Send + Sync) {
    on_pool(2, || {
        for _ in 0..3 {
            becomes_serial(|| site(4, Duration::ZERO));
            becomes_shared(|| site(2_000_000, Duration::ZERO));
        }
    });
}

fn follows_cost(site: impl Fn(usize, Duration) -> bool + Send + Sync) {
    on_pool(2, || {
        for _ in 0..3 {
            becomes_shared(|| site(4, SLOW));
            becomes_serial(|| site(4, Duration::ZERO));
        }
    });
}

#[test]
fn a_loop_follows_its_length() {
    follows_length(site!(batch));
}

#[test]
fn a_loop_follows_its_cost() {
    follows_cost(site!(batch));
}

#[test]
fn a_kernel_follows_its_length() {
    follows_length(site!(run, 1));
}

#[test]
fn a_kernel_follows_its_cost() {
    follows_cost(site!(run, 2));
}

#[test]
fn sites_that_are_called_in_turn_all_notice_that_they_have_become_slow() {
    let sites: [&(dyn Fn(usize, Duration) -> bool + Sync); 2] = [&site!(batch), &site!(batch)];
    on_pool(2, || {
        becomes_serial(|| sites.iter().any(|site| site(4, Duration::ZERO)));
        becomes_shared(|| sites.map(|site| site(4, SLOW)) == [true; 2]);
    });
}
