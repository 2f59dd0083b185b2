//! Effects that depend on a partial result. Such a loop runs in order, and one that only looks like it does not.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use test_support::same;

#[derive(Debug)]
struct Order {
    price: usize,
    coupon: Option<usize>,
    views: usize,
}

impl Order {
    fn all() -> Vec<Self> {
        (0..150).map(|i| Self { price: (i * 37 + 20) % 101, coupon: Some(i), views: 0 }).collect()
    }

    fn view(&mut self) -> bool {
        self.views += 1;
        self.price % 3 == 1
    }

    fn is_odd(&self) -> bool {
        self.price % 2 == 1
    }
}

fn stamp(order: &mut Order, views: usize) {
    order.views = views;
}

#[test]
fn an_argmin_changes_only_the_items_that_the_plain_loop_changes() {
    same!({
        let (mut orders, mut low, mut won, mut high) = (Order::all(), usize::MAX, (0, None), 0);
        anywhere::batch!(for (i, order) in orders.iter_mut().enumerate() {
            if order.price < low {
                low = order.price;
                won = (i, order.coupon.take());
            }
        });
        anywhere::batch!(for order in &mut orders {
            if order.price > high && order.view() {
                high = order.price;
            }
        });
        (orders, low, won, high)
    });
}

#[test]
fn a_reduce_variable_reaches_elements_with_its_plain_value() {
    same!({
        let (mut orders, mut prices, mut count) = (Order::all(), BTreeSet::from([20]), 1);
        anywhere::batch!(
            reduce(prices, BTreeSet::new(), |a, b| &a | &b),
            for order in &mut orders {
                if prices.insert(order.price) {
                    order.view();
                }
            }
        );
        let viewed = format!("{orders:?}");
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for order in &mut orders {
                count += 1;
                stamp(order, count);
            }
        );
        #[allow(unused_mut)]
        {
            anywhere::batch!(
                reduce(count, 0, |a, b| a + b),
                for i in 0..150 {
                    let mut slot = &mut orders[i].price;
                    count += i;
                    *slot = count;
                }
            );
        }
        (viewed, orders, prices, count)
    });
}

#[test]
fn a_reduce_variable_reaches_elements_through_any_expression() {
    fn set(slot: &mut usize, value: usize) {
        *slot += value;
    }
    fn set_pair((order, views): (&mut Order, usize)) {
        order.views += views;
    }
    fn itself(order: &mut Order) -> &mut Order {
        order
    }
    macro_rules! give {
        ($value:expr => $order:expr) => {
            $order.views += $value
        };
    }
    same!({
        let (mut orders, mut y, mut n) = (Order::all(), vec![0; 150], 0);
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for i in 0..150 {
                n += 1;
                set(&mut y[i], n);
            }
        );
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for o in &mut orders {
                n += 1;
                set_pair((o, n));
            }
        );
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for o in &mut orders {
                n += 1;
                itself(o).views += n;
            }
        );
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for o in &mut orders {
                n += 1;
                let now = n;
                give!(now => o);
            }
        );
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for o in &mut orders {
                let mut count = |n: &mut usize| {
                    *n += 1;
                    o.price += 1;
                };
                count(&mut n);
            }
        );
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for i in 0..150 {
                n += 1;
                for j in 0..9 {
                    if j > n % 7 {
                        break;
                    }
                    y[i] += j;
                }
            }
        );
        anywhere::batch!(
            reduce(n, 0, |a, b| a + b),
            for o in &mut orders {
                let mut seen = 0;
                let slot = &mut seen;
                n += 1;
                set(slot, n);
                o.views += seen;
            }
        );
        (orders, y, n)
    });
}

#[test]
fn shares_of_a_state_go_on_from_each_other() {
    let (mut orders, mut count, mut shares) = (Order::all(), 0, [0; 4]);
    batch::batch!(
        state(share = &mut shares),
        reduce(count, 0, |a, b| a + b),
        for order in &mut orders {
            *share += 1;
            count += 1;
            stamp(order, count);
        }
    );
    assert!(orders.iter().map(|order| order.views).eq(1..=150));
    assert_eq!((count, shares), (150, [37, 38, 37, 38]));
}

