//! Reductions in which order shows.

use test_support::{INCOMING, Ranked, Word, ranks, same};

#[test]
fn a_term_that_ties_with_the_incoming_value_wins_as_in_the_plain_loop() {
    same!({
        let (x, mut tops, mut sum) = (ranks(), (INCOMING, INCOMING, INCOMING, INCOMING, INCOMING), 0.0);
        batch!(for i in 0..x.len() {
            tops.0 = tops.0.max(x[i]);
            tops.1 = std::cmp::max(tops.1, x[i]);
            tops.2 = if x[i] >= tops.2 { x[i] } else { tops.2 };
            if x[i] >= tops.3 {
                tops.3 = x[i];
            }
            tops.4 = x[i].max(tops.4);
            sum += 1.0;
        });
        let later = Ranked(9, 5);
        assert_eq!(tops, (later, later, later, later, INCOMING));
        (tops, sum)
    });
}

#[test]
fn accumulated_ties_go_to_the_side_that_was_written() {
    same!({
        let (x, mut tops) = (ranks(), [(Ranked(0, 0), Ranked(0, 0)); 1]);
        batch!(
            accumulate(tops),
            for i in 0..x.len() {
                tops[0].0 = x[i].max(tops[0].0);
                tops[0].1 = tops[0].1.max(x[i]);
            }
        );
        assert_eq!(tops, [(Ranked(9, 2), Ranked(9, 5))]);
        tops
    });
}

#[test]
fn terms_on_both_sides_stay_on_their_sides() {
    same!({
        let (mut word, mut words) = (Word::letter(15), [Word::letter(15)]);
        batch!(
            accumulate(words),
            for i in 0..9 {
                word = Word::letter(i) + (Word::letter(14) + word) + Word::letter(i + 1);
                words[0] = Word::letter(i) + words[0];
                words[0] = words[0] + Word::letter(i + 2);
            }
        );
        (word, words)
    });
}

#[test]
fn a_term_that_leaves_the_body_takes_the_others_with_it() {
    same!({
        let (mut sum, mut most) = (0, 0);
        batch!(for i in 0..20usize {
            sum = sum + 100 + if i % 2 == 0 { continue } else { 1 };
            most = i.max(most).max(if i > 10 { continue } else { 0 });
        });
        assert_eq!((sum, most), (1010, 9usize));
        (sum, most)
    });
}

#[test]
fn terms_are_evaluated_from_left_to_right() {
    same!({
        let (mut sum, mut bins) = (0, [0]);
        batch!(
            accumulate(bins),
            for i in 0..20 {
                let mut digits = i..;
                sum = 100 * digits.next().unwrap() + (10 * digits.next().unwrap() + sum);
                bins[0] = 100 * digits.next().unwrap() + (10 * digits.next().unwrap() + bins[0]);
            }
        );
        (sum, bins)
    });
}

#[test]
fn a_key_of_the_new_best_value_may_stand_in_parentheses() {
    same!({
        let (x, mut nearest, mut at) = ([9i32, -4, 7, 3, 5, 3, 8], 100i32, 0);
        batch!(for i in 0..x.len() {
            if (x[i] - 4).abs() < nearest.abs() {
                nearest = x[i] - 4;
                at = i;
            }
        });
        (nearest, at)
    });
}

#[test]
fn a_reduction_of_the_users_own_may_look_at_its_partial_to_update_it() {
    let merge = |mut all: Vec<(usize, usize)>, later: Vec<(usize, usize)>| {
        for (key, count) in later {
            match all.iter_mut().find(|known| known.0 == key) {
                Some(known) => known.1 += count,
                None => all.push((key, count)),
            }
        }
        all
    };
    same!({
        let (mut counts, mut seen) = (Vec::<(usize, usize)>::new(), 0);
        batch!(
            reduce(counts, Vec::new(), merge),
            for i in 0..40 {
                let mut is_new = true;
                for known in &mut counts {
                    if known.0 == i % 3 {
                        (known.1, is_new) = (known.1 + 1, false);
                        break;
                    }
                }
                if is_new {
                    counts.push((i % 3, 1));
                }
                seen += 1;
            }
        );
        (counts, seen)
    });
}

#[test]
fn an_item_may_add_itself_to_a_partial() {
    struct Sample(usize);

    impl Sample {
        fn add_to(&self, total: &mut usize) {
            *total += self.0;
        }
    }
    same!({
        let (samples, mut total) = ([1, 2, 3, 4].map(Sample), 0);
        batch!(
            reduce(total, 0, |a, b| a + b),
            for sample in &samples {
                sample.add_to(&mut total);
            }
        );
        total
    });
}

#[derive(Debug)]
struct Walker {
    cell: usize,
}

