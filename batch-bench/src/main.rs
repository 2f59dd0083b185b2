//! Times `batch!` against the plain loop, rayon, OpenMP, fork_union and paralight. The program builds itself for
//! each set of flags, and starts that build once for each trial.
//!
//! With `--write` it also runs every other benchmark, and writes `docs/benchmark-results.md`, which has the method.

mod builds;
mod cargo;
mod case;
mod contender;
mod machine;
mod options;
mod page;
mod pinning;
mod problem;
mod report;
mod rounds;
mod sections;
mod sparse;
#[path = "../../benches/timing/table.rs"]
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod table;
mod trial;

use std::process::ExitCode;

use case::Case;
use options::{Options, USAGE};
use report::tables;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Fallible<()> {
    match arguments {
        ["--help" | "-h"] => println!("{USAGE}"),
        ["--trial", contender, kernel, exponent, condition, is_pinned] => {
            let case =
                Case { kernel: kernel.parse()?, exponent: exponent.parse()?, condition: condition.parse()? };
            let trial = trial::run(contender.parse()?, case, is_pinned.parse()?);
            println!("{} {}", trial.figure, trial.checksum);
        }
        ["--write", rest @ ..] => page::write(rest)?,
        ["--only-builds"] => print!("{}", tables::of_builds(&builds::measure()?)),
        _ => compare(&Options::parse(arguments)?)?,
    }
    Ok(())
}

fn compare(options: &Options) -> Fallible<()> {
    let programs =
        options.flags.iter().map(|&flags| cargo::build_self(flags)).collect::<Fallible<Vec<_>>>()?;
    for (&flags, program) in options.flags.iter().zip(programs) {
        let rows = rounds::measure(&program, options)?;
        print!("## With {} flags\n\n{}", flags.name(), tables::of_rows(&rows, &options.contenders));
    }
    Ok(())
}