#[test]
fn an_atomic_under_a_partial_result_counts_as_in_the_plain_loop() {
    same!({
        let (orders, tried, mut any, mut low, mut rank) = (Order::all(), AtomicUsize::new(0), false, 999, 0);
        anywhere::batch!(for order in &orders {
            any = any || tried.fetch_add(1, Relaxed) + order.price > 100;
        });
        anywhere::batch!(for order in &orders {
            if order.price < low {
                low = order.price;
                rank = tried.fetch_add(1, Relaxed);
            }
        });
        (tried, any, low, rank)
    });
}

#[test]
fn calls_that_cannot_write_stay_parallel() {
    same!({
        let (orders, mut low, mut any, mut prices) = (Order::all(), 999, false, BTreeSet::new());
        batch!(for order in &orders {
            if order.is_odd() && order.price < low && order.coupon.is_some() {
                low = order.price;
            }
        });
        batch!(for order in &orders {
            any = any || order.price.abs_diff(7) == 2;
        });
        batch!(
            reduce(prices, BTreeSet::new(), |a, b| &a | &b),
            for order in &orders {
                if !prices.contains(&order.price) && order.is_odd() {
                    prices.insert(order.price);
                }
            }
        );
        (low, any, prices)
    });
}

#[test]
fn what_a_partial_result_decides_is_decided_as_in_the_plain_loop() {
    fn union(mut all: BTreeSet<usize>, later: BTreeSet<usize>) -> BTreeSet<usize> {
        all.extend(later);
        all
    }
    same!({
        let (mut seen, mut twice, mut count) = (BTreeSet::new(), BTreeSet::new(), 0);
        anywhere::batch!(
            reduce(seen, BTreeSet::new(), union),
            reduce(twice, BTreeSet::new(), union),
            for i in 0..60 {
                if !seen.insert(i % 57) {
                    twice.insert(i % 57);
                }
            }
        );
        anywhere::batch!(
            reduce(seen, BTreeSet::new(), union),
            for i in 0..60 {
                (0..2).for_each(|j| {
                    if !seen.insert(i + j) {
                        return;
                    }
                    count += 1;
                });
            }
        );
        let mut first_repeat = || {
            seen.clear();
            anywhere::batch!(
                reduce(seen, BTreeSet::new(), union),
                for i in 0..60 {
                    seen.insert(i % 58).then_some(()).ok_or(i as u8)?;
                }
            );
            Ok::<_, u8>(())
        };
        let repeat = first_repeat();
        let mut skipped_return = || {
            seen.clear();
            anywhere::batch!(
                reduce(seen, BTreeSet::new(), union),
                for i in 0..30 {
                    for j in 0..2 {
                        if seen.insert((2 * i + j) % 59) {
                            continue;
                        }
                        return Some(i);
                    }
                }
            );
            None
        };
        (twice, count, repeat, skipped_return())
    });
    test_support::on_each_pool(|| {
        let mut seen = BTreeSet::new();
        let check = std::panic::AssertUnwindSafe(|| {
            batch::batch!(
                min_batch = 1,
                reduce(seen, BTreeSet::new(), union),
                for i in 0..60 {
                    assert!(seen.insert(i % 59));
                }
            );
        });
        assert!(std::panic::catch_unwind(check).is_err());
    });
}

