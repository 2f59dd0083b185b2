//! One text, timed as a plain loop and under `batch!`.

use std::time::Instant;

use crate::ROUNDS;
use crate::timing::race;

/// The most time over the plain loop's that an option may take.
const BOUND: f64 = 1.5;

/// `twin!(table, name, size label, for size in [..], (written, inputs..) { body })` gives a table one row for each size.
///
/// The body becomes two functions of those arguments. In one of them, `batch!` stands for the plain loop.
macro_rules! twin {
    ($table:ident, $name:literal, $label:literal, for $size:pat in [$($each:expr),+], $arguments:tt $body:block) => {
        // Each size has functions of its own, so that each has a first call.
        $(if $crate::timing::is_wanted($name) {
            let $size = $each;
            twin!(@row $table, $name, $label, $arguments $body);
        })+
    };
    (@row $table:ident, $name:literal, $label:literal,
        ($written:ident: &mut $type:ty = $start:expr $(, $input:ident: $input_type:ty = $value:expr)*) $body:block
    ) => {
        #[inline(never)]
        fn plain($written: &mut $type $(, $input: $input_type)*) {
            use $crate::twin::unchanged as batch;
            $body
        }

        #[inline(never)]
        fn batched($written: &mut $type $(, $input: $input_type)*) {
            use ::batch::batch;
            $body
        }

        $(let $input: $input_type = $value;)*
        $table.row($name, &format!($label), $start, &|is_batched, written| {
            let function = if is_batched { batched } else { plain };
            function(std::hint::black_box(written) $(, std::hint::black_box($input))*)
        });
    };
}

macro_rules! unchanged {
    (local($($name:ident = $value:expr),+), $($rest:tt)+) => {{
        $(let mut $name = $value;)+
        $crate::twin::unchanged!($($rest)+)
    }};
    (state($name:ident = $elements:expr), $($rest:tt)+) => {{
        let $name = &mut $elements[0];
        $crate::twin::unchanged!($($rest)+)
    }};
    ($for_loop:expr) => { $for_loop };
    ($option:expr, $($rest:tt)+) => { $crate::twin::unchanged!($($rest)+) };
}

pub(crate) use {twin, unchanged};

#[derive(Default)]
pub struct Table {
    rows: usize,
    over_the_bound: usize,
}

impl Table {
    /// `call` runs the plain loop, or `batch!` if it gets `true`.
    pub fn row<T: Clone + PartialEq>(
        &mut self,
        name: &str,
        size: &str,
        start: T,
        call: &dyn Fn(bool, &mut T),
    ) {
        if self.rows == 0 {
            println!("\n{:64}{:>24}{:>22}", "", "time over plain", "first call, µs");
            println!(
                "{:32}{:>20}{:>12}{:>12}{:>12}{:>11}{:>11}",
                "loop", "size", "plain, µs", "one thread", "all threads", "plain", "batch!"
            );
        }
        let timed = |is_batched| {
            let (mut written, started) = (start.clone(), Instant::now());
            call(is_batched, &mut written);
            (1e6 * started.elapsed().as_secs_f64(), written)
        };
        // Both find the allocator as an earlier call has left it.
        let [_, plain_first] = [(); 2].map(|()| timed(false).0);
        let (first, mut written) = timed(true);
        let expected = timed(false).1;
        assert!(expected != start, "{name} changes nothing");
        assert!(written == expected, "{name} differs from the plain loop");

        // The two races are apart, since a loop learns its cost from its last calls.
        let mut both = || race(ROUNDS, |at| call(at == 1, &mut written));
        let [plain_again, shared] = both();
        let [plain, alone] = batch::serial(both);
        let (one, all) = (alone / plain, shared / plain_again);
        let verdict = if one.max(all) > BOUND { "  over" } else { "" };
        println!(
            "{name:32}{size:>20}{plain:12.2}{one:12.2}{all:12.2}{plain_first:11.1}{first:11.1}{verdict}"
        );
        self.rows += 1;
        self.over_the_bound += usize::from(!verdict.is_empty());
    }

    pub fn summarise(&self) {
        if self.rows > 0 {
            println!("{} of {} take over {BOUND} times the plain loop", self.over_the_bound, self.rows);
        }
    }
}
