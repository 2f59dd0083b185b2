//! What one nest writes and uses, or why its iterations cannot be reordered.

use proc_macro2::TokenStream;
use syn::{Block, Error, Expr};

use super::axes::Axes;
use super::cell::{Cell, Fault, Reach};
use super::order::{check_earlier, check_own};
use super::request::{OPTION, Request};
use super::steps::Step;
use super::touch::{Change, Mention, depends_on, has_macro, indexed_mentions, mentions};
use crate::nest::Nest;
use crate::nest::places::{Target, writes};
use crate::nest::update::{Operation, Term};
use crate::parse::Options;
use crate::parse::header::Header;
use crate::parse::perfect::{Inside, MOST_AXES, PerfectNest, axes_of};
use crate::plan::remedy;
use crate::plan::scalars::{self, Kind, Reduction};
use crate::scan::{Body, ExitKind, KnownLocals, Mark, scan};
use crate::syntax::calls::is_arithmetic;
use crate::syntax::path::Path;
use crate::syntax::{bare, code, refuse, spelling};

/// An accepted nest.
pub struct Survey {
    pub axes: Axes,
    /// The body, from which no jump can leave an inner loop of the nest.
    pub sealed: Block,
    pub cells: Vec<Cell>,
    /// Why it cannot be cut, and so runs as one box, in its own order.
    pub uncut: Option<String>,
    pub reduced: Vec<Reduced>,
    pub written: Vec<Change>,
    pub mentions: Vec<Mention>,
    pub has_macro: bool,
}

/// A variable that a nest reduces.
pub struct Reduced {
    pub place: TokenStream,
    /// Whether it only keeps the least or the greatest value, which floats too do in any order.
    pub is_extreme: bool,
}

/// A nest, and what it is surveyed with.
struct Subject<'a> {
    request: &'a Request,
    step: &'a Step,
    /// What the nests before it write.
    earlier: &'a [Change],
    known: &'a KnownLocals,
}

impl Survey {
    pub fn new(request: &Request, step: &Step, earlier: &[Change], known: &KnownLocals) -> syn::Result<Self> {
        let subject = Subject { request, step, earlier, known };
        if step.assignment.is_some() {
            return subject.whole("it is a single assignment".to_owned());
        }
        subject.cut().or_else(|error| match error.to_string().split_once("; ") {
            _ if !request.block.is_block() => Err(error),
            Some((fault, _)) => subject.whole(fault.to_owned()),
            None => subject.whole(error.to_string()),
        })
    }

    /// Whether the nest names a place, or something around or within it.
    pub fn names(&self, path: &Path) -> bool {
        self.mentions.iter().any(|mention| mention.path.overlaps(path))
    }
}