#[test]
#[allow(clippy::vec_init_then_push, reason = "it is the form under test")]
fn all_that_is_no_update_sees_the_plain_value() {
    fn note(log: &std::sync::Mutex<Vec<usize>>, value: usize) -> bool {
        log.lock().unwrap().push(value);
        true
    }
    fn put(cell: &std::cell::Cell<usize>, value: usize) -> usize {
        cell.set(value);
        value
    }
    macro_rules! counting {
        ($batch:ident, $n:ident, $($for_loop:tt)*) => {
            $batch::batch!(reduce($n, 0, |a, b| a + b), $($for_loop)*)
        };
    }
    same!({
        let (log, mut n) = (std::sync::Mutex::new(Vec::new()), 0);
        let (mut orders, mut y, mut texts) = (Order::all(), vec![0; 150], vec![String::new(); 150]);
        counting!(
            anywhere,
            n,
            for i in 0..150 {
                n += i;
                note(&log, n);
            }
        );
        counting!(
            anywhere,
            n,
            for i in 0..150 {
                n += i;
                let _ = note(&log, n);
            }
        );
        counting!(
            anywhere,
            n,
            for i in 0..150 {
                n += 1;
                let now = n;
                texts[i] = format!("{now}");
            }
        );
        counting!(
            anywhere,
            n,
            for i in 0..150 {
                let cell: std::cell::Cell<usize> = Default::default();
                n = put(&cell, n) + 1;
                y[i] = cell.get();
            }
        );
        counting!(
            anywhere,
            n,
            for order in &mut orders {
                n += 1;
                let mut turns = 0;
                while turns < n % 4 {
                    turns += 1;
                }
                stamp(order, turns);
            }
        );
        counting!(
            anywhere,
            n,
            for order in &mut orders {
                n += 1;
                (0..3).any(|j| order.view() || j == n % 3).then(|| n += 1);
            }
        );
        counting!(
            anywhere,
            n,
            for order in &mut orders {
                let mut chosen = Vec::new();
                chosen.push(&mut order.price);
                n += 1;
                for price in chosen {
                    n = std::mem::replace(price, n) % 2 + 7;
                }
            }
        );
        counting!(
            anywhere,
            n,
            for order in &mut orders {
                let mut chosen = Vec::new();
                chosen.push(&mut order.price);
                n += 1;
                n += chosen.pop().map_or(0, |price| std::mem::replace(price, n) % 2);
            }
        );
        let log = log.into_inner().unwrap();
        (log, n, orders, y, texts)
    });
}

#[test]
fn a_call_under_a_test_of_an_inferred_reduction_is_made_as_often() {
    fn is_high(order: &Order, calls: &AtomicUsize) -> bool {
        calls.fetch_add(1, Relaxed);
        order.price > 90
    }
    same!({
        let (orders, calls, mut any, mut low, mut was_high) =
            (Order::all(), AtomicUsize::new(0), false, 999, false);
        anywhere::batch!(for order in &orders {
            any = any || is_high(order, &calls);
        });
        anywhere::batch!(for order in &orders {
            if order.price < low {
                low = order.price;
                was_high = is_high(order, &calls);
            }
        });
        let (mut all, digits) = (true, ["1", "7", "x", "y"].repeat(20));
        anywhere::batch!(for digit in &digits {
            all = all && digit.parse::<u8>().unwrap() < 5;
        });
        (calls, any, low, was_high, all)
    });
}

#[test]
fn an_update_of_many_steps_stays_parallel() {
    use std::collections::BTreeMap;
    use std::fmt::Write;

    #[derive(Debug)]
    struct Ticket(usize);

    fn merge(
        mut all: BTreeMap<usize, Vec<usize>>,
        later: BTreeMap<usize, Vec<usize>>,
    ) -> BTreeMap<usize, Vec<usize>> {
        later.into_iter().for_each(|(key, values)| all.entry(key).or_default().extend(values));
        all
    }
    same!({
        let (mut orders, mut y) = (Order::all(), vec![0; 150]);
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        let (mut tickets, mut text, mut total) = (Vec::new(), String::new(), 0);
        batch!(
            reduce(groups, BTreeMap::new(), merge),
            reduce(tickets, Vec::new(), |a, b| a.into_iter().chain(b).collect()),
            reduce(text, String::new(), |a, b| a + &b),
            reduce(total, 0, |a, b| a + b),
            for (i, order) in orders.iter_mut().enumerate() {
                match groups.get_mut(&(order.price % 5)) {
                    Some(group) => group.push(i),
                    None => drop(groups.insert(order.price % 5, vec![i])),
                }
                let ticket = Ticket(order.price);
                let mut own = Vec::new();
                own.push((ticket, tickets.is_empty() && i == 0));
                tickets.append(&mut own);
                tickets.push((Ticket(i), order.view()));
                write!(text, "{i},").unwrap();
                (0..3).for_each(|j| {
                    y[i] += j;
                    total += (0..j).map(|k| k * order.price).sum::<usize>();
                });
            }
        );
        (groups, tickets.iter().map(|(ticket, _)| ticket.0).sum::<usize>(), text, total, y, orders)
    });
}

