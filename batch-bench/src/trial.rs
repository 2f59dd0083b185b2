//! One contender on one case: all that a child process does.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::case::{Case, Condition};
use crate::contender::{Contender, Kernels, cpus};
use crate::pinning;
use crate::problem::Problem;

/// Long enough for threads to start and settle on their cores.
const WARM_UP: Duration = Duration::from_millis(3);
/// Calls are timed in groups that take this long, so that reading the clock adds nothing.
const SAMPLE: Duration = Duration::from_micros(250);
/// The time for each setting's samples.
const SAMPLING: Duration = Duration::from_millis(3);
/// The time of a measure that must span many of the scheduler's time slices.
const LONG_SAMPLE: Duration = Duration::from_millis(120);
const IDLE_PERIOD: Duration = Duration::from_millis(20);

/// What a trial found.
#[derive(Clone, Copy)]
pub struct Trial {
    /// Nanoseconds for a call; or the share of a core when idle; or the neighbour's slowdown.
    pub figure: f64,
    pub checksum: f64,
}

pub fn run(contender: Contender, case: Case, is_pinned: bool) -> Trial {
    let mut problem = Problem::new(case);
    contender.lend(|kernels| {
        if is_pinned {
            pinning::pin(contender);
        }
        let settings = kernels.settings(case.kernel);
        let mut runner = Runner { problem: &mut problem, kernels, calls: 1 };
        runner.kernels.choose(settings - 1);
        runner.warm_up(WARM_UP);
        let figures = (0..settings).rev().map(|setting| {
            runner.kernels.choose(setting);
            (setting, runner.measure(case.condition))
        });
        let (best, figure) = figures.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a setting");
        // The checked call comes last, so that it is scheduled as the timed ones were.
        runner.kernels.choose(best);
        runner.problem.reset();
        runner.time(1);
        Trial { figure, checksum: problem.checksum() }
    })
}

pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Calls `sample` at least `least` times, and until `length` has passed.
fn samples(length: Duration, least: usize, mut sample: impl FnMut() -> f64) -> Vec<f64> {
    let (started, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < least || started.elapsed() < length {
        samples.push(sample());
    }
    samples
}

fn nanos_of(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_nanos() as f64
}

/// The time that all threads of this process have run.
fn process_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    assert_eq!(status, 0, "the process has no CPU clock");
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

struct Runner<'a> {
    problem: &'a mut Problem,
    kernels: &'a mut dyn Kernels,
    /// How many calls make a sample.
    calls: u64,
}

impl Runner<'_> {
    fn measure(&mut self, condition: Condition) -> f64 {
        match condition {
            Condition::Stream => self.back_to_back(),
            Condition::Gap5us => self.between_serial_work(Duration::from_micros(5)),
            Condition::Gap100us => self.between_serial_work(Duration::from_micros(100)),
            Condition::Gap20ms => self.between_serial_work(Duration::from_millis(20)),
            Condition::Loaded => mean(&samples(LONG_SAMPLE, 1, || self.time(self.calls))),
            Condition::Idle => self.share_of_a_core(),
            Condition::Neighbour => self.neighbour_slowdown(),
        }
    }

    /// The nanoseconds for each of this many calls.
    fn time(&mut self, calls: u64) -> f64 {
        nanos_of(|| self.problem.run(self.kernels, calls)) / calls as f64
    }

    fn warm_up(&mut self, length: Duration) {
        let mut fastest = f64::INFINITY;
        samples(length, 1, || {
            let nanos = self.time(self.calls);
            fastest = fastest.min(nanos);
            self.calls = ((SAMPLE.as_nanos() as f64 / fastest) as u64).clamp(1, 4 * self.calls);
            nanos
        });
    }

    fn back_to_back(&mut self) -> f64 {
        // Short calls get enough samples that one lost time slice does not decide the median.
        let least = if self.calls > 1 { 9 } else { 1 };
        if self.calls > 1 {
            self.warm_up(2 * SAMPLE);
        }
        median(&mut samples(SAMPLING, least, || self.time(self.calls)))
    }

    /// The median time of a call that follows a busy stretch of this thread.
    fn between_serial_work(&mut self, gap: Duration) -> f64 {
        let mut samples = samples(SAMPLING, 7, || {
            let started = Instant::now();
            while started.elapsed() < gap {}
            self.time(1)
        });
        // The first calls still follow the warm-up, which had no gaps.
        median(&mut samples[2..])
    }

    /// The CPU time of all threads over the wall time, while this thread sleeps between calls.
    fn share_of_a_core(&mut self) -> f64 {
        std::thread::sleep(IDLE_PERIOD);
        let (started, cpu_before) = (Instant::now(), process_time());
        samples(LONG_SAMPLE, 1, || {
            let nanos = self.time(1);
            std::thread::sleep(IDLE_PERIOD);
            nanos
        });
        (process_time() - cpu_before).div_duration_f64(started.elapsed())
    }

    /// The time of another thread's parallel iterator while this one makes calls, over its time on idle cores.
    /// That is taken from a serial run, since the system may keep a pool that has just started on one core.
    fn neighbour_slowdown(&mut self) -> f64 {
        let (terms, sine) = (0..200_000, |i: i32| f64::from(i).sin());
        let serial = || nanos_of(|| _ = black_box(terms.clone().map(sine).sum::<f64>()));
        let parallel = || nanos_of(|| _ = black_box(terms.clone().into_par_iter().map(sine).sum::<f64>()));
        let (alone, is_done) =
            (median(&mut samples(SAMPLING, 9, serial)) / cpus() as f64, AtomicBool::new(false));
        std::thread::scope(|scope| {
            let beside = scope
                .spawn(|| (mean(&samples(3 * LONG_SAMPLE, 1, parallel)), is_done.store(true, Relaxed)).0);
            while !is_done.load(Relaxed) {
                self.time(self.calls);
            }
            beside.join().expect("the neighbour does not panic") / alone
        })
    }
}
