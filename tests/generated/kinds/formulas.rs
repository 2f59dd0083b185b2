//! Random integer expressions, of the operations that the proofs of bounds understand. Some wrap, and some overflow.

use crate::random::Random;

pub const TYPES: &[&str] = &["usize", "usize", "usize", "u8", "i32", "u32", "isize"];

/// What is the same in every iteration. `nests` declares those that the world lacks.
const FIXED: &[(&str, &str)] = &[
    ("w", "usize"),
    ("k", "usize"),
    ("n", "usize"),
    ("v.x.len()", "usize"),
    ("v.bins.len()", "usize"),
    ("PITCH", "usize"),
    ("BIAS", "i32"),
    ("back", "isize"),
    ("high", "u8"),
];
pub const DECLARATIONS: &str =
    "const PITCH: usize = 5; const BIAS: i32 = -2; let (back, high) = (1 - k as isize, 250 + k as u8);";

/// The variables of a nest that are in scope, with their types.
#[derive(Default)]
pub struct Scope(pub Vec<(&'static str, &'static str)>);

pub fn cast(text: &str, from: &str, to: &str) -> String {
    if from == to { text.to_owned() } else { format!("({text} as {to})") }
}

impl Scope {
    /// An expression of this type that can be a method's receiver.
    pub fn formula(&self, random: &mut Random, ty: &str, depth: usize) -> String {
        if depth == 0 {
            let (name, from) = if random.percent(85) { random.pick(&self.0) } else { random.pick(FIXED) };
            return match from == "u8" && ty != "u8" && random.percent(30) {
                true => format!("{ty}::from({name})"),
                false => cast(name, from, ty),
            };
        }
        if random.percent(20) {
            let from = random.pick(TYPES);
            return cast(&self.formula(random, from, depth), from, ty);
        }
        let (left, right) = (self.formula(random, ty, depth - 1), self.operand(random, ty, depth - 1));
        match random.below(20) {
            0..4 => format!("({left} + {right})"),
            4 => format!("({left} - {right})"),
            5 => format!("({right} - {left})"),
            6 | 7 => format!("({left} * {right})"),
            8 | 9 => format!("{left}.wrapping_{}({right})", random.pick(&["add", "sub", "mul"])),
            10 => {
                let far = random.pick(&["$::MAX", "($::MAX - 2)", "127", "100"]).replace('$', ty);
                format!("{left}.wrapping_add({far}).wrapping_{}({right})", random.pick(&["add", "sub"]))
            }
            11 => format!("({left} << {})", random.pick(&[0, 1, 1, 2, 3, 7, 31])),
            12 => format!("({left} >> {})", random.pick(&[0, 1, 1, 2, 7, 8])),
            13 => format!("({left} / {right})"),
            14 | 15 => format!("({left} % {right})"),
            16 => format!("{left}.{}({right})", random.pick(&["min", "max"])),
            17 => format!("{ty}::{}({right}, {left})", random.pick(&["min", "max"])),
            18 if ty.starts_with('i') => format!("(-{left} + {right})"),
            _ => format!("{left}.clamp({}, {right})", random.below(3)),
        }
    }

    fn operand(&self, random: &mut Random, ty: &str, depth: usize) -> String {
        match random.below(10) {
            0..4 => random.pick(&[1, 1, 2, 3, 7, 64]).to_string(),
            4..7 => {
                let (name, from) = random.pick(FIXED);
                cast(name, from, ty)
            }
            _ => self.formula(random, ty, depth),
        }
    }

    /// A `usize`, which is often brought into a small range last.
    pub fn index(&self, random: &mut Random) -> String {
        let (ty, depth) = (random.pick(TYPES), random.pick(&[0, 1, 1, 2, 2, 3]));
        let limit = random.pick(&["$", "$", "$", "$.max(0)", "$.clamp(0, 40)", "($ % 50)", "($ as u8)"]);
        let limited = limit.replace('$', &self.formula(random, ty, depth));
        cast(&limited, if limit.contains("u8") { "u8" } else { ty }, "usize")
    }
}
