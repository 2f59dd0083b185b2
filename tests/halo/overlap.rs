//! The order of work under `hide_communication`, as a transport sees it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use batch::halo::{Domain, InProcess, Layout, Transport, shaped};
use batch::{Error, batch};

const SIDE: usize = 50;
const ALL: usize = (SIDE - 2) * SIDE * SIDE;

/// How many cells had been computed at each call, and the threads that called.
#[derive(Default)]
struct Log {
    sends: Vec<usize>,
    polls: Vec<usize>,
    callers: HashSet<ThreadId>,
}

/// Holds messages back from when the first cell is computed until the last is.
struct Slow {
    inner: InProcess,
    cells: Arc<AtomicUsize>,
    log: Arc<Mutex<Log>>,
}

impl Transport for Slow {
    fn rank(&self) -> usize {
        self.inner.rank()
    }

    fn size(&self) -> usize {
        self.inner.size()
    }

    fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error> {
        self.log.lock().unwrap().sends.push(self.cells.load(Relaxed));
        self.inner.send(to, message)
    }

    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        let (cells, mut log) = (self.cells.load(Relaxed), self.log.lock().unwrap());
        log.callers.insert(thread::current().id());
        if (1..ALL).contains(&cells) {
            log.polls.push(cells);
            return Ok(false);
        }
        self.inner.receive(from, message)
    }

    fn progress(&mut self) -> Result<bool, Error> {
        self.inner.progress()
    }
}

#[test]
fn the_boundary_is_sent_first_and_messages_are_polled_during_a_parallel_interior() {
    InProcess::run(2, |inner| {
        let (cells, log) = (Arc::new(AtomicUsize::new(0)), Arc::<Mutex<Log>>::default());
        let transport = Slow { inner, cells: Arc::clone(&cells), log: Arc::clone(&log) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let (workers, deadline) = (Mutex::new(HashSet::new()), Instant::now() + Duration::from_secs(20));
        let meet_another_thread = || {
            workers.lock().unwrap().insert(thread::current().id());
            while workers.lock().unwrap().len() < 2 && Instant::now() < deadline {
                thread::yield_now();
            }
        };
        let caller = pool.install(|| {
            let mut domain =
                Domain::new(transport, Layout::local([SIDE; 3]).periodic([true, false, false])).unwrap();
            let mut u = vec![0; SIDE.pow(3)];
            batch!(
                min_batch = 1,
                hide_communication(domain, u),
                for i in 1..SIDE - 1 {
                    for j in 0..SIDE {
                        for k in 0..SIDE {
                            if k == 0 && (4..SIDE - 4).contains(&i) {
                                meet_another_thread();
                            }
                            cells.fetch_add(1, Relaxed);
                            // The body may read the domain.
                            u[(i * SIDE + j) * SIDE + k] = domain.rank() + 1;
                        }
                    }
                }
            )
            .unwrap();
            assert_eq!((u[0], u[SIDE * SIDE]), (2 - domain.rank(), domain.rank() + 1));
            thread::current().id()
        });

        let Log { sends, polls, callers } = &*log.lock().unwrap();
        // Each of the two faces has a plane for each thread.
        assert_eq!(sends.iter().find(|&&cells| cells > 0), Some(&(2 * 3 * SIDE * SIDE)));
        assert!(polls.len() >= 5 && polls.is_sorted_by(|a, b| a < b), "{polls:?}");
        assert_eq!(*callers, HashSet::from([caller]));
        assert!(workers.lock().unwrap().len() >= 2);
    });
}

#[test]
fn walls_leave_most_of_a_stencil_to_hide_the_exchange() {
    InProcess::run(2, |inner| {
        let (cells, log) = (Arc::new(AtomicUsize::new(0)), Arc::<Mutex<Log>>::default());
        let transport = Slow { inner, cells: Arc::clone(&cells), log: Arc::clone(&log) };
        let mut domain = Domain::new(transport, Layout::local([SIDE; 3])).unwrap();
        let mut u = vec![0; SIDE.pow(3)];
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| {
            batch!(hide_communication(domain, u), {
                for i in 1..SIDE - 1 {
                    for j in 0..SIDE {
                        for k in 0..SIDE {
                            cells.fetch_add(1, Relaxed);
                            u[(i * SIDE + j) * SIDE + k] = 1;
                        }
                    }
                }
                for i in 0..SIDE {
                    for k in 0..SIDE {
                        u[i * SIDE * SIDE + k] = u[(i * SIDE + 1) * SIDE + k];
                    }
                }
            })
        })
        .unwrap();
        // One face, and two rows of each other plane.
        let early = SIDE * SIDE + (SIDE - 3) * 2 * SIDE;
        assert_eq!(log.lock().unwrap().sends.iter().find(|&&cells| cells > 0), Some(&early));
    });
}

