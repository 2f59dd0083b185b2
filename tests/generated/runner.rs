//! Running a program of loops, and starting it again after one that hangs or crashes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

const TRIALS: usize = 10;

/// The verdict of each trial of a loop, or how the loop ended the program.
pub type Trials = Result<Vec<String>, String>;

pub fn run(program: &Path, threads: usize, mut numbers: &[usize]) -> BTreeMap<usize, Trials> {
    let mut results = BTreeMap::new();
    while !numbers.is_empty() {
        let output = Command::new(program)
            .args(numbers.iter().map(usize::to_string))
            .env("RAYON_NUM_THREADS", threads.to_string())
            .env_remove("BATCH_SERIAL")
            .output()
            .unwrap();
        let verdicts: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
        let finished = verdicts.chunks_exact(TRIALS);
        let (count, trial) = (finished.len(), finished.remainder().len());
        results.extend(numbers.iter().zip(finished).map(|(&number, trials)| (number, Ok(trials.to_vec()))));
        let reason = format!("{} ({})", String::from_utf8_lossy(&output.stderr).trim(), output.status);
        let Some((&culprit, rest)) = numbers[count..].split_first() else {
            assert!(output.status.success(), "the program fails after its last loop: {reason}");
            break;
        };
        results.insert(culprit, Err(format!("trial {trial}, on {threads} threads: {reason}")));
        numbers = rest;
    }
    results
}
