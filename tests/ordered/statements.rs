//! What may stand in an ordered statement, and around one.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::fmt::Write;
use std::rc::Rc;
use std::thread;

use test_support::{Meeting, floats, on_pool, same};

use crate::{Dice, mix, text};

#[derive(Debug, Default)]
struct Canvas {
    strokes: Vec<(usize, usize, u64)>,
    count: Rc<Cell<u32>>,
}

impl Canvas {
    fn set(&mut self, x: usize, y: usize, colour: u64) {
        self.strokes.push((x, y, colour));
        self.count.set(self.count.get() + 1);
    }
}

#[test]
fn draws_come_first_and_a_setter_afterwards() {
    same!({
        let (mut dice, mut canvas) = (Dice::new(), Canvas::default());
        batch!(
            ordered(dice, canvas),
            for y in 0..90 {
                let jitter = dice.roll();
                for x in 0..y % 7 {
                    let colour = mix(jitter + x as u64);
                    if colour % 3 != 0 {
                        canvas.set(x, y, colour);
                    }
                }
            }
        );
        (canvas, dice.roll())
    });
}

#[test]
fn ordered_statements_run_on_the_caller_and_the_rest_on_several_threads() {
    on_pool(2, || {
        let (meeting, caller) = (Meeting::of(2), thread::current().id());
        let (mut before, mut after, mut others) = (Vec::new(), Vec::new(), 0);
        let mut note = |i: usize| {
            before.push((i, thread::current().id()));
            i
        };
        batch::batch!(
            ordered(note, after, others),
            min_batch = 1,
            for i in 0..500 {
                let noted = note(i);
                let worker = (mix(noted as u64), meeting.arrive(), thread::current().id()).2;
                after.push((i, thread::current().id()));
                others += usize::from(worker != caller);
            }
        );
        assert_eq!(before, Vec::from_iter((0..500).map(|i| (i, caller))));
        assert_eq!(after, before);
        assert!(others > 0);
    });
}

#[test]
fn maps_heaps_writers_and_trait_objects() {
    same!({
        let (mut groups, mut heap, mut report) =
            (BTreeMap::<_, Vec<_>>::new(), BinaryHeap::new(), String::new());
        let (out, shared): (&mut dyn Write, _) = (&mut report, RefCell::new(Vec::new()));
        batch!(
            ordered(groups, heap, out, shared),
            for i in 0..200u64 {
                let score = mix(i) % 1000;
                groups.entry(score % 5).or_default().push(i);
                heap.push(score);
                if heap.len() > 4 {
                    let dropped = heap.pop();
                    writeln!(out, "{i}: {dropped:?} {0} {width}", score, width = i + 1).unwrap();
                }
                shared.borrow_mut().push(score);
            }
        );
        (groups, heap.into_sorted_vec(), report, shared)
    });
}

#[test]
fn recurrences_and_best_values() {
    same!({
        let (x, mut level, mut smooth) = (floats(300), 0.1, vec![0.0; 300]);
        let (mut nearest, mut word) = (None::<(usize, f64)>, String::new());
        batch!(
            ordered(level, nearest, word),
            for (i, v) in x.iter().enumerate() {
                let sample = v.abs().sqrt();
                let previous = level;
                level = 0.9 * previous + 0.1 * sample;
                smooth[i] = level - previous;
                if nearest.is_none_or(|(_, least)| sample <= least) {
                    nearest = Some((i, sample));
                }
                word = word + if sample > 1.0 { "a" } else { "b" };
            }
        );
        (level, smooth, nearest, word)
    });
}

#[test]
fn a_value_passes_from_one_ordered_statement_to_another() {
    same!({
        let (mut numbers, mut pairs) = (BTreeMap::new(), Vec::new());
        batch!(
            ordered(numbers, pairs),
            for i in 0..120u64 {
                let key = mix(i) % 9;
                let fresh = numbers.len();
                let number = *numbers.entry(key).or_insert(fresh);
                let label = format!("<{i}>");
                for k in 0..i % 3 {
                    let key = mix(key + k);
                    match key % 4 {
                        0 => pairs.push((number, key, label.clone())),
                        1 => {}
                        rest if rest > k => pairs.push((number + 1, rest, String::new())),
                        _ => continue,
                    }
                }
            }
        );
        (numbers, pairs)
    });
}

#[test]
fn a_variable_is_recorded_as_it_is_at_that_statement() {
    same!({
        let (mut seen, mut lengths) = (Vec::new(), vec![0; 80]);
        batch!(
            ordered(seen),
            for i in 0..80 {
                let (mut total, mut digits) = (mix(i as u64) % 100, i.to_string());
                seen.push(format!("{total} {digits}"));
                total += 1;
                digits.push('!');
                seen.push(format!("{total} {digits}"));
                lengths[i] = digits.len() + total as usize;
            }
        );
        (seen, lengths)
    });
}

