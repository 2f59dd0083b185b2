//! `broadcast!`: a front end that finds the operands of one expression.
//!
//! `escapes` takes out what stands in braces, the scan of a loop's body marks the rest, `operands` sorts the marks
//! or refuses the expression, and `emit` writes it out.

mod emit;
pub mod escapes;
mod operands;
mod views;

use proc_macro2::TokenStream;
use syn::Expr;

use crate::parse::{Arguments, Facade, Options};
use crate::scan::scan_expression;
use crate::syntax::{bare, code, refuse};

pub fn expand(facade: &Facade, arguments: &Arguments) -> syn::Result<TokenStream> {
    let Some(subject) = arguments.subject.as_ref().map(bare) else {
        return refuse(code!(broadcast), "`broadcast!` takes an expression, such as `y = a * x + y`");
    };
    if let Expr::ForLoop(for_loop) = subject {
        return refuse(
            for_loop.for_token,
            "`broadcast!` takes an expression, such as `y = a * x + y`; a loop goes in `batch!`",
        );
    }
    let options = scheduling_options(&arguments.options)?;
    let mut statement = subject.clone();
    let views =
        if options.device.is_none() { views::Views::take(&mut statement) } else { Default::default() };
    let destinations = operands::count_destinations(&statement)?;
    let (statement, escapes) = escapes::take(statement);
    let body = scan_expression(statement)?;
    let mut operands = operands::find(&body, &escapes, destinations, &options)?;
    views.name(&body, &mut operands);
    let on_cpu = emit::emit(facade, &options, &body, &escapes, &operands);
    match &options.device {
        Some(device) => crate::front::device::broadcast(facade, (device, &options), subject, on_cpu),
        None => Ok(views.around(on_cpu)),
    }
}

fn scheduling_options(written: &[Expr]) -> syn::Result<Options> {
    for option in written {
        let alone = Options::new(std::slice::from_ref(option))?;
        if alone.min_batch.is_none()
            && alone.threads.is_none()
            && alone.schedule.is_none()
            && alone.math.is_none()
            && alone.device.is_none()
        {
            return refuse(
                option,
                "`broadcast!` takes only `min_batch`, `threads`, `schedule`, `math` and `device`; for this option, write a `batch!` loop",
            );
        }
    }
    Options::new(written)
}
