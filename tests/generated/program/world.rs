//! What the generated loops read and write.

use std::cmp::Ordering;

pub type Run = fn(&mut World) -> Result<(), usize>;

#[derive(Clone, Default, PartialEq)]
pub struct World {
    pub trial: usize,
    pub sizes: (usize, usize, usize),
    /// Small numbers with many ties.
    pub x: Vec<i64>,
    /// The same, with NaNs.
    pub gaps: Vec<f64>,
    /// In even trials `table` is a permutation, and `starts` are in order.
    pub table: Vec<usize>,
    pub starts: Vec<usize>,
    pub lengths: Vec<usize>,
    pub items: Vec<i64>,
    pub y: Vec<i64>,
    pub a: Vec<Vec<i64>>,
    pub shares: [i64; 5],
    pub bins: [i64; 4],
    pub tops: [Ranked; 2],
    pub out: Vec<i64>,
    pub sum: i64,
    pub bits: i64,
    pub best: i64,
    pub last: i64,
    pub at: usize,
    pub total: f64,
    pub least: f64,
    pub all: bool,
    pub top: Ranked,
    pub word: Word,
    pub joined: Word,
    /// The results of a loop that has variables of its own.
    pub shown: String,
}

impl World {
    pub fn new(trial: usize, sizes @ (n, w, _): (usize, usize, usize)) -> Self {
        let (len, is_tidy) = (n + w + 8, trial % 2 == 0);
        let small = |at: usize| ((at + trial) * (at + 3 * trial + 5) / 3 % 11) as i64 - 4;
        let mut lengths: Vec<_> = (0..len).map(|at| small(at).unsigned_abs() as usize % 4).collect();
        let mut starts: Vec<usize> = (0..len).map(|row| lengths[..row].iter().sum()).collect();
        if !is_tidy {
            lengths[n / 3] = 0;
            starts[n / 3] = starts[if trial % 4 == 1 { n } else { 0 }];
        }
        // In some trials the incoming value ties with the greatest or the least term, which are rare.
        let rank = [0, 9, -9][trial % 3];
        let mut x: Vec<_> = (0..len).map(small).collect();
        x[n / 4] = rank;
        Self {
            trial,
            sizes,
            gaps: x.iter().map(|&x| if x % 3 == 0 { f64::NAN } else { x as f64 }).collect(),
            x,
            table: (0..len).map(|at| if is_tidy { at ^ 1 } else { at * 5 % (n + 1) }).collect(),
            starts,
            lengths,
            items: (0..n).map(small).collect(),
            y: (0..len * (len + 16)).map(|at| at as i64 % 13).collect(),
            a: (0..len + 8).map(|row| (row as i64..).take(len + 8).collect()).collect(),
            sum: 3,
            best: rank / 2,
            at: usize::MAX,
            least: 2.0,
            all: trial % 3 != 0,
            top: Ranked(rank, usize::MAX),
            word: Word::of(5),
            joined: Word::of(7),
            ..Self::default()
        }
    }

    pub fn show(&mut self, results: impl std::fmt::Debug) {
        self.shown = format!("{results:?}");
    }

    /// Where rows of these `lengths` start, in order in every trial, and where the last of `rows` ends.
    pub fn offsets(&self, rows: usize) -> Vec<usize> {
        (0..=rows).map(|row| self.lengths[..row].iter().sum()).collect()
    }

    /// Forgets what the promise leaves open, and the NaNs, which equal nothing.
    pub fn promised(mut self, has_returned: bool) -> Self {
        self.gaps.clear();
        self.shares = [self.shares.iter().sum(), 0, 0, 0, 0];
        // `Ranked` compares ranks alone.
        self.out.extend([self.top, self.tops[0], self.tops[1]].map(|ranked| ranked.1 as i64));
        match has_returned {
            true => Self { items: Vec::new(), y: Vec::new(), a: Vec::new(), shares: [0; 5], ..self },
            false => self,
        }
    }
}

/// A rank and a label. The label does not count in comparisons, so it shows who won a tie.
#[derive(Clone, Copy, Default, Eq)]
pub struct Ranked(pub i64, pub usize);

impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

/// The hash of a sequence. Its `+` concatenates, so it is associative and does not commute.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Word {
    hash: i64,
    shift: i64,
}

impl Word {
    pub const EMPTY: Self = Self { hash: 0, shift: 1 };

    pub fn of(letter: i64) -> Self {
        Self { hash: letter, shift: 1_000_003 }
    }
}

impl std::ops::Add for Word {
    type Output = Self;

    fn add(self, later: Self) -> Self {
        Self {
            hash: self.hash.wrapping_mul(later.shift).wrapping_add(later.hash),
            shift: self.shift.wrapping_mul(later.shift),
        }
    }
}

pub fn triangle(row: usize) -> usize {
    row * (row + 1) / 2
}

/// An index helper that never repeats, and does not always rise.
pub fn zigzag(at: usize) -> usize {
    if at < 16 { at } else { at ^ 1 }
}

pub fn check(value: i64, at: usize) -> Result<(), usize> {
    if value == 3 && at > 20 { Err(at) } else { Ok(()) }
}
