//! After an exit or a panic in any stage, every variable holds what the plain loop's would.

use std::error::Error;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use test_support::same;

use crate::{Dice, mix, text};

fn checked(i: usize, limit: usize) -> Result<u64, String> {
    if i < limit { Ok(mix(i as u64) % 100) } else { Err(format!("at {i}")) }
}

/// A panic that prints nothing.
fn fail(at: usize) -> ! {
    resume_unwind(Box::new(at))
}

#[test]
fn a_writer_that_fails_ends_the_loop() {
    same!({
        let (mut room, mut sum, mut y) = ([0u8; 300], 0.0, vec![0; 200]);
        let mut dump = |out: &mut dyn Write| -> std::io::Result<()> {
            batch!(
                ordered(out),
                for i in 0..200 {
                    let line = format!("{}\n", mix(i as u64) % 1000);
                    sum += (i as f64).sqrt();
                    out.write_all(line.as_bytes())?;
                    y[i] = mix(i as u64);
                }
            );
            Ok(())
        };
        (dump(&mut &mut room[..]).map_err(|error| error.kind()), room.to_vec(), sum, y)
    });
}

#[test]
fn the_earliest_exit_of_any_stage_is_taken() {
    same!({
        let run = |parallel: usize, later: usize, returned: usize| {
            let (mut log, mut total) = (Vec::new(), 0);
            let mut body = || -> Result<usize, Box<dyn Error>> {
                batch!(
                    ordered(log),
                    for i in 0..150 {
                        log.push(0);
                        let value = checked(i, parallel)?;
                        total += checked(i, parallel + 1)?;
                        if i == returned {
                            return Err(format!("returned at {i}").into());
                        }
                        log.push(value + checked(log.len() / 2, later)?);
                        if i == 140 {
                            return Ok(log.len());
                        }
                    }
                );
                Ok(0)
            };
            (body().map_err(|error| error.to_string()), log, total)
        };
        [run(70, 90, 99), run(90, 70, 99), run(99, 90, 70), run(70, 70, 70), run(0, 0, 0), run(999, 999, 999)]
    });
}

#[test]
fn breaks_and_jumps_to_outer_loops() {
    same!({
        let (mut found, mut y, mut rounds) = (Vec::new(), vec![0; 500], 0);
        batch!(
            ordered(found),
            for i in 0.. {
                if found.len() == 20 {
                    break;
                }
                let value = mix(i);
                if value % 5 == 0 {
                    found.push(i);
                }
            }
        );
        let stop = 'search: loop {
            rounds += 1;
            batch!(
                ordered(found),
                for i in 0..500 {
                    y[i] += 1;
                    let value = mix((i + rounds) as u64) % 50;
                    found.push(value);
                    match value {
                        0 if i > 60 && rounds < 3 => continue 'search,
                        1 if i > 90 => break 'search i,
                        _ => {}
                    }
                }
            );
        };
        (found, y, stop)
    });
}

#[test]
fn a_generator_stops_where_the_plain_loop_does() {
    same!({
        let (mut dice, mut y) = (Dice::new(), vec![0; 300]);
        batch!(
            ordered(dice),
            for i in 0..300 {
                let seed = dice.roll();
                if mix(seed) % 90 == 0 {
                    break;
                }
                y[i] = seed;
            }
        );
        (dice.roll(), y)
    });
}

#[test]
fn an_exit_of_the_first_stage_waits_for_the_iterations_before_it() {
    same!({
        let run = |length: u64| {
            let (mut source, mut out) = (0..length, Vec::new());
            let mut body = || {
                batch!(
                    ordered(source, out),
                    for i in 0..100 {
                        let value = source.next()?;
                        if value == 80 {
                            return Some(i);
                        }
                        let mixed = mix(mix(value));
                        out.push(mixed);
                    }
                );
                Some(0)
            };
            (body(), source, out)
        };
        [run(50), run(0), run(200)]
    });
}

#[test]
fn a_break_keeps_later_items_as_they_are() {
    same!({
        let (mut log, mut y) = (Vec::new(), vec![1; 100]);
        anywhere::batch!(
            ordered(log),
            for cell in y.iter_mut() {
                *cell += 1;
                log.push(0);
                if log.len() == 30 {
                    break;
                }
            }
        );
        y
    });
}

#[test]
fn a_break_leaves_the_rest_of_a_borrowed_iterator() {
    same!({
        let (text, mut head, mut bytes) = (text(), Vec::new(), 0);
        let mut lines = text.lines();
        anywhere::batch!(for line in lines.by_ref().skip(1) {
            if line.ends_with("x10") {
                break;
            }
            bytes += line.len();
        });
        let rest = &mut lines;
        anywhere::batch!(
            ordered(head),
            for line in rest {
                if line.ends_with("x9") {
                    break;
                }
                head.insert(0, line);
            }
        );
        format!("{head:?} {bytes} {}", lines.count())
    });
}

#[test]
fn a_macro_may_return() {
    macro_rules! bail {
        ($($format:tt)*) => { return Err(format!($($format)*)) };
    }
    same!({
        let (mut log, mut y) = (Vec::new(), vec![0; 100]);
        let mut body = || {
            batch!(
                ordered(log),
                for i in 0..100 {
                    let value = mix(i as u64);
                    if i == 66 {
                        bail!("{value} at {}", i);
                    }
                    y[i] = value;
                    log.push(value);
                }
            );
            Ok(())
        };
        (body(), log, y)
    });
}

