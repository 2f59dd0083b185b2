//! The counts of a run, for each kind of loop.

use crate::kinds::Kind;
use crate::verdicts::{Class, Verdict};

/// Among fewer loops, chance alone could leave a class under its floor.
const ENOUGH_FOR_FLOORS: usize = 20;

pub struct Tally {
    pub kind: &'static Kind,
    pub verdicts: Vec<Verdict>,
}

impl Tally {
    fn count(&self, class: Class) -> usize {
        self.verdicts.iter().filter(|&verdict| *verdict == Ok(class)).count()
    }

    pub fn failures(&self) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.is_err()).count()
    }

    /// The classes that are too rare for the run to show much.
    pub fn shortfalls(&self) -> Vec<String> {
        let (name, all) = (self.kind.name, self.verdicts.len());
        let is_short = |&&(class, percent): &&(Class, usize)| {
            all >= ENOUGH_FOR_FLOORS && 100 * self.count(class) < percent * all
        };
        let describe = |&(class, _): &(Class, usize)| {
            format!("only {} of {all} `{name}` loops are {class:?}", self.count(class))
        };
        self.kind.floors.iter().filter(is_short).map(describe).collect()
    }
}

pub fn table(tallies: &[Tally]) -> String {
    let row = |name: &str, cells: Vec<String>| {
        cells.iter().fold(format!("{name:10}"), |row, cell| format!("{row}{cell:>9}")) + "\n"
    };
    let titles = ["Loops", "Failed"]
        .map(str::to_owned)
        .into_iter()
        .chain(Class::ALL.map(|class| format!("{class:?}")));
    tallies.iter().fold(row("", titles.collect()), |table, tally| {
        let counts = [tally.verdicts.len(), tally.failures()]
            .into_iter()
            .chain(Class::ALL.map(|class| tally.count(class)));
        table + &row(tally.kind.name, counts.map(|count| count.to_string()).collect())
    })
}
