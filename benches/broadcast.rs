//! `cargo bench --features ndarray --bench broadcast`: broadcasts against loops, ndarray's operators and
//! `par_azip!`, and a large 2-D copy against a flat one.

mod timing;

use std::hint::black_box;

use batch::{batch, broadcast};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, par_azip};
use timing::table::{Table, digits, ratio};
use timing::{is_wanted, race};

const SIZES: [usize; 6] = [100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
const ROUNDS: usize = 5;

fn field(len: usize, seed: usize) -> Vec<f64> {
    (0..len).map(|i| 1.0 + ((i + seed) * 7 % 100) as f64 / 100.0).collect()
}

fn table_by_size(corner: &str) -> Table {
    Table::new(corner, SIZES.map(|len| format!("1e{}", len.ilog10())))
}

struct Thermo {
    freezing: f64,
    range: f64,
    rates: [f64; 2],
}

struct Partition {
    total: f64,
    liquid: f64,
}

impl Partition {
    fn new(thermo: &Thermo, state: f64) -> Self {
        Self { total: 0.5 * state, liquid: ((state - thermo.freezing) / thermo.range).clamp(0.0, 1.0) }
    }
}

fn rate(thermo: &Thermo, partition: Partition) -> f64 {
    thermo.rates[0] * partition.liquid + thermo.rates[1] * partition.total
}

type Formula = fn(&mut [f64], &[f64], &[f64], &Thermo);

fn against_loops() {
    let constructor: [Formula; 2] = [
        |s, rho, ts, thermo| broadcast!(s = rho * rate(thermo, Partition::new(thermo, ts))),
        |s, rho, ts, thermo| {
            batch!(for i in 0..s.len() {
                s[i] = rho[i] * rate(thermo, Partition::new(thermo, ts[i]));
            })
        },
    ];
    let field_of_result: [Formula; 2] = [
        |s, rho, ts, thermo| broadcast!(s = rho * Partition::new(thermo, ts).total),
        |s, rho, ts, thermo| {
            batch!(for i in 0..s.len() {
                s[i] = rho[i] * Partition::new(thermo, ts[i]).total;
            })
        },
    ];
    let thermo = Thermo { freezing: 1.2, range: 0.5, rates: [2.0, 3.0] };
    let mut table = table_by_size("time over the same `batch!` loop");
    for (name, formulas) in [
        ("`rho * rate(p, Partition::new(p, ts))`", constructor),
        ("`rho * Partition::new(p, ts).total`", field_of_result),
    ] {
        let cells = SIZES.map(|len| {
            let (rho, ts, mut s) = (field(len, 1), field(len, 2), field(len, 3));
            let [ours, theirs] = formulas.map(|formula| {
                s.fill(0.0);
                formula(&mut s, &rho, &ts, &thermo);
                s.clone()
            });
            assert!(ours == theirs, "{name} differs");
            let [ours, theirs] = race(ROUNDS, |at| black_box(formulas[at])(&mut s, &rho, &ts, &thermo));
            ratio(ours / theirs)
        });
        table.row(name, cells);
    }
    print!("{table}");
}

fn against_ndarray() {
    type FiveOperands = fn(&mut Array1<f64>, &[Array1<f64>; 5]);
    let formulas: [FiveOperands; 3] = [
        |z, [a, b, c, d, e]| broadcast!(z = a * b + c * d - e),
        |z, [a, b, c, d, e]| *z = a * b + c * d - e,
        |z, [a, b, c, d, e]| par_azip!((z in z, a in a, b in b, c in c, d in d, e in e) *z = a * b + c * d - e),
    ];
    let times = SIZES.map(|len| {
        let (operands, mut z) =
            ([1, 2, 3, 4, 5].map(|seed| Array1::from(field(len, seed))), Array1::zeros(len));
        let [ours, others @ ..] = formulas.map(|formula| {
            let mut z = Array1::zeros(len);
            formula(&mut z, &operands);
            z
        });
        assert!(others.iter().all(|other| *other == ours), "the formulas differ");
        race(ROUNDS, |at| black_box(formulas[at])(&mut z, &operands))
    });
    let mut table = table_by_size("`a * b + c * d - e`");
    table.row("time over ndarray's operators", times.map(|[ours, operators, _]| ratio(ours / operators)));
    table.row("time over `par_azip!`", times.map(|[ours, _, zipped]| ratio(ours / zipped)));
    print!("{table}");
}

fn across_layouts() {
    type Mixed = fn(&mut Array2<f64>, &Array2<f64>, ArrayView2<'_, f64>);
    let formulas: [Mixed; 2] = [
        |z, a, b| broadcast!(z = a + b),
        |z, a, b| {
            let b = b.broadcast(a.dim()).expect("the shapes fit");
            par_azip!((z in z, a in a, b in b) *z = a + b);
        },
    ];
    let mut table =
        Table::new("`z = a + b`: time over `par_azip!`", ["`b` is transposed", "a row", "a column"]);
    for side in [100, 1000, 2048] {
        let square =
            |seed| Array2::from_shape_vec((side, side), field(side * side, seed)).expect("it is square");
        let (a, b, mut z) = (square(1), square(2), square(3));
        let (row, column) = (b.slice(ndarray::s![..1, ..]), b.slice(ndarray::s![.., ..1]));
        let cells = [("transposed", b.t()), ("row", row), ("column", column)].map(|(name, b)| {
            formulas[0](&mut z, &a, b);
            assert!(z == &a + &b, "{name} differs");
            let [ours, zipped] = race(ROUNDS, |at| black_box(formulas[at])(&mut z, &a, b));
            ratio(ours / zipped)
        });
        table.row(&format!("{side} × {side}"), cells);
    }
    print!("{table}");
}

const SIDE: usize = 16384;

fn copies() {
    type Copy = fn(&mut [f32], &[f32], usize);
    let copies: [(&str, Copy); 6] = [
        ("a flat loop", |y, x, _| {
            batch!(for i in 0..y.len() {
                y[i] = x[i];
            })
        }),
        ("`broadcast!(y = x)` on ndarray views", |y, x, n| {
            let mut y = ArrayViewMut2::from_shape((n, n), y).expect("it is square");
            let x = ArrayView2::from_shape((n, n), x).expect("it is square");
            broadcast!(y = x);
        }),
        ("that broadcast, with a constant size", |y, x, _| {
            let mut y = ArrayViewMut2::from_shape((SIDE, SIDE), y).expect("it is square");
            let x = ArrayView2::from_shape((SIDE, SIDE), x).expect("it is square");
            broadcast!(y = x);
        }),
        ("`batch::grid`, `y[i * n + j] = x[i * n + j]`", |y, x, n| {
            batch!(for (i, j) in batch::grid((0..n, 0..n)) {
                y[i * n + j] = x[i * n + j];
            })
        }),
        ("that grid, with a constant size", |y, x, _| {
            batch!(for (i, j) in batch::grid((0..SIDE, 0..SIDE)) {
                y[i * SIDE + j] = x[i * SIDE + j];
            })
        }),
        ("`batch::grid`, `y[[i, j]] = x[[i, j]]`", |y, x, n| {
            let mut y = ArrayViewMut2::from_shape((n, n), y).expect("it is square");
            let x = ArrayView2::from_shape((n, n), x).expect("it is square");
            batch!(for (i, j) in batch::grid((0..n, 0..n)) {
                y[[i, j]] = x[[i, j]];
            });
        }),
    ];
    let x: Vec<f32> = (0..SIDE * SIDE).map(|i| (i % 9973) as f32).collect();
    let mut y = vec![0.0; SIDE * SIDE];
    for (name, copy) in copies {
        y.fill(-1.0);
        copy(&mut y, &x, SIDE);
        assert!(y == x, "{name} differs");
    }
    let times: [f64; 6] = race(ROUNDS, |at| black_box(copies[at].1)(&mut y, &x, black_box(SIDE)));
    let mut table = Table::new(&format!("copy of {SIDE}² `f32`s"), ["ms", "time over the flat loop"]);
    for ((name, _), time) in copies.iter().zip(times) {
        table.row(name, [digits(3, time / 1000.0), ratio(time / times[0])]);
    }
    print!("{table}");
}

fn main() {
    let parts: [(&str, fn()); 4] = [
        ("loops", against_loops),
        ("ndarray", against_ndarray),
        ("layouts", across_layouts),
        ("copy", copies),
    ];
    parts.into_iter().filter(|(name, _)| is_wanted(name)).for_each(|(_, run)| run());
}