#[test]
fn an_ordered_statement_changes_a_variable_of_the_body() {
    same!({
        let (mut seen, mut fresh, mut picks) = (BTreeSet::new(), vec![0; 90], vec![0; 90]);
        batch!(
            ordered(seen),
            for i in 0..90 {
                let (base, mut count) = (mix(i as u64), 0);
                for k in 0..4 {
                    if seen.insert(mix(base + k) % 200) {
                        count += 1;
                    }
                }
                fresh[i] = count;
                let pick;
                if base % 2 == 0 {
                    pick = seen.len();
                } else {
                    pick = 1;
                }
                picks[i] = pick;
            }
        );
        (seen, fresh, picks)
    });
}

#[test]
fn items_and_elements_are_changed_around_a_draw() {
    fn shake(row: &mut [u64], dice: &mut Dice) {
        row[0] = dice.roll();
    }
    same!({
        let (mut dice, mut rows, mut y) = (Dice::new(), vec![[1; 3]; 70], vec![5; 70]);
        batch!(
            ordered(dice),
            for row in rows.iter_mut() {
                shake(row, &mut dice);
                row[1] = mix(row[0]);
            }
        );
        batch!(
            ordered(dice),
            for row in &mut rows {
                row[2] = mix(row[1]);
                for cell in row.iter_mut() {
                    *cell ^= dice.roll();
                }
            }
        );
        batch!(
            ordered(dice),
            for i in 0..70 {
                let own = mix(y[i]);
                let (a, b) = (dice.roll(), dice.roll());
                y[i] = mix(own + a) ^ b;
            }
        );
        batch!(
            ordered(dice),
            for i in 0..70 {
                let cell = &mut y[i];
                *cell ^= dice.roll();
            }
        );
        (rows, y)
    });
}

#[test]
fn what_borrows_from_an_iteration_is_bound_in_order() {
    same!({
        let (text, mut counts, mut kept) = (text(), BTreeMap::<String, u32>::new(), Vec::new());
        batch!(
            ordered(counts, kept),
            for line in text.lines() {
                let lower = line.to_lowercase();
                for word in lower.split_whitespace() {
                    *counts.entry(word.to_owned()).or_default() += 1;
                }
                let trimmed = line.trim();
                kept.push(trimmed);
            }
        );
        let (names, mut longest) = (Vec::from_iter(counts.keys().cloned()), Vec::new());
        batch!(
            ordered(longest),
            for i in 0..names.len() {
                if i % 2 == 0 {
                    let name = &names[i];
                    longest.push(name);
                }
            }
        );
        format!("{counts:?} {kept:?} {longest:?}")
    });
}

#[test]
fn an_ordered_test_skips_the_rest() {
    same!({
        let (mut seen, mut firsts, mut y) = (BTreeSet::new(), Vec::new(), vec![0; 200]);
        batch!(
            ordered(seen),
            for i in 0..200 {
                if !seen.insert(i * i % 37) {
                    continue;
                }
                y[i] = mix(i as u64);
            }
        );
        batch!(
            ordered(seen, firsts),
            'all: for i in 0..200 {
                let name = mix(i as u64).to_string();
                if name.len() < 19 {
                    firsts.push(name);
                    continue;
                }
                for digit in name.bytes() {
                    if seen.insert(usize::from(digit) + i) {
                        continue 'all;
                    }
                }
                firsts.push(name);
            }
        );
        (seen, firsts, y)
    });
}

#[test]
fn a_branch_on_a_draw_runs_in_parallel() {
    on_pool(2, || {
        let (meeting, mut dice, mut y) = (Meeting::of(2), Dice::new(), vec![0; 100]);
        batch::batch!(
            ordered(dice),
            min_batch = 1,
            for i in 0..100 {
                if dice.roll() % 20 != 0 {
                    meeting.arrive();
                    y[i] = mix(y[i] + 1);
                }
            }
        );
        let mut dice = Dice::new();
        assert_eq!(y, Vec::from_iter((0..100).map(|_| if dice.roll() % 20 != 0 { mix(1) } else { 0 })));
        assert_eq!(meeting.threads(), 2);
    });
}

#[test]
fn fields_are_ordered_one_by_one() {
    #[derive(Debug)]
    struct World {
        dice: Dice,
        log: Vec<u64>,
        gain: u64,
        cells: Vec<u64>,
    }
    same!({
        let world = &mut World { dice: Dice::new(), log: Vec::new(), gain: 3, cells: vec![1; 100] };
        batch!(
            ordered(world.dice, world.log),
            for i in 0..100 {
                let kick = world.dice.roll() * world.gain;
                let next = mix(world.cells[i] + kick * world.gain);
                world.cells[i] = next;
                world.log.push(next % world.gain);
            }
        );
        format!("{world:?}")
    });
}

