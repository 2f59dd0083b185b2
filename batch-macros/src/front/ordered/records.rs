//! How each variable of the parallel stage reaches the later statements that use it.

use std::collections::HashMap;

use super::request::Request;
use super::stages::{Obstacle, Part, Stages, Step};
use super::tree::{Origin, Tree, Uses, VariableId};
use crate::front::mentions::How;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// The parallel stage is done with it, and it stays for the rest of its block.
    Moved,
    /// The statement takes it by value and it is used again, so it is `Copy`.
    Copied,
    /// The statement only reads it.
    Cloned,
}

/// What must be ordered too, since a variable cannot be recorded.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    /// The statement that binds it.
    Bind(VariableId),
    /// All its uses from a statement on, which may change it.
    Seize(VariableId, usize),
}

/// Fills in what each step keeps, and returns how many variables that are no counters are passed and used again.
pub fn decide(request: &Request, stages: &mut Stages<'_>) -> Result<Result<usize, Demand>, Obstacle> {
    let steps = stages.steps();
    let later = steps.iter().map(|step| (step.statement.id, step.wanted.clone())).collect();
    let mut decider = Decider {
        request,
        tree: stages.tree,
        parallel: &stages.parallel,
        later,
        moved: HashMap::new(),
        hazards: 0,
    };
    match decider.block(&mut stages.parts, usize::MAX) {
        Ok(()) => Ok(Ok(decider.hazards)),
        Err(None) => Err(Obstacle::Scratch),
        Err(Some(demand)) => Ok(Err(demand)),
    }
}

struct Decider<'a> {
    request: &'a Request,
    tree: &'a Tree,
    parallel: &'a [(usize, Uses)],
    /// The number of each step, and what it wants.
    later: Vec<(usize, Vec<VariableId>)>,
    /// For each variable that a step has moved, where that step's block ends.
    moved: HashMap<VariableId, usize>,
    hazards: usize,
}

impl Decider<'_> {
    fn block(&mut self, parts: &mut [Part<'_>], end: usize) -> Result<(), Option<Demand>> {
        for part in parts {
            match part {
                Part::Later(step) => {
                    for variable in step.wanted.clone() {
                        if self.moved.get(&variable).is_none_or(|&until| until <= step.statement.id) {
                            let keep = self.keep(step, variable, end)?;
                            step.kept.push((variable, keep));
                        }
                    }
                }
                Part::Nested(statement, blocks) => {
                    let written = statement.inside.iter().flat_map(|inside| &inside.blocks);
                    for (block, written) in blocks.iter_mut().zip(written) {
                        self.block(block, written.last().map_or(0, |last| last.end))?;
                    }
                }
                Part::First(_) | Part::Parallel(_) => {}
            }
        }
        Ok(())
    }

    fn keep(&mut self, step: &Step<'_>, id: VariableId, end: usize) -> Result<Keep, Option<Demand>> {
        let (variable, at) = (&self.tree.variables[id], step.statement.id);
        let mut hows = step.uses.own.iter().filter(|&&(each, _)| each == id).map(|&(_, how)| how);
        let may_change = hows.clone().any(|how| variable.may_change(how));
        match variable.origin {
            Origin::Counter => return Ok(Keep::Copied),
            Origin::State => return Err(None),
            Origin::Scratch if may_change => return Err(None),
            Origin::Deferred if may_change => return Err(Some(Demand::Bind(id))),
            _ if variable.loan.is_fleeting => return Err(Some(Demand::Bind(id))),
            _ => {}
        }
        let needs_it = |&(other, _): &(VariableId, How)| {
            other == id || self.tree.variables[other].loan.lenders.contains(&id)
        };
        let is_used_again = variable.origin == Origin::Scratch
            || variable.depth < step.statement.depth
            || self.parallel.iter().any(|(other, uses)| *other >= at && uses.own.iter().any(needs_it))
            || self.later.iter().any(|(other, wanted)| *other >= end && wanted.contains(&id));
        if !is_used_again {
            self.moved.insert(id, end);
            return Ok(Keep::Moved);
        } else if may_change {
            return Err(Some(Demand::Seize(id, at)));
        }
        self.hazards += 1;
        // What is moved on the way out of the loop need not be `Copy`.
        let is_exit =
            |&exit: &usize| self.request.exit(exit).is_some_and(|exit| !super::exits::is_question(exit));
        let may_leave = step.uses.mentions.has_opaque_macro || step.uses.mentions.exits.iter().any(is_exit);
        Ok(if !may_leave && hows.all(|how| how == How::Value) { Keep::Copied } else { Keep::Cloned })
    }
}
