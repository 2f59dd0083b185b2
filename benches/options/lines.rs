//! A tridiagonal solve of each line of a cubic grid, along each axis, with two lines of scratch.

#![allow(clippy::multiple_unsafe_ops_per_block, reason = "the peer is written as its users would")]

use batch::batch;
use rayon::prelude::*;

use crate::data::values;
use crate::peers::{Peers, Shared};
use crate::timing::is_wanted;

/// `a` is the axis that is split, `b` the next loop's, and `k` runs along a line.
macro_rules! axis {
    ($name:ident, |$n:ident, $a:ident, $b:ident, $k:ident| $index:expr) => {
        fn $name(peers: &mut Peers, name: &str) {
            fn batched($n: usize, diagonal: &[f64], rhs: &[f64], u: &mut [f64]) {
                batch!(
                    local(upper = vec![0.0; $n], partial = vec![0.0; $n]),
                    for $a in 0..$n {
                        for $b in 0..$n {
                            let (mut c, mut d) = (0.0, 0.0);
                            for $k in 0..$n {
                                let scale = 1.0 / (3.0 + diagonal[$index] + c);
                                (c, d) = (-scale, (rhs[$index] + d) * scale);
                                upper[$k] = c;
                                partial[$k] = d;
                            }
                            let mut x = 0.0;
                            for $k in (0..$n).rev() {
                                x = partial[$k] - upper[$k] * x;
                                u[$index] = x;
                            }
                        }
                    }
                );
            }

            fn by_rayon($n: usize, diagonal: &[f64], rhs: &[f64], u: &mut [f64]) {
                let (u, scratch) = (Shared::new(u), || (vec![0.0; $n], vec![0.0; $n]));
                (0..$n).into_par_iter().for_each_init(scratch, move |(upper, partial), $a| {
                    let (upper, partial, u) = (&mut upper[..$n], &mut partial[..$n], u);
                    for $b in 0..$n {
                        let (mut c, mut d) = (0.0, 0.0);
                        for $k in 0..$n {
                            // SAFETY: the index is within the cube.
                            let diagonal = unsafe { diagonal.get_unchecked($index) };
                            // SAFETY: likewise.
                            let rhs = unsafe { rhs.get_unchecked($index) };
                            let scale = 1.0 / (3.0 + diagonal + c);
                            (c, d) = (-scale, (rhs + d) * scale);
                            upper[$k] = c;
                            partial[$k] = d;
                        }
                        let mut x = 0.0;
                        for $k in (0..$n).rev() {
                            x = partial[$k] - upper[$k] * x;
                            // SAFETY: likewise, and each thread has planes of its own.
                            unsafe { u.set($index, x) };
                        }
                    }
                });
            }

            for n in [24, 100].into_iter().filter(|_| is_wanted(&format!("rayon {name}"))) {
                let given = values(2 * n * n * n);
                let (diagonal, rhs) = given.split_at(n * n * n);
                peers.row(
                    name,
                    &format!("{n}³"),
                    vec![0.0; n * n * n],
                    [&|u| by_rayon(n, diagonal, rhs, u), &|u| batched(n, diagonal, rhs, u)],
                );
            }
        }
    };
}

axis!(along_x, |n, a, b, k| (a * n + b) * n + k);
axis!(along_y, |n, a, b, k| (a * n + k) * n + b);
axis!(along_z, |n, a, b, k| (k * n + a) * n + b);

pub fn time(peers: &mut Peers) {
    along_x(peers, "line solves along x");
    along_y(peers, "line solves along y");
    along_z(peers, "line solves along z");
}
