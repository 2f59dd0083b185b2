//! What `hide_communication` costs and what it hides, for a 7-point stencil on 128³ cells for each rank.
//!
//!     cargo bench --bench halo
//!     cargo bench --features mpi --bench halo --no-run
//!     RAYON_NUM_THREADS=1 mpiexec -n 2 target/release/deps/halo-<hash> mpi
//!
//! Contenders take turns, and every time is the lower quartile of single steps, which other work on the
//! machine disturbs least.

mod timing;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use batch::halo::{Domain, Layout, Transport};
use batch::{Error, batch};
use timing::table::Table;
use timing::{each_round, has_flag, quartile};

const SIDE: usize = 128;
const ROUNDS: usize = 60;
/// Steps in one turn, after one that is not timed.
const STEPS: usize = 2;

fn main() -> Result<(), Error> {
    if has_flag("mpi") {
        return under_mpi();
    }
    let titles = [
        "loop, then `update`",
        "hidden",
        "cost",
        "delay",
        "delayed: loop, then `update`",
        "hidden",
        "delay hidden",
    ];
    let mut table = Table::new("faces sent", titles);
    for split_axes in 1..=3 {
        table.row(&(2 * split_axes).to_string(), over_echo(split_axes)?);
    }
    print!("{table}");
    Ok(())
}

fn whole(micros: f64) -> String {
    format!("{micros:.0}")
}

fn cost(plain: f64, hidden: f64) -> String {
    format!("{:+.1}%", 100.0 * (hidden / plain - 1.0))
}

/// One rank with neighbours on both sides of the first `split_axes` axes.
fn over_echo(split_axes: usize) -> Result<[String; 7], Error> {
    let is_split = [0, 1, 2].map(|axis| axis < split_axes);
    let layout =
        Layout::local([SIDE; 3]).periodic(is_split).ranks(is_split.map(|split| 1 + usize::from(split)));
    let delay_nanos = Arc::new(AtomicU64::new(0));
    let mut heat = Heat::new(Echo::new(1 << split_axes, Arc::clone(&delay_nanos)), layout)?;
    let margins = is_split.map(|split| 1 + usize::from(split));

    let mut times: [Times; 5] = Default::default();
    let [interior, plain, hidden, slow_plain, slow_hidden] = &mut times;
    for _ in each_round(ROUNDS) {
        heat.time(interior, |heat| {
            heat.compute(margins);
            Ok(())
        })?;
        delay_nanos.store(0, Relaxed);
        heat.time(plain, Heat::plain_step)?;
        heat.time(hidden, Heat::hidden_step)?;
        delay_nanos.store((interior.lower_quartile() * 1e3) as u64, Relaxed);
        heat.time(slow_plain, Heat::plain_step)?;
        heat.time(slow_hidden, Heat::hidden_step)?;
    }
    let [delay, plain, hidden, slow_plain, slow_hidden] = times.map(|times| times.lower_quartile());
    let saved = format!("{:.0}%", 100.0 * (slow_plain - slow_hidden) / delay);
    Ok([
        whole(plain),
        whole(hidden),
        cost(plain, hidden),
        whole(delay),
        whole(slow_plain),
        whole(slow_hidden),
        saved,
    ])
}

#[cfg(feature = "mpi")]
fn under_mpi() -> Result<(), Error> {
    use batch::halo::{Mpi, mpi};

    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("MPI starts once");
    let layout = Layout::local([SIDE; 3]).periodic([true, false, false]).ranks([0, 1, 1]);
    let mut heat = Heat::new(Mpi::new(&universe.world())?, layout)?;
    let mut times: [Times; 3] = Default::default();
    let [exchange, plain, hidden] = &mut times;
    for _ in each_round(ROUNDS) {
        heat.time(exchange, |heat| heat.domain.update(&mut heat.t2))?;
        heat.time(plain, Heat::plain_step)?;
        heat.time(hidden, Heat::hidden_step)?;
    }
    let [exchange, plain, hidden] = times.map(|times| times.lower_quartile());
    if heat.domain.rank() == 0 {
        let mut table =
            Table::new("µs for a step", ["`update` alone", "loop, then `update`", "hidden", "cost"]);
        let name = format!("{} ranks × {} threads", heat.domain.size(), rayon::current_num_threads());
        table.row(&name, [whole(exchange), whole(plain), whole(hidden), cost(plain, hidden)]);
        print!("{table}");
    }
    Ok(())
}

