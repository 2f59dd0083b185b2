//! A call with `hide_communication`, parsed: the domain, the arrays, the other options and the nests.

use quote::ToTokens;
use syn::{Expr, ExprForLoop};

use super::steps::{Steps, first_token};
use crate::parse::options::Usage;
use crate::parse::perfect::{Inside, PerfectNest};
use crate::parse::{Arguments, Options};
use crate::syntax::path::Path;
use crate::syntax::{bare, callee_name, lone_ident, refuse, spelling};

pub const OPTION: &str = "hide_communication";

pub struct Request {
    pub domain: Expr,
    pub arrays: Vec<Exchanged>,
    /// The other options, as they are written.
    options: Vec<Expr>,
    pub block: Steps,
}

/// An array that the option names.
pub struct Exchanged {
    pub place: Expr,
    pub path: Path,
    /// The callee and the shape, in `shaped(place, shape)`.
    pub shaped: Option<(Expr, Expr)>,
}

pub fn is_asked(arguments: &Arguments) -> bool {
    arguments.options.iter().any(is_option)
}

fn is_option(option: &Expr) -> bool {
    let head = match bare(option) {
        Expr::Call(call) => &call.func,
        Expr::Assign(assign) => &assign.left,
        other => other,
    };
    lone_ident(head).is_some_and(|name| name == OPTION)
}

impl Request {
    pub fn new(arguments: &Arguments) -> syn::Result<Self> {
        let (ours, options): (Vec<Expr>, Vec<Expr>) = arguments.options.iter().cloned().partition(is_option);
        if let Some(second) = ours.get(1) {
            return refuse(second, format!("`{OPTION}` is given twice; name all the arrays in one"));
        }
        let listed = match ours.first().map(bare) {
            Some(Expr::Call(call)) if call.args.len() >= 2 => &call.args,
            other => return refuse(other, format!("`{OPTION}` is written `{OPTION}(domain, array, ..)`")),
        };
        let mut arrays: Vec<Exchanged> = Vec::new();
        for argument in listed.iter().skip(1) {
            let array = Exchanged::new(argument)?;
            if arrays
                .iter()
                .any(|earlier| earlier.path.name == array.path.name && earlier.path.overlaps(&array.path))
            {
                return refuse(argument, format!("`{}` is named twice; keep one", spelling(&array.place)));
            }
            arrays.push(array);
        }
        if let Some(early) = options.iter().find(|option| matches!(option, Expr::ForLoop(_))) {
            return refuse(first_token(early), "put several nests in one block: `{ for .. {} for .. {} }`");
        }
        let request = Self {
            domain: listed[0].clone(),
            arrays,
            options,
            block: Steps::new(arguments.subject.as_ref())?,
        };
        check_options(&request.all_options()?)?;
        Ok(request)
    }

    pub fn all_options(&self) -> syn::Result<Options> {
        Options::new(&self.options)
    }

    /// The options of one nest: without the names that only other nests of the block use.
    pub fn options_for(&self, for_loop: &ExprForLoop) -> syn::Result<Options> {
        let applies = |place: &dyn ToTokens| {
            let is_named_in =
                |code: &ExprForLoop| Path::all_in(place).first().is_some_and(|path| path.is_named_in(code));
            is_named_in(for_loop) || !self.block.steps.iter().any(|step| is_named_in(&step.for_loop))
        };
        let mut options = self.all_options()?;
        options.locals.retain(|local| applies(&local.name));
        options.declared.retain(|declared| applies(&declared.place));
        // A wall has fewer loops than the stencil beside it.
        let mut nest = PerfectNest::new(for_loop);
        while let Inside::Loop(inner) = nest.inside() {
            nest.loops.push(inner);
        }
        options.collapse.take_if(|(depth, _)| self.block.is_block() && *depth > nest.loops.len());
        Ok(options)
    }
}

impl Exchanged {
    fn new(argument: &Expr) -> syn::Result<Self> {
        let (array, shaped) = match bare(argument) {
            Expr::Call(call)
                if call.args.len() == 2 && callee_name(&call.func).is_some_and(|name| name == "shaped") =>
            {
                (&call.args[0], Some(((*call.func).clone(), call.args[1].clone())))
            }
            other => (other, None),
        };
        let place = match bare(array) {
            Expr::Reference(borrow) if borrow.mutability.is_some() => bare(&borrow.expr),
            other => other,
        };
        let Some(path) = Path::of(place) else {
            let message = format!(
                "`{OPTION}` must see which writes go to this array; name a variable or a field, as in `u`, `self.u` \
                 or `shaped(u, shape)`, and bind anything else with a `let` before the loop"
            );
            return refuse(array, message);
        };
        Ok(Self { place: place.clone(), path, shaped })
    }
}

/// Refuses the options whose result depends on the order of iterations.
fn check_options(options: &Options) -> syn::Result<()> {
    let states = options.states.iter().map(|state| ("state", state.name.to_token_stream()));
    let declared = options.declared.iter().filter_map(|declared| {
        let option = match declared.usage {
            Usage::Reduce { .. } => "reduce",
            Usage::Accumulate => "accumulate",
            Usage::Scatter => "scatter",
            Usage::Mutate => return None,
        };
        Some((option, declared.place.to_token_stream()))
    });
    states.chain(declared).next().map_or(Ok(()), |(option, place)| {
        let message = format!(
            "`{OPTION}` runs the boundary first, and what `{option}` gives depends on the order of iterations; \
             do that work in a loop of its own"
        );
        refuse(place, message)
    })
}
