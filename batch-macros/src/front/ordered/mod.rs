//! `ordered`: the statements that use some variables run in order on the caller, around the parallel rest.
//!
//! `request` scans the body and finds what it writes, `tree` takes it apart into statements, `stages` gives each to the
//! first, the parallel or the later stage, `records` says what passes to the later one, and `emit` writes the waves
//! out. The parallel stage goes through the ordinary pipeline.
//!
//! Whatever else the body changes is ordered too, unless the pipeline can lend it to each iteration. So nothing is
//! regrouped, and a site may choose between waves and the plain loop without a change to its result.

mod effects;
mod emit;
mod exits;
mod explain;
mod guards;
mod loans;
mod operands;
mod parallel;
mod records;
mod request;
mod stages;
mod tree;

use proc_macro2::TokenStream;

use crate::parse::{Arguments, Facade};
use crate::plan::Plan;
use crate::scan::KnownLocals;
use crate::syntax::refuse;
pub use effects::Effects;
use parallel::Parallel;
use request::Request;
pub use request::is_asked;
use stages::{Obstacle, Stages};
use tree::Tree;

/// A loop that can run in waves, with what some caller makes of the plan of its parallel stage.
struct Divided<'a, R> {
    stages: Stages<'a>,
    parallel: Parallel,
    planned: R,
}

/// The expansion of a call for which [`is_asked`] holds.
pub fn expand(facade: &Facade, arguments: &Arguments, known: &KnownLocals) -> syn::Result<TokenStream> {
    let request = Request::new(arguments, known)?;
    let tree = Tree::new(&request);
    let divided = divide(&request, &tree, known, |plan| emit::kernel(facade, plan))?;
    Ok(emit::emit(facade, &request, divided.ok()))
}

pub fn explain(arguments: &Arguments) -> syn::Result<String> {
    let known = KnownLocals::new();
    let request = Request::new(arguments, &known)?;
    let tree = Tree::new(&request);
    Ok(explain::explain(&request, divide(&request, &tree, &known, explain::arrays)?))
}

fn divide<'a, R>(
    request: &'a Request,
    tree: &'a Tree,
    known: &KnownLocals,
    finish: impl Fn(&Plan<'_>) -> R,
) -> syn::Result<Result<Divided<'a, R>, Obstacle>> {
    request.check_use(tree)?;
    let attempt = |lends_arrays: bool| -> syn::Result<_> {
        let stages = match Stages::best(request, tree, lends_arrays) {
            Ok(stages) => stages,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let parallel = Parallel::new(request, &stages);
        let planned = parallel.planned(known, &finish)?;
        Ok(planned.map(|planned| Divided { stages, parallel, planned }).ok_or(Obstacle::Writes))
    };
    let divided = match attempt(true) {
        Ok(Ok(divided)) => Ok(divided),
        Ok(Err(_)) | Err(_) => attempt(false)?,
    };
    match (&divided, request.call.options.states.first()) {
        (Ok(divided), _) => divided.stages.check_alternation(request)?,
        (Err(obstacle), Some(state)) => {
            let message = format!(
                "`state` needs a loop that is split, and this one runs in order, since {}; \
                 leave out `state`, and name a single `{}` in `ordered`",
                obstacle.reason(),
                state.name
            );
            return refuse(&state.name, message);
        }
        (Err(_), None) => {}
    }
    Ok(divided)
}
