//! `hide_communication`: loop nests that run in boxes, around an exchange of halos.
//!
//! `request` and `steps` parse the call, `axes` takes the loops apart, `survey` finds the cell that an iteration owns in
//! each written array, `touch` and `order` find where nests depend on each other, and `emit` hands each box to the
//! ordinary pipeline.

mod axes;
mod cell;
mod emit;
mod explain;
mod index;
mod order;
mod request;
mod statement;
mod steps;
mod survey;
mod touch;

use proc_macro2::TokenStream;
use quote::quote;

use crate::parse::{Arguments, Facade};
use crate::scan::KnownLocals;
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

pub fn explain(arguments: &Arguments) -> syn::Result<String> {
    let request = Request::new(arguments)?;
    explain::explain(&request, &surveys(&request, &KnownLocals::new())?)
}

fn surveys(request: &Request, known: &KnownLocals) -> syn::Result<Vec<Survey>> {
    let mut surveys = Vec::new();
    for step in &request.block.steps {
        surveys.push(Survey::new(request, step, &order::changes(&surveys), known)?);
    }
    order::check(request, &surveys)?;
    Ok(surveys)
}
