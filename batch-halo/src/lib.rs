//! The halo exchange of `batch-loops`. Use it through that crate, as `batch::halo`.
//!
//! A [`Layout`] describes the grid, a [`Transport`] connects the ranks, and a [`Domain`] is one rank's part.

#![deny(unsafe_code)]

mod collective;
mod domain;
mod element;
mod exchange;
mod field;
mod flat;
mod gather;
mod group;
mod layout;
mod link;
mod message;
#[cfg(feature = "ndarray")]
mod nd;
mod overlap;
mod partition;
mod shared;
mod staging;
mod transport;

/// The version of the `mpi` crate that [`Mpi`] takes its communicator from.
#[cfg(feature = "mpi")]
pub use ::mpi;
pub use domain::Domain;
pub use element::Element;
pub use flat::{Shaped, shaped};
pub use layout::Layout;
#[cfg(feature = "mpi")]
pub use transport::Mpi;
pub use transport::{InProcess, Transport};

/// What expansions and device arrays build on. Not part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::domain::numbering;
    pub use crate::element::Float;
    pub use crate::exchange::Exchange;
    pub use crate::field::{AnyField, Extent, Field, FieldMut};
    pub use crate::flat::each_line;
    pub use crate::group::{Fields, Item, Lent, Met, Visit, visit_list};
    pub use crate::overlap::{
        Boxes as Nest, Counter, Exchanged, Extreme, Header, Overlap, Part, Sites, Touch, Unordered, Written,
        counter, evaluate, require_extreme, require_unordered,
    };
    pub use crate::partition::Region;
    pub use crate::staging::{Buffer, Remote, Way};
    pub use batch_runtime::Grid;

    /// The traits through which an expansion borrows the domain and the arrays.
    pub mod methods {
        pub use crate::overlap::Lend as _;
    }
}
