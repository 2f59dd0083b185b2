//! Random writes to arrays. Nothing here knows whether iterations meet.

use crate::loops::Statement;
use crate::random::Random;

/// Indices of the iteration alone, some of which repeat or jump about.
const POINTS: &[&str] = &[
    "i",
    "i",
    "i",
    "i + k",
    "2 * i",
    "2 * i + 1",
    "n + 3 - i",
    "i * w",
    "i * k",
    "i << 1",
    "i * (i + 1) / 2",
    "i / 2",
    "i % 5",
    "v.table[i]",
    "triangle(i)",
    "zigzag(i)",
    "k",
];
/// Indices with a column `j`, and the range that an inner loop gives it.
const CELLS: &[(&str, &str)] = &[
    ("i * w + j", "0..w"),
    ("j + w * i", "(0..w).rev()"),
    ("i * w + j", "0..=w"),
    ("(i + 1) * (w + 2) + j + 1", "0..w"),
    ("(n + 3 - i) * w + j", "0..w"),
    ("i * w + w - 1 - j", "0..w"),
    ("3 * i + j", "0..w"),
    ("i * k + j", "0..w"),
    ("j * (n + 4) + i", "0..w"),
    ("j * n + i", "0..w"),
    ("2 * (i * w + j)", "0..w"),
    ("i + j", "0..w"),
    ("j", "i * w..(i + 1) * w"),
    ("j", "v.starts[i]..v.starts[i + 1]"),
    ("v.starts[i] + j", "0..v.lengths[i]"),
    ("triangle(i) + j", "0..=i"),
    ("zigzag(i) * w + j", "0..w"),
    ("v.table[i] * w + j", "0..w"),
];
const AXES: &[&str] = &["i", "i", "i", "i", "j", "j", "j", "i + 1", "j + 1", "k", "0", "i + j", "v.table[i]"];
const SLICES: &[&str] = &[
    "i * w..(i + 1) * w",
    "i * w..i * w + k",
    "i * w..=i * w + 2",
    "v.starts[i]..v.starts[i + 1]",
    "i..i + k",
];
const SHIFTS: &[&str] = &[" + 1", " + w", " + k", " + n", " + 7", " + 2 * n + 9"];

fn affine(random: &mut Random) -> String {
    let factors = ["1", "2", "3", "w", "k", "(w + 1)", "(2 * w)"];
    let column = random.pick(&["1", "1", "2", "w", "n", "(2 * n)"]);
    format!("i * {} + j * {column} + {}", random.pick(&factors), random.below(4))
}

/// An index that is read beside a write at `written`.
fn beside(random: &mut Random, written: &str) -> String {
    match random.below(10) {
        0..4 => written.to_owned(),
        4..7 => format!("{written}{}", random.pick(SHIFTS)),
        7 => random.pick(&["0", "k", "v.y.len() - 1"]).to_owned(),
        _ => random.pick(POINTS).to_owned(),
    }
}

/// `has_columns` says that the header binds `j`, so that no inner loop does.
pub fn statement(random: &mut Random, has_columns: bool) -> Statement {
    let (array, written, read, columns) = match random.below(10) {
        0..3 if !has_columns => {
            let index = random.pick(POINTS);
            ("v.y", format!("[{index}]"), format!("[{}]", beside(random, index)), None)
        }
        3 if !has_columns => {
            let text = format!("v.y[{}].fill(e + i as i64);", random.pick(SLICES));
            return Statement { text, option: random.percent(15).then(|| "scatter(v.y)".to_owned()) };
        }
        0..7 => {
            let (index, columns) = random.pick(CELLS);
            let index = if random.percent(25) { affine(random) } else { index.to_owned() };
            ("v.y", format!("[{index}]"), format!("[{}]", beside(random, &index)), Some(columns))
        }
        _ => {
            let written = if random.percent(50) {
                random.pick(&[["i", "j"], ["j", "i"], ["k", "i"]])
            } else {
                [random.pick(AXES), random.pick(AXES)]
            };
            let read = written.map(|axis| if random.percent(60) { axis } else { random.pick(AXES) });
            let [written, read] = [written, read].map(|[row, column]| format!("[{row}][{column}]"));
            ("v.a", written, read, Some(random.pick(&["0..w", "0..w", "0..i.min(9)", "k..w"])))
        }
    };
    let operator = random.pick(&["=", "+=", "+=", "^="]);
    let mut text = match random.percent(50) {
        true => format!("{array}{written} {operator} {array}{read} / 2 + e + i as i64;"),
        false => format!("{array}{written} {operator} e - i as i64;"),
    };
    if let Some(columns) = columns.filter(|_| !has_columns) {
        text = format!("for j in {columns} {{ {text} }}");
    }
    let option = random.pick(&["", "", "", "", "", "", "scatter", "accumulate"]);
    Statement { text, option: (!option.is_empty()).then(|| format!("{option}({array})")) }
}
