//! Which headers may give the bounds of segments.

use super::header::Split;
use crate::raw::space::Space;
use crate::raw::table::ItemTable;

/// A header whose items can be read in any order, and more than once.
#[diagnostic::on_unimplemented(
    message = "the bounds of this write come from items that can be taken only once, so two iterations could meet",
    label = "these items",
    note = "name the array in `ordered(..)`; if no two iterations use one element, `scatter(..)` is faster"
)]
pub trait Rereadable {
    /// Its space.
    type Space: Space;
    /// Makes the table.
    fn table(self) -> ItemTable<Self::Space>;
}

#[diagnostic::do_not_recommend]
impl<S: Space<Item: Copy>> Rereadable for Split<S> {
    type Space = S;

    #[inline(always)]
    fn table(self) -> ItemTable<S> {
        ItemTable::new(self.0)
    }
}

/// The items of a header, by position.
#[inline(always)]
pub fn item_table<H: Rereadable<Space = S>, S: Space>(header: H) -> ItemTable<S> {
    header.table()
}
