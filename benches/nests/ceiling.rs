//! A matrix product as three plain loops, against the `matrixmultiply` crate's tuned one, on one thread.

use std::hint::black_box;

use ndarray::Array2;
use ndarray::linalg::general_mat_mul;

use crate::data::array;
use crate::report::ROUNDS;
use crate::timing::table::{Table, digits, ratio, speed_headline};
use crate::timing::{is_wanted, race};

const SIDE: usize = 200;

macro_rules! product {
    ($name:ident, $($wrap:ident)::+) => {
        #[inline(never)]
        fn $name(c: &mut [f64], a: &[f64], b: &[f64], n: usize) {
            $($wrap)::+!(for i in 0..n {
                for j in 0..n {
                    let mut sum = 0.0;
                    for k in 0..n {
                        sum += a[i * n + k] * b[k * n + j];
                    }
                    c[i * n + j] = sum;
                }
            });
        }
    };
}

product!(plain, crate::twin::unchanged);
product!(exact, batch::batch);
product!(fast, crate::twin::with_fast_math);

pub fn time() {
    if !is_wanted("ceiling") {
        return;
    }
    let (a, mut c) = (array((SIDE, SIDE)), Array2::zeros((SIDE, SIDE)));
    let (elements, expected) = (a.as_slice().expect("it is dense"), a.dot(&a));
    let call = |at: usize, c: &mut Array2<f64>| match [plain, exact, fast].get(at) {
        Some(product) => product(c.as_slice_mut().expect("it is dense"), elements, elements, black_box(SIDE)),
        None => general_mat_mul(1.0, &a, &a, 0.0, c),
    };
    for at in 0..3 {
        c.fill(0.0);
        call(at, &mut c);
        assert!(c == expected, "the products differ");
    }
    let [plain, exact, fast, tuned] = batch::serial(|| race(ROUNDS, |at| call(at, &mut c)));
    let mut table = Table::new("one thread", ["µs", "time over plain", "over `matrixmultiply`"]);
    for (name, time) in [("`batch!`", exact), ("`math = fast`", fast)] {
        table.row(name, [digits(3, time), ratio(time / plain), ratio(time / tuned)]);
    }
    let measure = format!("A {SIDE} × {SIDE} matrix product as three plain loops, on one thread");
    print!("{table}{}", speed_headline(&measure, exact / plain, "the plain loop"));
}
