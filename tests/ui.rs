//! Every compile error, each in a file of its own under `ui-tests/<topic>/`.
//!
//! ```text
//! cargo test --test ui -- mistake trybuild=captures/                       one topic
//! TRYBUILD=overwrite cargo test --test ui -- mistake trybuild=captures/    rewrite its snapshots
//! ```
//!
//! `mistake` selects the test, since cargo's harness takes the last word for a filter too.
//!
//! rustc words and lays out its messages differently in each release. So the whole text is compared only on the
//! release that the snapshots came from. On any other, each case must fail, with the macros' own messages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Change this when you rewrite all the snapshots with another compiler.
const SNAPSHOT_RELEASE: &str = "1.95.";
/// Names the folder of cases, in the process that checks copies of them.
const CASES: &str = "BATCH_UI_CASES";

#[test]
fn each_mistake_gives_its_error() {
    let cases = env::var(CASES).ok().or_else(|| compares_whole_text().then(|| "ui-tests".to_owned()));
    match cases {
        Some(cases) => trybuild::TestCases::new().compile_fail(format!("{cases}/*/*.rs")),
        None => check_copies(),
    }
}

/// `BATCH_UI_ANY_RELEASE=1` tries the check for other releases on this one.
fn compares_whole_text() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = Command::new(rustc).arg("--version").output().expect("rustc should run").stdout;
    let is_same_release = version.starts_with(format!("rustc {SNAPSHOT_RELEASE}").as_bytes());
    env::var_os("TRYBUILD").is_some() || (is_same_release && env::var_os("BATCH_UI_ANY_RELEASE").is_none())
}

/// Has trybuild write new snapshots for copies of the cases. It still fails if a case compiles.
fn check_copies() {
    let (originals, copies) =
        (Path::new("ui-tests"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui-tests"));
    if copies.exists() {
        fs::remove_dir_all(&copies).unwrap();
    }
    let cases = Vec::from_iter(
        entries(originals)
            .flat_map(|topic| entries(&topic))
            .filter(|file| file.extension().is_some_and(|kind| kind == "rs")),
    );
    let copy_of = |case: &Path| copies.join(case.strip_prefix(originals).unwrap());
    for case in &cases {
        fs::create_dir_all(copy_of(case).parent().unwrap()).unwrap();
        fs::copy(case, copy_of(case)).unwrap();
    }

    let mut this_test = Command::new(env::current_exe().unwrap());
    let run = this_test
        .args(env::args_os().skip(1))
        .env(CASES, &copies)
        .env("TRYBUILD", "overwrite")
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));

    let mut checked = 0;
    for case in &cases {
        // A filter leaves some cases out.
        let Ok(actual) = fs::read_to_string(copy_of(case).with_extension("stderr")) else { continue };
        let expected = fs::read_to_string(case.with_extension("stderr")).unwrap();
        for message in expected.lines().filter(|line| is_from_a_macro(line)) {
            assert!(
                actual.contains(message),
                "{} should give\n{message}\nbut gives\n{actual}",
                case.display()
            );
        }
        checked += 1;
    }
    assert!(checked > 0, "no case was run");
}

/// rustc's own errors have a number, or no remedy after a semicolon.
fn is_from_a_macro(line: &str) -> bool {
    line.starts_with("error: ") && line.contains("; ")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
}
