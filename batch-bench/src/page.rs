//! `--write`: fills the template of the results page.
//!
//! A line `{name}` of the template becomes a *block*: measured text between two comments that bear the name. A later
//! run reads the blocks back, and so keeps those that it does not measure.

use std::collections::BTreeMap;
use std::fs;
use std::time::Instant;

use crate::sections::{self, SECTIONS, Section};
use crate::table::HEADLINE_MARKS;
use crate::{Fallible, cargo, machine};

const TEMPLATE: &str = include_str!("../results.md.in");
const MACHINE: &str = "machine";
const HEADLINE: &str = "headline";
const QUICK_WARNING: &str = "\n\n**These figures are from a run with `--quick`, and mean nothing.**";

type Blocks = BTreeMap<&'static str, String>;

fn marks(name: &str) -> [String; 2] {
    [format!("<!-- start of {name} -->\n\n"), format!("\n\n<!-- end of {name} -->")]
}

fn blocks_of(page: &str) -> Blocks {
    let block = |name| {
        let [start, end] = marks(name);
        Some((name, page.split_once(&start)?.1.split_once(&end)?.0.to_owned()))
    };
    SECTIONS.iter().map(|section| section.name).chain([MACHINE]).filter_map(block).collect()
}

/// The table of the headlines that the sections hold as comments.
fn headlines(blocks: &Blocks) -> String {
    let [start, end] = HEADLINE_MARKS;
    let mut table = String::from("| measure | result | section |\n|---|---|---|");
    for Section { name, .. } in SECTIONS {
        let lines = blocks.get(name).into_iter().flat_map(|block| block.lines());
        for cells in lines.filter_map(|line| line.strip_prefix(start)?.strip_suffix(end)) {
            table += &format!("\n| {cells} | [{}](#{name}) |", name.replace('-', " "));
        }
    }
    table
}

/// The text without the padding that lines up its tables in a terminal.
fn unpadded(text: &str) -> String {
    let cell = |cell: &str| match cell.trim() {
        rule if rule.starts_with("--") => format!(" --{} ", &rule[rule.len() - 1..]),
        cell => format!(" {cell} "),
    };
    let line = |line: &str| match line.strip_prefix('|').and_then(|line| line.strip_suffix('|')) {
        Some(cells) => format!("|{}|", Vec::from_iter(cells.split('|').map(cell)).join("|")),
        None => line.to_owned(),
    };
    Vec::from_iter(text.trim().lines().map(line)).join("\n")
}

fn render(blocks: &Blocks) -> String {
    let fill = |line: &str| match line.strip_prefix('{').and_then(|line| line.strip_suffix('}')) {
        None => line.to_owned(),
        Some(HEADLINE) => headlines(blocks),
        Some(name) => blocks
            .get(name)
            .map_or("Not measured yet.".to_owned(), |block| marks(name).join(&unpadded(block))),
    };
    TEMPLATE.lines().map(|line| fill(line) + "\n").collect()
}

/// The sections of these names. The headline is made of the others, so its name measures nothing.
fn named(names: &[&str]) -> Fallible<Vec<Section>> {
    let find = |&name: &&str| {
        SECTIONS.into_iter().find(|section| section.name == name).ok_or_else(|| {
            let known = SECTIONS.map(|section| section.name).join(", ");
            format!("`{name}` is not one of {HEADLINE}, {known}").into()
        })
    };
    names.iter().filter(|&&name| name != HEADLINE).map(find).collect()
}

/// Measures the sections that the arguments name, or all, and writes the page after each.
pub fn write(arguments: &[&str]) -> Fallible<()> {
    let (flags, names): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|&&word| word == "--quick");
    let is_quick = !flags.is_empty();
    let path = cargo::workspace().join("docs/benchmark-results.md");
    let machine = machine::describe()? + if is_quick { QUICK_WARNING } else { "" };
    let (sections, mut blocks) = if names.is_empty() {
        (SECTIONS.to_vec(), Blocks::from([(MACHINE, machine.clone())]))
    } else {
        (named(&names)?, blocks_of(&fs::read_to_string(&path)?))
    };
    if sections.is_empty() {
        return Ok(fs::write(&path, render(&blocks))?);
    }
    if blocks.get(MACHINE) != Some(&machine) {
        let fault = "the page is from another machine or compiler, or differs in `--quick`";
        return Err(format!("{fault}; name no section, to measure all of it").into());
    }

    let started = Instant::now();
    let report = |step: &str| eprintln!("{:4} s: {step}", started.elapsed().as_secs());
    report("building");
    sections::build(&sections)?;
    for section in sections {
        report(section.name);
        blocks.insert(section.name, section.measure(is_quick)?);
        fs::write(&path, render(&blocks))?;
    }
    report(&format!("wrote {}", path.display()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_section_has_a_heading_and_is_read_back() {
        let blocks =
            Blocks::from(SECTIONS.map(|Section { name, .. }| (name, format!("| {name} |\n\n| 1 |"))));
        let page = render(&blocks);
        assert_eq!(blocks_of(&page), blocks);
        let anchors = page.to_lowercase().replace(' ', "-");
        assert!(blocks.keys().all(|name| anchors.contains(&format!("\n##-{name}\n"))));
    }

    #[test]
    fn a_headline_links_to_its_section() {
        let blocks = Blocks::from([("short-loops", crate::table::headline("A loop", "1 ns"))]);
        assert!(render(&blocks).contains("| A loop | 1 ns | [short loops](#short-loops) |\n"));
    }
}
