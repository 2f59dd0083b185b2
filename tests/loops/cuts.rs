//! What options do differently by size or by timing must not show in their results.

use std::num::Wrapping;
use std::ops::{Index, IndexMut};
use std::time::Duration;

use batch::batch;
use test_support::{Meeting, POOL_SIZES, keys, on_each_pool, on_pool, panic_message, permutation, same};

/// Numbers of many sizes, so that any change of grouping shows in their sums.
fn rough(len: usize) -> Vec<f32> {
    keys(len, 1 << 20).into_iter().map(|key| (key as f32 - 5e5) * 1.7f32.powi(key as i32 % 19)).collect()
}

#[test]
fn few_updates_of_many_bins_give_the_plain_bits() {
    same!({
        #[derive(Clone, Copy, Debug, PartialEq)]
        struct Bin {
            sums: [f32; 2],
            count: Wrapping<u8>,
        }
        let (key, x, empty) = (keys(200, 7), rough(200), Bin { sums: [0.0; 2], count: Wrapping(0) });
        let (mut bins, mut rows) = (vec![empty; 5000], vec![vec![0.0; 900]; 7]);
        batch!(
            accumulate(bins, rows),
            for i in 0..200 {
                bins[700 * key[i]].sums[i % 2] -= x[i];
                bins[700 * key[i]].count += Wrapping(3);
                for corner in 0..2 {
                    rows[key[i]][800 + corner] += x[i] / 3.0;
                }
            }
        );
        bins.retain(|&bin| bin != empty);
        (bins, Vec::from_iter(rows.iter().map(|row| row[800..802].to_vec())))
    });
}

#[test]
fn updates_go_on_in_a_copy_from_within_an_iteration() {
    same!({
        let (key, mut counts, mut sums) = (keys(900, 2000), vec![1u32; 2000], vec![0.5; 2000]);
        batch!(
            accumulate(counts, sums),
            for i in 0..30 {
                for &k in &key[..i * i] {
                    counts[k] += 1;
                    sums[k] += i as f64;
                }
            }
        );
        (counts, sums)
    });
}

/// Sums with logs, with copies, and with first the one and then the other.
fn sums(x: &[f32], bins: usize, meeting: &Meeting) -> Vec<Vec<f32>> {
    let (key, mut uses) = (keys(x.len(), 50), [0; 37]);
    let [mut flat, mut nested, mut stated, mut table] = [(); 4].map(|()| vec![0.0; bins]);
    batch!(
        min_batch = 1,
        accumulate(nested),
        for (i, row) in x.chunks(100).enumerate() {
            meeting.arrive();
            for j in 0..row.len() {
                nested[key[i + j]] += row[j];
            }
        }
    );
    batch!(
        accumulate(flat),
        for i in 0..x.len() {
            flat[key[i]] += x[i];
        }
    );
    batch!(
        state(used = &mut uses),
        accumulate(stated),
        for i in 0..x.len() {
            *used += 1;
            stated[key[i]] += x[i] / *used as f32;
        }
    );
    let add = |a: Vec<f32>, b: Vec<f32>| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + b));
    batch!(
        reduce(table, vec![0.0; bins], add),
        for i in 0..x.len() {
            table[key[i]] += x[i];
        }
    );
    vec![flat, nested, stated, table]
}

#[test]
fn bits_repeat_whichever_threads_come() {
    for (len, bins) in [(1000, 50), (1000, 40_000), (20_000, 50), (20_000, 20_000)] {
        let x = rough(len);
        on_each_pool(|| {
            let alone = batch::serial(|| sums(&x, bins, &Meeting::of(1)));
            for meeting in [Meeting::of_pool(), Meeting::of(1), Meeting::of(1)] {
                assert!(sums(&x, bins, &meeting) == alone, "{len} into {bins}");
            }
        });
    }
}

