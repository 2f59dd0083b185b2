//! The one cell of a written array that an iteration uses.

use proc_macro2::TokenStream;
use syn::Error;

use super::axes::Axes;
use super::index::Index;
use super::request::OPTION;
use crate::nest::algebra::Algebra;
use crate::nest::early::Doubt;
use crate::nest::levels::{Level, levels};
use crate::nest::places::{Occurrence, Target, writes};
use crate::parse::header::Header;
use crate::scan::{MarkId, Rebinding};
use crate::syntax::spelling;

pub struct Cell {
    pub name: String,
    pub occurrences: Vec<MarkId>,
    /// The array's position among the exchanged ones, and how many axes its first two pairs of brackets have.
    pub exchanged: Option<(usize, [usize; 2])>,
    /// Each axis as an `i64` that is computed from the counters, if all accesses agree on it.
    pub axes: Vec<Option<TokenStream>>,
    pub is_affine: bool,
}

/// Whether an iteration may use several cells of an exchanged array along an axis, as in a column or at a wall.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    OneCell,
    Lines,
}

pub enum Fault {
    Refused(Error),
    /// The index moves within an iteration, so the nest may have more loops than were taken in.
    Moves(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Cell {
    /// Whether an axis of the exchanged array is not known.
    pub fn is_loose(&self) -> bool {
        self.exchanged.is_some_and(|(_, [first, _])| self.axes[..first].iter().any(Option::is_none))
    }

    pub fn new(
        algebra: &mut Algebra<'_>,
        header: &Header,
        nest: &Axes,
        target: &Target<'_>,
        exchanged: Option<usize>,
        reach: Reach,
    ) -> Result<Self, Fault> {
        let (body, name) = (algebra.body, &target.name);
        let mut accesses: Vec<(Occurrence, Vec<Level>)> =
            target.occurrences.iter().map(|&each| (each, levels(body, header, each))).collect();
        accesses.sort_by_key(|(each, _)| !writes(body, body.place(each.id), each.taken));
        let Some((write, model)) = accesses.first() else {
            let message = format!("the loop's body does not index `{name}`; remove it from the options");
            return Err(Error::new_spanned(body.source(&target.place), message).into());
        };
        if let Some((whole, _)) = accesses.iter().find(|(_, levels)| levels.is_empty()) {
            return Err(foreign_cell(algebra, name, *whole));
        }

        let (mut common, mut first_fault, mut brackets) = (Vec::new(), None, [0; 2]);
        for (depth, level) in model.iter().enumerate() {
            let has_level =
                |levels: &[Level]| levels.get(depth).is_some_and(|its| its.axes.len() == level.axes.len());
            if let Some((other, _)) = accesses.iter().find(|(_, levels)| !has_level(levels)) {
                first_fault.get_or_insert_with(|| foreign_cell(algebra, name, *other));
                break;
            }
            if let Some(axes) = brackets.get_mut(depth) {
                *axes = level.axes.len();
            }
            for axis in 0..level.axes.len() {
                let indices = accesses
                    .iter()
                    .map(|(each, levels)| Index::new(algebra, *each, &levels[depth].axes[axis]));
                let indices = indices.collect();
                match agreed(algebra, name, indices) {
                    Ok(index) => common.push(Some(index)),
                    // Which cells are sent depends on all of the first index.
                    Err(fault)
                        if depth == 0
                            && exchanged.is_some()
                            && (reach == Reach::OneCell || level.axes.len() == 1) =>
                    {
                        return Err(fault);
                    }
                    Err(fault) => {
                        first_fault.get_or_insert(fault);
                        common.push(None);
                    }
                }
            }
        }

        let is_used = |level: &usize| {
            common.iter().flatten().any(|index| index.dependence.counters.contains(&(0, *level)))
        };
        if let Some(unused) = (0..nest.loops.len()).find(|level| !is_used(level)) {
            let message = format!(
                "every `{}` writes the same `{}`, and `{OPTION}` would change their order; index `{name}` with every \
                 counter, or do this in a loop of its own",
                spelling(&nest.loops[unused].pattern),
                body.spell(write.id)
            );
            return Err(
                first_fault.unwrap_or_else(|| Error::new_spanned(body.source_of(write.id), message).into())
            );
        }
        Ok(Self {
            name: name.clone(),
            occurrences: accesses.iter().map(|(each, _)| each.id).collect(),
            exchanged: exchanged.map(|position| (position, brackets)),
            is_affine: common.iter().flatten().all(|index| index.is_affine(algebra)),
            axes: common
                .iter()
                .map(|index| index.as_ref().map(|index| index.outside(algebra)).transpose())
                .collect::<syn::Result<_>>()?,
        })
    }
}

/// The index that every access has on one axis, if it stays the same throughout an iteration.
fn agreed(algebra: &Algebra<'_>, name: &str, mut indices: Vec<Index>) -> Result<Index, Fault> {
    let (body, write) = (algebra.body, &indices[0]);
    if !write.is_one_number() {
        let message = format!(
            "`{OPTION}` must know from the counters alone which cell of `{name}` an iteration writes; give each axis a \
             `for` loop, with nothing between the loops, and compute the index from their counters with immutable `let`s"
        );
        return Err(Fault::Moves(Error::new_spanned(body.source_of(write.occurrence.id), message)));
    }
    if let Some(other) = indices.iter().find(|other| !other.is_one_number() || !other.equals(write)) {
        return Err(foreign_cell(algebra, name, other.occurrence));
    }
    if let Some(doubt) = indices.iter().find_map(|index| algebra.doubt(&index.value)) {
        return Err(doubtful(doubt).into());
    }
    // The least guarded spelling is the one most likely to be safe to evaluate for every iteration.
    let freest = indices.iter().position(|index| !body.place(index.occurrence.id).guard.tests_counter);
    Ok(indices.swap_remove(freest.unwrap_or(0)))
}

fn foreign_cell(algebra: &Algebra<'_>, name: &str, other: Occurrence) -> Fault {
    let message = format!(
        "this may use another iteration's cell of `{name}`, and `{OPTION}` changes their order; use only the cell that \
         the iteration writes, and read the others from a second array"
    );
    Error::new_spanned(algebra.body.source_of(other.id), message).into()
}

/// The ordinary pipeline may guess, as the runtime checks each access against the guess. Nothing checks that a cell
/// is written in the box that we gave it, so here every doubt is an error.
fn doubtful(doubt: Doubt) -> Error {
    let (word, fault, remedy) = match &doubt {
        Doubt::Wraps(word) => (
            word,
            format!("with `{word}` the index may wrap around"),
            "compute it with `+`, `-` and `*` on wider integers",
        ),
        Doubt::Mutable(word) => {
            (word, "with `mut` the index may change".to_owned(), "compute it with immutable `let`s")
        }
        Doubt::Hidden(name) => (
            name,
            format!("this macro hides what it makes of `{name}`"),
            "write the index out, or call a function",
        ),
        Doubt::Rebound(name, cause) => {
            let remedy = match cause {
                Rebinding::Macro => "if the macro binds nothing, put its call in braces",
                Rebinding::Item => "move it out of the loop",
            };
            (name, format!("this may give `{name}` another meaning in the index"), remedy)
        }
    };
    Error::new_spanned(
        word,
        format!("{fault}, and `{OPTION}` must know which cell each iteration writes; {remedy}"),
    )
}
