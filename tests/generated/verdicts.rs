//! Judging what compiled loops print on several thread counts.

use std::collections::BTreeMap;

use crate::compiler::Compiler;
use crate::loops::{Leeway, Loop};
use crate::runner;

const THREAD_COUNTS: [usize; 4] = [1, 2, 3, 8];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// Every trial gives the plain result.
    Same,
    /// The same, but some trial that could be split stays on one thread.
    Serial,
    /// Both versions panic in some trials, and agree in the others.
    Panics,
    Refused,
    /// Some trial panics with a conflict, and the others give the plain result.
    Conflict,
    /// The plain loop panics in every trial.
    Broken,
}

impl Class {
    pub const ALL: [Self; 6] =
        [Self::Same, Self::Serial, Self::Panics, Self::Refused, Self::Conflict, Self::Broken];
}

/// The class of a loop, or how it fails.
pub type Verdict = Result<Class, String>;

pub fn judge(compiler: &Compiler, loops: &[Loop]) -> Vec<Verdict> {
    let (program, refused) = compiler.build(loops);
    let mut verdicts = BTreeMap::new();
    for (number, error) in refused {
        let verdict = match (error.contains("panicked"), loops[number].leeway.may_decline) {
            (true, _) => Err(format!("the macro panics{error}")),
            (false, false) => Err(format!("is refused{error}")),
            (false, true) => Ok(Class::Refused),
        };
        verdicts.insert(number, verdict);
    }
    let mut runs = vec![Vec::new(); loops.len()];
    for threads in THREAD_COUNTS {
        // A loop that has hung once is not waited for again.
        let open: Vec<_> = (0..loops.len()).filter(|number| !verdicts.contains_key(number)).collect();
        for (number, trials) in runner::run(&program, threads, &open) {
            match trials {
                Ok(trials) => runs[number].push(trials),
                Err(fault) => _ = verdicts.insert(number, Err(fault)),
            }
        }
    }
    let judge_one = |number| {
        verdicts.remove(&number).unwrap_or_else(|| judge_trials(&runs[number], loops[number].leeway))
    };
    (0..loops.len()).map(judge_one).collect()
}

/// `runs` has the trials of each thread count.
fn judge_trials(runs: &[Vec<String>], leeway: Leeway) -> Verdict {
    let mut agreed = Vec::new();
    for trial in 0..runs[0].len() {
        let verdicts: Vec<_> = runs.iter().map(|trials| excused(&trials[trial], leeway)).collect();
        let is_allowed =
            matches!((verdicts[0], leeway.may_decline), ("same" | "both panic", _) | ("conflict", true));
        if !is_allowed || verdicts.iter().any(|verdict| *verdict != verdicts[0]) {
            return Err(format!("trial {trial}, on {THREAD_COUNTS:?} threads: {verdicts:?}"));
        }
        agreed.push(verdicts[0]);
    }
    Ok(match ["conflict", "same", "both panic"].map(|verdict| agreed.contains(&verdict)) {
        [true, ..] => Class::Conflict,
        [_, false, _] => Class::Broken,
        [.., true] => Class::Panics,
        _ if runs.iter().flatten().any(|verdict| verdict == "stays on one thread") => Class::Serial,
        _ => Class::Same,
    })
}

fn excused(verdict: &str, leeway: Leeway) -> &str {
    match verdict {
        "stays on one thread" if leeway.may_stay_serial => "same",
        "calls the panic hook" if leeway.may_call_hook => "same",
        other => other,
    }
}
