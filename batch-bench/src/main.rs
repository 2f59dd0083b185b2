//! Times `batch!` against the plain loop, rayon, OpenMP, fork_union and paralight. `docs/performance.md` has the
//! method. The program builds itself for each set of flags, and starts that build once for each trial.

mod builds;
mod cargo;
mod case;
mod contender;
mod options;
mod pinning;
mod problem;
mod report;
mod rounds;
mod sparse;
mod trial;

use std::process::ExitCode;

use case::Case;
use options::{Options, USAGE};
use report::{chart, table, targets};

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
        _ => compare(&Options::parse(arguments)?)?,
    }
    Ok(())
}

fn compare(options: &Options) -> Fallible<()> {
    let programs =
        options.flags.iter().map(|&flags| cargo::build_self(flags)).collect::<Fallible<Vec<_>>>()?;
    let mut verdicts = Vec::new();
    for (&flags, program) in options.flags.iter().zip(programs) {
        let rows = rounds::measure(&program, options)?;
        println!("## With {} flags\n\n{}", flags.name(), table::of_rows(&rows, &options.contenders));
        let path = cargo::scratch().join(format!("time-{}.svg", flags.name()));
        std::fs::write(&path, chart::draw(&rows, &options.contenders))?;
        eprintln!("drew {}", path.display());
        verdicts.extend(targets::of_rows(&rows, flags));
    }
    if options.times_builds {
        for (name, shapes) in [("loops", builds::SINGLE_LOOPS), ("nests", builds::NESTS)] {
            let builds = builds::measure(&shapes, options.rounds.div_ceil(3))?;
            println!("## A crate with 100 {name}\n\n{}", table::of_builds(&builds));
            verdicts.extend(targets::of_builds(name, &builds));
        }
    }
    println!("## Targets\n\n{}", table::of_verdicts(&verdicts));
    Ok(())
}
