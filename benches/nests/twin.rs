//! One text, compiled as a plain loop, under `batch!`, and with `math = fast`.

use crate::data::{Argument, Numbers};

/// `twin!(table, name, size label, for size in [..], (written, inputs..) { body })` gives a table one row for each size.
///
/// The body becomes a function of those arguments for each [`Version`].
macro_rules! twin {
    ($table:ident, $name:literal, $label:literal, for $size:pat in $sizes:expr,
        ($written:ident: &mut $type:ty = $start:expr $(, $input:ident: $input_type:ty = $value:expr)*) $body:block
    ) => {
        if $table.wants($name) {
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

            #[inline(never)]
            fn fast($written: &mut $type $(, $input: $input_type)*) {
                use $crate::twin::with_fast_math as batch;
                $body
            }

            for $size in $sizes {
                use $crate::data::AsArgument;
                use $crate::twin::Version;

                $(let $input: $input_type = $value;)*
                let call = |version: Version, written: &mut $type| {
                    let function = match version {
                        Version::Plain => plain,
                        Version::Batched => batched,
                        Version::Fast => fast,
                        Version::Foreign(kernel) => return kernel(&[written.as_written() $(, $input.as_argument())*]),
                    };
                    function(std::hint::black_box(written) $(, std::hint::black_box($input))*)
                };
                let mut written = $start;
                let peers = $table.peers($name);
                $crate::twin::assert_agree($name, &written, &peers, &|version, written| call(version, written));
                $table.row($name, &format!($label), &mut |version| call(version, &mut written));
            }
        }
    };
}

macro_rules! unchanged {
    ($for_loop:expr) => {
        $for_loop
    };
}

macro_rules! with_fast_math {
    ($($for_loop:tt)+) => {
        ::batch::batch!(math = fast, $($for_loop)+)
    };
}

pub(crate) use {twin, unchanged, with_fast_math};

pub type Foreign = Box<dyn Fn(&[Argument])>;

#[derive(Clone, Copy)]
pub enum Version<'a> {
    Plain,
    Batched,
    Fast,
    Foreign(&'a Foreign),
}

pub fn assert_agree<T>(name: &str, start: &T, peers: &[Foreign], call: &dyn Fn(Version, &mut T))
where
    T: Clone + Numbers,
{
    let result = |version: Version| {
        let mut written = start.clone();
        call(version, &mut written);
        written.numbers()
    };
    let expected = result(Version::Plain);
    assert!(expected != start.numbers(), "{name} changes nothing");
    assert!(result(Version::Batched) == expected, "{name} differs from the plain loop");
    assert!(batch::serial(|| result(Version::Batched)) == expected, "{name} differs on one thread");
    assert!(
        batch::serial(|| result(Version::Fast)) == result(Version::Fast),
        "{name} depends on the threads"
    );
    // Rounding decides when a point near the edge of a fractal escapes.
    for rounded in peers.iter().map(Version::Foreign).chain([Version::Fast]) {
        let error: f64 = result(rounded).iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum();
        assert!(error <= 1e-3 * expected.iter().map(|b| b.abs()).sum::<f64>(), "{name} is off by {error}");
    }
}
