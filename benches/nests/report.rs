//! Times each row, and prints the two tables.

use crate::timing::{is_wanted, race};
use crate::twin::Version::{self, Batched, Plain};

pub const ROUNDS: usize = 7;

/// The microseconds of the plain loop and of `batch!`.
fn both(call: &mut dyn FnMut(Version)) -> [f64; 2] {
    race(ROUNDS, |at| call([Plain, Batched][at]))
}

/// Each row's name, and its time over the plain loop's on one thread and on all.
#[derive(Default)]
pub struct Nests(Vec<(String, [f64; 2])>);

impl Nests {
    pub fn wants(&self, name: &str) -> bool {
        is_wanted(name)
    }

    pub fn row(&mut self, name: &str, size: &str, call: &mut dyn FnMut(Version)) {
        if self.0.is_empty() {
            println!("\n{:60}{:>28}", "", "time of batch! over plain");
            println!(
                "{:32}{:>16}{:>12}{:>14}{:>14}",
                "nest", "size", "plain, µs", "one thread", "all threads"
            );
        }
        // Unlike a pool of one, `serial` leaves the loop all of its planning to pay for. The two races are apart,
        // since a loop learns its cost from its last calls.
        let [plain, alone] = batch::serial(|| both(call));
        let [plain_again, shared] = both(call);
        let (one, all) = (alone / plain, shared / plain_again);
        println!("{name:32}{size:>16}{plain:12.2}{one:14.2}{all:14.2}");
        self.0.push((format!("{name}, {size}"), [one, all]));
    }

    pub fn summarise(&self) {
        if self.0.is_empty() {
            return;
        }
        let [one, all] = [0, 1].map(|column| {
            (self.0.iter().map(|(_, ratios)| ratios[column].ln()).sum::<f64>() / self.0.len() as f64).exp()
        });
        println!("{:60}{one:14.2}{all:14.2}", "geometric mean");
        for (column, threads) in ["one thread", "all threads"].into_iter().enumerate() {
            let worst = self.0.iter().max_by(|a, b| a.1[column].total_cmp(&b.1[column]));
            let (name, ratios) = worst.expect("there are rows");
            println!("worst on {threads}: {:.2} ({name})", ratios[column]);
        }
    }
}

#[derive(Default)]
pub struct Short {
    rows: usize,
    over_the_bound: usize,
}

impl Short {
    pub fn wants(&self, name: &str) -> bool {
        is_wanted(&format!("short {name}"))
    }

    pub fn row(&mut self, name: &str, size: &str, call: &mut dyn FnMut(Version)) {
        if self.rows == 0 {
            println!(
                "\n{:32}{:>16}{:>12}{:>14}{:>20}",
                "short, ns", "size", "plain", "batch!", "1.1 x plain + 30"
            );
        }
        let [plain, batched] = both(call).map(|micros| 1e3 * micros);
        let bound = 1.1 * plain + 30.0;
        let verdict = if batched > bound { "  over" } else { "" };
        println!("{name:32}{size:>16}{plain:12.1}{batched:14.1}{bound:20.1}{verdict}");
        self.rows += 1;
        self.over_the_bound += usize::from(batched > bound);
    }

    pub fn summarise(&self) {
        if self.rows > 0 {
            println!("{} of {} are over the bound", self.over_the_bound, self.rows);
        }
    }
}