#[test]
fn a_reference_is_followed_through_jumps_closures_and_casts() {
    fn put(place: Option<&mut u64>, value: u64) -> u64 {
        place.into_iter().for_each(|place| *place = value);
        1
    }
    fn run_if_odd(work: impl FnOnce() -> u64, value: u64) -> u64 {
        if value % 2 == 1 { work() } else { 1 }
    }
    same!({
        let ([mut left, mut captured, mut cast, mut gathered], mut count) = ([[0; 40]; 4], 5);
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for p in &mut left {
                count += put(
                    'found: {
                        if *p == 0 {
                            break 'found Some(p);
                        }
                        None
                    },
                    count,
                );
            }
        );
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for p in &mut captured {
                let mark = || put(Some(p), 7);
                count += run_if_odd(|| run_if_odd(mark, 1), count);
            }
        );
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for p in &mut cast {
                count += run_if_odd(Box::new(|| put(Some(p), 7)) as Box<dyn FnOnce() -> u64>, count);
            }
        );
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for row in gathered.chunks_mut(4) {
                let mut previous = None;
                for p in row {
                    count += put(previous, count);
                    previous = Some(p);
                }
            }
        );
        (left, captured, cast, gathered, count)
    });
}

#[test]
fn an_atomic_of_the_body_carries_a_partial_result() {
    fn publish(slot: &AtomicUsize, count: usize) -> usize {
        slot.store(count, Relaxed);
        1
    }
    same!({
        let ([mut direct, mut borrowed], mut count) = ([[0; 40]; 2], 5);
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for i in 0..40 {
                let slot = AtomicUsize::new(0);
                count += publish(&slot, count);
                direct[i] = slot.into_inner();
            }
        );
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for i in 0..40 {
                let slot = AtomicUsize::new(0);
                let lent = &slot;
                count += publish(lent, count);
                borrowed[i] = slot.load(Relaxed);
            }
        );
        (direct, borrowed, count)
    });
}

#[test]
fn a_method_that_only_sounds_as_if_it_looked_changes_its_element() {
    #[derive(Clone, Copy, Debug)]
    struct Dial(u64);

    impl Dial {
        fn rotate_by(&mut self, angle: u64) -> u64 {
            self.0 += angle;
            1
        }

        fn get(&mut self, angle: u64) -> u64 {
            self.rotate_by(angle)
        }
    }

    same!({
        let (mut dials, mut ranges, mut count) = ([Dial(0); 40], vec![0..0; 40], 5);
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for i in 0..40 {
                dials[i].0 = 1;
                count += dials[i].rotate_by(count);
            }
        );
        anywhere::batch!(
            mutate(dials),
            reduce(count, 0, |a, b| a + b),
            for i in 0..40 {
                count += dials[i].get(count);
            }
        );
        anywhere::batch!(
            reduce(count, 0, |a, b| a + b),
            for i in 0..40 {
                ranges[i] = 0..999;
                count += u64::from(ranges[i].any(|step| step == count));
            }
        );
        (dials, ranges, count)
    });
}

#[test]
fn a_variable_that_counts_improvements_sees_them_all() {
    same!({
        let (x, mut best, mut at) = ([5, 9, 1, 1, 7, 10], 0, 0);
        anywhere::batch!(for i in 0..3 {
            let mut count = 0;
            for j in 0..2 {
                if x[i * 2 + j] > best {
                    best = x[i * 2 + j];
                    at = {
                        count += 1;
                        count
                    };
                }
            }
        });
        let mut least = 99;
        anywhere::batch!(for i in 0..3 {
            let mut once = 0..1;
            for j in 0..2 {
                let value = [5, 9, 7, 8, 6, 1][i * 2 + j];
                if value < least && once.any(|_| true) {
                    least = value;
                }
            }
        });
        (best, at, least)
    });
}

#[derive(Clone, Copy, Debug)]
struct Spin(i64);

impl Spin {
    fn flip(&mut self) -> i64 {
        self.0 = 10 - self.0;
        self.0
    }

    fn energy(&self) -> i64 {
        self.0 * self.0
    }
}

#[test]
fn a_candidate_may_change_after_it_is_compared() {
    same!({
        let (mut spins, mut flips, mut best, mut at) = ([1, 3, 5, 6].map(Spin), [0; 4], 99, 0);
        anywhere::batch!(for spin in spins.iter_mut() {
            let old = spin.0;
            let _flipped = spin.flip();
            let new = spin.0;
            if old < best {
                best = new;
            }
        });
        let (first, mut spins, mut best) = (best, [1, 3, 5, 6].map(Spin), 99);
        anywhere::batch!(
            mutate(spins),
            for i in 0..4 {
                let old = spins[i].0;
                flips[i] = spins[i].flip();
                if old < best {
                    best = spins[i].0;
                    at = i;
                }
            }
        );
        (first, best, at, flips)
    });
}