#[test]
fn explain_says_what_cannot_overlap() {
    let text = batch::explain!(hide_communication(domain, v), {
        for i in 0..n {
            w[i] = u[i];
        }
        for i in 1..n - 1 {
            v[i] = w[key[i]];
        }
        v[0] = v[1];
    });
    let whole = "cannot overlap, and runs whole before the exchange\n  ";
    for part in [
        format!("{whole}it is not known which elements of `w` it shares with nest 2\nnest 2\n"),
        "before the exchange\n  iterations that share an element of `v` with what nest 3 runs then\n"
            .to_owned(),
        format!("nest 3\n{whole}it is a single assignment\n"),
    ] {
        assert!(text.contains(&part), "{text}");
    }
}

#[test]
fn a_branch_that_is_not_taken_evaluates_nothing() {
    let mut domain = Domain::new(InProcess::single(), Layout::local([4])).unwrap();
    let (mut u, none): (_, &[usize]) = ([0; 4], &[]);
    batch!(hide_communication(domain, u), {
        if none.is_empty() {
            for i in 1..3 {
                u[i] = i;
            }
        } else if none[0] == 1 {
            for i in 0..none[1] {
                u[i + none[2]] = 9;
            }
            u[none[3]] = 9;
        }
        u[3] = u[2] + 1;
    })
    .unwrap();
    assert_eq!(u, [0, 1, 2, 3]);
}

#[test]
fn explain_names_the_loops_that_are_cut_and_the_arrays_that_are_exchanged() {
    let text = batch::explain!(
        hide_communication(domain, f),
        for i in 1..nx {
            for j in 1..ny {
                for q in 0..9 {
                    f[i * ny + j][q] = g[i * ny + j][q];
                }
            }
        }
    );
    assert!(
        text.contains("f: written") && text.contains("cut into boundary and interior\n  i, j\n"),
        "{text}"
    );
    assert!(text.ends_with("exchanged while the interior runs\n  f\n"), "{text}");
}

#[test]
fn options_headers_and_shapes_are_evaluated_once() {
    let calls = AtomicUsize::new(0);
    let once = |value: usize| {
        calls.fetch_add(1, Relaxed);
        value
    };
    InProcess::run(2, |transport| {
        let mut domain = Domain::new(transport, Layout::local([8, 8]).periodic([true; 2])).unwrap();
        let mut u = [0; 64];
        batch!(
            min_batch = once(1),
            threads = once(2),
            hide_communication(domain, shaped(u, [once(8), 8])),
            for i in 1..once(7) {
                for j in (1..7).step_by(once(1)) {
                    u[i * 8 + j] += 1;
                }
            }
        )
        .unwrap();
        assert_eq!(u, [1; 64]);
    });
    assert_eq!(calls.into_inner(), 2 * 5);
}

#[test]
fn a_header_may_call_the_domain() {
    InProcess::run(2, |transport| {
        let mut domain = Domain::new(transport, Layout::local([6]).periodic([true])).unwrap();
        let (mut u, mut other) = ([0.0; 6], [5u8; 7]);
        batch!(
            hide_communication(domain, u),
            for i in 1..domain.update(&mut other).map_or(0, |()| 5) {
                u[i] = 1.0;
            }
        )
        .unwrap();
        assert_eq!(u, [1.0; 6]);
    });
}

#[test]
fn strides_that_interleave_without_meeting_are_taken_as_they_are_without_the_option() {
    let (mut expected, a, b) = ([0; 20], 2, 3);
    batch!(for (i, j) in batch::grid((1..4, 1..5)) {
        expected[i * a + j * b] += i * 10 + j;
    });
    InProcess::run(2, |transport| {
        let mut domain = Domain::new(transport, Layout::local([5, 6]).periodic([true; 2])).unwrap();
        let (mut u, mut packed) = ([0; 30], [0; 20]);
        batch!(
            hide_communication(domain, u),
            for (i, j) in batch::grid((1..4, 1..5)) {
                u[i * 6 + j] = 1;
                packed[i * a + j * b] += i * 10 + j;
            }
        )
        .unwrap();
        assert_eq!((u, packed), ([1; 30], expected));
    });
}
