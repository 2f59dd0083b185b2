//! One text, timed as a plain loop and under `batch!`.

use std::time::Instant;

use crate::ROUNDS;
use crate::timing::table::{self, digits, ratio};
use crate::timing::{has_flag, race};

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

struct Row {
    /// The option, and then what the loop does.
    name: String,
    size: String,
    plain_micros: f64,
    /// The time over the plain loop's, on one thread and on all.
    ratios: [f64; 2],
    /// The microseconds of the first call, plain and under `batch!`.
    first_calls: [f64; 2],
}

impl Row {
    fn option(&self) -> &str {
        self.name.split([' ', ',']).next().unwrap_or_default()
    }

    fn worse_ratio(&self) -> f64 {
        self.ratios[0].max(self.ratios[1])
    }
}

#[derive(Default)]
pub struct Table(Vec<Row>);

impl Table {
    /// `call` runs the plain loop, or `batch!` if it gets `true`.
    pub fn row<T: Clone + PartialEq>(
        &mut self,
        name: &str,
        size: &str,
        start: T,
        call: &dyn Fn(bool, &mut T),
    ) {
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
        self.0.push(Row {
            name: name.to_owned(),
            size: size.to_owned(),
            plain_micros: plain,
            ratios: [alone / plain, shared / plain_again],
            first_calls: [plain_first, first],
        });
    }

    pub fn print(&self) {
        print!("{}", if has_flag("--summary") { self.by_option() } else { self.by_loop() });
    }

    fn by_loop(&self) -> table::Table {
        let titles =
            ["size", "plain, µs", "one thread", "all threads", "first call: plain, µs", "`batch!`, µs"];
        let mut table = table::Table::new("time over plain", titles);
        for Row { name, size, plain_micros, ratios, first_calls } in &self.0 {
            let cells = [
                [size.clone(), digits(3, *plain_micros)],
                ratios.map(ratio),
                first_calls.map(|time| digits(3, time)),
            ];
            table.row(name, cells.concat());
        }
        table
    }

    fn by_option(&self) -> table::Table {
        let titles = ["loops", "one thread", "all threads", "the worst loop", "its plain µs"];
        let mut table = table::Table::new("time over plain", titles);
        for rows in self.0.chunk_by(|a, b| a.option() == b.option()) {
            let [one, all] = [0, 1].map(|at| {
                let ratios = || rows.iter().map(|row| row.ratios[at]);
                format!(
                    "{} to {}",
                    ratio(ratios().fold(f64::MAX, f64::min)),
                    ratio(ratios().fold(0.0, f64::max))
                )
            });
            let worst = rows
                .iter()
                .max_by(|a, b| a.worse_ratio().total_cmp(&b.worse_ratio()))
                .expect("a chunk has a row");
            let case = format!("{}, {}", worst.name, worst.size);
            table
                .row(worst.option(), [rows.len().to_string(), one, all, case, digits(2, worst.plain_micros)]);
        }
        table
    }
}
