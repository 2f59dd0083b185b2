//! Random headers. Each leaves the body a counter `i: usize` below `n + 4`, and a small `e: i64`.

use crate::random::Random;

pub struct Header {
    /// The text up to the body, with its opening braces.
    pub opening: String,
    pub depth: usize,
    /// Whether it also binds `j`, below `w`.
    pub has_columns: bool,
}

const FORWARD: &[&str] = &[".step_by(2)", ".step_by(k + 1)", ".skip(1)", ".skip(k)", ".take(n - n / 4)"];

/// Adaptors that any iterator of known length takes, in any order.
fn adaptors(random: &mut Random) -> String {
    let count = random.pick(&[0, 0, 0, 1, 1, 2]);
    (0..count).map(|_| if random.percent(35) { ".rev()" } else { random.pick(FORWARD) }).collect()
}

/// A range up to `end`. An inclusive one has no known length, so it is only reversed first.
fn range(random: &mut Random, end: &str) -> String {
    let start = random.pick(&[0, 0, 1, 2]);
    match random.below(5) {
        0 => {
            format!("({start}..={end}){}{}", random.pick(&["", ".rev()"]), random.pick(&["", ".step_by(3)"]))
        }
        1 | 2 => format!("({start}..{end}){}", adaptors(random)),
        _ => format!("{start}..{end}"),
    }
}

fn axis(random: &mut Random, end: &str) -> String {
    random.pick(&["0..$", "0..$", "1..$", "(0..$).rev()", "(0..$).step_by(2)"]).replace('$', end)
}

impl Header {
    /// One in which no two iterations have the same `i`.
    pub fn of_one_axis(random: &mut Random) -> Self {
        std::iter::repeat_with(|| Self::random(random)).find(|header| !header.has_columns).unwrap()
    }

    pub fn random(random: &mut Random) -> Self {
        let (before, after) = (adaptors(random), adaptors(random));
        let opening = match random.below(20) {
            0..8 => format!("for i in {} {{ let e = v.x[i];", range(random, "n")),
            8 | 9 => {
                let end = random.pick(&["n as u32", "n as i32", "n as u16", "n as isize"]);
                format!("for c in {} {{ let i = c as usize; let e = v.x[i];", range(random, end))
            }
            10 => {
                let ends = random.pick(&[
                    "(u8::MAX - n.min(200) as u8..=u8::MAX)",
                    "(i8::MIN..=i8::MIN + n.min(100) as i8).rev()",
                    "(i64::MAX - n as i64..=i64::MAX)",
                    "(u64::MAX - n as u64..u64::MAX).rev()",
                    "(i128::MIN..).take(n)",
                ]);
                format!("for (i, c) in {ends}{}.enumerate() {{ let e = (c % 7) as i64;", random.pick(FORWARD))
            }
            11 => format!("for (i, &e) in v.x[..n].iter(){before}.enumerate(){after} {{"),
            12 => format!("for (i, e) in (0..n){before}.zip(v.x.clone()){after} {{"),
            13 => {
                let parts = random.pick(&[
                    "chunks(2)",
                    "chunks_exact(w)",
                    "rchunks(w)",
                    "rchunks_exact(2)",
                    "windows(w)",
                ]);
                format!(
                    "for (i, c) in v.x[..n].{parts}{before}.enumerate(){after} {{ let e = c[0] - c[c.len() - 1];"
                )
            }
            14 => format!(
                "for (i, c) in v.items.iter_mut(){before}.enumerate(){after} {{ *c += i as i64; let e = *c % 7;"
            ),
            15 => format!("for (e, i) in v.x.iter().copied(){before}.zip({}) {{", range(random, "n")),
            grid => {
                let (rows, columns, depth) = (axis(random, "n"), axis(random, "w"), 1 + grid % 2);
                let loops = match depth {
                    1 => format!("for (i, j) in batch::grid(({rows}, {columns})) {{"),
                    _ => format!("for i in {rows} {{ for j in {columns} {{"),
                };
                return Self { opening: format!("{loops} let e = v.x[i + j];"), depth, has_columns: true };
            }
        };
        Self { opening, depth: 1, has_columns: false }
    }
}
