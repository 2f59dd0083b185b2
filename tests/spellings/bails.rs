//! Macros that may return from the function around the loop.

use batch::batch;
use test_support::{assert_panics, floats, offsets, same};

macro_rules! bail {
    ($($message:tt)+) => { return Err(format!($($message)+).into()) };
}

macro_rules! ensure {
    ($test:expr) => { ensure!($test, "failed: {}", stringify!($test)) };
    ($test:expr, $($message:tt)+) => { if !$test { bail!($($message)+); } };
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[test]
fn the_first_failure_is_returned_with_the_reductions_so_far() {
    same!({
        fn total(x: &[f64], bad: usize, sum: &mut f64, seen: &mut Vec<usize>) -> Result<usize, Failure> {
            batch!(for (i, v) in x.iter().enumerate() {
                seen.push(i);
                ensure!(i != bad + 7, "late {i}");
                let term = match i == bad {
                    true => bail!("bad value {v} at {}", i),
                    false => *v,
                };
                *sum += term.round();
            });
            Ok(x.len())
        }
        [60, 0, 99, 500].map(|bad| {
            let (mut sum, mut seen) = (0.0, Vec::new());
            (total(&floats(100), bad, &mut sum, &mut seen).map_err(|error| error.to_string()), sum, seen)
        })
    });
}

#[test]
fn a_condition_is_quoted_as_it_was_written() {
    same!({
        fn check(x: &[i32], limit: i32) -> Result<(), String> {
            batch!(for i in 0..x.len() {
                ensure!(x[i] < limit);
            });
            Ok(())
        }
        check(&Vec::from_iter(0..100), 70)
    });
}

#[test]
fn beside_writes_temporaries_and_other_exits() {
    same!({
        fn fill(y: &mut [usize], bad: usize) -> Result<usize, String> {
            let mut square = 0;
            batch!(for i in 0..y.len() {
                if i % 7 == 3 {
                    continue;
                }
                square = i * i;
                y[i] = square + "1".parse::<usize>().map_err(|error| error.to_string())?;
                ensure!(y[i] <= bad * bad, "{} is too large", y[i]);
            });
            Ok(square)
        }
        let mut y = [0; 60];
        (fill(&mut y, 40), fill(&mut y, 70), y)
    });
}

#[test]
fn a_segment_beyond_the_failure_need_not_exist() {
    same!({
        fn scale(start: &[usize], values: &mut [usize]) -> Result<(), String> {
            batch!(for row in 0..40 {
                ensure!(row + 1 < start.len(), "no row {row}");
                for k in start[row]..start[row + 1] {
                    values[k] += row;
                }
            });
            Ok(())
        }
        let start = offsets(30);
        let mut values = vec![1; start[30]];
        (scale(&start, &mut values), values)
    });
}

#[test]
fn a_macro_may_return_none() {
    macro_rules! ensure_some {
        ($test:expr) => {
            if !$test {
                return None;
            }
        };
    }
    same!({
        fn count(limit: u32) -> Option<u32> {
            let mut count = 0;
            batch!(for i in 0..50 {
                ensure_some!(i < limit);
                count += 1;
            });
            Some(count)
        }
        (count(20), count(50))
    });
}

#[test]
fn a_macro_of_that_name_may_do_anything_else() {
    macro_rules! ensure {
        ($test:expr) => {
            assert!($test, "not ensured: {}", $test)
        };
    }
    macro_rules! bail {
        () => {
            continue
        };
    }
    same!({
        let (mut y, mut z, mut product) = ([0; 40], [0; 40], 1u64);
        batch!(for i in 0..40 {
            for j in 0..5 {
                if j == i % 5 {
                    bail!();
                }
                y[i] += j;
            }
            ensure!(y[i] < 11);
        });
        batch!(
            scatter(z),
            for i in 0..40 {
                ensure!(i < 40);
                z[i * 7 % 40] = i;
            }
        );
        batch!(
            reduce(product, 1, |a, b| a * b % 101),
            for i in 1..40 {
                ensure!(i < 40);
                product = product * i % 101;
            }
        );
        (y, z, product)
    });
    assert_panics("not ensured", || {
        batch!(
            min_batch = 1,
            for i in 0..40 {
                ensure!(i < 30);
            }
        )
    });
}

#[test]
fn in_a_nested_loop_and_in_a_closure() {
    same!({
        fn search(bad: usize) -> Result<usize, String> {
            let mut errors = 0;
            batch!(for i in 0..20 {
                let check = || -> Result<(), String> {
                    ensure!(i % 2 == 0, "odd");
                    Ok(())
                };
                errors += usize::from(check().is_err());
                anywhere::batch!(for j in 0..20 {
                    ensure!(i * j != bad, "{i} times {j}");
                });
            });
            Ok(errors)
        }
        (search(91), search(1000))
    });
}
