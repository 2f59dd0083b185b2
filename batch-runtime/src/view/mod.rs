//! What a kernel sees of its hoisted arguments, as far as that takes no `unsafe`. `raw` lends the views.

pub mod apart;
pub mod boundary;
pub mod checked;
pub mod claims;
pub mod conflict;
pub mod deferred;
pub mod fields;
pub mod indexed;
pub mod lent;
pub mod marks;
pub mod pointers;
pub mod query;
pub mod read;
pub mod scratch;
pub mod spans;

/// Leaves as it is an array whose elements are no slices.
pub trait NoRows: Sized {
    /// Passes it on.
    #[inline(always)]
    fn __batch_rows(self) -> Self {
        self
    }
}
