//! The items of a header as a table, so that a segment's bounds can be read from any iteration's item.
//!
//! Contract: an item is made more than once only if it is `Copy` and its space [repeats](Space::REPEATS).

use super::space::{Space, iterations};
use super::stream::Drawn;

/// Items by position.
pub struct ItemTable<S: Space>(Store<S>);

enum Store<S: Space> {
    Repeating(S),
    Collected(Vec<S::Item>),
}

/// One item. The macro takes a field for a look into data, where it would take a call for an index helper.
pub struct TableItem<T> {
    /// That item.
    pub item: T,
}

// SAFETY: a shared reference to a space may be used on any thread, and so may one to these items.
unsafe impl<S: Space<Item: Sync>> Sync for ItemTable<S> {}

impl<S: Space<Item: Copy>> ItemTable<S> {
    #[inline(always)]
    pub(crate) fn new(space: S) -> Self {
        Self(if S::REPEATS { Store::Repeating(space) } else { Store::Collected(Drawn::new(space).collect()) })
    }

    /// The number of items.
    #[inline(always)]
    pub fn count(&self) -> usize {
        match &self.0 {
            Store::Repeating(space) => usize::try_from(iterations(space)).unwrap_or(usize::MAX),
            Store::Collected(items) => items.len(),
        }
    }

    /// The item at a position below that.
    #[inline(always)]
    pub fn at(&self, position: usize) -> TableItem<S::Item> {
        let item = match &self.0 {
            Store::Repeating(space) => {
                assert!((position as u128) < space.len(), "batch: the header has no such item");
                let cursor = space.seek(position as u64);
                // SAFETY: the item is within the space. It repeats, so it is not held, and is `Copy`, so any number
                // of it may exist at once.
                unsafe { space.item(&cursor, 0) }
            }
            Store::Collected(items) => items[position],
        };
        TableItem { item }
    }
}
