//! `min_batch`, `threads`, `schedule`, `local` and `state`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};

use test_support::{Meeting, POOL_SIZES, floats, on_each_pool, on_pool, panic_message, same};

/// The lengths of the stretches that one thread ran without a break.
fn stretches(ran_on: &[ThreadId]) -> Vec<usize> {
    ran_on.chunk_by(|a, b| a == b).map(<[_]>::len).collect()
}

#[test]
fn min_batch_bounds_every_share() {
    on_pool(7, || {
        for len in [20, 29, 35, 200] {
            let (meeting, mut ran_on) = (Meeting::of(2), Vec::new());
            batch::batch!(
                min_batch = 10,
                for _ in 0..len {
                    meeting.arrive();
                    ran_on.push(thread::current().id());
                }
            );
            assert!(stretches(&ran_on).iter().all(|&share| share >= 10), "{:?}", stretches(&ran_on));
        }
    });
}

#[test]
fn min_batch_keeps_a_short_loop_on_the_caller() {
    on_pool(3, || {
        let mut ran_on = Vec::new();
        batch::batch!(
            min_batch = 10,
            for _ in 0..19 {
                thread::yield_now();
                ran_on.push(thread::current().id());
            }
        );
        assert_eq!(ran_on, [thread::current().id(); 19]);
    });
}

#[test]
fn threads_is_a_limit_that_counts_the_caller() {
    on_pool(7, || {
        for limit in [1, 2, 5, 99] {
            let (meeting, mut ran_on) = (Meeting::of(limit.min(7)), Vec::new());
            batch::batch!(
                threads = limit,
                min_batch = 1,
                for _ in 0..500 {
                    meeting.arrive();
                    thread::yield_now();
                    ran_on.push(thread::current().id());
                }
            );
            assert_eq!(meeting.threads(), limit.min(7));
            assert!(ran_on.contains(&thread::current().id()));
        }
    });
}

#[test]
fn even_gives_each_thread_one_share() {
    on_pool(3, || {
        let (meeting, mut ran_on) = (Meeting::of_pool(), Vec::new());
        batch::batch!(
            schedule = even,
            min_batch = 1,
            for _ in 0..90 {
                meeting.arrive();
                ran_on.push(thread::current().id());
            }
        );
        assert_eq!(stretches(&ran_on), [30; 3]);
    });
}

#[test]
fn stride_deals_the_iterations_out_in_turn() {
    on_pool(3, || {
        let (meeting, mut ran_on) = (Meeting::of_pool(), Vec::new());
        batch::batch!(
            schedule = stride,
            min_batch = 1,
            for _ in 0..12 {
                meeting.arrive();
                ran_on.push(thread::current().id());
            }
        );
        assert_eq!(ran_on, ran_on[..3].repeat(4));
    });
}

#[test]
fn auto_and_dynamic_work_around_a_thread_that_is_held_up() {
    macro_rules! check {
        ($($schedule:ident)*) => {$(on_pool(2, || {
            // Both lie in the first half, so the other thread has to take one of them over.
            let meeting = Meeting::of_pool();
            batch::batch!(schedule = $schedule, min_batch = 1, for i in 0..16 { if i == 0 || i == 7 { meeting.arrive(); } });
            assert_eq!(meeting.threads(), 2);
        });)*};
    }
    check!(auto dynamic);
}

#[test]
fn options_are_evaluated_once() {
    let (mut calls, mut sum) = (0, 0);
    let mut two = || {
        calls += 1;
        2
    };
    batch::batch!(
        min_batch = two(),
        threads = two(),
        for i in 0..10 {
            sum += i;
        }
    );
    assert_eq!((calls, sum), (2, 45));
}

#[test]
fn local_scratch_for_a_median_filter() {
    same!({
        let (n, radius, x, mut y) = (40, 2, floats(40), floats(40));
        batch!(
            local(window = vec![0.0; 2 * radius + 1], rank = [0; 1]),
            for i in radius..n - radius {
                for k in 0..window.len() {
                    window[k] = x[i + k - radius];
                }
                window.sort_by(f64::total_cmp);
                rank[0] = radius;
                y[i] = window[rank[0]];
            }
        );
        y
    });
}

#[test]
fn local_scratch_need_not_be_send() {
    same!({
        fn fill(scratch: &mut std::rc::Rc<usize>, value: usize) {
            *scratch = value.into();
        }
        let mut y = [0; 20];
        batch!(
            local(held = std::rc::Rc::new(0)),
            for i in 0..20 {
                fill(&mut held, i);
                y[i] = *held;
            }
        );
        y
    });
}

#[test]
fn local_scratch_sized_by_the_written_array() {
    same!({
        let mut rows = test_support::matrix(20, 4);
        batch!(
            local(old = rows[0].clone()),
            for i in 0..20 {
                old.copy_from_slice(&rows[i]);
                for j in 0..4 {
                    rows[i][j] = old[3 - j];
                }
            }
        );
        rows
    });
}

