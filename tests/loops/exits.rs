//! `continue`, `?`, `return` and `break`.

use std::error::Error;

use test_support::{floats, keys, matrix, same};

/// Numbers as text, with a different mistake at each of `bad`.
fn lines(bad: &[usize]) -> Vec<String> {
    (0..120).map(|i| if bad.contains(&i) { format!("x{i}") } else { i.to_string() }).collect()
}

#[test]
fn jumps_of_inner_loops_stay_inside() {
    same!({
        let (a, mut y) = (matrix(30, 6), [0; 30]);
        batch!('rows: for i in 0..30 {
            for j in 0..6 {
                if a[i][j] < -8.0 {
                    continue 'rows;
                }
                if a[i][j] > 8.0 {
                    break;
                }
                if a[i][j] < 0.0 {
                    continue;
                }
                y[i] += 1;
            }
            y[i] += 'sign: {
                if i % 2 == 0 {
                    break 'sign 10;
                }
                20
            };
        });
        y
    });
}

#[test]
fn exits_of_closures_stay_inside() {
    same!({
        let (text, mut y) = (lines(&[5, 80]), [None; 120]);
        batch!(for i in 0..120 {
            let parse = |line: &str| {
                if line.len() > 2 {
                    return None;
                }
                Some(line.parse::<u32>().ok()? + 1)
            };
            y[i] = parse(&text[i]).or(parse("0"));
        });
        y
    });
}

#[test]
fn the_first_error_wins() {
    same!({
        fn total(text: &[String]) -> Result<u32, String> {
            let mut sum = 0;
            batch!(for line in text {
                sum += line.parse::<u32>().map_err(|_| line.clone())?;
            });
            Ok(sum)
        }
        [&[][..], &[119], &[61, 60, 118], &[0, 1]].map(|bad| total(&lines(bad)))
    });
}

#[test]
fn errors_of_several_types_into_a_box() {
    same!({
        fn narrow(text: &[String], out: &mut [u8]) -> Result<(), Box<dyn Error>> {
            batch!(for i in 0..text.len() {
                let wide: u32 = text[i].parse()?;
                if wide == 110 {
                    return Err(format!("{wide} is reserved").into());
                }
                out[i] = u8::try_from(wide * wide % 300)?;
            });
            Ok(())
        }
        [(0, 10), (3, 40), (20, 40), (110, 120)].map(|(from, to)| {
            narrow(&lines(&[15])[from..to], &mut [0; 120]).map_err(|error| error.to_string())
        })
    });
}

#[test]
fn a_question_mark_on_an_option() {
    same!({
        fn gather(x: &[f64], from: &[usize]) -> Option<Vec<f64>> {
            let mut y = vec![0.0; from.len()];
            batch!(for i in 0..from.len() {
                y[i] = *x.get(from[i])?;
            });
            Some(y)
        }
        (gather(&floats(50), &keys(90, 50)), gather(&floats(45), &keys(90, 50)))
    });
}

#[test]
fn return_gives_the_lowest_match() {
    same!({
        fn find(a: &[Vec<f64>], wanted: f64) -> Option<(usize, &f64)> {
            batch!(for (i, row) in a.iter().enumerate() {
                for v in row {
                    if *v == wanted {
                        return Some((i, v));
                    }
                }
            });
            None
        }
        let a = matrix(60, 2);
        [3.0, -11.0, 0.5].map(|wanted| find(&a, wanted).map(|(i, v)| (i, *v)))
    });
}

#[test]
fn return_in_a_reversed_loop_gives_the_highest() {
    same!({
        fn last_zero(x: &[f64]) -> usize {
            batch!(for i in (0..x.len()).rev() {
                if x[i] == 0.0 {
                    return i;
                }
            });
            usize::MAX
        }
        last_zero(&floats(300))
    });
}

#[test]
fn reductions_stop_at_a_return() {
    same!({
        fn count_until(x: &[f64], count: &mut usize, seen: &mut Vec<usize>) {
            batch!(for i in 0..x.len() {
                *count += 1;
                if i > 100 && x[i] == 0.0 {
                    return;
                }
                seen.push(i);
            });
            *count = 0;
        }
        let (mut count, mut seen) = (0, Vec::new());
        count_until(&floats(300), &mut count, &mut seen);
        (count, seen)
    });
}

