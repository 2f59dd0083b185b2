//! The table that `BATCH_PROFILE` prints at exit.

use std::process::Command;
use std::{env, thread};

use batch::{batch, broadcast};
use test_support::{Meeting, on_pool};

const CHILD: &str = "BATCH_PROFILE_TEST_CHILD";

/// Runs some loops, and returns the line of each.
#[rustfmt::skip]
fn loops() -> [u32; 6] {
    let (mut y, mut log, meeting) = (vec![0.0; 64], Vec::new(), Meeting::of(2));
    let shared = line!() + 1;
    on_pool(2, || batch!(min_batch = 1, for _ in 0..2 { meeting.arrive() }));
    let repeated = line!() + 1;
    (0..1000).for_each(|_| batch!(threads = 1, for i in 0..4 { y[i] += 1.0 }));
    let nest = line!() + 1;
    batch::serial(|| batch!(for i in 0..8 { for j in 0..y.len() { y[i] += f64::tanh(j as f64) } }));
    let ordered = line!() + 1;
    batch::serial(|| batch!(ordered(log), for i in 0..9 { log.push(i) }));
    let fused = line!() + 1;
    broadcast!(y = y * 2.0);
    let waves = line!() + 1;
    on_pool(2, || batch!(min_batch = 1, ordered(log), for i in 0..9 { let v = y[i].exp(); log.push(v as usize) }));
    [shared, repeated, nest, ordered, fused, waves]
}

/// What a process that runs them prints. In that process it is `None`.
fn printed(switch: &str) -> Option<String> {
    if env::var_os(CHILD).is_some() {
        loops();
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child
        .args([thread::current().name().unwrap(), "--exact"])
        .envs([(CHILD, "1"), ("BATCH_PROFILE", switch)]);
    let output = child.output().unwrap();
    assert!(output.status.success());
    Some(String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_loop_has_its_line_calls_threads_and_reasons() {
    let Some(table) = printed("1") else { return };
    let [shared, repeated, nest, ordered, fused, waves] = loops().map(|line| {
        let row =
            table.split("tests/scheduling/").find(|row| row.starts_with(&format!("profile.rs:{line} ")));
        let row = row.unwrap_or_else(|| panic!("no line {line} in\n{table}"));
        let words: Vec<_> = row.split_whitespace().collect();
        ([words[1], words[3]], row)
    });
    assert_eq!(
        [shared.0, repeated.0, nest.0, ordered.0],
        [["1", "2"], ["1000", "1"], ["1", "1"], ["1", "1"]],
        "{table}"
    );
    assert_eq!(fused.0[0], "1");
    assert!(!shared.1.contains("on one thread") && repeated.1.contains("`threads`"), "{table}");
    assert!(nest.1.contains("BATCH_SERIAL") && nest.1.contains("no lanes: `tanh` is a call"), "{table}");
    assert!(ordered.1.contains("1 on one thread: `batch::serial`"), "{table}");
    assert!(waves.1.contains("`ordered` statements") && !ordered.1.contains("statements"), "{table}");
}

#[test]
fn nothing_is_printed_without_the_switch() {
    assert!(printed("0").is_none_or(|text| text.is_empty()));
}
