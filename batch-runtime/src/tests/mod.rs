//! Tests of the crate as a whole.

mod captures;
mod layout;
