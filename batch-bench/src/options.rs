//! The command line.

use std::str::FromStr;

use crate::Fallible;
use crate::cargo::Flags;
use crate::case::{Case, Condition, Kernel};
use crate::contender::Contender;

pub const USAGE: &str = "\
usage: cargo run --release -p batch-bench -- --write [--quick] [section..]

  Runs every benchmark, and writes docs/benchmark-results.md and its chart. With the names of sections, it measures
  only those and keeps the rest. `--quick` makes one round, whose figures mean nothing.

usage: cargo run --release -p batch-bench -- --only-builds

  Prints the build time and code size of 100 loops.

usage: cargo run --release -p batch-bench -- [options]

  Prints every timing of the comparison with other libraries.

  --kernels a,b      only these kernels
  --sizes 3,4        only these powers of ten
  --conditions a,b   only these of stream, gap-5us, gap-100us, gap-20ms, loaded, idle, neighbour
  --contenders a,b   only these contenders
  --flags a,b        default (the default), native, or both
  --rounds n         trials of each contender on each case (5; slow cases get every other one)
  --unpinned         leave it to the system where threads run
  --quick            3 rounds, back-to-back calls, up to 1e5 elements";

pub struct Options {
    pub cases: Vec<Case>,
    pub contenders: Vec<Contender>,
    pub flags: Vec<Flags>,
    pub pins: bool,
    pub rounds: usize,
}

fn list<T: FromStr<Err: ToString>>(text: &str) -> Result<Vec<T>, String> {
    text.split(',').map(|item| item.parse().map_err(|error: T::Err| error.to_string())).collect()
}

impl Options {
    pub fn parse(arguments: &[&str]) -> Fallible<Self> {
        let (mut cases, mut contenders, mut flags) =
            (Case::all(), Contender::ALL.to_vec(), vec![Flags::Default]);
        let (mut rounds, mut pins) = (5, true);
        let mut arguments = arguments.iter().copied();
        while let Some(option) = arguments.next() {
            let mut value = || arguments.next().ok_or_else(|| format!("`{option}` needs a value"));
            match option {
                "--kernels" => keep(&mut cases, &list::<Kernel>(value()?)?, |case| case.kernel),
                "--sizes" => keep(&mut cases, &list::<u32>(value()?)?, |case| case.exponent),
                "--conditions" => keep(&mut cases, &list::<Condition>(value()?)?, |case| case.condition),
                "--contenders" => contenders = list(value()?)?,
                "--flags" => flags = list(value()?)?,
                "--rounds" => rounds = value()?.parse::<std::num::NonZeroUsize>()?.get(),
                "--unpinned" => pins = false,
                "--quick" => {
                    cases.retain(|case| case.condition == Condition::Stream && case.exponent <= 5);
                    rounds = 3;
                }
                _ => return Err(format!("`{option}` is not an option\n\n{USAGE}").into()),
            }
        }
        if cases.is_empty() {
            return Err("no case passes all of these filters".into());
        }
        Ok(Self { cases, contenders, flags, pins, rounds })
    }
}

fn keep<T: PartialEq>(cases: &mut Vec<Case>, wanted: &[T], property: impl Fn(&Case) -> T) {
    cases.retain(|case| wanted.contains(&property(case)));
}