#[test]
fn states_with_small_copies_give_the_same_bits_on_every_pool() {
    for x in [rough(1000), rough(80_000)] {
        let results = POOL_SIZES.map(|threads| on_pool(threads, || sums(&x, 50, &Meeting::of(1)).remove(2)));
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

#[test]
fn an_exit_keeps_just_the_earlier_updates_of_many_states() {
    fn count(
        stop: usize,
        meeting: &Meeting,
        counts: &mut [u32],
        sum: &mut f64,
        seen: &mut Vec<usize>,
    ) -> Option<()> {
        // There are more states than iterations, so some shares are empty.
        let mut uses = [0; 150];
        batch!(
            min_batch = 1,
            state(used = &mut uses),
            accumulate(counts),
            for i in 0..100 {
                meeting.arrive();
                *used += 1;
                counts[i] += 1;
                *sum += 0.5;
                seen.push(i);
                (i != stop).then_some(())?;
            }
        );
        Some(())
    }
    on_each_pool(|| {
        for (stop, bins) in [(0, 100), (31, 9000), (50, 100), (99, 9000), (100, 9000)] {
            let (mut counts, mut sum, mut seen, reached) = (vec![0; bins], 0.0, vec![7], 100.min(stop + 1));
            let ending = count(stop, &Meeting::of_pool(), &mut counts, &mut sum, &mut seen);
            assert_eq!((ending.is_some(), sum), (stop == 100, reached as f64 / 2.0));
            assert!(counts.into_iter().eq((0..bins).map(|k| u32::from(k < reached))));
            assert!(seen.into_iter().eq([7].into_iter().chain(0..reached)));
        }
    });
}

#[test]
fn a_logged_update_out_of_bounds_panics_in_its_iteration() {
    on_each_pool(|| {
        let (meeting, mut counts) = (Meeting::of_pool(), vec![0u32; 9000]);
        let message = panic_message(|| {
            batch!(
                min_batch = 1,
                accumulate(counts),
                for i in 0..100 {
                    meeting.arrive();
                    counts[if i == 97 { 9000 } else { i }] += 1;
                    assert!(i != 98);
                }
            )
        });
        assert!(message.contains("the len is 9000 but the index is 9000"), "{message}");
    });
}

#[test]
fn large_rows_are_copied_on_a_small_stack() {
    on_pool(2, || {
        let (meeting, mut rows) = (Meeting::of_pool(), vec![[0u32; 1 << 16]; 2]);
        batch!(
            min_batch = 1,
            accumulate(rows),
            for _ in 0..2 {
                meeting.arrive();
                for k in 0..1 << 17 {
                    rows[k % 2][k / 2] += 1;
                }
            }
        );
        assert!(rows.as_flattened().iter().all(|&count| count == 2));
    });
}

#[test]
fn a_panic_leaves_what_a_list_held_before() {
    on_each_pool(|| {
        let (meeting, mut list) = (Meeting::of_pool(), vec![7, 8]);
        panic_message(|| {
            batch!(
                min_batch = 1,
                for i in 0..100 {
                    meeting.arrive();
                    list.push(i);
                    assert!(i != 90);
                }
            )
        });
        assert_eq!(list[..2], [7, 8]);
    });
}

#[test]
fn a_long_array_under_reduce() {
    same!({
        let (key, mut counts) = (keys(200, 100), [1u32; 100]);
        batch!(
            reduce(counts, [0; 100], |a, b| std::array::from_fn(|k| a[k] + b[k])),
            for &k in &key {
                counts[k] += 1;
            }
        );
        counts
    });
}

/// Writes at the indices `to` in each way that `scatter` checks, and returns what each made of it.
fn scatter_in_every_way(to: &[usize], len: usize, each: usize) -> [Result<bool, String>; 5] {
    let attempt = |run: &dyn Fn(&Meeting) -> Vec<usize>| {
        let meeting = Meeting::of(rayon::current_num_threads().min(2));
        let y = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&meeting)));
        let is_right = |y: Vec<usize>| y.iter().sum::<usize>() == to.len() && to.iter().all(|&k| y[k] == 1);
        y.map(is_right).map_err(|payload| *payload.downcast::<String>().unwrap())
    };
    macro_rules! ways {
        ($($y:ident = $start:expr, for $item:pat in $header:expr => { $($body:tt)* } $result:expr;)*) => {[$(
            attempt(&|meeting| {
                let mut $y = vec![$start; len];
                batch!(min_batch = 1, scatter($y), for $item in $header { meeting.arrive(); $($body)* });
                $result
            })
        ),*]};
    }
    ways! {
        y = 0, for &k in to => { y[k] = 1 } y;
        y = 0, for row in to.chunks(each) => { for &k in row { y[k] = 3; y[k] -= 2; } } y;
        y = (0, 0u8), for &k in to => { y[k] = (1, 0) } Vec::from_iter(y.iter().map(|pair| pair.0));
        y = 0, for &k in to => { y[k] = 2 * y[k] + 1 } y;
        y = 0, for row in to.chunks(each) => { for &k in row { y[k] = 2 * y[k] + 1; } } y;
    }
}