#[test]
fn a_macro_that_names_a_variable_by_itself_is_ordered() {
    same!({
        let (mut log, mut sizes) = (Vec::new(), vec![0; 60]);
        macro_rules! size {
            () => {
                log.len()
            };
        }
        batch!(
            ordered(log),
            for i in 0..60 {
                let score = mix(i as u64);
                log.push(score);
                sizes[i] = size!();
            }
        );
        sizes
    });
}

#[test]
fn a_body_with_items_of_its_own_runs_as_it_is() {
    let mut ids = Vec::new();
    for _ in 0..2 {
        batch::batch!(
            ordered(ids),
            min_batch = 1,
            for _ in 0..50 {
                static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
                let id = NEXT.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
                ids.push(id);
            }
        );
    }
    assert!(ids.into_iter().eq(0..100));
}

#[test]
fn a_site_that_changes_its_way_keeps_the_order() {
    for threads in [2, 3] {
        on_pool(threads, || {
            let slow = |seed: u64| (0..300).fold(seed, |value, _| mix(value));
            let (mut dice, mut hash, mut y) = (Dice::new(), 0u64, vec![0; 20_000]);
            batch::batch!(
                ordered(dice, hash),
                for i in 0..20_000 {
                    let seed = dice.roll();
                    let value = if i % 5000 < 2500 { slow(seed) } else { seed };
                    y[i] = value;
                    hash = mix(hash) ^ value;
                }
            );
            let mut dice = Dice::new();
            let plain = (0..20_000).map(|i| if i % 5000 < 2500 { slow(dice.roll()) } else { dice.roll() });
            assert_eq!(y, Vec::from_iter(plain));
            assert_eq!(hash, y.iter().fold(0, |hash, value| mix(hash) ^ value));
        });
    }
}

#[test]
fn what_changes_through_a_shared_reference_keeps_its_order() {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
    same!({
        let (mut dice, mut log, level) = (Dice::new(), Vec::new(), Cell::new(0));
        let slots = Vec::from_iter((0..50).map(AtomicU64::new));
        batch!(
            ordered(dice, log),
            for i in 0..50 {
                let seed = dice.roll() + level.get();
                log.push(seed.max(i));
                level.set(log.len() as u64);
                let value = seed.max(mix(i));
                log.push(value);
            }
        );
        batch!(
            ordered(log),
            for slot in slots.iter() {
                log.push(slot.load(SeqCst));
                slot.store(7, SeqCst);
                log.push(slot.load(SeqCst));
                let value = mix(3);
                log.push(value);
            }
        );
        batch!(
            ordered(log),
            for i in 0..50 {
                let value = mix(i as u64);
                log.push(value ^ slots[i].load(SeqCst));
                slots[i].store(0, SeqCst);
            }
        );
        log
    });
}

/// A queue that changes through `&`, with the methods of one that does not.
struct Queue(std::sync::Mutex<Vec<u64>>);

impl Queue {
    fn push(&self, node: u64) {
        self.0.lock().unwrap().push(node);
    }

    fn iter(&self) -> impl Iterator<Item = u64> {
        std::iter::from_fn(|| self.0.lock().unwrap().pop())
    }

    fn add(&self, node: u64) {
        self.push(node);
    }
}

#[test]
fn a_work_list_is_drained_however_it_is_spelt() {
    same!({
        let (queue, mut log) = (Queue(vec![1].into()), Vec::new());
        anywhere::batch!(
            ordered(queue, log),
            for node in queue.iter() {
                let value = mix(node);
                log.push(value);
                if node < 5 {
                    queue.push(node + 1);
                }
            }
        );
        queue.push(1);
        anywhere::batch!(
            ordered(log),
            for node in queue.iter() {
                let value = mix(node);
                log.push({
                    if node < 5 {
                        queue.add(node + 1);
                    }
                    value
                });
            }
        );
        let pending = RefCell::new(vec![1]);
        let nodes = std::iter::from_fn(|| pending.borrow_mut().pop());
        anywhere::batch!(
            ordered(pending, log),
            for node in nodes {
                let value = mix(node);
                log.push(value);
                if node < 5 {
                    pending.borrow_mut().push(node + 1);
                }
            }
        );
        assert_eq!(log.len(), 15);
        log
    });
}

#[test]
fn a_header_sees_what_the_body_changes() {
    same!({
        let (pending, mut log) = (RefCell::new(vec![1]), vec![1]);
        anywhere::batch!(
            ordered(pending),
            for node in std::iter::from_fn(|| pending.borrow_mut().pop()) {
                log.push(mix(node));
                if node < 5 {
                    pending.borrow_mut().push(node + 1);
                }
            }
        );
        batch!(
            ordered(log),
            collapse = 2,
            for i in 0..4 {
                for j in 0..log.len() {
                    let value = mix((i + j) as u64);
                    log.push(value);
                }
            }
        );
        log
    });
}

