//! Any number of reductions or exits, as nested pairs: a list of full binary trees of 1, 2, 4, .. members.
//!
//! ```text
//! (a, ((b, c), (((d, e), (f, _)), _)))
//! ```
//!
//! The way to a member is short, and does not depend on how many come after it.

use proc_macro2::TokenStream;

/// Joins members with `pair`. `nothing` fills what is left over.
pub fn join(
    members: &[TokenStream],
    nothing: &TokenStream,
    pair: &impl Fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    fn full(
        members: &[TokenStream],
        room: usize,
        nothing: &TokenStream,
        pair: &impl Fn(TokenStream, TokenStream) -> TokenStream,
    ) -> TokenStream {
        match members {
            [] => nothing.clone(),
            [only] if room == 1 => only.clone(),
            _ => {
                let (first, second) = members.split_at(members.len().min(room / 2));
                pair(full(first, room / 2, nothing, pair), full(second, room / 2, nothing, pair))
            }
        }
    }

    let rooms = (0..(members.len() + 1).next_power_of_two().ilog2()).map(|height| 1 << height);
    rooms.rev().fold(nothing.clone(), |later, room: usize| {
        pair(full(&members[room - 1..members.len().min(2 * room - 1)], room, nothing, pair), later)
    })
}

/// For each pair on the way to a member, from the outside in, whether to take its second half.
pub fn way_to(member: usize) -> impl DoubleEndedIterator<Item = bool> {
    let height = (member + 1).ilog2();
    let within = (0..height).rev().map(move |bit| (member + 1) >> bit & 1 == 1);
    (0..height).map(|_| true).chain([false]).chain(within)
}
