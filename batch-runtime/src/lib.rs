//! The runtime of `batch-loops`. Use it through that crate.
//!
//! A loop goes from its `space` (the header), `view`s (what the body captures) and `reduce`rs to a `kernel`, which
//! the `schedule` cuts into chunks for a `team` of rayon's threads. All `unsafe` is in `raw`.

#![deny(unsafe_code)]
#![allow(
    rustdoc::private_intra_doc_links,
    reason = "what `__private` exports is read with its private parts"
)]

mod adapt;
mod array;
mod broadcast;
mod error;
mod fast;
mod index;
mod kernel;
mod lockstep;
mod nest;
mod one_error;
mod profile;
#[allow(unsafe_code)]
mod raw;
mod reduce;
mod run;
mod schedule;
mod source;
mod space;
mod stream;
mod team;
#[cfg(test)]
mod tests;
mod types;
mod view;

pub use array::user::{Array, Coordinates};
pub use error::{Error, ErrorKind};
pub use run::{IntoShares, run};
pub use source::{Source, items};
pub use space::grid::{Grid, grid};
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
    pub use std::cmp::PartialOrd;
    pub use std::hint::black_box;
    pub use std::iter::{DoubleEndedIterator, IntoIterator, Iterator};
    pub use std::marker::{PhantomData, Sized, Sync};
    pub use std::mem::size_of_val;
    pub use std::option::Option::{self, None, Some};
    pub use std::primitive::{bool, i64, str, usize};
    pub use std::result::Result::{Err, Ok};
    pub use std::vec::Vec;

    pub use crate::adapt::accessors::{Indexing, asked, unevaluated};
    pub use crate::adapt::field::other_field;
    pub use crate::adapt::names;
    pub use crate::array::collect::{NoArray, passed_whole};
    pub use crate::array::{cells, cells_by_pairs, whole};
    pub use crate::broadcast::operand::Place;
    pub use crate::broadcast::partial::ReadBack;
    pub use crate::index::access::{access, form, step};
    pub use crate::index::bounds::{Atom, Bounds, attempt, steps_between};
    pub use crate::index::digits::digits;
    pub use crate::index::expression::{Add, Cast, Div, Greatest, Least, Lit, Mul, Rem, Shl, Shr, Sub, Var};
    pub use crate::index::int::{DYNAMIC, Int};
    pub use crate::index::listed::{Entry, First, Here, Second, Unlisted};
    pub use crate::index::ticks::ticks;
    pub use crate::kernel::exit::{Exit, Exits, Flow, ask};
    pub use crate::kernel::returns::{AllowedToQuote, AllowedWithScatter, Caught, Failure, Returns};
    pub use crate::kernel::version::limit_vectors;
    pub use crate::lockstep::lanes::{Width, common_turns, next_turn};
    pub use crate::lockstep::mask::Mask;
    pub use crate::lockstep::plain::{LaneValue, type_at};
    pub use crate::lockstep::{IS_ON as HAS_LANES, lockstep_groups};
    pub use crate::nest::number::{Probe, Query as Question};
    pub use crate::nest::point::{Given, Over};
    pub use crate::nest::variables::{Counter, Inner, nest};
    pub use crate::profile::Label;
    pub use crate::raw::arg::State;
    pub use crate::raw::blocks::blocks;
    pub use crate::raw::broadcast::broadcast;
    pub use crate::raw::computed::enumerate;
    pub use crate::raw::fields::fields;
    pub use crate::raw::footprints::{Literals, footprints};
    pub use crate::raw::items::{chunks, windows};
    pub use crate::raw::kernel::assemble;
    pub use crate::raw::lockstep::{end_turn, in_lockstep};
    pub use crate::raw::parts::Swaps;
    pub use crate::raw::rows::inside;
    pub use crate::raw::scatter::scatter;
    pub use crate::raw::segments::{index_type, segments};
    pub use crate::raw::space::iterations;
    pub use crate::raw::space::{cloned, rev, skip, step_by, take, zip};
    pub use crate::reduce::Reducer;
    pub use crate::reduce::arithmetic::{After, Before, Compound, Difference, IntegersOnly, Unused};
    pub use crate::reduce::best::{BestBy, Kept};
    pub use crate::reduce::copies::{Copies, Route, log_of, take_partial};
    pub use crate::reduce::custom::{Custom, Weighed, unboxed};
    pub use crate::reduce::extreme::Admits;
    pub use crate::reduce::kind::Accumulator;
    pub use crate::reduce::levels::{
        Level, Locates, Mirror, Summed, address_of, element_like, same_element, term_is, term_like,
    };
    pub use crate::reduce::ordered::{Flag, InPlace, Last, Pushes, assigned, skippable};
    pub use crate::reduce::picks::UsesOrd;
    pub use crate::reduce::primitive::{And, Max, Min, Or, Product, Sum, Xor};
    pub use crate::schedule::cutoff::Site;
    pub use crate::schedule::options::{Options, Schedule};
    pub use crate::schedule::pacing::{Manner, Pacing};
    pub use crate::space::counter::CounterType;
    pub use crate::space::decoys;
    pub use crate::space::grid::collapse;
    pub use crate::space::receiver::Kind;
    pub use crate::space::{read_only, space};
    pub use crate::stream::header::{Opening, Split, Zips, numbered};
    pub use crate::stream::table::item_table;
    pub use crate::stream::waves::{
        Waves, carried, clamped, manner_if_fed, manner_with_break, next_records, noted, record, record_clone,
        shared_unless_ordered,
    };
    pub use crate::stream::{mapped, next_item, passes};
    pub use crate::types::{Callee, Inferred, No, TypeOf, diverge};
    pub use crate::view::apart::{Built, apart, apart_if_any, same_index};
    pub use crate::view::boundary::{call, greatest, highest, least, lowest};
    pub use crate::view::checked::{Arithmetic, Lookup, Pair, Wrapped, holds, provided};
    pub use crate::view::deferred::{Forced, Perhaps, on_demand, reached};
    pub use crate::view::fields::holder;
    pub use crate::view::pointers::{OfTarget, Pointer, StaysOnItsThread, of_target};
    pub use crate::view::query::{Answer, Answers};
    pub use crate::view::read::{Changeable, Read, Sliced, unchanged};
    pub use crate::view::scratch::Outer;
    pub use crate::view::spans::Spanned;

    /// What `math = fast` is written with.
    pub mod fast {
        pub use crate::fast::*;
    }

    /// The traits through which method lookup picks by type.
    pub mod methods {
        pub use crate::adapt::accessors::{NoRivals as _, OtherReceiver as _};
        pub use crate::array::FindIndexed as _;
        pub use crate::array::collect::Join as _;
        pub use crate::broadcast::destination::ClassifyDestination as _;
        pub use crate::broadcast::indexed::ClassifyIndexed as _;
        pub use crate::broadcast::operand::Classify as _;
        pub use crate::broadcast::partial::CopyBack as _;
        pub use crate::kernel::returns::MayFail as _;
        pub use crate::lockstep::lanes::EachLane as _;
        pub use crate::lockstep::plain::{NeverRead as _, NotPlain as _, ReadThrough as _, Reborrows as _};
        pub use crate::nest::number::{ProbeOther as _, ProbeReference as _};
        pub use crate::nest::point::{GivenOther as _, OverOthers as _};
        pub use crate::raw::blocks::OpenElements as _;
        pub use crate::reduce::custom::{AsItIs as _, InBox as _, NoTable as _};
        pub use crate::reduce::kind::{OtherKind as _, PrimitiveKind as _, SaturatingKind as _};
        pub use crate::reduce::levels::OwnLevel as _;
        pub use crate::space::decoys::OwnResult as _;
        pub use crate::space::receiver::{
            AnyReceiver as _, Receiver as _, SliceReceiver as _, SpecialReceiver as _,
        };
        pub use crate::stream::header::OpensIterator as _;
        pub use crate::types::{AnyType as _, Detached as _, OwnPointer as _, TotallyOrdered as _};
        pub use crate::view::NoRows as _;
        pub use crate::view::apart::Incomparable as _;
        pub use crate::view::checked::Unchecked as _;
        pub use crate::view::deferred::AlreadyForced as _;
        pub use crate::view::fields::OwnFields as _;
        pub use crate::view::indexed::{
            FoundElement as _, NoRowToLoad as _, NotRowMajor as _, OtherRead as _,
        };
        pub use crate::view::pointers::{FollowsOnce as _, NoPointer as _};
        pub use crate::view::query::{OtherAnswer as _, OtherAnswers as _};
        pub use crate::view::read::{AsElements as _, AsItself as _};
        pub use crate::view::scratch::OwnModel as _;
        pub use crate::view::spans::NoSlice as _;
    }
}
