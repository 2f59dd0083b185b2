//! What one nest writes and uses, or why its iterations cannot be reordered.

use proc_macro2::TokenStream;
use syn::{Block, Error, ExprForLoop};

use super::axes::Axes;
use super::cell::{Cell, Fault};
use super::request::{OPTION, Request};
use crate::nest::Nest;
use crate::nest::places::Target;
use crate::parse::Options;
use crate::parse::header::Header;
use crate::parse::perfect::{Inside, MOST_AXES, PerfectNest};
use crate::plan::remedy;
use crate::plan::scalars::{self, Kind, Reduction};
use crate::scan::{Body, ExitKind, KnownLocals, Mark, Mode, Use, scan};
use crate::syntax::path::Path;
use crate::syntax::{code, refuse, spelling};

/// An accepted nest.
pub struct Survey {
    pub axes: Axes,
    /// The body, from which no jump can leave an inner loop of the nest.
    pub sealed: Block,
    pub cells: Vec<Cell>,
    /// The variables that it reduces, as places.
    pub reduced: Vec<TokenStream>,
    /// All that it writes.
    pub written: Vec<Path>,
    pub mentions: Vec<Mention>,
}

/// A use of a captured place.
pub struct Mention {
    pub path: Path,
    /// Whether it is as `u.len()`, which writing elements does not change.
    pub asks_shape: bool,
}

impl Survey {
    /// Takes in no more loops than the written indices need, so that any others run whole, as the user wrote them.
    pub fn new(request: &Request, for_loop: &ExprForLoop, known: &KnownLocals) -> syn::Result<Self> {
        let mut nest = PerfectNest::new(for_loop);
        loop {
            let moving = match Self::of(request, &nest, request.options_for(for_loop)?, known) {
                Ok(survey) => return Ok(survey),
                Err(Fault::Refused(error)) => return Err(error),
                Err(Fault::Moves(error)) => error,
            };
            match nest.inside() {
                Inside::Loop(inner) if inner.attrs.is_empty() && nest.axes().len() < MOST_AXES => {
                    nest.loops.push(inner)
                }
                Inside::Loop(_) | Inside::Statements => return Err(moving),
                Inside::NotRectangular(counter) => {
                    let message = format!(
                        "`{OPTION}` needs loops that form a rectangle, and this header uses `{counter}`; \
                         loop over the whole axis, and skip cells with an `if`"
                    );
                    return refuse(counter, message);
                }
            }
        }
    }

    fn of(
        request: &Request,
        nest: &PerfectNest<'_>,
        mut options: Options,
        known: &KnownLocals,
    ) -> Result<Self, Fault> {
        let collapsed = options.collapse.take().map_or(1, |(depth, _)| depth);
        let (axes, header) = (Axes::new(nest)?, Header::of_axes(nest));
        let body = scan(&header, &options, nest.body().clone(), known)?;
        check_exits(&body)?;
        let Nest { targets, mut algebra, .. } = Nest::new(&header, &body, &options)?;
        let mut written = Vec::new();
        for target in &targets {
            written.extend(path_of(&body, request, target)?);
        }
        let (scalars, arrays): (Vec<_>, Vec<_>) = targets.into_iter().partition(|target| target.is_scalar);
        let (reductions, refused) = scalars::classify(&algebra, scalars);
        if let Some(first) = refused.first() {
            return Err(remedy::without_options(&first.error).into());
        }
        let reduced = reductions.iter().map(|each| reduced(&body, each)).collect::<syn::Result<_>>()?;
        let mut cells = Vec::new();
        for target in &arrays {
            let path = path_of(&body, request, target)?;
            // Two arrays of one spelling, which only hygiene tells apart, are both taken for this one.
            let is_this =
                |at: &usize| path.as_ref().is_some_and(|path| request.arrays[*at].path.may_be(path));
            let mut positions = (0..request.arrays.len()).filter(is_this);
            for exchanged in [positions.next()].into_iter().chain(positions.map(Some)) {
                cells.push(Cell::new(&mut algebra, &header, &axes, target, exchanged)?);
            }
        }
        check_locals(&options, axes.loops.len() > axes.outermost.max(collapsed))?;
        Ok(Self {
            sealed: if axes.loops.len() == 1 { nest.body().clone() } else { sealed(&body)? },
            axes,
            cells,
            reduced,
            written,
            mentions: mentions(&body),
        })
    }
}

