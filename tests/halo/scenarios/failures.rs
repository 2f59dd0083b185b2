//! Mistakes on one rank or all: each rank gets an error, and none waits for ever.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use batch::halo::{Domain, Layout, Transport, shaped};
use batch::{Error, ErrorKind};

use super::World;

type Call = fn(&mut Domain<1>) -> Result<(), Error>;

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// Runs `rank` with each of the first and last rank as the culprit, where there is more than one.
pub fn with_a_culprit(world: &World<'_>, rank: impl Fn(Box<dyn Transport>, bool) + Sync) {
    for culprit in [0, world.size - 1].into_iter().filter(|_| world.size > 1) {
        (world.launch)(&|transport| {
            let is_culprit = transport.rank() == culprit;
            rank(transport, is_culprit);
        });
    }
}

fn line(transport: Box<dyn Transport>) -> Domain<1> {
    Domain::new(transport, Layout::local([6])).unwrap()
}

pub fn a_wide_halo_fails_everywhere(world: &World<'_>) {
    // Only the last rank is short of a cell.
    let layout = Layout::global([3 * world.size - 1]).widths([3]).periodic([true]);
    let fails = |layout, words| {
        (world.launch)(&|transport| assert_fails(Domain::new(transport, layout), ErrorKind::Shape, words));
    };
    fails(layout, "wider than the local grid");
    fails(Layout::global([0]), "wider than the local grid");
    fails(Layout::local([9]).widths([usize::MAX]), "wider than the local grid");
    fails(Layout::local([usize::MAX]), "too many cells");
    fails(Layout::local([9]).ranks([5]), "cannot be arranged as [5]");
}

pub fn different_layouts_fail_everywhere(world: &World<'_>) {
    let usual = Layout::local([8, 8]);
    for odd in
        [Layout::local([8, 9]), usual.widths([1, 2]), usual.periodic([true, false]), usual.widths([9, 9])]
    {
        with_a_culprit(world, |transport, is_culprit| {
            let domain = Domain::new(transport, if is_culprit { odd } else { usual });
            assert_fails(domain, ErrorKind::Shape, "disagree on the layout");
        });
    }
    with_a_culprit(world, |transport, _| {
        if transport.rank() == 1 {
            assert_fails(Domain::new(transport, Layout::local([8])), ErrorKind::Shape, "disagree");
        } else {
            assert_fails(Domain::new(transport, usual), ErrorKind::Shape, "disagree");
        }
    });
}

pub fn an_array_that_does_not_fit_fails_everywhere(world: &World<'_>) {
    for gathers in [false, true] {
        with_a_culprit(world, |transport, is_culprit| {
            let mut domain = line(transport);
            let mut array = vec![0.0; if is_culprit { 9 } else { 6 }];
            let result = if gathers { domain.gather(&array).map(drop) } else { domain.update(&mut array) };
            assert_fails(result, ErrorKind::Shape, "shape [9] does not fit the local grid of [6]");
            assert_fails(domain.all_reduce(1, i32::max), ErrorKind::Shape, "does not fit");
        });
    }
    world.with_domain(Layout::local([4, 4]), |domain| {
        assert_fails(
            domain.owned(&shaped(&[0; 20], [4, 4])),
            ErrorKind::Shape,
            "cannot have the shape [4, 4]",
        );
        assert_fails(domain.update(&mut [0; 20]), ErrorKind::Shape, "give its shape with `shaped`");
    });
}

pub fn different_arrays_fail_everywhere(world: &World<'_>) {
    let odd_updates: [Call; 3] = [
        |domain| domain.update(&mut [0.0f64; 7]),
        |domain| domain.update(&mut [0i64; 6]),
        |domain| domain.update([&mut [0.0f64; 6], &mut [0.0; 6]]),
    ];
    for odd in odd_updates {
        with_a_culprit(world, |transport, is_culprit| {
            let mut domain = line(transport);
            let result = if is_culprit { odd(&mut domain) } else { domain.update(&mut [0.0f64; 6]) };
            assert_fails(result, ErrorKind::Shape, "disagree on the number, shapes or element types");
        });
    }
}

pub fn a_late_mismatch_reaches_every_rank(world: &World<'_>) {
    with_a_culprit(world, |transport, is_culprit| {
        let mut domain = line(transport);
        let len = |step| if is_culprit && step == 3 { 7 } else { 6 };
        let steps = (0..3 + domain.size()).try_for_each(|step| domain.update(&mut vec![0.0; len(step)]));
        assert_fails(steps, ErrorKind::Shape, "disagree");
    });
}

pub fn different_calls_fail_everywhere(world: &World<'_>) {
    let calls: [Call; 3] = [
        |domain| domain.update(&mut [0.0; 6]),
        |domain| domain.gather(&[0.0; 6]).map(drop),
        |domain| domain.all_reduce(0.0, f64::max).map(drop),
    ];
    for (usual, odd) in [(0, 1), (1, 2), (2, 0), (0, 2)] {
        with_a_culprit(world, |transport, is_culprit| {
            let result = calls[if is_culprit { odd } else { usual }](&mut line(transport));
            assert_fails(result, ErrorKind::Communication, "the same calls in the same order");
        });
    }
}

pub fn a_rank_that_leaves_is_missed(world: &World<'_>) {
    with_a_culprit(world, |transport, is_culprit| {
        let mut domain = line(transport);
        if !is_culprit {
            assert_fails(domain.update(&mut [0.0; 6]), ErrorKind::Communication, "has left");
        }
    });
    with_a_culprit(world, |transport, is_culprit| {
        if !is_culprit {
            assert_fails(Domain::new(transport, Layout::local([6])), ErrorKind::Communication, "has left");
        }
    });
}

pub fn a_caught_panic_fails_the_others(world: &World<'_>) {
    with_a_culprit(world, |transport, _| {
        let mut domain = line(transport);
        let is_root = domain.rank() == 0;
        let combine = |a, b| if is_root { resume_unwind(Box::new("planted")) } else { a + b };
        let outcome = catch_unwind(AssertUnwindSafe(|| domain.all_reduce(1, combine)));
        assert_eq!(outcome.is_err(), is_root);
        let result = outcome.unwrap_or_else(|_| domain.all_reduce(1, i32::max));
        assert_fails(result, ErrorKind::Communication, "rank 0 panicked");
    });
}

pub fn impossible_staggering_is_refused(world: &World<'_>) {
    world.with_domain(Layout::local([3]).periodic([true]), |domain| {
        assert_fails(domain.update(&mut [0; 4]), ErrorKind::Shape, "wider than the local grid");
    });
    world.with_domain(Layout::local([3]).widths([0]).periodic([true]), |domain| {
        assert_fails(domain.update(&mut [0; 2]), ErrorKind::Shape, "has no halo");
    });
}

pub fn different_depths_fail_everywhere(world: &World<'_>) {
    let size = world.size;
    world.with_domain(Layout::local([4]), |domain| {
        let depth = 2 + usize::from(domain.rank() + 1 == size);
        let result = domain.update(batch::halo::shaped(&mut vec![0.0; 4 * depth], [4, depth]));
        if size > 1 { assert_fails(result, ErrorKind::Shape, "disagree") } else { assert_eq!(result, Ok(())) }
    });
}