#[test]
fn a_candidate_that_is_named_once_is_shared() {
    same!({
        let (mut spins, mut best, mut at) = (Vec::from_iter((0..40).map(Spin)), 0, 0);
        batch!(for (i, spin) in spins.iter_mut().enumerate() {
            let before = spin.energy();
            let after = spin.flip();
            let change = before - after;
            if change > best {
                best = change;
                at = i;
            }
        });
        (best, at)
    });
}

#[test]
fn a_kept_candidate_may_be_a_call() {
    same!({
        let (spins, mut x, mut best, mut least) = (Vec::from_iter((1..40).map(Spin)), [2.0f64; 40], 999, 9.0);
        batch!(for spin in spins.iter().rev() {
            best = if best < spin.energy() { best } else { spin.energy() };
        });
        anywhere::batch!(for i in 0..40 {
            x[i] += i as f64;
            least = if least < x[i].sqrt() { least } else { x[i].sqrt() };
        });
        let (mut top, mut norm, mut mixed) = (0, 0.0, 0.0);
        batch!(for spin in &spins {
            top = if spin.energy() > top { spin.energy() } else { top };
        });
        anywhere::batch!(for i in 0..40 {
            x[i] += 1.0;
            norm = if norm > x[i].hypot(2.0) { norm } else { x[i].hypot(2.0) };
        });
        anywhere::batch!(for i in 0..40 {
            let value = x[i];
            std::hint::black_box((i, value));
            mixed = if mixed > value { mixed } else { x[i] };
        });
        (best, least, top, norm, mixed)
    });
}

#[test]
fn a_struct_pattern_assigns_each_of_its_places() {
    same!({
        let (mut y, mut z) = (vec![0; 40], vec![0; 40]);
        batch!(for i in 0..40 {
            Spin(y[i]) = Spin(i as i64);
            std::ops::Range { end: z[i], .. } = 0..i;
        });
        (y, z)
    });
}

#[test]
#[allow(non_snake_case)]
fn a_function_with_a_capital_is_no_constructor() {
    fn Step(order: &mut Order) -> usize {
        order.views += 1;
        order.views
    }

    same!({
        let (mut orders, mut highest, mut views) = (Order::all(), 0, 0);
        anywhere::batch!(for order in &mut orders {
            if order.price > highest {
                highest = order.price;
                views = Step(order);
            }
        });
        let (calls, mut any) = (AtomicUsize::new(0), false);
        let Test = |i: usize| calls.fetch_add(1, Relaxed) + i > 9;
        anywhere::batch!(for i in 0..150 {
            any = any || Test(i);
        });
        (orders, highest, views, any, calls.into_inner())
    });
}

#[test]
fn a_constructor_of_the_users_is_split() {
    #[derive(Debug)]
    struct At<T>(T);

    #[derive(Debug)]
    enum Either<'a, T> {
        Left(&'a usize),
        Right(T),
    }

    same!({
        let (orders, mut lowest, mut at, mut price) = (Order::all(), 1000, At(0), Either::Right('-'));
        batch!(for i in 0..150 {
            if orders[i].price < lowest {
                lowest = orders[i].price;
                at = At(i);
                price = Either::Left(&orders[i].price);
            }
        });
        (at.0, matches!(price, Either::Left(&0) | Either::Right('+')))
    });
}

#[test]
fn a_kept_value_is_evaluated_as_often_as_it_is_written() {
    fn viewed(order: &mut Order) -> usize {
        order.views += 1;
        order.price + order.views
    }

    same!({
        let (mut orders, mut highest, mut lowest) = (Order::all(), 0, 1000);
        anywhere::batch!(for order in &mut orders {
            highest = if highest > viewed(order) { highest } else { viewed(order) };
        });
        anywhere::batch!(for order in &mut orders {
            let old = order.price;
            let Order { price, .. } = order;
            *price = 200 - *price;
            lowest = if lowest < old { lowest } else { order.price };
        });
        (orders, highest, lowest)
    });
}

