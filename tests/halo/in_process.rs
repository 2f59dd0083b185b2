//! The scenarios on in-process ranks, and what only those can show.

use std::panic::catch_unwind;
use std::sync::Mutex;

use batch::halo::{Domain, InProcess, Layout};

use crate::scenarios::{self, RANK_COUNTS, World};

fn on_every_rank_count(scenario: fn(&World<'_>)) {
    for size in RANK_COUNTS {
        scenario(&World {
            size,
            launch: &|rank| drop(InProcess::run(size, |transport| rank(Box::new(transport)))),
        });
    }
}

macro_rules! tests {
    ($($module:ident::$scenario:ident,)*) => {$(
        #[test]
        fn $scenario() {
            on_every_rank_count(scenarios::$module::$scenario);
        }
    )*};
}

scenarios::for_all!(tests);

#[test]
fn a_panic_ends_every_rank_and_keeps_its_payload() {
    for has_domain in [false, true] {
        let errors = Mutex::new(Vec::new());
        let panic = catch_unwind(|| {
            InProcess::run(4, |transport| {
                let is_culprit = batch::halo::Transport::rank(&transport) == 2;
                assert!(has_domain || !is_culprit, "the original panic");
                let failed = Domain::new(transport, Layout::local([5])).and_then(|mut domain| {
                    assert!(!is_culprit, "the original panic");
                    domain.update(&mut [0.0; 5])
                });
                errors.lock().unwrap().push(failed.unwrap_err().to_string());
                panic!("a consequence");
            })
        });
        assert_eq!(panic.unwrap_err().downcast_ref::<&str>(), Some(&"the original panic"));
        let expected = if has_domain { "rank 2 panicked" } else { "rank 2 has left" };
        let errors = errors.into_inner().unwrap();
        assert!(errors.len() == 3 && errors.iter().all(|error| error.starts_with(expected)), "{errors:?}");
    }
}

#[test]
fn a_panic_is_noticed_even_if_the_domain_outlives_its_rank() {
    let (kept, errors) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let panic = catch_unwind(|| {
        InProcess::run(3, |transport| {
            let mut domain = Domain::new(transport, Layout::local([5])).unwrap();
            if domain.rank() == 1 {
                kept.lock().unwrap().push(domain);
                panic!("the original panic");
            }
            let error = domain.update(&mut [0.0; 5]).unwrap_err();
            errors.lock().unwrap().push(error.kind());
        })
    });
    assert_eq!(panic.unwrap_err().downcast_ref::<&str>(), Some(&"the original panic"));
    assert_eq!(errors.into_inner().unwrap(), [batch::ErrorKind::Communication; 2]);
}

#[test]
#[should_panic = "at least one rank"]
fn no_ranks_is_refused() {
    InProcess::run(0, drop);
}

#[test]
fn a_domain_can_move_to_a_pool_and_be_read_by_a_loop() {
    let mut domain = Domain::new(InProcess::single(), Layout::local([4]).periodic([true])).unwrap();
    let mut u = [0, 1, 2, 0];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| domain.update(&mut u)).unwrap();
    assert_eq!(u, [2, 1, 2, 1]);
    assert_eq!(pool.join(|| domain.global_index([0]), || domain.global_index([3])), ([1], [0]));
}
