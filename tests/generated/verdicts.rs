//! Running compiled loops on several thread counts, and judging what they print.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use crate::compiler::Compiler;
use crate::loops::Loop;

const THREAD_COUNTS: [usize; 4] = [1, 2, 3, 8];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// Every trial gives the plain result.
    Same,
    Refused,
    /// Some trial panics with a conflict, and the others give the plain result.
    Conflict,
    /// The plain loop panics in every trial.
    Broken,
}

/// The class of each loop, or how it breaks the promise.
pub fn judge(compiler: &Compiler, loops: &[Loop]) -> Vec<Result<Class, String>> {
    let (program, refused) = compiler.build(loops);
    let runs = THREAD_COUNTS.map(|threads| run(&program, threads));
    let judge_one = |number| match refused.get(&number) {
        Some(error) if error.contains("panicked") => Err(format!("the macro panics{error}")),
        Some(_) => Ok(Class::Refused),
        None => judge_trials(runs.each_ref().map(|trials| &trials[&number][..])),
    };
    (0..loops.len()).map(judge_one).collect()
}

/// What the program says of each trial of each loop.
fn run(program: &Path, threads: usize) -> BTreeMap<usize, Vec<String>> {
    let mut command = Command::new(program);
    let output =
        command.env("RAYON_NUM_THREADS", threads.to_string()).env_remove("BATCH_SERIAL").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success(),
        "{} on {threads} threads, after {:?}",
        output.status,
        printed.lines().last()
    );
    let mut trials = BTreeMap::<_, Vec<_>>::new();
    for (number, verdict) in printed.lines().map(|line| line.split_once(' ').unwrap()) {
        trials.entry(number.parse().unwrap()).or_default().push(verdict.to_owned());
    }
    trials
}

fn judge_trials(runs: [&[String]; THREAD_COUNTS.len()]) -> Result<Class, String> {
    let mut class = Class::Broken;
    for trial in 0..runs[0].len() {
        let verdicts = runs.map(|trials| trials[trial].as_str());
        class = match (verdicts.iter().all(|verdict| *verdict == verdicts[0]).then_some(verdicts[0]), class) {
            (Some("conflict"), _) => Class::Conflict,
            (Some("same"), Class::Broken) => Class::Same,
            (Some("same" | "both panic"), _) => class,
            _ => return Err(format!("trial {trial}, on {THREAD_COUNTS:?} threads: {verdicts:?}")),
        };
    }
    Ok(class)
}
