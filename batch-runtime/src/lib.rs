//! The runtime of `batch-loops`. Use it through that crate.
//!
//! A loop goes from its `space` (the header), `arg`s (what the body captures) and `reduce`rs to a `kernel`, which
//! the `schedule` cuts into chunks for a `team` of rayon's threads.

#![allow(
    rustdoc::private_intra_doc_links,
    reason = "what `__private` exports is read with its private parts"
)]

mod arg;
mod array;
mod broadcast;
mod error;
mod index;
mod int;
mod kernel;
mod nest;
mod one_error;
mod reduce;
mod run;
mod schedule;
mod space;
mod team;

pub use array::user::{Array, Coordinates};
pub use error::{Error, ErrorKind};
pub use run::{IntoShares, run};
pub use space::grid::{Grid, grid};
pub use space::owned::items;
pub use space::source::Source;
pub use team::pool::{cores, serial};

/// What the crates for halos and devices build on.
#[doc(hidden)]
pub mod __internal {
    pub use crate::index::affine::Affine;
    pub use crate::index::footprint::Footprint;
    pub use crate::index::interval::Interval;
    pub use crate::team::pool::size as pool_size;
}

/// What expansions use. The traits on which safety rests (`Space`, `Arg`, `Cells`) are not exported, so that
/// nothing outside this crate can implement them or call their methods.
#[doc(hidden)]
pub mod __private {
    pub use std::clone::Clone;
    pub use std::iter::{DoubleEndedIterator, Iterator};
    pub use std::marker::{PhantomData, Sized, Sync};
    pub use std::option::Option::{self, None, Some};
    pub use std::primitive::{bool, i64, str, usize};
    pub use std::result::Result::{Err, Ok};

    pub use crate::arg::blocks::blocks;
    pub use crate::arg::footprints::{Literals, footprints};
    pub use crate::arg::query::Answer;
    pub use crate::arg::read::{Changeable, Read, Sliced, unchanged};
    pub use crate::arg::scatter::scatter;
    pub use crate::arg::segments::{call, greatest, highest, index_type, least, lowest, segments};
    pub use crate::arg::state::State;
    pub use crate::array::apart::{apart, same_index};
    pub use crate::array::nested::inside;
    pub use crate::array::{cells, whole};
    pub use crate::broadcast::broadcast;
    pub use crate::broadcast::collect::NoArray;
    pub use crate::broadcast::operand::Place;
    pub use crate::index::access::{access, form, step};
    pub use crate::index::bounds::{Atom, Bounds, attempt, steps_between};
    pub use crate::index::expression::{Add, Cast, Div, Greatest, Least, Lit, Mul, Rem, Shl, Shr, Sub, Var};
    pub use crate::index::listed::{Entry, First, Here, Second, Unlisted};
    pub use crate::int::{DYNAMIC, Int};
    pub use crate::kernel::assemble;
    pub use crate::kernel::exit::{Exit, Exits, Flow, ask};
    pub use crate::kernel::version::limit_vectors;
    pub use crate::nest::number::{Probe, Question};
    pub use crate::nest::point::{Given, Over};
    pub use crate::nest::variables::{Counter, Inner, nest};
    pub use crate::reduce::Reducer;
    pub use crate::reduce::arithmetic::{
        Accumulator, After, Before, Compound, Difference, PrimitiveOnly, Unused,
    };
    pub use crate::reduce::copies::{Copies, Level, Tally};
    pub use crate::reduce::extreme::Admits;
    pub use crate::reduce::ordered::{BestBy, BestSoFar, Custom, Kept, Last, Pushes, assigned, skippable};
    pub use crate::reduce::primitive::{And, Max, Min, Or, Product, Sum, Xor};
    pub use crate::schedule::cutoff::Site;
    pub use crate::schedule::options::{Options, Schedule};
    pub use crate::space::adapt::{cloned, enumerate, rev, skip, step_by, take, zip};
    pub use crate::space::grid::{collapse, ticks};
    pub use crate::space::range::CounterType;
    pub use crate::space::receiver::Kind;
    pub use crate::space::slice::{chunks, windows};
    pub use crate::space::{iterations, read_only, space};

    /// The traits through which method lookup picks by type.
    pub mod methods {
        pub use crate::arg::NoRows as _;
        pub use crate::arg::blocks::OpenElements as _;
        pub use crate::arg::indexed::{NoRowToLoad as _, OtherRead as _};
        pub use crate::arg::query::OtherAnswer as _;
        pub use crate::arg::read::{AsElements as _, AsItself as _};
        pub use crate::array::FindIndexed as _;
        pub use crate::broadcast::collect::Join as _;
        pub use crate::broadcast::destination::ClassifyDestination as _;
        pub use crate::broadcast::operand::Classify as _;
        pub use crate::nest::number::{ProbeOther as _, ProbeReference as _};
        pub use crate::nest::point::{GivenOther as _, OverOthers as _};
        pub use crate::reduce::arithmetic::{OtherKind as _, PrimitiveKind as _};
        pub use crate::space::receiver::{
            AnyReceiver as _, Receiver as _, SliceReceiver as _, SpecialReceiver as _,
        };
    }
}
