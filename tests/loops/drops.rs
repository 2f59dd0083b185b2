//! Every owned value is dropped exactly once, however the loop ends.

use std::sync::Mutex;

use batch::batch;
use test_support::{on_each_pool, panic_message};

/// How often each token has been dropped.
#[derive(Default)]
struct Ledger(Mutex<Vec<u32>>);

struct Token<'a> {
    ledger: &'a Ledger,
    number: usize,
}

impl Ledger {
    fn token(&self) -> Token<'_> {
        let mut drops = self.0.lock().unwrap();
        drops.push(0);
        Token { ledger: self, number: drops.len() - 1 }
    }

    fn tokens(&self, count: usize) -> Vec<Token<'_>> {
        (0..count).map(|_| self.token()).collect()
    }
}

impl Clone for Token<'_> {
    fn clone(&self) -> Self {
        self.ledger.token()
    }
}

impl Drop for Token<'_> {
    fn drop(&mut self) {
        self.ledger.0.lock().unwrap()[self.number] += 1;
    }
}

/// Runs `work` with each of several iterations to stop at, and checks the books.
fn audit(work: impl Fn(&Ledger, usize) + Sync) {
    on_each_pool(|| {
        for stop in [0, 1, 29, 30, 44, 59] {
            let ledger = Ledger::default();
            work(&ledger, stop);
            let drops = ledger.0.into_inner().unwrap();
            assert!(!drops.is_empty() && drops.iter().all(|&count| count == 1), "stop {stop}: {drops:?}");
        }
    });
}

#[test]
fn items_that_adaptors_pass_over() {
    audit(|ledger, stop| {
        let (a, b, c) = (ledger.tokens(60), ledger.tokens(60), ledger.tokens(stop));
        batch!(min_batch = 1, for _token in a.into_iter().skip(stop).step_by(3).take(7).rev() {});
        batch!(min_batch = 1, for _pair in b.into_iter().zip(c) {});
    });
}

#[test]
fn items_after_a_return() {
    audit(|ledger, stop| {
        let find = || {
            batch!(
                min_batch = 1,
                for token in ledger.tokens(60) {
                    if token.number >= stop {
                        return Some(token);
                    }
                }
            );
            None
        };
        assert_eq!(find().unwrap().number, stop);
    });
}

#[test]
fn items_after_a_break() {
    audit(|ledger, stop| {
        let mut kept = Vec::new();
        batch!(
            min_batch = 1,
            for token in ledger.tokens(60) {
                if token.number == stop {
                    break;
                }
                kept.push(token);
            }
        );
        assert!(kept.iter().map(|token| token.number).eq(0..stop));
    });
}

#[test]
fn items_after_a_panic() {
    audit(|ledger, stop| {
        let (array, buffered) = ([(); 60].map(|()| ledger.token()), ledger.tokens(60).into_iter().fuse());
        panic_message(|| {
            batch!(
                min_batch = 1,
                for (token, _other) in array.into_iter().zip(batch::items(buffered)) {
                    assert!(token.number < stop);
                }
            )
        });
    });
}

#[test]
fn errors_that_lose_to_a_lower_one() {
    audit(|ledger, stop| {
        let check = |i| if i < stop { Ok(ledger.token()) } else { Err((i, ledger.token())) };
        let run = || -> Result<(), (usize, Token<'_>)> {
            batch!(
                min_batch = 1,
                for i in 0..60 {
                    check(i)?;
                }
            );
            Ok(())
        };
        assert_eq!(run().err().unwrap().0, stop);
    });
}

#[test]
fn partial_results_after_a_panic() {
    audit(|ledger, stop| {
        let (mut pushed, mut last, mut merged) = (ledger.tokens(1), None, ledger.tokens(1));
        panic_message(|| {
            batch!(
                min_batch = 1,
                reduce(merged, Vec::new(), |a, b| a.into_iter().chain(b).collect()),
                for i in 0..60 {
                    pushed.push(ledger.token());
                    last = Some(ledger.token());
                    merged.push(ledger.token());
                    assert!(i != stop);
                }
            )
        });
        drop(last);
    });
}

#[test]
fn scratch_and_overwritten_elements() {
    audit(|ledger, stop| {
        let mut slots = ledger.tokens(60);
        panic_message(|| {
            batch!(
                min_batch = 1,
                local(spare = ledger.token()),
                for i in 0..60 {
                    slots[i] = std::mem::replace(&mut spare, ledger.token());
                    assert!(i != stop);
                }
            )
        });
    });
}
