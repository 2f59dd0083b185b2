//! What the tests of `batch-loops` share: data, pools, proof that threads ran, and comparison with the plain loop.

mod allocator;
mod data;
mod meeting;
mod order;
mod outcomes;
mod pools;
pub mod twin;

pub use allocator::Watched;
pub use data::{floats, keys, matrix, offsets, permutation};
pub use meeting::{Meeting, eventually, wait_until};
pub use order::{INCOMING, Ranked, Word, ranks};
pub use outcomes::{assert_gives, assert_panics, assert_plain_or_conflict, meet, panic_message};
pub use pools::{POOL_SIZES, on_each_pool, on_pool, pool};