#[test]
#[allow(non_snake_case)]
fn a_function_called_new_or_named_like_a_standard_constructor_may_have_an_effect() {
    thread_local!(static MADE: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

    #[derive(Debug)]
    struct Id(#[allow(dead_code)] usize);

    impl Id {
        fn new() -> Self {
            Self(MADE.replace(MADE.get() + 1))
        }
    }

    fn Reverse(order: &mut Order) -> usize {
        order.views += 1;
        order.views
    }

    same!({
        MADE.set(0);
        let (mut orders, mut lowest, mut id) = (Order::all(), 1000, None);
        anywhere::batch!(for order in &orders {
            if order.price < lowest {
                lowest = order.price;
                id = Some(Id::new());
            }
        });
        let (mut highest, mut views) = (0, 0);
        anywhere::batch!(for order in &mut orders {
            if order.price > highest {
                highest = order.price;
                views = Reverse(order);
            }
        });
        (orders, id, views)
    });
}

#[test]
fn a_constructor_under_a_test_keeps_its_temporaries() {
    #[derive(Debug)]
    struct Holds<T>(T);

    same!({
        let (orders, mut lowest, mut tag) = (Order::all(), 1000, &Holds(0));
        anywhere::batch!(for order in &orders {
            if order.price < lowest {
                lowest = order.price;
                tag = &Holds(1);
            }
        });
        let (mut highest, mut len) = (0, 0);
        anywhere::batch!(for order in &orders {
            if order.price > highest {
                let held = Holds(&vec![0; order.price]);
                highest = order.price;
                len = held.0.len();
            }
        });
        (lowest, tag.0, highest, len)
    });
}

#[test]
fn a_candidate_or_a_key_may_change_behind_a_let_of_the_bodys() {
    fn scale(value: &mut usize, by: usize) {
        *value *= by;
    }

    same!({
        let (orders, mut highest, mut at, mut nearest) = (Order::all(), 0, 0, 1000);
        anywhere::batch!(for i in 0..150 {
            let price = &mut (orders[i].price + 1);
            let before = *price;
            scale(price, 10);
            if before > highest {
                highest = *price;
                at = i;
            }
        });
        anywhere::batch!(for i in 0..150 {
            let target = &mut 1;
            scale(target, 50);
            if usize::abs_diff(orders[i].price + i, *target) < usize::abs_diff(nearest, *target) {
                nearest = orders[i].price + i;
            }
        });
        (highest, at, nearest)
    });
}

#[test]
fn a_candidate_may_change_through_a_pattern_or_in_a_later_turn() {
    fn scale(value: &mut usize) {
        *value *= 10;
    }

    same!({
        let (mut prices, mut highest) = (Vec::from_iter((1..150).map(Some)), None);
        anywhere::batch!(for price in &mut prices {
            let before = *price;
            if let Some(value) = price {
                *value *= 10;
            }
            if before > highest {
                highest = *price;
            }
        });
        let (mut prices, mut later) = (Vec::from_iter(1..150), 0);
        anywhere::batch!(for price in &mut prices {
            let before = *price;
            for turn in 0..2 {
                if turn == 1 && before > later {
                    later = *price;
                }
                scale(price);
            }
        });
        (highest, later)
    });
}

#[test]
fn a_call_that_a_let_has_made_is_made_again() {
    fn viewed(order: &mut Order) -> usize {
        order.views += 1;
        order.price * order.views
    }

    same!({
        let (mut orders, mut kept, mut highest) = (Order::all(), 0, 0);
        anywhere::batch!(for order in &mut orders {
            let first = viewed(order);
            kept = if kept > viewed(order) { kept } else { first };
        });
        let counts = Vec::from_iter((1..150).map(AtomicUsize::new));
        anywhere::batch!(for i in 0..149 {
            let before = counts[i].load(Relaxed);
            counts[i].store(10 * before, Relaxed);
            if before > highest {
                highest = counts[i].load(Relaxed);
            }
        });
        let mut later = 0;
        anywhere::batch!(for i in 0..149 {
            let before = counts[i].load(Relaxed);
            counts[i].store(10 * before, Relaxed);
            let after = counts[i].load(Relaxed);
            if before > later {
                later = after;
            }
        });
        (orders, kept, highest, later)
    });
}
