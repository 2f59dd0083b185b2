//! `cargo bench`: three loops at five sizes, plain, under `batch!` and in rayon. The workspace member
//! `batch-bench` has the full comparison.

mod timing;

use std::hint::black_box;

use batch::batch;
use rayon::prelude::*;
use timing::race;
use timing::table::{Table, ratio};

const SIZES: [usize; 5] = [100, 1000, 10_000, 100_000, 10_000_000];
const ROUNDS: usize = 5;

/// Reads `x`, and writes `y` or returns a sum.
type Kernel = fn(&[f64], &mut [f64]) -> f64;

/// The plain loop, the same under `batch!`, and the same in rayon.
macro_rules! contenders {
    (|$x:ident, $y:ident, $sum:ident| { $($index_loop:tt)* } $in_rayon:expr) => {{
        #[allow(unused_mut, unused_assignments)]
        let kernels: [Kernel; 3] = [
            |$x, $y| { let mut $sum = 0.0; $($index_loop)* $sum },
            |$x, $y| { let mut $sum = 0.0; batch!($($index_loop)*); $sum },
            |$x, $y| { let mut $sum = 0.0; $in_rayon; $sum },
        ];
        kernels
    }};
}

fn kernels() -> [(&'static str, [Kernel; 3]); 3] {
    let axpy = contenders!(|x, y, sum| {
        for i in 0..y.len() { y[i] += 0.5 * x[i]; }
    } y.par_iter_mut().zip(x).for_each(|(y, x)| *y += 0.5 * x));
    let dot = contenders!(|x, y, sum| {
        for i in 0..y.len() { sum += x[i] * y[i]; }
    } sum = x.par_iter().zip(&*y).map(|(x, y)| x * y).sum());
    let sin = contenders!(|x, y, sum| {
        for i in 0..y.len() { y[i] = x[i].sin(); }
    } y.par_iter_mut().zip(x).for_each(|(y, x)| *y = x.sin()));
    [("axpy", axpy), ("dot", dot), ("sin", sin)]
}

fn assert_agreement(name: &str, contenders: [Kernel; 3], x: &[f64]) {
    let [(plain_sum, plain_y), others @ ..] = contenders.map(|kernel| {
        let mut y = vec![1.0; x.len()];
        (kernel(x, &mut y), y)
    });
    for (sum, y) in others {
        assert!(
            y == plain_y && (sum - plain_sum).abs() <= 1e-9 * plain_sum,
            "{name} differs from the plain loop"
        );
    }
}

fn main() {
    let mut table = Table::new("time over plain; over rayon", SIZES.map(|len| format!("1e{}", len.ilog10())));
    for (name, contenders) in kernels() {
        let cells = SIZES.map(|len| {
            let x: Vec<f64> = (0..len).map(|i| (i % 1000) as f64 / 1000.0).collect();
            assert_agreement(name, contenders, &x);
            let mut y = vec![1.0; len];
            let [plain, batch, rayon] =
                race(ROUNDS, |at| _ = black_box(black_box(contenders[at])(&x, &mut y)));
            format!("{}; {}", ratio(batch / plain), ratio(batch / rayon))
        });
        table.row(name, cells);
    }
    print!("{table}");
}
