//! `hide_communication`: loop nests that run in boxes, around an exchange of halos.
//!
//! `request` parses the option, `axes` takes the loops apart, `survey` finds the cell that an iteration owns in each
//! written array, `order` checks that nothing else depends on the order of iterations, and `emit` hands each box to
//! the ordinary pipeline.

mod axes;
mod cell;
mod emit;
mod index;
mod order;
mod request;
mod statement;
mod survey;

use proc_macro2::TokenStream;
use quote::quote;

use crate::parse::{Arguments, Call, Facade};
use crate::scan::KnownLocals;
use crate::syntax::spelling;
use request::Request;
pub use request::is_asked;
pub use statement::{mark_hides, propagate_errors};
use survey::Survey;

/// The expansion of a call for which [`is_asked`] holds. Its value is a `Result`.
pub fn expand(facade: &Facade, arguments: &Arguments, known: &KnownLocals) -> syn::Result<TokenStream> {
    let request = Request::new(arguments)?;
    emit::emit(facade, &request, &surveys(&request, known)?, known)
}

/// What stands for a refused call, so that the code around it raises no second error.
pub fn refused(facade: &Facade, error_and_plain_loop: TokenStream) -> TokenStream {
    let (facade, private) = (&facade.0, facade.private());
    quote!({ #error_and_plain_loop; #private::Ok::<(), #facade::Error>(()) })
}

/// The text of `explain!`: that of each nest, then what is exchanged.
pub fn explain(arguments: &Arguments) -> syn::Result<String> {
    let (request, known) = (Request::new(arguments)?, KnownLocals::new());
    let mut text = String::new();
    for (survey, for_loop) in surveys(&request, &known)?.iter().zip(&request.loops) {
        let call = Call { options: request.options_for(for_loop)?, for_loop: for_loop.clone() };
        text += &crate::front::planned_call(&call, &known, crate::front::explain::explain)?;
        let counters: Vec<_> = survey.axes.loops.iter().map(|each| spelling(&each.pattern)).collect();
        text += &format!("cut into boundary and interior\n  {}\n", counters.join(", "));
    }
    let names: Vec<_> = request.arrays.iter().map(|array| spelling(&array.place)).collect();
    Ok(text + &format!("exchanged while the interior runs\n  {}\n", names.join(", ")))
}

fn surveys(request: &Request, known: &KnownLocals) -> syn::Result<Vec<Survey>> {
    let surveys = request.loops.iter().map(|for_loop| Survey::new(request, for_loop, known));
    let surveys = surveys.collect::<syn::Result<Vec<_>>>()?;
    order::check(request, &surveys)?;
    Ok(surveys)
}
