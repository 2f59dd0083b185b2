//! Counts the words of a file, or of a text that it makes up. Lines are read and counted in order, and are cut into
//! words in parallel.
//!
//!     cargo run --release --example word_count [FILE]

mod random;
mod timing;

use std::collections::HashMap;
use std::io::{self, BufRead};

use batch::batch;

type Counts = HashMap<String, u32>;

/// The words of a line that have four letters or more, in lower case and without a plural's `s`.
fn words(line: &str) -> Vec<String> {
    let all = line.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase);
    all.filter(|word| word.chars().count() >= 4).map(|word| word.trim_end_matches('s').to_owned()).collect()
}

fn plain(reader: impl BufRead) -> io::Result<Counts> {
    let mut counts = Counts::new();
    for line in reader.lines() {
        for word in words(&line?) {
            *counts.entry(word).or_default() += 1;
        }
    }
    Ok(counts)
}

fn batched(reader: impl BufRead) -> io::Result<Counts> {
    let mut counts = Counts::new();
    batch!(
        ordered(counts),
        for line in reader.lines() {
            for word in words(&line?) {
                *counts.entry(word).or_default() += 1;
            }
        }
    );
    Ok(counts)
}

fn made_up(lines: usize) -> Vec<u8> {
    const WORDS: [&str; 12] =
        ["the", "Σε", "of", "a", "Loops", "и", "in", "loop", "to", "Ärger", "and", "потоки"];
    let mut uniform = random::uniform();
    let mut line = |_| [(); 20].map(|()| WORDS[(12.0 * uniform()) as usize]).join(" ") + "\n";
    (0..lines).map(&mut line).collect::<String>().into_bytes()
}

fn check(text: &[u8]) -> io::Result<()> {
    let (plain, batched) = timing::both(|| plain(text), || batched(text));
    let (plain, batched) = (plain?, batched?);
    assert!(plain == batched, "the counts differ");
    let mut commonest = Vec::from_iter(batched);
    commonest.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    commonest.iter().take(5).for_each(|(word, count)| println!("{count:8} {word}"));
    Ok(())
}

fn main() -> io::Result<()> {
    check(&std::env::args().nth(1).map_or_else(|| Ok(made_up(200_000)), std::fs::read)?)
}

#[test]
fn the_counts_and_the_errors_are_the_plain_ones() {
    let mut text = made_up(500);
    check(&text).unwrap();
    text.extend(b"\xff\nmore\n");
    assert_eq!(batched(&text[..]).unwrap_err().kind(), plain(&text[..]).unwrap_err().kind());
}
