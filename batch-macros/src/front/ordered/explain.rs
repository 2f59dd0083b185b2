//! The text of `explain!` for a loop with `ordered`.

use quote::ToTokens;

use super::Divided;
use super::exits::as_written;
use super::records::Keep;
use super::request::{Request, TEST};
use super::stages::{Obstacle, Part};
use crate::front::explain::{ownership, section};
use crate::plan::Plan;
use crate::syntax::spelling;

pub fn arrays(plan: &Plan<'_>) -> Vec<String> {
    plan.arrays.iter().map(|array| format!("{}: {}", array.name, ownership(plan, array))).collect()
}

pub fn explain(request: &Request, divided: Result<Divided<'_, Vec<String>>, Obstacle>) -> String {
    let mut text = String::new();
    let Divided { stages, planned, .. } = match divided {
        Ok(divided) => divided,
        Err(obstacle) => {
            return format!("runs in order, on one thread\n  always, since {}\n", obstacle.reason());
        }
    };
    let shown = |tokens: &dyn ToTokens| {
        spelling(as_written(request, tokens))
            .replace(TEST, "test")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (mut parallel, mut pending) = (Vec::new(), Vec::from_iter(stages.parts.iter().rev()));
    while let Some(part) = pending.pop() {
        match part {
            Part::Parallel(statement) => parallel.push(shown(&statement.syntax)),
            Part::Later(step) => parallel.extend(step.operands.iter().map(|operand| shown(operand))),
            Part::Nested(statement, blocks) => {
                parallel.extend(
                    statement.inside.iter().map(|inside| shown(&inside.shell).replace("{ }", "{ .. }")),
                );
                pending.extend(blocks.iter().flatten().rev());
            }
            Part::First(_) => {}
        }
    }
    let steps = stages.steps();
    let kept = steps.iter().flat_map(|step| &step.kept).map(|&(variable, keep)| {
        let name = &stages.tree.variables[variable].name;
        if keep == Keep::Cloned { format!("{name}, as a clone") } else { name.to_string() }
    });
    section(
        &mut text,
        "in order, first",
        stages.first_statements().map(|statement| shown(&statement.syntax)),
    );
    section(&mut text, "in parallel", parallel.into_iter());
    section(&mut text, "written in parallel", planned.into_iter());
    section(&mut text, "recorded", kept);
    section(&mut text, "in order, afterwards", steps.iter().map(|step| shown(&step.statement.syntax)));
    let stays =
        request.first_break().map(|_| "if the items can be written through, since it may `break`".to_owned());
    section(&mut text, "runs in order, on one thread", stays.into_iter());
    text
}
