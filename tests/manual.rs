//! The manual's compile errors are real ones.
//!
//! A `compile_fail` doctest passes on any error, and costs a run of rustc. So the manual's samples are excerpts of the
//! cases in `ui-tests`, which `tests/ui.rs` compiles, and these tests only compare text.

use std::fs;
use std::path::{Path, PathBuf};

/// A fenced block of the manual.
struct Sample {
    page: PathBuf,
    heading: String,
    tags: String,
    text: String,
}

/// A program that must not compile, and the first line of each of its errors.
struct Case {
    source: String,
    errors: Vec<String>,
}

#[test]
fn each_refused_sample_fails_as_its_heading_says() {
    let cases = cases();
    let refused = Vec::from_iter(samples().filter(|sample| sample.tags.contains("compile_fail")));
    assert!(!refused.is_empty());
    for Sample { page, heading, text, .. } in refused {
        let is_its_case = |case: &Case| {
            case.source.contains(&text) && matches!(&case.errors[..], [error] if states(&heading, error))
        };
        assert!(
            cases.iter().any(is_its_case),
            "{}: no case in ui-tests holds `{text}` and has the one error \"{heading}\"",
            page.display()
        );
    }
}

#[test]
fn each_quoted_error_is_in_a_snapshot() {
    let cases = cases();
    let quoted = Vec::from_iter(samples().filter(|sample| sample.text.starts_with("error")));
    assert!(!quoted.is_empty());
    for Sample { page, text, .. } in quoted {
        let message = text.split_once(" --> ").map_or(&*text, |(message, _)| message);
        assert!(
            cases.iter().flat_map(|case| &case.errors).any(|error| error == message),
            "{}: no case in ui-tests gives \"{message}\"",
            page.display()
        );
    }
}

/// A heading may start with a capital, where a message does not.
fn states(heading: &str, error: &str) -> bool {
    error.to_lowercase().contains(&heading.to_lowercase())
}

fn samples() -> impl Iterator<Item = Sample> {
    let pages = entries(Path::new("docs")).filter(|file| has_extension(file, "md"));
    pages.chain(["README.md".into()]).flat_map(|page| samples_of(&page))
}

fn samples_of(page: &Path) -> Vec<Sample> {
    let text = fs::read_to_string(page).unwrap();
    let (mut lines, mut heading, mut samples) = (text.lines().map(str::trim), "", Vec::new());
    while let Some(line) = lines.next() {
        if let Some(tags) = line.strip_prefix("```") {
            let block = Vec::from_iter(lines.by_ref().take_while(|&line| line != "```"));
            let text = one_line(&block.join(" "));
            samples.push(Sample { page: page.into(), heading: heading.into(), tags: tags.into(), text });
        } else if line.starts_with('#') {
            heading = line.trim_start_matches(['#', ' ']);
        }
    }
    samples
}

fn cases() -> Vec<Case> {
    let files = entries(Path::new("ui-tests")).flat_map(|topic| entries(&topic));
    Vec::from_iter(files.filter(|file| has_extension(file, "rs")).map(|file| {
        let source = one_line(&fs::read_to_string(&file).unwrap()).replace("batch::batch!", "batch!");
        let snapshot = fs::read_to_string(file.with_extension("stderr")).unwrap();
        Case {
            source,
            errors: snapshot.lines().filter(|line| line.starts_with("error")).map(one_line).collect(),
        }
    }))
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|found| found == extension)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
}
