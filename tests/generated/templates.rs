//! Loops made from templates, by filling holes at random.
//!
//! `@for {` opens a random loop that binds `i` and `e`. Any other `@name` is a hole, and has one value in a loop.

use crate::headers::Header;
use crate::loops::{Leeway, Loop, scheduling};
use crate::random::Random;

/// The text before the loop, the loop with any options, and the text after it.
type Parts = [&'static str; 3];

#[derive(Clone, Copy)]
pub struct Template(Parts, Leeway);

/// A loop that must be accepted, and split.
pub const fn parallel(before: &'static str, text: &'static str, after: &'static str) -> Template {
    Template(
        [before, text, after],
        Leeway { may_decline: false, may_stay_serial: false, may_call_hook: false },
    )
}

/// A loop that must be accepted, and need not be split.
pub const fn accepted(before: &'static str, text: &'static str, after: &'static str) -> Template {
    Template(
        [before, text, after],
        Leeway { may_decline: false, may_stay_serial: true, may_call_hook: false },
    )
}

/// A loop that need only never be wrong.
pub const fn doubtful(before: &'static str, text: &'static str, after: &'static str) -> Template {
    Template([before, text, after], Leeway { may_decline: true, may_stay_serial: true, may_call_hook: false })
}

pub struct Family {
    pub templates: &'static [Template],
    /// A value may have holes that come later in the list. No name may start with an earlier one.
    pub holes: &'static [(&'static str, &'static [&'static str])],
}

/// Statements that no template depends on, which change the plan around it.
const BYSTANDERS: &[&str] = &["", "", "", "v.bits ^= e;", "v.total += e as f64;", "v.out.push(e);"];

impl Family {
    pub fn random(&self, random: &mut Random) -> Loop {
        let Template(parts, leeway) = random.pick(self.templates);
        let opening = format!("{} meet(); {}", Header::of_one_axis(random).opening, random.pick(BYSTANDERS));
        let mut parts = parts.map(|part| part.replace("@for {", &opening));
        for (name, values) in self.holes {
            let value = random.pick(values);
            parts = parts.map(|part| part.replace(name, value));
        }
        // The compiler's errors are traced to loops by their line.
        let [before, text, after] = parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
        let (own_options, text) = text.split_at(text.find("for ").unwrap());
        let mut options = scheduling(random);
        options.extend(own_options.strip_suffix(", ").map(str::to_owned));
        Loop { before, after, options, text: text.to_owned(), leeway }
    }
}