#[test]
fn a_chain_of_lets_stays_with_its_branch() {
    same!({
        let (mut log, mut best) = (Vec::new(), 0);
        batch!(
            ordered(log),
            for i in 0..50 {
                if let Some(score) = mix(i).checked_mul(2)
                    && score % 3 == 0
                    && score > best
                {
                    best = score;
                }
                log.push(best);
            }
        );
        log
    });
}

#[test]
fn tokens_that_do_not_parse_may_use_what_is_ordered() {
    mod helpers {
        macro_rules! field {
            ($key:literal => $value:expr) => {
                ($key, $value)
            };
            ($key:ident: $value:expr) => {
                $key + $value
            };
        }
        pub(super) use field;
    }
    struct Journal {
        lines: Vec<(&'static str, usize)>,
    }
    impl Journal {
        fn length(&self) -> usize {
            self.lines.len()
        }
    }
    same!({
        let mut journal = Journal { lines: Vec::new() };
        batch!(
            ordered(journal.lines),
            for _ in 0..50 {
                let line = helpers::field!("length" => journal.length());
                journal.lines.push(line);
            }
        );
        let mut level = 1;
        anywhere::batch!(
            ordered(level),
            for i in 0..50 {
                let sum: u64 = helpers::field!(level: i);
                level = mix(sum) % 1000;
            }
        );
        (journal.lines, level)
    });
}

#[derive(Default)]
struct Account(std::sync::atomic::AtomicU64);

impl Account {
    fn balance(&self) -> u64 {
        self.0.load(std::sync::atomic::Ordering::Relaxed)
    }

    fn settle(&self, amount: u64) {
        self.0.store(amount, std::sync::atomic::Ordering::Relaxed);
    }
}

#[test]
fn a_call_for_its_effect_stays_between_ordered_statements() {
    same!({
        let (accounts, mut log) = (Vec::from_iter((0..200).map(|_| Account::default())), Vec::new());
        batch!(
            ordered(log),
            for (i, account) in accounts.iter().enumerate() {
                let amount = mix(i as u64);
                log.push(account.balance());
                account.settle(amount);
                log.push(account.balance());
            }
        );
        batch!(
            ordered(log),
            for i in 0..200 {
                let amount = mix(i as u64 + 1);
                log.push(accounts[i].balance());
                Account::settle(&accounts[i], amount);
            }
        );
        log
    });
}

#[test]
fn a_header_does_not_run_ahead_of_an_ordered_variable() {
    let (cells, mut log) = (vec![Cell::new(1); 30], Vec::new());
    batch::batch!(
        min_batch = 1,
        ordered(log, cells),
        for (i, cell) in cells.iter().cloned().enumerate() {
            let next = mix(cell.get());
            log.push(next);
            cells[(i + 1) % 30].set(next);
        }
    );
    assert!(log.into_iter().eq(std::iter::successors(Some(mix(1)), |&last| Some(mix(last))).take(30)));
}

#[test]
#[allow(non_snake_case)]
fn a_capitalised_name_may_be_a_binding() {
    let (Re, mut log) = (5, Vec::new());
    batch::batch!(
        min_batch = 1,
        ordered(log),
        for i in 0..30 {
            if let Some(Re) = mix(i).checked_sub(0) {
                log.push(Re);
            }
        }
    );
    assert_eq!((Re, log), (5, Vec::from_iter((0..30).map(mix))));
}

#[test]
fn a_guarded_read_borrows_only_its_field() {
    #[derive(Debug)]
    struct Job {
        inputs: Vec<u64>,
        weights: Vec<u64>,
        outputs: Vec<u64>,
        log: Vec<u64>,
    }
    same!({
        let inputs = Vec::from_iter(0..200);
        let job = &mut Job { weights: inputs.clone(), outputs: inputs.clone(), inputs, log: Vec::new() };
        batch!(
            ordered(job.log),
            for (i, &input) in job.inputs.iter().enumerate() {
                if input % 3 == 0 {
                    job.outputs[i] = mix(job.weights[i]);
                }
                job.log.push(input);
            }
        );
        format!("{job:?}")
    });
}

#[test]
fn an_assignment_may_take_a_struct_apart() {
    struct Pair(u64, u64);
    same!({
        let (mut pairs, mut sum, mut log) = (vec![(0, 0); 200], 0, Vec::new());
        batch!(
            ordered(log),
            for (i, pair) in pairs.iter_mut().enumerate() {
                sum += mix(i as u64) % 9;
                Pair(pair.0, pair.1) = Pair(sum, 1);
                log.push(i);
            }
        );
        (pairs, log)
    });
}
