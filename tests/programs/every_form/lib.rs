//! Every macro, and every kind of header, write, reduction and exit, in the least friendly crate that we can write.
//!
//! `.ci/hygiene` builds it in each edition, with the dependency renamed, and through a re-export.
//! `.ci/portable` runs it as WebAssembly, and `.ci/faults` with `panic = "abort"`.

#![forbid(unsafe_code)]
#![deny(warnings, unused, rust_2018_idioms, unreachable_pub, unused_qualifications, unused_results)]
#![deny(trivial_casts, trivial_numeric_casts, missing_docs, clippy::all, clippy::pedantic)]
#![no_implicit_prelude]

/// Names that an expansion might lean on, all meaning something else; and the one import that it needs.
macro_rules! decoys {
    () => {
        #[allow(unused_imports)]
        use crate::facade::attr::diagnostic;

        decoys!(Some None Ok Err Option Result Vec Box Clone Copy Default Iterator IntoIterator Sized Send Sync Fn);
        decoys!(std core alloc batch_runtime rayon i64 u64 str);
    };
    ($($name:ident)*) => {$(
        #[allow(dead_code, non_camel_case_types)]
        struct $name;
    )*};
}

/// `batch`, however this build reaches it.
mod facade {
    #[cfg(not(any(feature = "renamed", feature = "reexported")))]
    pub(crate) use ::batch::*;
    #[cfg(feature = "renamed")]
    pub(crate) use ::loops::*;
    #[cfg(feature = "reexported")]
    pub(crate) use ::toolkit::parallel::*;
}

mod attribute;
mod broadcasts;
mod devices;
mod exits;
mod halos;
mod headers;
mod ordered;
mod reductions;
mod writes;

/// Runs every form.
///
/// # Panics
///
/// If one gives a wrong result.
pub fn check() {
    attribute::check();
    broadcasts::check();
    devices::check();
    exits::check();
    halos::check();
    headers::check();
    ordered::check();
    reductions::check();
    writes::check();
}

#[test]
fn every_form_gives_its_result() {
    check();
}