impl Walker {
    fn step(&mut self) -> u64 {
        self.cell += 1;
        self.cell as u64
    }
}

#[test]
fn an_index_and_a_term_that_change_one_variable_keep_rusts_order() {
    use std::num::Wrapping;

    same!({
        let mut walkers = Vec::from_iter((0..40).map(|at| Walker { cell: at % 7 }));
        let (mut plain, mut wrapped, mut tops) = ([0; 20], [Wrapping(0); 20], [0; 20]);
        batch!(
            accumulate(plain, wrapped, tops),
            for walker in &mut walkers {
                plain[walker.cell] += walker.step();
                wrapped[walker.cell] += Wrapping(walker.step());
                wrapped[walker.step() as usize] -= Wrapping(walker.step());
                tops[walker.cell] = walker.step().max(tops[walker.cell]);
            }
        );
        let mut log = Vec::new();
        batch!(
            ordered(log),
            for walker in walkers.iter_mut() {
                let cell = std::hint::black_box(walker.cell);
                wrapped[walker.cell] += Wrapping(walker.step());
                log.push(cell);
            }
        );
        batch!(
            ordered(log),
            accumulate(wrapped),
            mutate(walkers),
            for i in 0..40 {
                wrapped[walkers[i].cell] += Wrapping(walkers[i].step());
                log.push(i);
            }
        );
        (walkers, plain, wrapped, tops, log)
    });
}

#[test]
fn an_exit_in_an_index_comes_before_the_term() {
    use std::num::Wrapping;

    same!({
        let (keys, mut sums) =
            (Vec::from_iter((0..40).map(|i| (i % 3 > 0).then_some(i % 4))), [Wrapping(0); 4]);
        batch!(
            accumulate(sums),
            for key in &keys {
                for turn in 0..3 {
                    sums[match *key {
                        Some(key) => key,
                        None => continue,
                    }] += Wrapping(if turn == 2 { break } else { key.unwrap() });
                }
            }
        );
        sums
    });
}

#[test]
fn a_collapsed_bound_on_a_row_that_grows_is_a_conflict() {
    let (mut rows, mut turns) = (vec![vec![1, 2]; 3], 0);
    let message = test_support::panic_message(|| {
        batch::batch!(
            collapse = 2,
            ordered(turns),
            for i in 0..3 {
                for j in 0..rows[0].len() {
                    rows[i].push(j);
                    turns += 1;
                }
            }
        )
    });
    assert!(message.contains("`ordered(rows)`"), "{message}");
}

#[test]
fn an_update_that_moves_its_own_index_is_a_conflict() {
    test_support::on_each_pool(|| {
        let (mut walkers, mut tops) = (Vec::from_iter((0..40).map(|_| Walker { cell: 0 })), [0; 2]);
        let message = test_support::panic_message(|| {
            batch::batch!(
                accumulate(tops),
                for walker in walkers.iter_mut() {
                    tops[walker.cell] = tops[walker.cell].max(walker.step());
                }
            )
        });
        assert!(message.contains("write `ordered(tops)`"), "{message}");
    });
}

#[test]
fn a_mutable_counter_lasts_through_the_loops_inside_it() {
    same!({
        let mut sum = 0;
        batch!(
            collapse = 2,
            for mut i in 0..30 {
                for j in 0..4 {
                    i += 1;
                    sum += i * j;
                }
            }
        );
        sum
    });
}

#[test]
fn a_collapsed_bound_may_use_a_local() {
    let (width, mut sum) = (3, 0);
    batch::batch!(
        collapse = 2,
        local(width = width + 2),
        for _ in 0..4 {
            for j in 0..width {
                sum += j;
            }
        }
    );
    assert_eq!(sum, 40);
}

#[test]
fn an_index_and_its_term_may_depend_on_their_order() {
    fn used_up(name: String) -> usize {
        name.len()
    }

    same!({
        let mut bins = [0; 5];
        batch!(
            accumulate(bins),
            for i in 0..200_usize {
                let k;
                bins[k] += {
                    k = i % 5;
                    i
                };
                let name = i.to_string();
                bins[used_up(name)] += name.len();
            }
        );
        bins
    });
}

#[test]
fn a_macro_in_an_index_may_continue_an_inner_loop() {
    macro_rules! some {
        ($option:expr) => {
            match $option {
                Some(value) => value,
                None => continue,
            }
        };
    }

    same!({
        let (keys, mut bins, weight) = ([Some(1), None, Some(4)], [0; 5], |i: usize| i * i);
        batch!(
            accumulate(bins),
            for i in 0..200 {
                for key in keys {
                    bins[some!(key)] += weight(i);
                }
            }
        );
        bins
    });
}
