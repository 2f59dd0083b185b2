//! The command line.

use std::str::FromStr;

use crate::Fallible;
use crate::cargo::Flags;
use crate::case::{Case, Condition, Kernel};
use crate::contender::Contender;

pub const USAGE: &str = "\
usage: cargo run --release -p batch-bench -- [options]

  --kernels a,b      only these kernels
  --sizes 3,4        only these powers of ten
  --conditions a,b   only these of stream, gap-5us, gap-100us, gap-20ms, loaded, idle, neighbour
  --contenders a,b   only these contenders
  --flags a,b        only these of default, native
  --rounds n         trials of each contender on each case (7; slow cases get a third)
  --unpinned         leave it to the system where threads run
  --quick            3 rounds, default flags, back-to-back calls, up to 1e5 elements
  --only-builds      only the build time and code size of 100 loops, which any filter leaves out";

pub struct Options {
    pub cases: Vec<Case>,
    pub contenders: Vec<Contender>,
    pub flags: Vec<Flags>,
    pub pins: bool,
    pub rounds: usize,
    pub times_builds: bool,
}

fn list<T: FromStr<Err: ToString>>(text: &str) -> Result<Vec<T>, String> {
    text.split(',').map(|item| item.parse().map_err(|error: T::Err| error.to_string())).collect()
}

impl Options {
    pub fn parse(arguments: &[&str]) -> Fallible<Self> {
        let (mut cases, mut contenders, mut flags) =
            (Case::all(), Contender::ALL.to_vec(), Flags::ALL.to_vec());
        let (mut rounds, mut pins, mut times_builds) = (7, true, arguments.is_empty());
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
                    (rounds, flags) = (3, vec![Flags::Default]);
                }
                "--only-builds" => (flags, times_builds) = (Vec::new(), true),
                _ => return Err(format!("`{option}` is not an option\n\n{USAGE}").into()),
            }
        }
        if cases.is_empty() {
            return Err("no case passes all of these filters".into());
        }
        Ok(Self { cases, contenders, flags, pins, rounds, times_builds })
    }
}

fn keep<T: PartialEq>(cases: &mut Vec<Case>, wanted: &[T], property: impl Fn(&Case) -> T) {
    cases.retain(|case| wanted.contains(&property(case)));
}
