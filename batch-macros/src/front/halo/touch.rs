//! The uses that a nest makes of captured places, and which elements each reaches.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

use super::cell::Cell;
use super::index::Index;
use crate::nest::algebra::{Algebra, Written};
use crate::nest::levels::levels;
use crate::nest::places::Occurrence;
use crate::parse::header::Header;
use crate::scan::{Body, Mode, Use};
use crate::syntax::methods::Role;
use crate::syntax::path::{Path, member_name};

/// A place that a nest writes.
#[derive(Clone)]
pub struct Change {
    pub path: Path,
    /// Whether only its elements are written, which leaves its size as it is.
    pub keeps_shape: bool,
}

/// A use of a captured place.
pub struct Mention {
    pub path: Path,
    /// Whether it is as `u.len()`.
    asks_shape: bool,
    /// The components of its first index as `i64`s, where those are known to be affine in the counters.
    pub index: Vec<Option<TokenStream>>,
}

impl Mention {
    fn new(body: &Body, place: &Use) -> Self {
        let asks_shape = place.next_index(0) == place.steps.len()
            && matches!(place.mode, Mode::Receiver(call) if body.call(call).asks_shape());
        Self { path: place.path(..), asks_shape, index: Vec::new() }
    }

    /// Whether its value may depend on that change.
    pub fn sees(&self, change: &Change) -> bool {
        self.path.overlaps(&change.path)
            && !(self.asks_shape && change.keeps_shape && self.path.may_be(&change.path))
    }
}

/// The uses in an expression, without their indices.
pub fn mentions(body: &Body) -> Vec<Mention> {
    body.uses().map(|(_, place)| Mention::new(body, place)).collect()
}

/// The uses in a nest. Their indices are computed before the block runs, so they must not depend on `changes`.
pub fn indexed_mentions(body: &Body, header: &Header, cells: &[Cell], changes: &[Change]) -> Vec<Mention> {
    let mut algebra = Algebra::new(body, Written::default());
    let mention = |(id, place): (_, &Use)| {
        let (mut mention, occurrence) =
            (Mention::new(body, place), Occurrence { id, taken: place.next_index(0) });
        let cell = cells.iter().find(|cell| cell.exchanged.is_some() && cell.occurrences.contains(&id));
        let is_guarded = place.guard.is_conditional || place.guard.test.is_some();
        for (at, axis) in
            levels(body, header, occurrence).iter().take(1).flat_map(|level| &level.axes).enumerate()
        {
            let index = Index::new(&mut algebra, occurrence, axis);
            let is_plain = index.is_one_number()
                && index.is_affine(&algebra)
                && algebra.doubt(&index.value).is_none()
                && !algebra.calls_helper(&index.value)
                && (!is_guarded || algebra.only_computes(&index.value));
            let value = is_plain.then(|| index.outside(&algebra).ok()).flatten();
            // What a helper gives for the nest's own cell is checked before the nest is cut.
            let value =
                value.filter(|value| !depends_on(value, changes)).or_else(|| cell?.axes.get(at)?.clone());
            mention.index.push(value);
        }
        mention
    };
    body.uses().map(mention).collect()
}

/// Whether the value of some tokens may depend on one of these changes.
pub fn depends_on(tokens: &TokenStream, changes: &[Change]) -> bool {
    let asks_shape = |path: &Path, change: &Change| match path.fields.split_last() {
        Some((last, array)) => {
            array.len() == change.path.fields.len() && Role::AsksShape.has(member_name(last))
        }
        None => false,
    };
    Path::all_in(tokens).iter().any(|path| {
        changes
            .iter()
            .any(|change| path.overlaps(&change.path) && !(change.keeps_shape && asks_shape(path, change)))
    })
}

/// Whether some tokens call a macro, which may use any place in any way.
pub fn has_macro(tokens: impl ToTokens) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_token_stream().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return false };
        let is_called = matches!(&tokens[..at], [.., TokenTree::Ident(name), TokenTree::Punct(mark)]
            if mark.as_char() == '!' && name != "if");
        is_called || has_macro(group.stream())
    })
}