impl Subject<'_> {
    /// Takes in no more loops than the written indices need, so that any others run whole, as the user wrote them.
    fn cut(&self) -> syn::Result<Survey> {
        let mut nest = PerfectNest::new(&self.step.for_loop);
        let error = loop {
            let moving = match self.survey(&nest, Some(Reach::OneCell)) {
                Ok(survey) => return Ok(survey),
                Err(Fault::Refused(error)) => break error,
                Err(Fault::Moves(error)) => error,
            };
            match nest.inside() {
                Inside::Loop(inner) if inner.attrs.is_empty() && nest.axes().len() < MOST_AXES => {
                    nest.loops.push(inner)
                }
                Inside::Loop(_) | Inside::Statements => break moving,
                Inside::NotRectangular(counter) => {
                    let message = format!(
                        "`{OPTION}` needs loops that form a rectangle, and this header uses `{counter}`; \
                         loop over the whole axis, and skip cells with an `if`"
                    );
                    break Error::new_spanned(counter, message);
                }
            }
        };
        self.deepest(nest, Some(Reach::Lines)).map_err(|_| error)
    }

    /// Takes in the inner loops that one box would run just as they are written, so that their counters are known.
    fn whole(&self, reason: String) -> syn::Result<Survey> {
        let mut nest = PerfectNest::new(&self.step.for_loop);
        while let Inside::Loop(inner) = nest.inside()
            && inner.attrs.is_empty()
            && axes_of(inner).iter().all(|(_, header)| ascends(header) && is_arithmetic(header))
        {
            nest.loops.push(inner);
        }
        self.deepest(nest, None).map(|survey| Survey { uncut: Some(reason), ..survey })
    }

    /// The survey of as many of these loops as can be accepted.
    fn deepest(&self, mut nest: PerfectNest<'_>, reach: Option<Reach>) -> syn::Result<Survey> {
        loop {
            match self.survey(&nest, reach) {
                Ok(survey) => return Ok(survey),
                Err(Fault::Refused(error) | Fault::Moves(error)) if nest.loops.len() == 1 => {
                    return Err(error);
                }
                Err(_) => nest.loops.pop(),
            };
        }
    }

    /// Without a `reach`, the nest is not to be cut, and needs no cells.
    fn survey(&self, nest: &PerfectNest<'_>, reach: Option<Reach>) -> Result<Survey, Fault> {
        let mut options = self.request.options_for(&self.step.for_loop)?;
        let collapsed = options.collapse.take().map_or(1, |(depth, _)| depth);
        let (axes, header) = (Axes::new(nest)?, Header::of_axes(nest));
        let body = scan(&header, &options, nest.body().clone(), self.known)?;
        check_exits(&body)?;
        let (mut written, mut reductions, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        if self.step.assignment.is_some() {
            let places = body.uses().map(|(_, place)| place).filter(|place| writes(&body, place, 0));
            written.extend(places.map(|place| Change { path: place.path(..), keeps_shape: true }));
        } else {
            let Nest { targets, mut algebra, .. } = Nest::new(&header, &body, &options)?;
            for target in &targets {
                written.extend(change_of(&body, target));
                if reach.is_some() {
                    check_target(&body, self.request, target)?;
                }
            }
            let (scalars, arrays): (Vec<_>, Vec<_>) =
                targets.into_iter().partition(|target| target.is_scalar);
            let (accepted, refused) = scalars::classify(&algebra, &header, scalars);
            if let Some(first) = refused.first() {
                return Err(remedy::without_options(&first.error).into());
            }
            for reduction in &accepted {
                reductions.push(reduced(&body, reduction)?);
            }
            for (target, reach) in arrays.iter().filter_map(|target| Some((target, reach?))) {
                let change = change_of(&body, target);
                // Two arrays of one spelling, which only hygiene tells apart, are both taken for this one.
                let is_this = |at: &usize| {
                    change.as_ref().is_some_and(|it| self.request.arrays[*at].path.may_be(&it.path))
                };
                let mut positions = (0..self.request.arrays.len()).filter(is_this);
                for exchanged in [positions.next()].into_iter().chain(positions.map(Some)) {
                    cells.push(Cell::new(&mut algebra, &header, &axes, target, exchanged, reach)?);
                }
            }
        }
        check_locals(&options, axes.loops.len() > axes.outermost.max(collapsed))?;
        for (level, each) in axes.loops.iter().enumerate() {
            check_earlier(&each.header, self.earlier, "header")?;
            // The outermost header is evaluated before its own nest either way.
            if level >= axes.outermost {
                check_own(&each.header, &written, "evaluates this header once, before any iteration")?;
            }
        }
        let is_seen = |change: &Change| body.uses().any(|(_, place)| place.path(..).overlaps(&change.path));
        let is_late = |axis: &TokenStream| {
            depends_on(axis, self.earlier) || (has_macro(axis) && self.earlier.iter().any(is_seen))
        };
        if let Some(cell) = cells.iter().find(|cell| cell.axes.iter().flatten().any(is_late)) {
            let message = format!("its index into `{}` may depend on an earlier nest", cell.name);
            return Err(Error::new_spanned(&self.step.for_loop.pat, message).into());
        }
        let changes = [self.earlier, &written].concat();
        Ok(Survey {
            sealed: if axes.loops.len() == 1 { nest.body().clone() } else { sealed(&body)? },
            mentions: match self.request.block.is_block() {
                true => indexed_mentions(&body, &header, &cells, &changes),
                false => mentions(&body),
            },
            has_macro: has_macro(nest.body()),
            axes,
            cells,
            uncut: None,
            reduced: reductions,
            written,
        })
    }
}

fn ascends(header: &Expr) -> bool {
    match bare(header) {
        Expr::MethodCall(call) => call.method == "step_by" && ascends(&call.receiver),
        other => matches!(other, Expr::Range(range) if range.start.is_some() && range.end.is_some()),
    }
}

/// What writing a target changes, if the body uses it.
fn change_of(body: &Body, target: &Target<'_>) -> Option<Change> {
    let first = target.occurrences.first()?;
    let place = body.place(first.id);
    let is_an_element = first.taken > place.next_index(0);
    Some(Change { path: place.path(..first.taken), keeps_shape: !target.is_scalar || is_an_element })
}

/// A target may meet an exchanged array only by being that array.
fn check_target(body: &Body, request: &Request, target: &Target<'_>) -> syn::Result<()> {
    let Some(first) = target.occurrences.first() else { return Ok(()) };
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
        _ => Ok(()),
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

/// A reduction that comes out the same in any order, if its type allows.
fn reduced(body: &Body, Reduction { target, kind }: &Reduction<'_>) -> syn::Result<Reduced> {
    let (name, place) = (&target.name, target.place.clone());
    let (what, remedy) = match kind {
        Kind::Fold(Operation::Min | Operation::Max, updates) => {
            let is_extreme = updates.iter().flat_map(|update| &update.terms).all(Term::is_standard);
            return Ok(Reduced { place, is_extreme });
        }
        Kind::Fold(..) | Kind::Flag { .. } => return Ok(Reduced { place, is_extreme: false }),
        Kind::BestBy { beats, companions, .. } if beats.is_direct && companions.is_empty() => {
            return Ok(Reduced { place, is_extreme: true });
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
