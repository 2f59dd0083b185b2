//! Nests for the proofs of bounds. A rehearsal of each access sizes its array, through `program/extent.rs`.

use super::formulas::{DECLARATIONS, Scope, TYPES, cast};
use crate::loops::{Leeway, Loop, scheduling};
use crate::random::Random;

/// Headers, with the counter's type and the counter as a `usize` that starts near zero.
const OUTER: &[(&str, &str, &str)] = &[
    ("0..n", "usize", "i"),
    ("0..n", "usize", "i"),
    ("1..=n", "usize", "i"),
    ("(k..n).rev()", "usize", "i"),
    ("(1..n).step_by(3)", "usize", "i"),
    ("0..n as u32", "u32", "(i as usize)"),
    ("0..=n.min(255) as u8", "u8", "(i as usize)"),
    ("-2..n as i32", "i32", "((i + 2) as usize)"),
    ("(back..n as isize).rev()", "isize", "((i - back) as usize)"),
];
/// Inner ranges. `$o` is an outer counter, and `$w` and `$k` are sizes, all of the range's type.
const INNER: &[&str] = &[
    "0..$w",
    "0..$w",
    "0..=$w",
    "$k..$w",
    "$w..$k",
    "$w..=$k",
    "$w..$w",
    "(0..$w).rev()",
    "(1..=$w).rev()",
    "(0..$w + 4).step_by(3)",
    "(0..=$w + 3).rev().step_by(2)",
    "(0..$w + 4).step_by(w).rev()",
    "0..$o.min(12)",
    "0..=$o % 9",
    "$o..$o + $w",
    "$o + 1..14",
    "($o..=13).rev()",
    "$o / 2..$o.min(20)",
];
/// Their square is too many iterations for a second inner loop.
const LONG_INNER: &[&str] = &["0..$o", "0..=$o", "(0..$o).rev()", "(0..$o).step_by(7)"];
const SIGNED_INNER: &[&str] = &["-1..=1", "-$k..$w", "(-$w..=$k).rev()"];

/// The loops, `let`s and guards around the accesses.
struct Frame {
    header: String,
    /// From inside the header's brace to the accesses.
    opening: String,
    closing: String,
    scope: Scope,
    /// An index that no two iterations share.
    own: &'static str,
}

impl Frame {
    fn random(random: &mut Random) -> Self {
        let (range, ty, own) = random.pick(OUTER);
        let (header, scope) = (format!("for i in {range} {{"), Scope(vec![("i", ty)]));
        let mut frame = Self { header, opening: String::new(), closing: String::new(), scope, own };
        let depth = random.pick(&[0, 1, 1, 1, 1, 2]);
        for (counter, variable) in [("j", "p"), ("l", "q")].into_iter().take(depth) {
            frame.maybe_bind(random, variable);
            frame.inner_loop(random, counter, depth == 1);
        }
        frame.maybe_bind(random, "r");
        if random.percent(20) {
            let test = format!("{} {}", frame.scope.index(random), random.pick(&["> 2", "<= n", "% 2 == 0"]));
            match random.percent(50) {
                true => frame.open(&format!("if {test}")),
                false => frame.opening += &format!("if {test} {{ continue; }} "),
            }
        }
        frame
    }

    fn open(&mut self, text: &str) {
        self.opening += &format!("{text} {{ ");
        self.closing += " }";
    }

    fn maybe_bind(&mut self, random: &mut Random, name: &'static str) {
        if random.percent(35) {
            let ty = random.pick(TYPES);
            let annotation = if random.percent(30) { format!(": {ty}") } else { String::new() };
            self.opening += &format!("let {name}{annotation} = {}; ", self.scope.formula(random, ty, 1));
            self.scope.0.push((name, ty));
        }
    }

