//! One text, compiled as a plain loop and under `batch!`.

/// `twin!(table, name, size label, for size in [..], (written, inputs..) { body })` gives a table one row for each size.
///
/// The body becomes two functions of those arguments. In one of them, `batch!` stands for the plain loop.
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

            for $size in $sizes {
                $(let $input: $input_type = $value;)*
                let call = |version, written: &mut $type| {
                    let function = if let $crate::twin::Version::Plain = version { plain } else { batched };
                    function(std::hint::black_box(written) $(, std::hint::black_box($input))*)
                };
                let mut written = $start;
                $crate::twin::assert_agree($name, &written, &|version, written| call(version, written));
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

pub(crate) use {twin, unchanged};

#[derive(Clone, Copy)]
pub enum Version {
    Plain,
    Batched,
}

pub fn assert_agree<T: Clone + PartialEq>(name: &str, start: &T, call: &dyn Fn(Version, &mut T)) {
    let result = |version| {
        let mut written = start.clone();
        call(version, &mut written);
        written
    };
    let expected = result(Version::Plain);
    assert!(expected != *start, "{name} changes nothing");
    assert!(result(Version::Batched) == expected, "{name} differs from the plain loop");
    assert!(batch::serial(|| result(Version::Batched)) == expected, "{name} differs on one thread");
}
