//! Methods that stand for accesses, and the arrays of other crates.
//!
//! ```text
//! cargo test --test arrays --features image,nalgebra,ndarray,ndarray-0_16
//! ```

#[cfg(feature = "image")]
mod images;
#[cfg(feature = "nalgebra")]
mod matrices;
mod own_arrays;
mod own_methods;
mod slices;

#[cfg(feature = "ndarray")]
#[path = "."]
mod ndarray_0_17 {
    use ndarray as version;
    mod ndarrays;
}

#[cfg(feature = "ndarray-0_16")]
#[path = "."]
mod ndarray_0_16 {
    use ::ndarray_0_16 as version;
    #[allow(clippy::duplicate_mod, reason = "one file tests both versions")]
    mod ndarrays;
}

/// Whether a header is split by position. An iterator's loop has no such space.
#[allow(unused_macros, reason = "only other crates' iterators are asked")]
macro_rules! assert_splits {
    ($header:expr) => {
        _ = batch::__private::space($header)
    };
}
#[allow(unused_imports, reason = "likewise")]
use assert_splits;