    fn inner_loop(&mut self, random: &mut Random, counter: &'static str, may_be_long: bool) {
        let ty = random.pick(TYPES);
        let ranges = match random.below(10) {
            0 | 1 if may_be_long && ty == "usize" && self.own == "i" => LONG_INNER,
            0..3 if ty.starts_with('i') => SIGNED_INNER,
            _ => INNER,
        };
        // An unsigned cast of a negative counter would make some ranges endless.
        let outer = match self.scope.0[0].1 {
            signed if signed.starts_with('i') && ty.starts_with('u') => cast(self.own, "usize", ty),
            other => cast("i", other, ty),
        };
        let range = random.pick(ranges).replace("$o", &outer).replace("-1..", &format!("-1{ty}.."));
        let range = range.replace("$w", &cast("w", "usize", ty)).replace("$k", &cast("k", "usize", ty));
        self.open(&format!("for {counter} in {range}"));
        // Twice, so that formulas favour it.
        self.scope.0.extend([(counter, ty); 2]);
    }

    /// Declares an array that fits an access, and returns the access.
    fn array(&self, random: &mut Random, name: &str, (row, column): Indices, before: &mut String) -> String {
        let Self { header, opening, closing, .. } = self;
        let (shape, access) = match &row {
            Some(row) => (random.pick(&["ragged", "rectangular"]), format!("{name}[{row}][{column}]")),
            None => ("flat", format!("{name}[{column}]")),
        };
        let rehearsal =
            format!("{header} {opening}m.note({}, {column});{closing} }}", row.unwrap_or("0".into()));
        *before += &format!(" let mut {name} = Extent::of(v.trial, |m| {rehearsal}).{shape}();");
        access
    }

    fn read(&self, random: &mut Random) -> Indices {
        let row = match random.below(10) {
            0..6 => None,
            6 | 7 => Some(self.own.to_owned()),
            _ => Some(self.scope.index(random)),
        };
        (row, self.scope.index(random))
    }

    /// The indices of a write, and whether they keep iterations apart in a way that must be accepted.
    fn write(&self, random: &mut Random) -> (Indices, bool) {
        let (own, any) = (self.own.to_owned(), self.scope.index(random));
        let inner = self.scope.0.iter().rfind(|(name, _)| ["j", "l"].contains(name));
        let inner = inner.map_or("k".to_owned(), |(name, ty)| cast(name, ty, "usize"));
        match random.below(10) {
            0 | 1 => {
                ((None, random.pick(&["$", "$ + k", "2 * $ + 1", "n + 2 - $"]).replace('$', &own)), true)
            }
            2..5 => ((Some(own), any), true),
            5 => ((Some(inner), own), true),
            6 => (
                (None, format!("{own} * {} + {inner}", random.pick(&["w", "(w + 4)", "PITCH", "16"]))),
                false,
            ),
            7 => ((None, format!("{inner} * (n + 3) + {own}")), false),
            8 => ((Some(any), own), false),
            _ => ((None, any), false),
        }
    }
}

/// The row, unless the array is flat, and the column.
type Indices = (Option<String>, String);

pub fn random(random: &mut Random) -> Loop {
    let (frame, mut before) = (Frame::random(random), DECLARATIONS.to_owned());
    let mut value = String::from("1");
    for name in ["x", "z"].into_iter().take(random.pick(&[0, 1, 1, 1, 2])) {
        let indices = frame.read(random);
        value += &format!(" + {}", frame.array(random, name, indices, &mut before));
    }
    let (statement, after, is_owned) = if value != "1" && random.percent(30) {
        (format!("v.sum += {value};"), "", true)
    } else {
        let (indices, is_owned) = frame.write(random);
        let place = frame.array(random, "y", indices, &mut before);
        let after = if place.contains("][") { "v.a = y;" } else { "v.y = y;" };
        (format!("{place} {} {value};", random.pick(&["=", "+=", "+="])), after, is_owned)
    };
    let Frame { header, opening, closing, .. } = frame;
    Loop {
        before,
        after: after.to_owned(),
        options: scheduling(random),
        text: format!("{header} meet(); {opening}{statement}{closing} }}"),
        leeway: Leeway { may_decline: !is_owned, ..Leeway::default() },
    }
}
