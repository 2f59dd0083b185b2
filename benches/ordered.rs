//! `cargo bench --bench ordered`: `ordered` and iterator headers against the plain loop, with a trivial body and
//! with about 2 µs of independent work in each iteration.

mod timing;

use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

use batch::batch;
use timing::table::{Table, ratio};
use timing::{is_wanted, race};

const ROUNDS: usize = 7;
const WORK_MICROS: f64 = 2.0;
/// The iterations of a call, with a trivial body and with work.
const LENGTHS: [usize; 2] = [100_000, 2000];

struct Data {
    x: Vec<u64>,
    y: Vec<u64>,
    text: String,
    map: BTreeMap<u64, u64>,
    steps: u32,
}

type Kernel = fn(&mut Data) -> u64;

#[inline(always)]
fn step(value: u64) -> u64 {
    (value ^ value >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A chain in which each step waits for the last, so that its time does not depend on the code around it.
#[inline(always)]
fn work<const IS_SLOW: bool>(value: u64, steps: u32) -> u64 {
    if IS_SLOW { (0..steps).fold(value, |value, _| step(value)) } else { value }
}

/// The plain loop and the same under `batch!`, with a trivial body and with work. Each is a loop of its own in the
/// source, since a loop remembers what it has cost.
macro_rules! contenders {
    (@$is_slow:literal |$data:ident, $work:ident| { $($before:tt)* } [$($options:tt)*] { $($for_loop:tt)* } $result:expr) => {{
        fn kernel<const IS_BATCHED: bool>($data: &mut Data) -> u64 {
            let steps = $data.steps;
            let $work = move |value: u64| work::<$is_slow>(value, steps);
            $($before)*
            if IS_BATCHED { batch!($($options)* $($for_loop)*) } else { $($for_loop)* }
            $result
        }
        [kernel::<false> as Kernel, kernel::<true>]
    }};
    ($($input:tt)*) => { [contenders!(@false $($input)*), contenders!(@true $($input)*)] };
}

fn kernels() -> [(&'static str, [[Kernel; 2]; 2]); 8] {
    let recurrence = contenders!(|data, work| { let (x, mut hash) = (&data.x, 0); } [ordered(hash),] {
        for &v in x { let value = work(v); hash = step(hash) ^ value; }
    } hash);
    let draws = contenders!(|data, work| { let (y, mut seed) = (&mut data.y[..], 1); } [ordered(seed),] {
        for i in 0..y.len() { let draw = { seed = step(seed); seed }; y[i] = work(draw); }
    } y[y.len() / 2]);
    let counts = contenders!(|data, work| { let (x, mut counts) = (&data.x, HashMap::new()); } [ordered(counts),] {
        for &v in x { let key = work(v) % 64; *counts.entry(key).or_insert(0) += v; }
    } counts[&7]);
    let setter = contenders!(|data, work| { let (x, y) = (&data.x, &mut data.y[..]); } [ordered(y),] {
        for row in 0..x.len() / 20 {
            for at in row * 20..(row + 1) * 20 { let value = work(x[at]); y[at] = value; }
        }
    } y[y.len() / 2]);
    let lines = contenders!(|data, work| { let (text, y) = (&data.text, &mut data.y[..]); } [] {
        for (n, line) in text.lines().enumerate() { y[n] = work(line.len() as u64); }
    } y[y.len() / 2]);
    let map = contenders!(|data, work| { let (map, mut bits) = (&data.map, 0); } [] {
        for (key, value) in map { bits ^= work(key + value); }
    } bits);
    let zipped = contenders!(|data, work| { let pairs = data.x.iter().zip(&mut data.y); } [] {
        for (x, y) in pairs { *y = work(*x); }
    } data.y[data.y.len() / 2]);
    let adaptors = contenders!(|data, work| { let (x, mut bits) = (&data.x, 0); } [] {
        for value in x.iter().map(|&v| work(v)).filter(|value| value % 4 != 0) { bits ^= value; }
    } bits);
    [
        ("ordered: a recurrence", recurrence),
        ("ordered: draws first", draws),
        ("ordered: a hash map", counts),
        ("ordered: in an inner loop", setter),
        ("iterator: lines", lines),
        ("iterator: a B-tree", map),
        ("iterator: a zip in a variable", zipped),
        ("iterator: map and filter", adaptors),
    ]
}

fn data(len: usize, steps: u32) -> Data {
    let x: Vec<u64> = (1..=len as u64).map(|i| step(i) >> 40).collect();
    let (text, map) =
        (x.iter().map(|v| format!("{v},{v}\n")).collect(), (0..).zip(x.iter().copied()).collect());
    Data { y: vec![0; len], x, text, map, steps }
}

fn main() {
    let [micros] = race(3, |_| _ = black_box(work::<true>(black_box(1), black_box(1000))));
    let steps = (1000.0 * WORK_MICROS / micros) as u32;
    let mut table = Table::new("time over plain", ["a trivial body", &format!("{WORK_MICROS} µs of work")]);
    for (name, bodies) in kernels().into_iter().filter(|(name, _)| is_wanted(name)) {
        let cells = bodies.into_iter().zip(LENGTHS).map(|(contenders, len)| {
            let [expected, found] = contenders.map(|kernel| kernel(&mut data(len, steps)));
            assert_eq!(found, expected, "{name} differs from the plain loop");
            let mut data = data(len, steps);
            let [plain, batch] = race(ROUNDS, |at| _ = black_box(black_box(contenders[at])(&mut data)));
            ratio(batch / plain)
        });
        table.row(name, cells);
    }
    print!("{table}");
}
