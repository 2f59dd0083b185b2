//! Each item and each recorded value is dropped once, and few live at a time.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

use batch::batch;
use test_support::{Meeting, on_each_pool, on_pool};

#[derive(Default)]
struct Census {
    alive: AtomicIsize,
    most: AtomicIsize,
}

struct Token<'a>(&'a Census, Box<usize>);

impl Census {
    fn token(&self, number: usize) -> Token<'_> {
        self.most.fetch_max(self.alive.fetch_add(1, SeqCst) + 1, SeqCst);
        Token(self, Box::new(number))
    }
}

impl Clone for Token<'_> {
    fn clone(&self) -> Self {
        self.0.token(*self.1)
    }
}

impl Drop for Token<'_> {
    fn drop(&mut self) {
        self.0.alive.fetch_sub(1, SeqCst);
    }
}

/// The loop ends at `at`, by the way with some number, if that is `chosen`.
fn ends(way: usize, (chosen, at): (usize, usize), i: usize) -> Option<()> {
    match (chosen / 2 == way && i == at, chosen % 2) {
        (false, _) => Some(()),
        (true, 0) => None,
        (true, _) => resume_unwind(Box::new(())),
    }
}

fn however_it_ends(ways: usize, run: impl Fn(&Census, (usize, usize)) -> Option<()> + Sync) {
    on_each_pool(|| {
        for ending in (0..2 * ways).flat_map(|way| [0, 1, 37, 99, 100].map(|at| (way, at))) {
            let census = Census::default();
            let outcome = catch_unwind(AssertUnwindSafe(|| run(&census, ending)));
            assert_eq!(outcome.ok().flatten().is_some(), ending.1 == 100, "{ending:?}");
            assert_eq!(census.alive.into_inner(), 0, "{ending:?}");
        }
    });
}

#[test]
fn items_and_records_of_the_later_stage() {
    however_it_ends(2, |census, ending| {
        let (items, mut kept) = (Vec::from_iter((0..100).map(|i| census.token(i))), Vec::new());
        batch!(
            ordered(kept),
            min_batch = 1,
            for (i, item) in items.into_iter().enumerate() {
                kept.push(item.clone());
                for k in 0..3 {
                    let inner = census.token(k);
                    kept.push(inner);
                    ends(0, ending, i)?;
                }
                ends(1, ending, i + kept.len() * usize::from(kept.is_empty()))?;
                kept.push(item);
            }
        );
        Some(())
    });
}

#[test]
fn what_the_first_stage_carries() {
    however_it_ends(1, |census, ending| {
        let (mut next, mut kept) = (0.., Vec::new());
        batch!(
            ordered(next, kept),
            min_batch = 1,
            for item in (0..100).map(|i| census.token(i)) {
                let drawn = census.token(next.next()?);
                ends(0, ending, *drawn.1)?;
                let both = std::convert::identity((item, drawn));
                kept.push(both);
            }
        );
        Some(())
    });
}

#[test]
fn items_of_an_iterator_and_of_what_it_is_zipped_with() {
    however_it_ends(1, |census, ending| {
        let (owned, mut kept) = (Vec::from_iter((0..120).map(|i| census.token(i))), Vec::new());
        let made = (0..100).map(|i| census.token(i));
        batch!(
            min_batch = 1,
            for (first, second) in owned.into_iter().zip(made) {
                ends(0, ending, *first.1)?;
                kept.push(second);
            }
        );
        Some(())
    });
}

#[test]
#[cfg_attr(miri, ignore = "it is long")]
fn memory_is_bounded_by_a_wave() {
    on_pool(2, || {
        let ([items, records, inner], meeting) = ([(); 3].map(|()| Census::default()), Meeting::of(2));
        let (made, mut sum) = ((0..200_000).map(|i| items.token(i)), 0);
        batch!(
            min_batch = 1,
            for item in made {
                meeting.arrive();
                sum += *item.1;
            }
        );
        batch!(
            min_batch = 1,
            ordered(sum),
            for i in 0..200_000 {
                let record = records.token(i);
                sum -= *record.1;
            }
        );
        batch!(
            min_batch = 1,
            ordered(sum),
            for _ in 0..400 {
                for k in 0..2000 {
                    let record = inner.token(k);
                    sum += *record.1 % 2;
                }
            }
        );
        assert_eq!((sum, meeting.threads()), (400_000, 2));
        let most = [items, records, inner].map(|census| census.most.into_inner());
        assert!(
            most.iter().zip([1 << 14, 1 << 14, 1 << 16]).all(|(&most, bound)| 1 < most && most <= bound),
            "{most:?}"
        );
    });
}