#[test]
fn the_earliest_panic_comes_after_the_statements_before_it() {
    same!({
        let run = |header: usize, parallel: usize, later: usize, exit: usize| {
            let mut log = Vec::new();
            let body = AssertUnwindSafe(|| {
                let items = (0..150).inspect(|&i| {
                    if i == header {
                        fail(1000 + i)
                    }
                });
                batch!(
                    ordered(log),
                    for i in items {
                        log.push(i);
                        if i == parallel {
                            fail(2000 + i);
                        }
                        log.push(if i == later { fail(3000 + i) } else { i });
                        if log.len() == 2 * exit {
                            return;
                        }
                    }
                );
            });
            (catch_unwind(body).map_err(|payload| payload.downcast_ref::<usize>().copied()), log)
        };
        [run(70, 71, 72, 73), run(73, 70, 71, 72), run(72, 73, 70, 71), run(71, 72, 73, 70), run(0, 1, 2, 3)]
    });
}

#[test]
fn exits_from_an_iterator() {
    same!({
        let (text, mut bytes, mut kept, mut last) = (text(), 0, Vec::new(), 0);
        let mut body = || {
            batch!(for (n, line) in text.lines().enumerate() {
                bytes += line.len();
                kept.push(checked(n, 170)?);
            });
            Ok::<_, String>(())
        };
        let outcome = body();
        batch!(
            for power in std::iter::successors(Some(1), |&n| Some(if n > 200 { fail(n) } else { n + 1 })) {
                last = power;
                if power == 199 {
                    break;
                }
            }
        );
        let mut stock = std::collections::BTreeMap::from_iter((0..100).map(|key| (key, 0)));
        anywhere::batch!(for (key, count) in &mut stock {
            *count += 1;
            if *key == 40 {
                break;
            }
        });
        (outcome, bytes, kept, last, stock)
    });
}

#[test]
fn a_panic_of_an_iterator_comes_after_those_of_its_items() {
    same!({
        let run = |header: usize, body: usize| {
            let mut y = vec![0; 200];
            let items = (0..200).inspect(|&i| {
                if i == header {
                    fail(1000 + i)
                }
            });
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                batch!(for (at, i) in items.enumerate() {
                    y[at] = if i == body { fail(i) } else { 1 };
                });
            }));
            (
                outcome.map_err(|payload| payload.downcast_ref::<usize>().copied()),
                y[..header.min(body)].to_vec(),
            )
        };
        [run(90, 89), run(90, 91)]
    });
}

#[test]
fn an_exit_that_is_skipped_loses_no_iteration() {
    same!({
        let (mut seen, mut log) = (std::collections::BTreeSet::new(), Vec::new());
        let mut first_repeat = || {
            batch!(
                ordered(seen),
                for i in 0..100 {
                    let key = mix(i) % 50;
                    if seen.insert(key) {
                        continue;
                    }
                    return Some(i);
                }
            );
            None
        };
        let mut first_hit = || {
            batch!(
                ordered(log),
                for i in 0..100 {
                    for k in 0..3 {
                        log.push(k);
                        return match i + k {
                            50 => i,
                            _ => continue,
                        };
                    }
                }
            );
            0
        };
        (first_repeat(), first_hit(), seen, log)
    });
}

#[test]
fn a_macro_with_a_path_may_return_from_an_ordered_statement() {
    mod helpers {
        macro_rules! or_none {
            ($value:expr) => {
                $value?
            };
        }
        pub(super) use or_none;
    }
    same!({
        let (mut source, mut dice, mut log, mut y) = (0..30, Dice::new(), Vec::new(), vec![0; 100]);
        let mut drain = || {
            batch!(
                ordered(source, log),
                for _ in 0..100 {
                    let seed = helpers::or_none!(source.next());
                    let value = seed.max(7);
                    log.push(value);
                }
            );
            Some(())
        };
        let drained = drain();
        let mut fill = || {
            batch!(
                ordered(dice, log),
                for i in 0..100 {
                    let seed = dice.roll();
                    let value = seed.max(7);
                    y[i] = mix(i as u64);
                    log.push(value + helpers::or_none!(60usize.checked_sub(log.len())) as u64);
                }
            );
            Some(())
        };
        (drained, fill(), dice.roll(), log, y)
    });
}

#[test]
#[allow(clippy::never_loop, reason = "its inner loops never end")]
fn an_ordered_exit_ends_an_endless_inner_loop() {
    same!({
        let mut log = Vec::new();
        let mut body = |is_counted: bool| -> Result<(), String> {
            batch!(
                ordered(log),
                for i in 0..100 {
                    if is_counted {
                        for k in 0.. {
                            let value = mix(i + k);
                            log.push(value + checked(log.len(), 20)?);
                        }
                    }
                    loop {
                        let value = mix(i);
                        log.push(value + checked(log.len(), 40)?);
                    }
                }
            );
            Ok(())
        };
        (body(true), body(false), log)
    });
}

#[test]
fn a_break_waits_for_no_further_message() {
    same!({
        let ((sender, receiver), mut sum, mut log) = (std::sync::mpsc::channel(), 0, Vec::new());
        (1..=3).chain([0]).chain(1..=3).chain([0]).for_each(|message| sender.send(message).unwrap());
        anywhere::batch!(for message in &receiver {
            if message == 0 {
                break;
            }
            sum ^= mix(message);
        });
        anywhere::batch!(
            ordered(log),
            for message in receiver {
                if message == 0 {
                    break;
                }
                log.insert(0, message);
            }
        );
        (sum, log)
    });
}