#[test]
fn reductions_stop_at_a_break() {
    same!({
        let (x, mut rounds) = (floats(700), Vec::new());
        for stop in [351, 0, 1, 63, 64, 699, 700] {
            let (mut sum, mut top, mut at, mut last, mut kept) = (0.0, f64::MIN, 0, 0, Vec::new());
            batch!(for i in 0..700 {
                sum += x[i];
                if i >= stop {
                    break;
                }
                if x[i] >= top {
                    top = x[i];
                    at = i;
                }
                last = i;
                kept.push(i);
            });
            rounds.push((sum, top, at, last, kept));
        }
        rounds
    });
}

#[test]
fn a_search_that_sets_a_result_and_breaks() {
    same!({
        let (x, mut found) = (floats(300), None);
        batch!('search: for i in 40..300 {
            for j in 0..3 {
                if x[i] == x[j] {
                    found = Some((i, j));
                    break 'search;
                }
            }
        });
        found
    });
}

#[test]
fn accumulate_stops_at_a_break() {
    same!({
        let (key, mut counts) = (keys(300, 5), [0; 5]);
        batch!(
            accumulate(counts),
            for i in 0..300 {
                if i == 170 {
                    break;
                }
                counts[key[i]] += 1;
            }
        );
        counts
    });
}

#[test]
fn jumps_to_a_loop_around_the_parallel_one() {
    same!({
        let mut primes = Vec::new();
        'candidates: for n in 100.. {
            batch!(for divisor in 2..n / 2 {
                if n % divisor == 0 {
                    continue 'candidates;
                }
                if n > 130 {
                    break 'candidates;
                }
            });
            primes.push(n);
        }
        primes
    });
}

#[test]
fn an_endless_range_ends_at_its_break() {
    same!({
        let mut root = 0;
        batch!(for i in 0u64.. {
            if i * i > 1_000_000 {
                root = i;
                break;
            }
        });
        root
    });
}

#[test]
fn every_iteration_before_an_exit_has_run() {
    fn fill(y: &mut [usize]) -> Result<(), usize> {
        batch::batch!(
            min_batch = 1,
            for i in 0..y.len() {
                if i >= 700 {
                    return Err(i);
                }
                y[i] = i + 1;
            }
        );
        Ok(())
    }
    test_support::on_each_pool(|| {
        let mut y = [0; 1000];
        assert_eq!(fill(&mut y), Err(700));
        assert!(y[..700].iter().copied().eq(1..=700));
    });
}

macro_rules! repeat {
    ($count:expr, $body:expr) => {
        for _ in 0..$count {
            $body;
        }
    };
}

macro_rules! or_else {
    ($value:expr, $otherwise:expr) => {
        match $value {
            Some(value) => value,
            None => $otherwise,
        }
    };
}

#[test]
fn jumps_in_a_macros_arguments_stay_with_its_loop() {
    same!({
        let mut sum = 0;
        batch!(for i in 0..20 {
            repeat!(
                3,
                if i % 2 == 0 {
                    break;
                } else if i % 5 == 0 {
                    continue;
                } else {
                    sum += 1
                }
            );
            sum += 100;
        });
        assert_eq!(sum, 2024);
        sum
    });
}

#[test]
fn jumps_in_a_macros_arguments_reach_our_loop_if_it_has_none() {
    same!({
        let (words, mut kept) = (["1", "x", "3", "4", "y", "-1", "7"].map(String::from), Vec::new());
        let parse = |word: String| word.parse::<i32>().ok();
        batch!(for word in words {
            let number = or_else!(parse(word), continue);
            kept.push(or_else!(u32::try_from(number).ok(), break));
        });
        assert_eq!(kept, [1, 3, 4]);
        kept
    });
    same!({
        let mut y = [0; 20];
        batch!(for i in 0..20usize {
            y[i] = or_else!(i.checked_sub(5), continue) + 1;
        });
        y
    });
}
