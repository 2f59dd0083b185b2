//! What is evaluated before the loop heeds the body's guards and scopes, and panics only where the body would.

use std::cell::Cell;
use std::sync::{Mutex, Once};

use batch::batch;
use test_support::{assert_panics, same};

thread_local!(static PANICS: Cell<usize> = const { Cell::new(0) });

/// Runs a loop, and checks that its caller caught no panic on the way.
fn quietly<R>(run: impl FnOnce() -> R) -> R {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            PANICS.set(PANICS.get() + 1);
            hook(panic);
        }));
    });
    let (before, result) = (PANICS.get(), run());
    assert_eq!(PANICS.get(), before, "a panic was caught");
    result
}

#[derive(Clone, Debug)]
struct Sheet {
    ink: Vec<usize>,
    wash: Vec<usize>,
    tint: usize,
}

fn sheets(count: usize) -> Vec<Sheet> {
    (0..count).map(|tint| Sheet { ink: vec![1; 60], wash: (0..60).collect(), tint }).collect()
}

fn below(limit: usize) -> usize {
    limit.checked_sub(1).expect("the guard keeps it above zero")
}

#[test]
fn arithmetic_and_lookups_are_checked_under_any_guard() {
    for gap in [0, 2] {
        same!({
            let (shifts, extra) = (vec![1usize; gap], gap.checked_sub(1));
            let allows = |i: usize| gap * (i + 1) != 0;
            let (mut a, mut b, mut c) = (vec![0; 400], vec![0; 400], vec![0; 400]);
            quietly(|| {
                batch!(for i in 0..60 {
                    if allows(i) {
                        a[i * (6 / gap) + (gap - 1)] = i;
                        b[i + shifts[1]] = i;
                        c[i + extra.expect("there is a gap")] = i;
                    }
                })
            });
            (a, b, c)
        });
    }
}

#[test]
fn a_helper_is_called_only_if_its_guards_hold() {
    for gap in [0, 3] {
        same!({
            let (mut a, mut b, mut c, mut d) = (vec![0; 70], vec![0; 70], vec![0; 70], vec![0; 70]);
            quietly(|| {
                batch!(for i in 0..60 {
                    match gap {
                        0 => {}
                        _ => a[i + below(gap)] = i,
                    }
                    for _ in 0..gap {
                        b[i + below(gap)] += i;
                    }
                    if i % 2 == 0 && gap > 1 {
                        c[i + below(gap - 1)] = i;
                    }
                    if gap == 0 || i == 7 {
                        continue;
                    }
                    d[i + below(gap)] = i;
                })
            });
            (a, b, c, d)
        });
    }
}

#[test]
fn an_element_that_the_body_never_gets_to_need_not_exist() {
    for count in [0, 2] {
        same!({
            let (mut pile, mut other, mut rows) = (sheets(count), sheets(count), vec![vec![0; 60]; count]);
            quietly(|| {
                batch!(for i in 0..60 {
                    if count > 0 {
                        pile[count - 1].ink[i] += pile[count - 1].wash[59 - i] * pile[count - 1].tint;
                        other[below(count)].ink[i] = i;
                    }
                    for turn in 0..count {
                        rows[1][i] += turn + i;
                    }
                })
            });
            (pile, other, rows)
        });
    }
}

#[test]
#[cfg(feature = "ndarray")]
fn an_element_that_exists_needs_no_stand_in() {
    for is_on in [false, true] {
        same!({
            let mut pile = vec![(ndarray::Array1::<usize>::zeros(60), ()); 2];
            batch!(for i in 0..60 {
                if is_on {
                    pile[1].0[i] = i;
                }
            });
            pile
        });
    }
}

#[test]
fn the_others_are_read_where_the_written_element_does_not_exist() {
    for level in [0, 1] {
        same!({
            let (mut pile, mut copy) = (sheets(2), vec![0; 60]);
            quietly(|| {
                batch!(for i in 0..60 {
                    copy[i] = pile[level].wash[i];
                    if level + 1 < 2 {
                        pile[level + 1].ink[i] = pile[level].wash[59 - i];
                    }
                })
            });
            (pile, copy)
        });
    }
}

#[test]
fn the_size_of_a_row_is_asked_only_if_there_is_one() {
    for row in [0, 1] {
        same!({
            let mut rows = vec![vec![0; 3]; 60];
            quietly(|| {
                batch!(for i in 0..60 {
                    if row > 0 {
                        rows[i][0] = rows[row - 1].len() + i;
                    }
                })
            });
            rows
        });
    }
}

#[test]
fn an_element_that_is_missing_panics_where_the_body_gets_to_it() {
    assert_panics("index out of bounds", || {
        let mut pile = sheets(1);
        batch!(for i in 0..60 {
            if i == 59 {
                pile[1].ink[i] = i;
            }
        });
    });
    assert_panics("index out of bounds", || {
        let (mut rows, far) = (vec![vec![0; 3]; 60], 60);
        batch!(for i in 0..60 {
            if i == 59 {
                rows[i][0] = rows[far].len();
            }
        });
    });
}

#[test]
fn segments_start_only_where_their_guards_hold() {
    same!({
        let starts: Vec<usize> = (0..=20).map(|row| row * row).collect();
        let (mut a, mut b, start_of) = (vec![0; 400], vec![0; 400], |row: usize| starts[row]);
        let limit = std::rc::Rc::new((20, ()));
        quietly(|| {
            batch!(for row in 0..60 {
                if row >= limit.0 {
                    continue;
                }
                a[starts[row]..starts[row + 1]].fill(row);
                for at in start_of(row)..start_of(row + 1) {
                    b[at] = row;
                }
            })
        });
        (a, b)
    });
}

