//! The passes of a 3-D FFT, as in NAS's: blocks of lines are copied to scratch, transformed there, and copied back.

use batch::batch;
use rayon::prelude::*;

use crate::data::values;
use crate::peers::{Peers, Shared};
use crate::timing::is_wanted;

type Complex = [f64; 2];

/// The lines that are transformed side by side.
const BLOCK: usize = 16;

/// Stockham's transform of the lines in `x`, scaled so that it can be repeated.
#[inline(never)]
fn transform<'a>(roots: &[Complex], mut x: &'a mut [Complex], mut y: &'a mut [Complex]) {
    let (half, mut span) = (x.len() / 2, BLOCK);
    while span <= half {
        let inputs = x[..half].chunks_exact(span).zip(x[half..].chunks_exact(span));
        for (group, ((a, b), out)) in inputs.zip(y.chunks_exact_mut(2 * span)).enumerate() {
            let ([re, im], (sums, differences)) = (roots[group * span / BLOCK], out.split_at_mut(span));
            for ((a, b), (sum, difference)) in a.iter().zip(b).zip(sums.iter_mut().zip(differences)) {
                let scaled = |value: f64| value * std::f64::consts::FRAC_1_SQRT_2;
                let apart = [scaled(a[0] - b[0]), scaled(a[1] - b[1])];
                *sum = [scaled(a[0] + b[0]), scaled(a[1] + b[1])];
                *difference = [apart[0] * re - apart[1] * im, apart[0] * im + apart[1] * re];
            }
        }
        std::mem::swap(&mut x, &mut y);
        span *= 2;
    }
    if (span / BLOCK).ilog2() % 2 == 1 {
        y.copy_from_slice(x);
    }
}

/// `a` is the axis that is split, `first + b` that of the block, and `k` runs along a line.
macro_rules! pass {
    ($name:ident, |$n:ident, $a:ident, $first:ident, $b:ident, $k:ident| $index:expr) => {
        fn $name(peers: &mut Peers, name: &str) {
            fn batched($n: usize, roots: &[Complex], u: &mut [Complex]) {
                batch!(
                    local(x = vec![[0.0; 2]; $n * BLOCK], y = vec![[0.0; 2]; $n * BLOCK]),
                    for $a in 0..$n {
                        for $first in (0..$n).step_by(BLOCK) {
                            for $k in 0..$n {
                                for $b in 0..BLOCK {
                                    x[$k * BLOCK + $b] = u[$index];
                                }
                            }
                            transform(roots, &mut x, &mut y);
                            for $k in 0..$n {
                                for $b in 0..BLOCK {
                                    u[$index] = x[$k * BLOCK + $b];
                                }
                            }
                        }
                    }
                );
            }

            fn by_rayon($n: usize, roots: &[Complex], u: &mut [Complex]) {
                let (u, scratch) = (Shared::new(u), || [(); 2].map(|()| vec![[0.0; 2]; $n * BLOCK]));
                (0..$n).into_par_iter().for_each_init(scratch, move |[x, y], $a| {
                    let (u, $n) = (u, $n);
                    for $first in (0..$n).step_by(BLOCK) {
                        for ($k, line) in x.chunks_exact_mut(BLOCK).enumerate() {
                            // SAFETY: the index is within the cube, and each thread has planes of its own.
                            (0..BLOCK).for_each(|$b| line[$b] = unsafe { u.get($index) });
                        }
                        transform(roots, x, y);
                        for ($k, line) in x.chunks_exact(BLOCK).enumerate() {
                            // SAFETY: likewise.
                            (0..BLOCK).for_each(|$b| unsafe { u.set($index, line[$b]) });
                        }
                    }
                });
            }

            for n in [32, 64].into_iter().filter(|_| is_wanted(&format!("rayon {name}"))) {
                let angles = (0..n / 2).map(|k| -std::f64::consts::TAU * k as f64 / n as f64);
                let roots = Vec::from_iter(angles.map(|angle| [angle.cos(), angle.sin()]));
                let start = values(2 * n * n * n).as_chunks().0.to_vec();
                peers.row(
                    name,
                    &format!("{n}³"),
                    start,
                    [&|u| by_rayon(n, &roots, u), &|u| batched(n, &roots, u)],
                );
            }
        }
    };
}

pass!(along_x, |n, a, first, b, k| (a * n + first + b) * n + k);
pass!(along_y, |n, a, first, b, k| (a * n + k) * n + first + b);
pass!(along_z, |n, a, first, b, k| (k * n + a) * n + first + b);

pub fn time(peers: &mut Peers) {
    along_x(peers, "FFT pass along x");
    along_y(peers, "FFT pass along y");
    along_z(peers, "FFT pass along z");
}
