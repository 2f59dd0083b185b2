//! Runs each trial in a process of its own, with the contenders taking turns, and checks that they agree.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::case::{Case, Condition};
use crate::contender::{Contender, cpus};
use crate::options::Options;
use crate::trial::{Trial, median};
use crate::{Fallible, cargo};

/// Sums are regrouped, and gcc fuses multiplications with additions, so checksums may differ by this fraction.
const TOLERANCE: f64 = 1e-9;

/// The figures of one contender's trials on one case.
#[derive(Clone, Copy)]
pub struct Figure {
    pub median: f64,
    /// The median distance of a trial from the median, as a fraction of it.
    pub spread: f64,
}

impl Figure {
    fn of(mut trials: Vec<f64>) -> Self {
        let middle = median(&mut trials);
        let mut distances: Vec<f64> = trials.iter().map(|trial| (trial - middle).abs()).collect();
        Self { median: middle, spread: median(&mut distances) / middle }
    }
}

/// One case, with the figure of each contender that ran it.
pub struct Row {
    pub case: Case,
    pub figures: BTreeMap<Contender, Figure>,
}

impl Row {
    pub fn median(&self, contender: Contender) -> Option<f64> {
        self.figures.get(&contender).map(|figure| figure.median)
    }
}

/// Measures the chosen cases with one build of this program. A round goes through all of them, so that a
/// disturbance of a few seconds spoils one trial of each at most.
pub fn measure(program: &Path, options: &Options) -> Fallible<Vec<Row>> {
    let mut trials = vec![BTreeMap::<Contender, Vec<f64>>::new(); options.cases.len()];
    let mut checksums = vec![None; options.cases.len()];
    for round in 0..options.rounds {
        eprintln!("round {} of {}", round + 1, options.rounds);
        for (at, &case) in options.cases.iter().enumerate() {
            if is_slow(case) && round % 2 != 0 {
                continue;
            }
            let is_pinned = options.pins && case.condition.is_quiet_timing();
            let mut turns: Vec<_> =
                options.contenders.iter().copied().filter(|&it| takes_part(it, case)).collect();
            let first = round % turns.len().max(1);
            turns.rotate_left(first);
            for contender in turns {
                let Trial { figure, checksum } = trial(program, contender, case, is_pinned)?;
                let (other, expected) = *checksums[at].get_or_insert((contender, checksum));
                let agrees = (checksum - expected).abs() <= TOLERANCE * expected.abs();
                if !agrees {
                    let (name, other) = (contender.name(), other.name());
                    return Err(format!(
                        "{case}: {name} has the checksum {checksum}, and {other} {expected}"
                    )
                    .into());
                }
                trials[at].entry(contender).or_default().push(figure);
            }
        }
    }
    let figures =
        trials.into_iter().map(|row| row.into_iter().map(|(who, all)| (who, Figure::of(all))).collect());
    Ok(options.cases.iter().zip(figures).map(|(&case, figures)| Row { case, figures }).collect())
}

/// Whether a trial takes a tenth of a second or more. These run in every other round.
fn is_slow(case: Case) -> bool {
    case.exponent >= 7
        || !matches!(case.condition, Condition::Stream | Condition::Gap5us | Condition::Gap100us)
}

fn takes_part(contender: Contender, case: Case) -> bool {
    match case.condition {
        // Tuning would keep these loops serial, and so repeat the plain loop.
        Condition::Loaded | Condition::Idle => contender != Contender::RayonInPool,
        Condition::Neighbour => matches!(contender, Contender::Plain | Contender::Batch | Contender::Rayon),
        _ => true,
    }
}

fn trial(program: &Path, contender: Contender, case: Case, is_pinned: bool) -> Fallible<Trial> {
    let mut command = Command::new(program);
    command.args([
        "--trial",
        contender.name(),
        case.kernel.name(),
        &case.exponent.to_string(),
        case.condition.name(),
    ]);
    command.arg(is_pinned.to_string());
    if is_pinned && contender == Contender::OpenMp {
        command.env("OMP_PROC_BIND", "true");
    }
    let busy_threads = if case.condition == Condition::Loaded { cpus() } else { 0 };
    let output = beside_busy_threads(busy_threads, || cargo::output_of(&mut command))?;
    let (figure, checksum) = output.trim().split_once(' ').ok_or("a trial prints two numbers")?;
    Ok(Trial { figure: figure.parse()?, checksum: checksum.parse()? })
}

fn beside_busy_threads<R>(threads: usize, work: impl FnOnce() -> R) -> R {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::black_box(());
                }
            });
        }
        let result = work();
        is_done.store(true, Relaxed);
        result
    })
}
