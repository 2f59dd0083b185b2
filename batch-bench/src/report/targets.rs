//! The project's speed targets, as ratios of figures from one run. A target without figures is left out.

use super::table::digits;
use crate::builds::Build;
use crate::cargo::Flags;
use crate::case::{Case, Condition, Kernel};
use crate::contender::Contender::{self, *};
use crate::contender::cpus;
use crate::rounds::Row;

pub struct Verdict {
    pub measure: String,
    pub target: String,
    pub measured: String,
    pub is_met: bool,
    /// The cases that miss a target which each must meet.
    pub missed_by: Vec<String>,
}

#[derive(Clone, Copy)]
enum Bound {
    AtMost(f64),
    AtLeast(f64),
}
use Bound::{AtLeast, AtMost};

impl Bound {
    /// Above one if the value misses.
    fn shortfall(self, value: f64) -> f64 {
        match self {
            AtMost(limit) => value / limit,
            AtLeast(limit) => limit / value,
        }
    }

    fn judge(self, measure: String, value: f64) -> Verdict {
        let target = match self {
            AtMost(limit) => format!("at most {limit}"),
            AtLeast(limit) => format!("at least {limit}"),
        };
        Verdict {
            measure,
            target,
            measured: digits(value),
            is_met: self.shortfall(value) <= 1.0,
            missed_by: Vec::new(),
        }
    }

    /// A bound that every case must keep.
    fn judge_each(self, measure: String, values: &[(Case, f64)]) -> Option<Verdict> {
        let &(case, worst) =
            values.iter().max_by(|a, b| self.shortfall(a.1).total_cmp(&self.shortfall(b.1)))?;
        let mut verdict = self.judge(measure, worst);
        if values.len() > 1 {
            let misses = values.iter().filter(|(_, value)| self.shortfall(*value) > 1.0);
            verdict.missed_by = misses.map(|(case, value)| format!("{case} ({value:.2})")).collect();
            let kept = values.len() - verdict.missed_by.len();
            verdict.measured = format!("{kept} of {} cases; worst {}, {case}", values.len(), digits(worst));
        }
        Some(verdict)
    }

    fn judge_mean(self, measure: String, values: &[(Case, f64)]) -> Option<Verdict> {
        let logs: f64 = values.iter().map(|(_, value)| value.ln()).sum();
        (!values.is_empty()).then(|| self.judge(measure, (logs / values.len() as f64).exp()))
    }
}

fn ratio(above: Contender, below: Contender) -> impl Fn(&Row) -> Option<f64> {
    move |row| Some(row.median(above)? / row.median(below)?)
}

fn over_best_peer(row: &Row) -> Option<f64> {
    let peers = row.figures.iter().filter(|(contender, _)| contender.is_peer());
    Some(row.median(Batch)? / peers.map(|(_, figure)| figure.median).reduce(f64::min)?)
}

pub fn of_rows(rows: &[Row], flags: Flags) -> Vec<Verdict> {
    let values = |wanted: &dyn Fn(Case) -> bool, value: &dyn Fn(&Row) -> Option<f64>| -> Vec<(Case, f64)> {
        rows.iter().filter(|row| wanted(row.case)).filter_map(|row| Some((row.case, value(row)?))).collect()
    };
    let name = |measure: &str| format!("{measure}, {} flags", flags.name());
    let each = |bound: Bound, measure: &str, values: Vec<_>| bound.judge_each(name(measure), &values);

    let is_forced = |case: Case| case.kernel == Kernel::Forced;
    let has_no_options = |case: Case| !is_forced(case) && case.condition.is_quiet_timing();
    let is_stream = |case: Case| case.condition == Condition::Stream;
    let is_mid_sized =
        |case: Case| is_stream(case) && case.kernel.is_single_loop() && (3..=5).contains(&case.exponent);
    let is_compute_bound = |case: Case| {
        is_stream(case)
            && matches!(case.kernel, Kernel::Sin | Kernel::Triangle | Kernel::Mandelbrot)
            && case.exponent >= 5
    };
    let under = |condition| move |case: Case| case.condition == condition;
    let mean_speed = |least, peer: Contender| {
        let measure = name(&format!("speed over {}, geometric mean from 1e3 to 1e5", peer.name()));
        AtLeast(least).judge_mean(measure, &values(&is_mid_sized, &ratio(peer, Batch)))
    };
    let over_plain = |row: &Row| Some((row.median(Batch)? - 10.0).max(0.0) / row.median(Plain)?);
    let percent = |row: &Row| Some(100.0 * row.median(Batch)?);
    let speed_up = format!("compute-bound and uneven loops from 1e5, speed over plain on {} CPUs", cpus());

    let mut verdicts = vec![
        each(AtMost(0.4), "forced split, time over openmp", values(&is_forced, &ratio(Batch, OpenMp))),
        each(AtMost(1.0), "forced split, time over fork_union", values(&is_forced, &ratio(Batch, ForkUnion))),
    ];
    verdicts.extend(match flags {
        Flags::Default => {
            vec![mean_speed(2.0, OpenMp), mean_speed(10.0, Rayon), mean_speed(3.0, RayonInPool)]
        }
        Flags::Native => vec![mean_speed(1.3, OpenMp)],
    });
    verdicts.extend([
        each(AtMost(1.1), "time less 10 ns over plain", values(&has_no_options, &over_plain)),
        each(AtMost(1.15), "time over the best peer", values(&has_no_options, &over_best_peer)),
        each(AtLeast(1.85), &speed_up, values(&is_compute_bound, &ratio(Plain, Batch))),
        each(
            AtMost(1.5),
            "every core busy, time over plain",
            values(&under(Condition::Loaded), &ratio(Batch, Plain)),
        ),
        each(AtMost(2.0), "a small loop every 20 ms, % of a core", values(&under(Condition::Idle), &percent)),
    ]);
    verdicts.into_iter().flatten().collect()
}

pub fn of_builds(name: &str, builds: &[Build]) -> Option<Verdict> {
    let seconds =
        |contender| builds.iter().find(|build| build.contender == contender).map(|build| build.seconds);
    Some(AtMost(1.5).judge(format!("build time of 100 {name} over rayon"), seconds(Batch)? / seconds(Rayon)?))
}
