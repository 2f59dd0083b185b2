//! All the `unsafe` of the runtime. Each file opens with the contract that it keeps.
//!
//! | files | job |
//! |---|---|
//! | `space`, `computed`, `items`, `stream`, `table` | Give each item of a header to one thread. |
//! | `cells`, `rows`, `tabled` | Turn indices into pointers. |
//! | `arg`, `blocks`, `segments`, `footprints`, `fields`, `scatter`, `assigned`, `parts` | Lend each iteration what it owns. |
//! | `job`, `results`, `vector`, `kernel` | Run each chunk once, through pointers to the caller's stack. |
//! | `lockstep`, `strip` | Look at iterations before they run, several at once. |
//! | `at_exit` | Call the C library. It is a module of `profile`, which the others use. |
//! | `floats` | Take a value of generic code for the float that it is. |
//! | `operands`, `broadcast`, `shares` | The other ways into a loop. |
//! | `image`, `nalgebra`, `ndarray`, `dense` | Keep those contracts for other crates' arrays. |
//!
//! The traits that carry the contracts are not exported, so nothing outside this crate can implement or call them.

pub mod arg;
pub mod assigned;
pub mod blocks;
pub mod broadcast;
pub mod cells;
pub mod computed;
#[cfg(any(feature = "ndarray", feature = "ndarray-0_16"))]
pub mod dense;
pub mod fields;
pub mod floats;
pub mod footprints;
#[cfg(feature = "image")]
pub mod image;
pub mod items;
pub mod job;
pub mod kernel;
pub mod lockstep;
#[cfg(feature = "nalgebra")]
pub mod nalgebra;
pub mod operands;
pub mod parts;
pub mod results;
pub mod rows;
pub mod scatter;
pub mod segments;
pub mod shares;
pub mod space;
pub mod stream;
pub mod strip;
pub mod table;
pub mod tabled;
pub mod vector;

#[cfg(feature = "ndarray")]
#[path = "."]
pub mod ndarray_0_17 {
    use ::ndarray as version;

    /// Keeps what needs `ArrayRef`, which came with 0.17.
    macro_rules! with_array_ref {
        ($($item:tt)*) => { $($item)* };
    }
    pub(crate) use with_array_ref;

    pub mod ndarray;
}

#[cfg(feature = "ndarray-0_16")]
#[path = "."]
pub mod ndarray_0_16 {
    use ::ndarray_0_16 as version;

    /// Drops what needs `ArrayRef`, which came with 0.17.
    macro_rules! with_array_ref {
        ($($item:tt)*) => {};
    }
    pub(crate) use with_array_ref;

    #[allow(clippy::duplicate_mod, reason = "one file serves both versions")]
    pub mod ndarray;
}
