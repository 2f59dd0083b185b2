//! A random loop, as the text of its two versions. Its variables are those of `program/world.rs`.

use std::collections::BTreeSet;

use crate::random::Random;

pub struct Statement {
    pub text: String,
    pub option: Option<String>,
}

/// What a loop may do in place of giving the plain result on several threads.
#[derive(Clone, Copy, Default)]
pub struct Leeway {
    /// Be refused, or panic with a conflict.
    pub may_decline: bool,
    pub may_stay_serial: bool,
    /// Iterations after an exit may run, and so may panic unseen.
    pub may_call_hook: bool,
}

#[derive(Default)]
pub struct Loop {
    /// The text on either side of the loop, which both versions share.
    pub before: String,
    pub after: String,
    pub options: BTreeSet<String>,
    pub text: String,
    pub leeway: Leeway,
}

const SCHEDULING: &[&str] = &["schedule = even", "schedule = stride", "schedule = dynamic", "threads = 2"];

/// Options that make even a short loop split.
pub fn scheduling(random: &mut Random) -> BTreeSet<String> {
    let mut options = BTreeSet::from([format!("min_batch = {}", random.pick(&[1, 1, 1, 3]))]);
    options.extend(random.percent(50).then(|| random.pick(SCHEDULING).to_owned()));
    options
}

impl Loop {
    pub fn parallel(&self) -> String {
        let Self { before, text, after, .. } = self;
        let options: String = self.options.iter().map(|option| format!("{option}, ")).collect();
        format!("{before} batch::batch!({options}{text}); {after}")
    }

    pub fn plain(&self) -> String {
        let Self { before, text, after, .. } = self;
        format!("let (mut scratch, share) = (Vec::<i64>::new(), &mut v.shares[0]); {before} {text} {after}")
    }
}
