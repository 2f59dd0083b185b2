//! A loop or a few for each option, from short loops over large arrays to long ones over small arrays.

#![allow(clippy::ptr_arg, reason = "the written variable has the type that a caller would have")]

use std::collections::HashMap;

use crate::data::{keys, places, values};
use crate::twin::{Table, twin};

const MILLION: usize = 1_000_000;

pub fn accumulate(table: &mut Table) {
    twin!(table, "accumulate counts", "{n} into {bins}",
        for (n, bins) in [(300, 2 * MILLION), (300, 16), (100_000, 2 * MILLION), (MILLION, 256), (2 * MILLION, MILLION)],
        (count: &mut Vec<u32> = vec![0; bins], key: &[usize] = &keys(n, bins)) {
            batch!(accumulate(count), for &k in key { count[k] = count[k].wrapping_add(1); });
        }
    );
    twin!(table, "accumulate floats", "{n} into {bins}",
        for (n, bins) in [(300, 2 * MILLION), (3000, 16), (MILLION, 256), (2 * MILLION, MILLION)],
        (sum: &mut Vec<f64> = vec![0.0; bins], key: &[usize] = &keys(n, bins), x: &[f64] = &values(n)) {
            batch!(accumulate(sum), for i in 0..x.len() { sum[key[i]] += x[i]; });
        }
    );
    twin!(table, "accumulate after calls", "{n} into {bins}", for (n, bins) in [(3000, 2 * MILLION)],
        (sum: &mut Vec<f64> = vec![0.0; bins], key: &[usize] = &keys(n, bins), x: &[f64] = &values(n)) {
            batch!(accumulate(sum), for i in 0..x.len() { sum[key[i]] += x[i].sin().exp().ln_1p().cos(); });
        }
    );
    twin!(table, "accumulate deposits", "{n} into {cells}",
        for (n, cells) in [(300, 2 * MILLION), (100_000, MILLION), (100_000, 10_000)],
        (grid: &mut Vec<f64> = vec![0.0; cells + 4], cell: &[usize] = &keys(n, cells), x: &[f64] = &values(n)) {
            batch!(accumulate(grid), for i in 0..x.len() {
                for corner in 0..4 { grid[cell[i] + corner] += x[i] * (corner as f64 - x[i]); }
            });
        }
    );
    twin!(table, "accumulate sparse rows", "{n} into {bins}",
        for (n, bins) in [(300, 2 * MILLION), (100_000, MILLION), (100_000, 100_000)],
        (y: &mut Vec<f64> = vec![0.0; bins], column: &[usize] = &keys(8 * n, bins), x: &[f64] = &values(8 * n),
            start: &[usize] = &Vec::from_iter((0..=n).map(|row| 7 * row + row % 3))) {
            batch!(accumulate(y), for i in 0..start.len() - 1 {
                for k in start[i]..start[i + 1] { y[column[k]] += x[k] * x[i]; }
            });
        }
    );
    twin!(table, "accumulate pair forces", "{n}", for n in [32, 1000],
        (force: &mut Vec<[f64; 3]> = vec![[0.0; 3]; n], x: &[f64] = &values(3 * n), n: usize = n) {
            batch!(accumulate(force), for i in 0..n {
                for j in 0..i {
                    for d in 0..3 {
                        let pull = x[3 * i + d] - x[3 * j + d];
                        force[i][d] += pull;
                        force[j][d] -= pull;
                    }
                }
            });
        }
    );
    twin!(table, "accumulate rows", "{n}x{n}", for n in [40, 500],
        (y: &mut Vec<f64> = vec![0.0; n], a: &[f64] = &values(n * n), n: usize = n) {
            let y = &mut y[..];
            batch!(accumulate(y), for i in 0..n { for j in 0..n { y[j] += a[i * n + j] * a[i]; } });
        }
    );
    twin!(table, "accumulate with 200 states", "{n} into {bins}", for (n, bins) in [(200_000, MILLION)],
        (sum: &mut Vec<f64> = vec![0.0; bins], key: &[usize] = &keys(n, bins)) {
            let mut uses = [0usize; 200];
            batch!(state(used = &mut uses), accumulate(sum), for &k in key { *used += 1; sum[k] += 0.5; });
        }
    );
}

pub fn scatter(table: &mut Table) {
    twin!(table, "scatter assignments", "{n} of {len}",
        for (n, len) in [(300, 2 * MILLION), (300, 300), (20_000, 20_000), (2 * MILLION, 2 * MILLION)],
        (y: &mut Vec<f64> = vec![0.0; len], to: &[usize] = &places(n, len), x: &[f64] = &values(n)) {
            let y = &mut y[..];
            batch!(scatter(y), for i in 0..x.len() { y[to[i]] = x[i]; });
        }
    );
    twin!(table, "scatter structs", "{n} of {len}", for (n, len) in [(20_000, 20_000), (MILLION, MILLION)],
        (y: &mut Vec<[f64; 3]> = vec![[0.0; 3]; len], to: &[usize] = &places(n, len), x: &[f64] = &values(n)) {
            let y = &mut y[..];
            batch!(scatter(y), for i in 0..x.len() { y[to[i]] = [x[i]; 3]; });
        }
    );
    twin!(table, "scatter reads and writes", "{n} of {len}",
        for (n, len) in [(300, 2 * MILLION), (20_000, 20_000), (MILLION, MILLION)],
        (y: &mut Vec<f64> = vec![0.0; len], to: &[usize] = &places(n, len), x: &[f64] = &values(n)) {
            let y = &mut y[..];
            batch!(scatter(y), for i in 0..x.len() { y[to[i]] = 0.5 * y[to[i]] + x[i]; });
        }
    );
}