#[test]
#[deny(warnings)]
fn local_without_a_value_clones_the_variable() {
    #[derive(Clone)]
    struct Stack(Vec<usize>);

    impl Stack {
        fn total(&mut self) -> usize {
            self.0.drain(..).sum()
        }
    }

    same!({
        let (mut stack, mut pair, weights, mut y) = (Stack(Vec::new()), [0; 2], vec![3, 5], [0; 20]);
        batch!(
            local(stack, pair, weights),
            for i in 0..20 {
                for j in 0..weights.len() {
                    pair[j] = i * weights[j];
                }
                stack.0.extend(pair);
                y[i] = stack.total();
            }
        );
        y
    });
}

#[test]
#[deny(warnings)]
fn local_without_a_value_clones_what_a_reference_borrows() {
    fn twice(values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value *= 2.0);
    }

    same!({
        fn sweep(y: &mut [f64], work: &mut [f64], kept: &mut Vec<f64>, last: &mut f64) {
            batch!(
                local(work, kept, last),
                for i in 0..y.len() {
                    work[..2].fill(i as f64);
                    twice(&mut work[..2]);
                    kept.clear();
                    kept.push(kept.len() as f64 + work[work.len() - 1]);
                    twice(kept);
                    *last = kept[0];
                    y[i] = work[1] + *last;
                }
            );
        }
        let mut y = floats(20);
        sweep(&mut y, &mut [0.0, 0.0, 9.0], &mut Vec::new(), &mut 0.0);
        y
    });
}

#[test]
fn local_is_made_once_for_each_thread() {
    on_each_pool(|| {
        let (made, meeting) = (AtomicUsize::new(0), Meeting::of_pool());
        batch::batch!(
            min_batch = 1,
            schedule = dynamic,
            local(_scratch = made.fetch_add(1, SeqCst)),
            for _ in 0..500 {
                meeting.arrive();
            }
        );
        assert_eq!(made.into_inner(), rayon::current_num_threads());
    });
}

#[test]
fn state_gives_each_element_one_share_in_order() {
    let shares = POOL_SIZES.map(|threads| {
        on_pool(threads, || {
            let (meeting, mut shares) = (Meeting::of(threads.min(4)), vec![Vec::new(); 4]);
            batch::batch!(
                min_batch = 1,
                state(share = &mut shares),
                for i in 0..42 {
                    meeting.arrive();
                    share.push(i);
                }
            );
            shares
        })
    });
    assert_eq!(shares[0].concat(), Vec::from_iter(0..42));
    assert!(shares[0].iter().all(|share| (10..=11).contains(&share.len())));
    assert!(shares.iter().all(|other| *other == shares[0]));
}

#[test]
fn state_streams_give_the_same_numbers_on_every_pool() {
    fn next(seed: &mut u64) -> f64 {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*seed >> 11) as f64 / (1u64 << 53) as f64
    }
    let sample = || {
        let (mut seeds, mut uses, mut draws, mut sum) = ([1, 2, 3, 4, 5], [0; 5], [0.0; 1000], 0.0);
        batch::batch!(
            state(seed = &mut seeds, used = &mut uses),
            for i in 0..1000 {
                draws[i] = next(seed);
                *used += 1;
                sum += draws[i];
            }
        );
        (uses, draws, sum)
    };
    let expected = batch::serial(sample);
    assert_eq!((expected.0, expected.1[200]), ([200; 5], next(&mut 2)));
    on_each_pool(|| (0..3).for_each(|_| assert_eq!(sample(), expected)));
}

#[test]
fn state_may_have_more_elements_than_the_loop_has_iterations() {
    on_each_pool(|| {
        let mut counts = [0; 9];
        batch::batch!(
            min_batch = 1,
            state(count = &mut counts),
            for _ in 0..4 {
                *count += 1;
            }
        );
        assert_eq!((counts.iter().sum::<i32>(), counts.iter().max()), (4, Some(&1)));
    });
}

#[test]
fn states_must_fit_the_loop_and_each_other() {
    let (mut none, mut two, mut three) = ([0; 0], [0; 2], [0; 3]);
    let empty = panic_message(|| {
        batch::batch!(
            state(v = &mut none),
            for _ in 0..9 {
                *v += 1;
            }
        )
    });
    assert!(empty.starts_with("`state(v = ..)` has no elements"), "{empty}");
    let unequal = panic_message(|| {
        batch::batch!(
            state(a = &mut two, b = &mut three),
            for _ in 0..9 {
                *a += *b;
            }
        )
    });
    assert!(unequal.contains("has 3 elements and another state has 2"), "{unequal}");
}

#[test]
#[deny(warnings)]
fn local_without_a_value_may_be_given_to_a_macro() {
    macro_rules! set {
        ($list:expr, $value:expr) => {
            $list[0] = $value
        };
    }
    same!({
        let (mut owned, borrowed, mut y) = ([0; 2], &mut [0; 2][..], [0; 20]);
        batch!(
            local(owned, borrowed),
            for i in 0..20 {
                set!(owned, i);
                set!(borrowed, 2 * i);
                y[i] = owned[0] + borrowed[0];
            }
        );
        y
    });
}

#[test]
fn the_identity_gives_a_variable_its_type() {
    let mut total = Default::default();
    batch::batch!(
        reduce(total, 0u64, |a, b| a + b),
        for i in 0..5 {
            total += i;
        }
    );
    assert_eq!(total, 10);
}
