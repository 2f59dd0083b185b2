//! How the types of other crates, and a user's own, enter a loop: a file for each.

pub mod accessors;
pub mod field;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "nalgebra")]
mod nalgebra;
pub mod names;
mod owned;
mod range;
mod slice;
mod source;

#[cfg(feature = "ndarray")]
#[path = "."]
mod ndarray_0_17 {
    use crate::raw::ndarray_0_17 as pointers;
    use ::ndarray as version;

    impl<T, D> crate::adapt::names::Inherent for version::ArrayRef<T, D> {}

    mod ndarray;
}

#[cfg(feature = "ndarray-0_16")]
#[path = "."]
mod ndarray_0_16 {
    use crate::raw::ndarray_0_16 as pointers;
    use ::ndarray_0_16 as version;

    impl<S: version::RawData, D> crate::adapt::names::Inherent for version::ArrayBase<S, D> {}

    #[allow(clippy::duplicate_mod, reason = "one file serves both versions")]
    mod ndarray;
}