fn add_tables<T: std::ops::AddAssign>(mut earlier: Vec<T>, later: Vec<T>) -> Vec<T> {
    earlier.iter_mut().zip(later).for_each(|(earlier, later)| *earlier += later);
    earlier
}

fn add_maps(mut earlier: HashMap<usize, u64>, later: HashMap<usize, u64>) -> HashMap<usize, u64> {
    later.into_iter().for_each(|(key, count)| *earlier.entry(key).or_default() += count);
    earlier
}

pub fn reduce(table: &mut Table) {
    twin!(table, "reduce counts", "{n} into {bins}",
        for (n, bins) in [(300, MILLION), (MILLION, 1000), (MILLION, MILLION)],
        (count: &mut Vec<u64> = vec![0; bins], key: &[usize] = &keys(n, bins), bins: usize = bins) {
            let mut own = std::mem::take(count);
            assert_eq!(own.len(), bins);
            batch!(reduce(own, vec![0; bins], add_tables), for &k in key { own[k] += 1; });
            *count = own;
        }
    );
    twin!(table, "reduce floats", "{n} into {bins}", for (n, bins) in [(300, MILLION), (MILLION, 1000)],
        (sum: &mut Vec<f64> = vec![0.0; bins], key: &[usize] = &keys(n, bins), bins: usize = bins) {
            let mut own = std::mem::take(sum);
            assert_eq!(own.len(), bins);
            batch!(reduce(own, vec![0.0; bins], add_tables), for &k in key { own[k] += 0.5; });
            *sum = own;
        }
    );
    twin!(table, "reduce an array", "{n} into 4096", for n in [300, MILLION],
        (count: &mut ([u32; 4096],) = ([0; 4096],), key: &[usize] = &keys(n, 4096)) {
            batch!(
                reduce(count.0, [0; 4096], |a: [u32; 4096], b: [u32; 4096]| std::array::from_fn(|k| a[k] ^ b[k])),
                for &k in key { count.0[k] ^= 1; }
            );
        }
    );
    twin!(table, "reduce a map", "{n} into {words}", for (n, words) in [(300, 100), (200_000, 1000)],
        (count: &mut HashMap<usize, u64> = HashMap::new(), key: &[usize] = &keys(n, words)) {
            let mut own = HashMap::new();
            batch!(reduce(own, HashMap::new(), add_maps), for &k in key { *own.entry(k).or_default() += 1; });
            *count = own;
        }
    );
    twin!(table, "reduce a number", "{n}", for n in [300, 3000, MILLION],
        (most: &mut f64 = 0.0, x: &[f64] = &values(n)) {
            let mut sum = 0.0;
            batch!(reduce(sum, 0.0, |a, b| a + b), for &v in x { sum += v * v; });
            *most = sum;
        }
    );
}

pub fn local(table: &mut Table) {
    twin!(table, "local rows", "{h}x{w}", for (h, w) in [(16, 32), (2000, 200)],
        (y: &mut Vec<f64> = vec![0.0; h * w], x: &[f64] = &values(h * w), h: usize = h, w: usize = w) {
            let y = &mut y[..];
            batch!(local(row = vec![0.0; w]), for i in 0..h {
                for j in 0..w { row[j] = 2.0 * x[i * w + j] + 1.0; }
                for j in 1..w { y[i * w + j] = row[j] - 0.5 * row[j - 1]; }
            });
        }
    );
    twin!(table, "local stack", "{h}x{w}", for (h, w) in [(2000, 50)],
        (y: &mut Vec<f64> = vec![0.0; h], x: &[f64] = &values(h * w), h: usize = h, w: usize = w) {
            batch!(local(kept = Vec::new()), for i in 0..h {
                kept.clear();
                for j in 0..w { kept.push(x[i * w + j]); }
                for j in 0..w / 2 { kept[j] += kept[w - 1 - j]; }
                y[i] = kept[i % w];
            });
        }
    );
}

pub fn pushes(table: &mut Table) {
    twin!(table, "pushes, all, with room", "{n}", for n in [300, 20_000, 2 * MILLION],
        (kept: &mut Vec<f64> = Vec::new(), x: &[f64] = &values(n)) {
            kept.clear();
            batch!(for &v in x { kept.push(2.0 * v); });
        }
    );
    twin!(table, "pushes, half, to a new list", "{n}", for n in [300, 20_000, 2 * MILLION],
        (kept: &mut Vec<usize> = Vec::new(), x: &[f64] = &values(n)) {
            let mut own = Vec::new();
            batch!(for i in 0..x.len() { if x[i] < 0.5 { own.push(i); } });
            *kept = own;
        }
    );
}
