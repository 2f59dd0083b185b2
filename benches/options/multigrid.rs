//! Restriction and interpolation between cubic grids of `m` and `2 * m - 1` points a side, with rows of scratch as in
//! NAS's multigrid.

#![allow(clippy::multiple_unsafe_ops_per_block, reason = "the peer is written as its users would")]

use batch::batch;
use rayon::prelude::*;

use crate::data::values;
use crate::peers::{Peers, Shared};
use crate::timing::is_wanted;

fn restrict(m: usize, fine: &[f64], coarse: &mut [f64]) {
    let n = 2 * m - 1;
    batch!(
        local(row = vec![0.0; n]),
        for z in 1..m - 1 {
            for y in 1..m - 1 {
                let at = (2 * z * n + 2 * y) * n;
                for x in 0..n {
                    let faces =
                        fine[at - n + x] + fine[at + n + x] + fine[at - n * n + x] + fine[at + n * n + x];
                    row[x] = 0.5 * fine[at + x] + 0.125 * faces;
                }
                for x in 1..m - 1 {
                    coarse[(z * m + y) * m + x] = 0.5 * row[2 * x] + 0.25 * (row[2 * x - 1] + row[2 * x + 1]);
                }
            }
        }
    );
}

fn restrict_by_rayon(m: usize, fine: &[f64], coarse: &mut [f64]) {
    let (n, coarse) = (2 * m - 1, Shared::new(coarse));
    (1..m - 1).into_par_iter().for_each_init(
        || vec![0.0; n],
        move |row, z| {
            let (m, n, row, coarse) = (m, n, &mut row[..n], coarse);
            for y in 1..m - 1 {
                let at = (2 * z * n + 2 * y) * n;
                // SAFETY: the indices are within the cubes, and each thread has planes of its own.
                unsafe {
                    let fine = |index: usize| *fine.get_unchecked(index);
                    for x in 0..n {
                        let faces =
                            fine(at - n + x) + fine(at + n + x) + fine(at - n * n + x) + fine(at + n * n + x);
                        row[x] = 0.5 * fine(at + x) + 0.125 * faces;
                    }
                    let row = |index: usize| *row.get_unchecked(index);
                    for x in 1..m - 1 {
                        coarse.set(
                            (z * m + y) * m + x,
                            0.5 * row(2 * x) + 0.25 * (row(2 * x - 1) + row(2 * x + 1)),
                        );
                    }
                }
            }
        },
    );
}

fn interpolate(m: usize, coarse: &[f64], fine: &mut [f64]) {
    let n = 2 * m - 1;
    batch!(
        local(row = vec![0.0; m]),
        for z in 0..m - 1 {
            for y in 0..m - 1 {
                let at = (z * m + y) * m;
                for dz in 0..2 {
                    for dy in 0..2 {
                        for x in 0..m {
                            let near = coarse[at + x] + coarse[at + dy * m + x];
                            row[x] = 0.25
                                * (near + coarse[at + dz * m * m + x] + coarse[at + (dz * m + dy) * m + x]);
                        }
                        for x in 0..m - 1 {
                            fine[((2 * z + dz) * n + 2 * y + dy) * n + 2 * x] += row[x];
                            fine[((2 * z + dz) * n + 2 * y + dy) * n + 2 * x + 1] +=
                                0.5 * (row[x] + row[x + 1]);
                        }
                    }
                }
            }
        }
    );
}

fn interpolate_by_rayon(m: usize, coarse: &[f64], fine: &mut [f64]) {
    let (n, fine) = (2 * m - 1, Shared::new(fine));
    (0..m - 1).into_par_iter().for_each_init(
        || vec![0.0; m],
        move |row, z| {
            let (m, n, row, fine) = (m, n, &mut row[..m], fine);
            for y in 0..m - 1 {
                let at = (z * m + y) * m;
                for (dz, dy) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                    // SAFETY: the indices are within the cubes, and each thread has planes of its own.
                    unsafe {
                        let coarse = |index: usize| *coarse.get_unchecked(index);
                        for x in 0..m {
                            let near = coarse(at + x) + coarse(at + dy * m + x);
                            row[x] = 0.25
                                * (near + coarse(at + dz * m * m + x) + coarse(at + (dz * m + dy) * m + x));
                        }
                        let (to, row) =
                            (((2 * z + dz) * n + 2 * y + dy) * n, |x: usize| *row.get_unchecked(x));
                        for x in 0..m - 1 {
                            fine.set(to + 2 * x, fine.get(to + 2 * x) + row(x));
                            fine.set(to + 2 * x + 1, fine.get(to + 2 * x + 1) + 0.5 * (row(x) + row(x + 1)));
                        }
                    }
                }
            }
        },
    );
}

pub fn time(peers: &mut Peers) {
    for m in [17usize, 65] {
        let (size, [small, large]) =
            (format!("{m}³ and {}³", 2 * m - 1), [m, 2 * m - 1].map(|side| side.pow(3)));
        if is_wanted("rayon multigrid restriction") {
            let fine = values(large);
            peers.row(
                "multigrid restriction",
                &size,
                vec![0.0; small],
                [&|coarse| restrict_by_rayon(m, &fine, coarse), &|coarse| restrict(m, &fine, coarse)],
            );
        }
        if is_wanted("rayon multigrid interpolation") {
            let coarse = values(small);
            peers.row(
                "multigrid interpolation",
                &size,
                vec![0.0; large],
                [&|fine| interpolate_by_rayon(m, &coarse, fine), &|fine| interpolate(m, &coarse, fine)],
            );
        }
    }
}
