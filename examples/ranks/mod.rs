//! What the halo examples share: their command line, starting the ranks, and showing the result.

pub mod display;

use std::process::ExitCode;

use batch::Error;
use batch::halo::{InProcess, Transport};

const USAGE: &str = "\
options:
  --ranks N   run N ranks as threads of this process (default: MPI's ranks with the feature `mpi`, else 2)
  --no-hide   exchange the halos after each loop, not during it";

/// One rank's program. The flag tells whether to hide communication.
type Solve = fn(Box<dyn Transport>, bool) -> Result<(), Error>;

/// Runs `solve` on each rank, as the command line asks.
pub fn launch(solve: Solve) -> ExitCode {
    let Some((ranks, hide)) = parse(std::env::args().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let outcome: Result<(), Error> = match ranks {
        #[cfg(feature = "mpi")]
        None => under_mpi(solve, hide),
        _ => InProcess::run(ranks.unwrap_or(2), |transport| solve(Box::new(transport), hide))
            .into_iter()
            .collect(),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Option<(Option<usize>, bool)> {
    let (mut ranks, mut hide) = (None, true);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--ranks" => ranks = Some(arguments.next()?.parse().ok().filter(|&ranks| ranks > 0)?),
            "--no-hide" => hide = false,
            _ => return None,
        }
    }
    Some((ranks, hide))
}

#[cfg(feature = "mpi")]
fn under_mpi(solve: Solve, hide: bool) -> Result<(), Error> {
    use batch::halo::{Mpi, mpi};

    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("MPI starts once");
    solve(Box::new(Mpi::new(&universe.world())?), hide)
}
