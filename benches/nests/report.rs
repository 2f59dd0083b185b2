//! Times each row, and prints the tables.

use std::time::Duration;

use crate::timing::{is_wanted, race};
use crate::twin::Foreign;
use crate::twin::Version::{self, Batched, Fast, Plain};

pub const ROUNDS: usize = 7;
const COLUMNS: [&str; 5] = ["one thread", "all threads", "fast, one", "over -O3", "fast/-Ofast"];

/// The microseconds of the plain loop and of `batch!`.
fn both(call: &mut dyn FnMut(Version)) -> [f64; 2] {
    race(ROUNDS, |at| call([Plain, Batched][at]))
}

/// The kernels in C that have a name.
pub type Peers = Box<dyn Fn(&str) -> Vec<Foreign>>;

pub struct Nests {
    peers: Peers,
    /// Each row's name, and its ratios of times.
    rows: Vec<(String, Vec<f64>)>,
}

impl Nests {
    pub fn new(peers: Peers) -> Self {
        Self { peers, rows: Vec::new() }
    }

    pub fn wants(&self, name: &str) -> bool {
        is_wanted(name)
    }

    pub fn peers(&self, name: &str) -> Vec<Foreign> {
        (self.peers)(name)
    }

    pub fn row(&mut self, name: &str, size: &str, call: &mut dyn FnMut(Version)) {
        if self.rows.is_empty() {
            println!("\ntime of batch! over the plain loop's, and on all threads over OpenMP's");
            let titles = COLUMNS.map(|title| format!("{title:>12}")).concat();
            println!("{:32}{:>16}{:>12}{titles}", "nest", "size", "plain, µs");
        }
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
        println!("{name:32}{size:>16}{plain:12.2}{}", cells(ratios.iter().copied()));
        self.rows.push((format!("{name}, {size}"), ratios));
    }

    pub fn summarise(&self) {
        let column =
            |at: usize| self.rows.iter().filter_map(move |(name, ratios)| Some((name, *ratios.get(at)?)));
        let filled = (0..COLUMNS.len()).filter(|&at| column(at).next().is_some());
        let mean =
            |at| (column(at).map(|(_, ratio)| ratio.ln()).sum::<f64>() / column(at).count() as f64).exp();
        if !self.rows.is_empty() {
            println!("{:60}{}", "geometric mean", cells(filled.clone().map(mean)));
        }
        for at in filled {
            let (name, ratio) = column(at).max_by(|a, b| a.1.total_cmp(&b.1)).expect("it is filled");
            println!("worst of `{}`: {ratio:.2} ({name})", COLUMNS[at]);
        }
    }
}

fn cells(ratios: impl Iterator<Item = f64>) -> String {
    ratios.map(|ratio| format!("{ratio:12.2}")).collect()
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

    pub fn peers(&self, _: &str) -> Vec<Foreign> {
        Vec::new()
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
