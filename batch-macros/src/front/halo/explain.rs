//! The text of `explain!`: that of each nest with what it hides, then what is exchanged.

use super::order::dependences;
use super::request::Request;
use super::survey::Survey;
use crate::front::explain::{explain as of_plan, section};
use crate::front::planned_call;
use crate::parse::Call;
use crate::scan::KnownLocals;
use crate::syntax::spelling;

pub fn explain(request: &Request, surveys: &[Survey]) -> syn::Result<String> {
    let mut text = String::new();
    for (at, (survey, step)) in surveys.iter().zip(&request.block.steps).enumerate() {
        if request.block.is_block() {
            text += &format!("nest {}\n", at + 1);
        }
        if step.assignment.is_none() {
            let call =
                Call { options: request.options_for(&step.for_loop)?, for_loop: step.for_loop.clone() };
            text += &planned_call(&call, &KnownLocals::new(), of_plan)?;
        }
        let (total, partial): (Vec<_>, Vec<_>) =
            dependences(surveys, at).into_iter().partition(|each| each.is_total());
        let total = total.iter().map(|each| {
            format!(
                "it is not known which elements of `{}` it shares with nest {}",
                spelling(each.place),
                each.later + 1
            )
        });
        let reasons: Vec<String> = survey.uncut.iter().cloned().chain(total).collect();
        if !reasons.is_empty() {
            section(&mut text, "cannot overlap, and runs whole before the exchange", reasons.into_iter());
            continue;
        }
        let counters: Vec<_> = survey.axes.loops.iter().map(|each| spelling(&each.pattern)).collect();
        text += &format!("cut into boundary and interior\n  {}\n", counters.join(", "));
        let loose = survey.cells.iter().filter(|cell| cell.is_loose()).map(|cell| {
            format!(
                "all of it, if ranks split `{}` along an axis on which an iteration uses several cells",
                cell.name
            )
        });
        let shared = partial.iter().map(|each| {
            format!(
                "iterations that share an element of `{}` with what nest {} runs then",
                spelling(each.place),
                each.later + 1
            )
        });
        section(&mut text, "cannot overlap, and runs before the exchange", loose.chain(shared));
    }
    let names: Vec<_> = request.arrays.iter().map(|array| spelling(&array.place)).collect();
    Ok(text + &format!("exchanged while the interior runs\n  {}\n", names.join(", ")))
}
