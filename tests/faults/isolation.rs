//! Running a test in a process of its own.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

const SCENARIO: &str = "BATCH_FAULT_SCENARIO";
const FINISHED: &str = "the scenario ran to its end";
pub const PATIENCE: Duration = Duration::from_secs(600);

pub fn isolated(scenario: impl FnOnce()) {
    isolated_with(&[], PATIENCE, scenario);
}

/// Starts the current test again in a child, which runs the scenario on its main thread with four in the global pool.
pub fn isolated_with(variables: &[(&str, &str)], patience: Duration, scenario: impl FnOnce()) {
    if env::var_os(SCENARIO).is_some() {
        scenario();
        return eprintln!("{FINISHED}");
    }
    let test = thread::current().name().expect("the harness names each test's thread").to_owned();
    let mut child = Command::new(env::current_exe().unwrap())
        .args([&test, "--exact", "--include-ignored", "--nocapture", "--test-threads=1"])
        .envs([(SCENARIO, "1"), ("RAYON_NUM_THREADS", "4"), ("BATCH_SERIAL", "0"), ("RUST_BACKTRACE", "0")])
        .envs(variables.iter().copied())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stderr, (sender, receiver)) = (child.stderr.take().unwrap(), mpsc::channel());
    thread::spawn(move || {
        let mut output = String::new();
        stderr.read_to_string(&mut output).unwrap();
        sender.send(output)
    });
    let Ok(output) = receiver.recv_timeout(patience) else {
        child.kill().unwrap();
        child.wait().unwrap();
        panic!("the scenario hangs");
    };
    let status = child.wait().unwrap();
    print!("{output}");
    assert!(status.success() && output.contains(FINISHED), "the scenario ended with {status}");
}