#[test]
fn scatter_finds_a_conflict_in_tables_of_every_kind() {
    for (used, len, each) in [(40, 50_000, 4), (6000, 50_000, 2000), (6000, 6000, 3), (6000, 6000, 2000)] {
        let to = permutation(len)[..used].to_vec();
        on_each_pool(|| {
            // A later call sizes its tables by the time of an earlier one.
            for _ in 0..2 {
                assert_eq!(scatter_in_every_way(&to, len, each), [const { Ok(true) }; 5]);
            }
            for (first, second) in [(0, used - 1), (used / 2 - 1, used / 2 - 1 + each)] {
                let mut to = to.clone();
                to[second] = to[first];
                for message in scatter_in_every_way(&to, len, each).map(Result::unwrap_err) {
                    assert!(message.starts_with("conflict on `y`"), "{message}");
                    assert!(message.contains(&format!("both use index {}, ", to[first])), "{message}");
                }
            }
        });
    }
}

#[test]
fn scatter_assigns_every_width() {
    same!({
        let to = permutation(40);
        let (mut flags, mut shorts, mut letters, mut wide) =
            ([false; 40], [1i16; 40], ['a'; 40], [1u128; 40]);
        let mut names: Vec<Box<dyn std::fmt::Debug + Send>> =
            Vec::from_iter((0..40).map(|_| Box::new(()) as _));
        batch!(
            scatter(flags, shorts, letters, wide, names),
            for i in 0..40 {
                flags[to[i] % flags.len()] |= i % 3 == 0;
                shorts[to[i]] -= i as i16;
                match i % 2 {
                    0 => letters[to[i]] = 'é',
                    _ => wide[to[i]] <<= 3 * i,
                }
                names[to[i]] = Box::new(i);
            }
        );
        (flags, shorts, letters, wide, names)
    });
}

#[test]
fn accumulate_takes_keys_of_the_users_own() {
    #[derive(Clone, Copy)]
    struct FromEnd(usize);

    macro_rules! indexes {
        ($($array:ty $(, $n:ident)?;)*) => {$(
            impl<T $(, const $n: usize)?> Index<FromEnd> for $array {
                type Output = T;

                fn index(&self, key: FromEnd) -> &T {
                    &self[self.len() - 1 - key.0]
                }
            }

            impl<T $(, const $n: usize)?> IndexMut<FromEnd> for $array {
                fn index_mut(&mut self, key: FromEnd) -> &mut T {
                    let last = self.len() - 1;
                    &mut self[last - key.0]
                }
            }
        )*};
    }
    indexes!(Vec<T>; [T; N], N;);

    same!({
        // The long arrays get logs, and the short ones copies.
        let (mut short, mut pair, mut long) = (vec![0; 5], [0; 2], [0u64; 3000]);
        let mut rows = Vec::from_iter((3..900).map(|len| vec![[0; 2]; len % 4 + 3]));
        batch!(
            accumulate(short, pair, long, rows),
            for i in 0..40 {
                short[FromEnd(i % 3)] += i;
                pair[FromEnd(i % 2)] += i;
                long[FromEnd(i)] += 1;
                rows[FromEnd(i % 7)][FromEnd(i % 3)][FromEnd(0)] += i;
            }
        );
        (short, pair, long, rows)
    });
}

#[test]
fn an_accumulated_array_is_measured_beside_other_reductions() {
    same!({
        let (mut counts, mut total, mut best, mut at) = (vec![0; 7], 0, 99, 0);
        batch!(
            accumulate(counts),
            reduce(total, 0, |a, b| a + b),
            for i in 0..40 {
                let k = i % counts.len();
                counts[k] += 1;
                total += i;
                if (i + 3) % 9 < best {
                    best = (i + 3) % 9;
                    at = i;
                }
            }
        );
        (counts, total, best, at)
    });
}

#[test]
fn the_time_of_a_scatter_leaves_the_bits_alone() {
    let (x, mut y) = (rough(3000), vec![0u8; 1 << 23]);
    let sum = |pause: u64| {
        let mut sums = [0.0; 2];
        batch!(
            scatter(y),
            accumulate(sums),
            for i in 0..x.len() {
                if i == 0 {
                    std::thread::sleep(Duration::from_millis(pause));
                }
                y[i] = 1;
                for k in 0..64 {
                    sums[k % 2] += x[i];
                }
            }
        );
        sums
    };
    let sums = on_pool(2, || [0, 20, 20, 0].map(sum));
    assert_eq!(sums, [sums[0]; 4]);
}