#[cfg(not(feature = "mpi"))]
fn under_mpi() -> Result<(), Error> {
    Err(Error::new(batch::ErrorKind::Communication, "this run needs `--features mpi`"))
}

/// The microseconds of each step of one contender.
#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn lower_quartile(&self) -> f64 {
        quartile(self.0.clone(), 1)
    }
}

struct Heat {
    domain: Domain<3>,
    t: Vec<f64>,
    t2: Vec<f64>,
}

impl Heat {
    /// Also checks that the two kinds of step agree.
    fn new(transport: impl Transport, layout: Layout<3>) -> Result<Self, Error> {
        let t: Vec<f64> = (0..SIDE.pow(3)).map(|cell| (cell % 1009) as f64).collect();
        let mut heat = Self { domain: Domain::new(transport, layout)?, t2: t.clone(), t };
        heat.plain_step()?;
        let expected = std::mem::replace(&mut heat.t2, heat.t.clone());
        heat.hidden_step()?;
        assert!(heat.t2 == expected, "the hidden step differs from the plain one");
        Ok(heat)
    }

    fn time(
        &mut self,
        times: &mut Times,
        step: impl Fn(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        step(self)?;
        for _ in 0..STEPS {
            std::mem::swap(&mut self.t, &mut self.t2);
            let start = Instant::now();
            step(self)?;
            times.0.push(start.elapsed().as_secs_f64() * 1e6);
        }
        Ok(())
    }

    /// The stencil alone, on the cells that lie this far inside.
    fn compute(&mut self, [mx, my, mz]: [usize; 3]) {
        let (t, t2, [nx, ny, nz]) = (&self.t[..], &mut self.t2[..], self.domain.local_shape());
        batch!(for i in mx..nx - mx {
            for j in my..ny - my {
                for k in mz..nz - mz {
                    let c = (i * ny + j) * nz + k;
                    let around =
                        t[c - ny * nz] + t[c + ny * nz] + t[c - nz] + t[c + nz] + t[c - 1] + t[c + 1];
                    t2[c] = 0.4 * t[c] + 0.1 * around;
                }
            }
        });
    }

    fn plain_step(&mut self) -> Result<(), Error> {
        self.compute([1; 3]);
        self.domain.update(&mut self.t2)
    }

    fn hidden_step(&mut self) -> Result<(), Error> {
        let (t, t2, [nx, ny, nz]) = (&self.t[..], &mut self.t2[..], self.domain.local_shape());
        batch!(
            hide_communication(self.domain, t2),
            for i in 1..nx - 1 {
                for j in 1..ny - 1 {
                    for k in 1..nz - 1 {
                        let c = (i * ny + j) * nz + k;
                        let around =
                            t[c - ny * nz] + t[c + ny * nz] + t[c - nz] + t[c + nz] + t[c - 1] + t[c + 1];
                        t2[c] = 0.4 * t[c] + 0.1 * around;
                    }
                }
            }
        )
    }
}

/// The last rank of a machine whose other ranks answer each message with its copy, after a delay. They take no
/// core, so this rank's threads have them all.
struct Echo {
    delay_nanos: Arc<AtomicU64>,
    on_the_way: Vec<VecDeque<(Instant, Vec<u8>)>>,
    spare: Vec<Vec<u8>>,
}

impl Echo {
    fn new(size: usize, delay_nanos: Arc<AtomicU64>) -> Self {
        Self { delay_nanos, on_the_way: vec![VecDeque::new(); size], spare: Vec::new() }
    }
}

impl Transport for Echo {
    fn rank(&self) -> usize {
        self.size() - 1
    }

    fn size(&self) -> usize {
        self.on_the_way.len()
    }

    fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error> {
        let mut copy = self.spare.pop().unwrap_or_default();
        message.clone_into(&mut copy);
        let arrival = Instant::now() + Duration::from_nanos(self.delay_nanos.load(Relaxed));
        self.on_the_way[to].push_back((arrival, copy));
        Ok(())
    }

    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        let queue = &mut self.on_the_way[from];
        let has_arrived = queue.front().is_some_and(|(arrival, _)| *arrival <= Instant::now());
        if let Some((_, copy)) = has_arrived.then(|| queue.pop_front()).flatten() {
            self.spare.push(std::mem::replace(message, copy));
        }
        Ok(has_arrived)
    }

    fn progress(&mut self) -> Result<bool, Error> {
        Ok(true)
    }
}
