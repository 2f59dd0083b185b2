//! `same!({ .. })` compiles a block twice. In one copy `batch!` is the plain loop. In the other it is the real
//! macro, which runs on each pool size, as written and then split under each schedule. All must give one value.
//!
//! Each split loop also has to get a second thread. One that cannot, because it is too short or lies inside
//! another, is written `anywhere::batch!`.

use std::cell::Cell;
use std::thread::LocalKey;

use batch::__private::{Options, Schedule};

use crate::{Meeting, POOL_SIZES, on_pool};

/// The block gives one value, whether its `batch!` is the plain loop or the real macro.
#[macro_export]
macro_rules! same {
    ($body:block) => {
        $crate::twin::compare(
            &|| {
                #[allow(unused_imports)]
                use $crate::{plain as batch, twin::plain_anywhere as anywhere};
                format!("{:?}", $body)
            },
            &|| {
                #[allow(unused_imports)]
                use $crate::{split as batch, twin::split_anywhere as anywhere};
                format!("{:?}", $body)
            },
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! plain {
    (local($($name:ident = $value:expr),+), $($rest:tt)+) => {{
        $(let mut $name = $value;)+
        $crate::plain!($($rest)+)
    }};
    ($for_loop:expr) => { $for_loop };
    ($option:expr, $($rest:tt)+) => { $crate::plain!($($rest)+) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! split {
    ($($input:tt)+) => {{
        thread_local!(static HAS_MET: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
        let meeting = $crate::twin::meeting_for(&HAS_MET);
        // A thread makes its `local` values when it has been given its first iteration.
        $crate::unprobed!(local(_arrival = meeting.arrive()), $($input)+)
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! unprobed {
    ($($input:tt)+) => {
        ::batch::__private::batch_loop! { $crate::twin; min_batch = 1, $($input)+ }
    };
}

#[doc(hidden)]
pub mod plain_anywhere {
    pub use crate::plain as batch;
}

#[doc(hidden)]
pub mod split_anywhere {
    pub use crate::unprobed as batch;
}

thread_local!(static FORCED: Cell<Option<Schedule>> = const { Cell::new(None) });

/// The runtime, but for its options, so that one expansion serves every schedule.
#[doc(hidden)]
pub mod __private {
    pub use batch::__private::*;

    pub struct Options;

    impl Options {
        pub const DEFAULT: Self = Self;

        pub fn min_batch(self, iterations: usize) -> super::Options {
            let written = super::Options::DEFAULT;
            super::FORCED.get().map_or(written, |schedule| written.min_batch(iterations).schedule(schedule))
        }
    }
}

/// Only a loop's first call waits for company, since later ones may be short, as the last steps of LU are.
pub fn meeting_for(has_met: &'static LocalKey<Cell<bool>>) -> Meeting {
    let must_meet = FORCED.get().is_some() && !has_met.replace(true);
    Meeting::of(if must_meet { rayon::current_num_threads().min(2) } else { 1 })
}

/// Runs the two copies of a block.
#[track_caller]
pub fn compare(plain: &dyn Fn() -> String, batched: &(dyn Fn() -> String + Sync)) {
    let expected = plain();
    let forced = [Schedule::Auto, Schedule::Even, Schedule::Stride, Schedule::Dynamic].map(Some);
    for threads in POOL_SIZES {
        // A loop that has been measured may take another path than on its first call.
        let schedules = forced.into_iter().chain([None; 3]);
        let run = |schedule| {
            FORCED.set(schedule);
            (schedule, batched())
        };
        for (schedule, result) in on_pool(threads, || Vec::from_iter(schedules.map(run))) {
            assert_eq!(result, expected, "on {threads} threads, forced to {schedule:?}");
        }
    }
}

#[test]
#[should_panic(expected = "on 2 threads")]
fn a_result_that_depends_on_the_split_is_caught() {
    same!({
        let mut counts = [0; 40];
        batch!(
            local(seen = 0),
            for i in 0..40 {
                seen += 1;
                counts[i] = seen;
            }
        );
        counts
    });
}
