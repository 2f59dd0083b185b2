//! Bodies with more exits and reductions than people write by hand, as a macro may.

use batch::batch;
use test_support::{Meeting, pool};

/// Sums by remainder in one variable each, and leaves through a different exit for each value of `stop`.
macro_rules! tally {
    ($($remainder:literal $sum:ident $last:ident)*) => {
        fn tally(stop: usize) -> (Option<usize>, Vec<(usize, usize)>) {
            let both = Meeting::of(2);
            $(let (mut $sum, mut $last) = (0, 0);)*
            let exit = 'tally: {
                batch!(min_batch = 1, schedule = even, for i in 0..180 {
                    if i % 90 == 0 {
                        both.arrive();
                    }
                    $(
                        if i % 18 == $remainder {
                            $sum += i;
                            $last = i;
                        }
                        if i == stop && stop % 18 == $remainder {
                            break 'tally Some($remainder);
                        }
                    )*
                });
                None
            };
            (exit, vec![$(($sum, $last)),*])
        }
    };
}

tally!(0 a0 b0 1 a1 b1 2 a2 b2 3 a3 b3 4 a4 b4 5 a5 b5 6 a6 b6 7 a7 b7 8 a8 b8 9 a9 b9
    10 a10 b10 11 a11 b11 12 a12 b12 13 a13 b13 14 a14 b14 15 a15 b15 16 a16 b16 17 a17 b17);

#[test]
fn each_of_many_exits_and_reductions_keeps_its_place() {
    let pool = pool(2);
    for stop in 162..=180 {
        let reached = |remainder| (remainder..=stop.min(179)).step_by(18);
        let totals = (0..18).map(|remainder| (reached(remainder).sum(), reached(remainder).last().unwrap()));
        assert_eq!(pool.install(|| tally(stop)), ((stop < 180).then_some(stop % 18), totals.collect()));
    }
}
