//! Times each row, and prints the tables.

use std::process::Command;
use std::time::Duration;

use crate::timing::table::{Table, digits, geometric_mean, headline, ratio, speed_headline};
use crate::timing::{has_flag, is_wanted, race};
use crate::twin::Foreign;
use crate::twin::Version::{self, Batched, Fast, Plain};

pub const ROUNDS: usize = 7;
const COLUMNS: [&str; 5] =
    ["one thread", "all threads", "`math = fast`, one thread", "over `-O3`", "fast, over `-Ofast`"];
/// The flag of the process that times the short loops with `BATCH_PROFILE=1`.
pub const PROFILED: &str = "--profiled";

/// The microseconds of the plain loop and of `batch!`.
fn both(call: &mut dyn FnMut(Version)) -> [f64; 2] {
    race(ROUNDS, |at| call([Plain, Batched][at]))
}

/// The kernels in C that have a name.
pub type Peers = Box<dyn Fn(&str) -> Vec<Foreign>>;

pub struct Nests {
    /// The word that picks all of these rows.
    part: &'static str,
    peers: Option<Peers>,
    table: Table,
    /// The ratios in each of the `COLUMNS`.
    ratios: [Vec<f64>; COLUMNS.len()],
    names: Vec<String>,
}

impl Nests {
    pub fn new(part: &'static str, peers: Option<Peers>) -> Self {
        let columns = &COLUMNS[..if peers.is_some() { 5 } else { 3 }];
        let table = Table::new("time over plain", ["size", "plain, µs"].iter().chain(columns));
        Self { part, peers, table, ratios: Default::default(), names: Vec::new() }
    }

    pub fn wants(&self, name: &str) -> bool {
        is_wanted(&format!("{} {name}", self.part))
    }

    pub fn peers(&self, name: &str) -> Vec<Foreign> {
        self.peers.as_ref().map_or_else(Vec::new, |peers| peers(name))
    }

    pub fn row(&mut self, name: &str, size: &str, call: &mut dyn FnMut(Version)) {
        // Unlike a pool of one, `serial` leaves the loop all of its planning to pay for. The races are apart,
        // since a loop learns its cost from its last calls.
        let [plain, alone, fast] = batch::serial(|| race(ROUNDS, |at| call([Plain, Batched, Fast][at])));
        let [plain_again, shared] = both(call);
        let mut ratios = vec![alone / plain, shared / plain_again, fast / plain];
        if let peers @ [_, ..] = &self.peers(name)[..] {
            let [exact, fast, o3_alone, ofast_alone, o3, ofast, _] = race(ROUNDS, |at| match at {
                0 | 1 => call([Batched, Fast][at]),
                2..6 => call(Version::Foreign(&peers[[0, 2, 1, 3][at - 2]])),
                // OpenMP's threads spin for a while.
                _ => std::thread::sleep(Duration::from_millis(10)),
            });
            ratios.extend([exact / o3.min(o3_alone), fast / ofast.min(ofast_alone)]);
        }
        let cells = [size.to_owned(), digits(2, plain)].into_iter().chain(ratios.iter().copied().map(ratio));
        self.table.join(name, cells);
        self.ratios.iter_mut().zip(ratios).for_each(|(column, ratio)| column.push(ratio));
        self.names.push(name.to_owned());
        self.names.dedup();
    }

    pub fn print(&self) {
        print!("{}", self.table);
    }

    pub fn print_with_means(mut self) {
        let filled = self.ratios.iter().filter(|column| !column.is_empty());
        let means = Vec::from_iter(filled.map(|column| geometric_mean(column)));
        if means.is_empty() {
            return;
        }
        let cells = [String::new(), String::new()].into_iter().chain(means.iter().copied().map(ratio));
        self.table.row("geometric mean", cells);
        self.print();

        let (nests, threads) = (self.names.len(), rayon::current_num_threads());
        let measures = [
            (
                0,
                format!("{nests} nests on one thread, with the plain loop's bits: geometric mean"),
                "the plain loop",
            ),
            (1, format!("The same on {threads} threads"), "the plain loop"),
            (3, format!("Those with a twin in C, on {threads} threads"), "OpenMP at `-O3`"),
            (4, "Likewise with `math = fast`".to_owned(), "OpenMP at `-Ofast -march=native`"),
        ];
        for (column, measure, other) in measures.iter().filter(|(column, ..)| *column < means.len()) {
            print!("{}", speed_headline(measure, means[*column], other));
        }
    }
}

/// Each loop's name, and the nanoseconds of the plain loop and of `batch!`.
#[derive(Default)]
pub struct Short(Vec<(String, [f64; 2])>);

impl Short {
    pub fn wants(&self, name: &str) -> bool {
        is_wanted(&format!("short {name}"))
    }

    pub fn peers(&self, _: &str) -> Vec<Foreign> {
        Vec::new()
    }

    pub fn row(&mut self, name: &str, _size: &str, call: &mut dyn FnMut(Version)) {
        self.0.push((name.to_owned(), both(call).map(|micros| (1e3 * micros).round())));
    }

    pub fn print(&self) {
        if has_flag(PROFILED) {
            return self.0.iter().for_each(|(_, [_, batched])| println!("{batched}"));
        }
        let Some(most) = self.0.iter().map(|(_, [plain, batched])| batched - plain).reduce(f64::max) else {
            return;
        };
        let mut table = Table::new("ns for a call", ["plain", "`batch!`", "with `BATCH_PROFILE=1`"]);
        for ((name, [plain, batched]), profiled) in self.0.iter().zip(profiled_times().lines()) {
            table.row(name, [&plain.to_string(), &batched.to_string(), profiled]);
        }
        let result = format!("at most {} ns more than the plain loop", most.max(0.0));
        print!("{table}{}", headline("Loops of 64 elements", &result));
    }
}

/// A line for each short loop. A process reads `BATCH_PROFILE` once, so these come from another.
fn profiled_times() -> String {
    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
    command.args(std::env::args().skip(1)).arg(PROFILED).env("BATCH_PROFILE", "1");
    let output = command.output().expect("this program starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("it prints numbers")
}