#[test]
fn segments_end_in_a_range_that_does_not() {
    same!({
        let starts: Vec<usize> = (0..=50).map(|row| row * row / 7).collect();
        let (mut a, mut b) = (vec![0; 400], vec![0; 400]);
        quietly(|| {
            batch!(for row in 0.. {
                if row >= 50 {
                    return;
                }
                a[starts[row]..starts[row + 1]].fill(row);
            })
        });
        quietly(|| {
            anywhere::batch!(for row in 0usize.. {
                let end = *starts.get(row.checked_add(1)?)?;
                for at in starts[row]..end {
                    b[at] = row;
                }
            });
            Some(())
        });
        (a, b)
    });
}

#[test]
fn an_index_sees_the_items_of_its_own_block() {
    const WIDTH: usize = 1;
    same!({
        let (mut a, mut b) = (vec![0; 400], vec![0; 400]);
        batch!(for i in 0..60 {
            let narrow = WIDTH;
            {
                const WIDTH: usize = 4;
                use std::cmp::max as below;
                fn start(row: usize) -> usize {
                    row * (WIDTH + 1)
                }
                for j in 0..WIDTH {
                    a[i * below(WIDTH, narrow) + j] = i + j;
                    b[start(i) + j] = i + j;
                }
            }
        });
        (a, b)
    });
}

#[test]
fn a_lock_that_the_body_drops_is_free_again() {
    same!({
        let (size, mut y) = (Mutex::new(2), vec![0; 400]);
        batch!(for i in 0..60 {
            let first = size.lock().unwrap();
            let rows: usize = *first;
            drop(first);
            let second = size.lock().unwrap();
            let area = rows * *second;
            drop(second);
            for j in 0..area {
                y[i * area + j] = i;
            }
        });
        y
    });
}

#[test]
fn segments_go_on_after_a_long_gap() {
    fn fill(y: &mut [usize], ends: &[usize]) -> Option<()> {
        let at = |i: usize| i / 70_000;
        batch::batch!(
            min_batch = 1,
            for i in 0..u32::MAX as usize {
                ends.get(i / 70_000)?;
                if i % 70_000 == 5 {
                    y[at(i)] = i;
                }
            }
        );
        Some(())
    }

    test_support::on_each_pool(|| {
        let mut y = [0; 3];
        assert_eq!((fill(&mut y, &[0; 3]), y), (None, [5, 70_005, 140_005]));
    });
}

#[test]
#[cfg_attr(debug_assertions, ignore = "the plain loop overflows")]
fn a_guarded_index_may_wrap_around() {
    struct Level {
        u: Vec<usize>,
    }

    same!({
        let (k, at) = (std::hint::black_box(0usize), |i: usize| i);
        let (mut levels, mut y) = ([0, 1].map(|_| Level { u: vec![0; 100] }), vec![0; 100]);
        batch!(for i in 0..100 {
            if i % 3 == 0 {
                levels[k - 1 + 2].u[i] = i;
            }
        });
        batch!(for i in 0..100 {
            if k < 3 {
                y[at(k - 1 + i + 1)] = i + 1;
            }
        });
        (levels.map(|level| level.u), y)
    });
}

#[test]
#[allow(non_snake_case, unused_assignments)]
fn a_temporary_with_a_capital_is_no_constant() {
    same!({
        let (x, mut y, mut K, mut N) = (Vec::from_iter(0..50), vec![0; 40], 0, 0);
        batch!(for i in 0..40 {
            if i % 2 == 0 {
                K = 1;
            } else {
                K = 2;
            }
            y[i] = x[i + K];
        });
        batch!(for i in 0..40 {
            N = x[i] % 7;
            for j in 0..N {
                y[i] += x[j];
            }
        });
        (y, K, N)
    });
}

#[test]
fn a_let_keeps_the_type_that_its_pattern_or_a_later_statement_gives_it() {
    same!({
        let (width, mut y, mut z, at) = (3_u16, [0; 120], [0.0_f32; 40], |i: usize| i);
        batch!(for i in 0..40 {
            let n: usize = width.into();
            for j in 0..n {
                y[i * n + j] = i;
            }
        });
        batch!(for i in 0..40 {
            let dt = 0.1;
            if 0.3 / dt >= 3.0 {
                z[at(i)] = dt;
            }
        });
        let (at_positive, mut tail) = (|i: usize| i.checked_sub(1).unwrap(), [0; 40]);
        let calls = std::sync::atomic::AtomicUsize::new(0);
        let counted = |i: usize| {
            calls.fetch_add(usize::from(i == 0), std::sync::atomic::Ordering::Relaxed);
            at_positive(i)
        };
        batch!(for i in 0..40 {
            let least = 1;
            if i >= least {
                tail[counted(i)] = i;
            }
        });
        (y, z, tail, calls.into_inner())
    });
    let message = test_support::panic_message(|| {
        let mut rows = vec![vec![0.0_f32; 40]; 4];
        batch::batch!(for i in 0..40 {
            let dt = [0.1, 0.2][0];
            let k = [0, 1, 2, 3][match 0.3 / dt {
                ..3.0 => 2,
                _ => 3,
            }];
            rows[k][i] = dt;
        });
    });
    assert!(message.contains("an index that no counter enters"), "{message}");
}