pub fn mentions(body: &Body) -> Vec<Mention> {
    let mention = |(_, place): (_, &Use)| Mention {
        path: place.path(..),
        asks_shape: place.next_index(0) == place.steps.len()
            && matches!(place.mode, Mode::Receiver(call) if body.call(call).asks_shape()),
    };
    body.uses().map(mention).collect()
}

/// The path of a target, if the body uses it. It may meet an exchanged array only by being that array.
fn path_of(body: &Body, request: &Request, target: &Target<'_>) -> syn::Result<Option<Path>> {
    let Some(first) = target.occurrences.first() else { return Ok(None) };
    let place = body.place(first.id);
    let path = place.path(..first.taken);
    let is_indexed_directly = !target.is_scalar && first.taken <= place.next_index(0);
    match request.arrays.iter().find(|array| array.path.overlaps(&path)) {
        Some(array) if !array.path.may_be(&path) || !is_indexed_directly => {
            let name = spelling(&array.place);
            let message = format!(
                "`{OPTION}` cannot tell which cell of `{name}` this writes; index `{name}` itself with the counters, \
                 as in `{name}[i * ny + j]` or `{name}[[i, j]]`"
            );
            refuse(body.source_of(first.id), message)
        }
        _ => Ok(Some(path)),
    }
}

/// In a labelled block, a `break` that a macro hides does not compile, where it would end one box's row only.
fn sealed(body: &Body) -> syn::Result<Block> {
    let block = body.resolve(&body.block, &|id| {
        matches!(&body.marks[id], Mark::Exit(exit) if !exit.is_in_macro).then(|| code!(break '__cell))
    });
    syn::parse2(code!({ '__cell: #block }))
}

fn check_exits(body: &Body) -> syn::Result<()> {
    let leaves = |mark: &Mark| matches!(mark, Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue));
    body.marks.iter().position(leaves).map_or(Ok(()), |id| {
        let message = format!(
            "`{OPTION}` runs the boundary first, so no iteration may end or skip others; `continue` the innermost \
             loop, or record the reason in a `bool` with `|=` and test it afterwards"
        );
        refuse(body.source_of(id), message)
    })
}

/// The place of a reduction that comes out the same in any order, if its type is an integer.
fn reduced(body: &Body, Reduction { target, kind }: &Reduction<'_>) -> syn::Result<TokenStream> {
    let name = &target.name;
    let (what, remedy) = match kind {
        Kind::Fold(..) | Kind::Flag { .. } => return Ok(target.place.clone()),
        Kind::BestBy { beats, companions, .. } if beats.is_direct && companions.is_empty() => {
            return Ok(target.place.clone());
        }
        Kind::Last => (format!("the last value of `{name}`"), "declare it inside the loop, with `let`"),
        Kind::Pushes => (format!("the order of `{name}`"), "fill it in a loop of its own"),
        _ => (format!("which of equal candidates for `{name}` wins"), "search in a loop of its own"),
    };
    let shown = target.occurrences.first().map(|first| body.source_of(first.id));
    Err(Error::new_spanned(
        shown,
        format!("`{OPTION}` runs the boundary first, which would change {what}; {remedy}"),
    ))
}

/// Without the option, scratch lasts through the inner loops of an iteration, which boxes cut apart.
fn check_locals(options: &Options, cuts_inner_loops: bool) -> syn::Result<()> {
    options.locals.first().filter(|_| cuts_inner_loops).map_or(Ok(()), |local| {
        let name = &local.name;
        let message = format!(
            "`{OPTION}` cuts the inner loops apart, so `{name}` would not be carried along them; declare it in the \
             innermost loop, or, if no cell needs what another left in it, loop over `batch::grid((a..b, c..d))`"
        );
        refuse(name, message)
    })
}
