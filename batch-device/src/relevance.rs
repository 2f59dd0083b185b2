//! Finds the parameters that no proof depends on, such as a seed or the number of a time step.
//!
//! A launch hides these from the analysis, so that one plan serves all their values. A mistake here can therefore
//! lose a proof, but never make one.

use crate::ir::{Id, Op, Place, Program, Proof, Root, Statement};

/// Fits no integer type that the analysis follows, so it stands for any value.
pub const UNKNOWN: u64 = 1 << 62;

/// For each parameter, whether an index, a check or a condition is computed from it.
pub fn relevant_params(program: &Program) -> Vec<bool> {
    let mut stored = vec![Vec::new(); program.variables.len()];
    let mut pending: Vec<Id> = program.accesses.iter().flat_map(|access| access.index.clone()).collect();
    gather(&program.body, &mut pending, &mut stored);
    for check in &program.checks {
        pending.push(check.holds);
        if let Proof::Exact(id) = check.proof {
            pending.push(id);
        }
    }
    let (mut seen, mut params) = (vec![false; program.values.len()], vec![false; program.params.len()]);
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut seen[id], true) || program.scalar(id).is_none_or(|scalar| scalar.is_float())
        {
            continue;
        }
        match program.values[id].op {
            Op::Param(param) => params[param] = true,
            Op::Cast(operand) => pending.push(operand),
            Op::Binary(_, first, second)
            | Op::Within { start: first, end: second, .. }
            | Op::Select { then: first, otherwise: second, .. } => pending.extend([first, second]),
            Op::Load(Place { root: Root::Variable(variable), .. }) => pending.append(&mut stored[variable]),
            _ => {}
        }
    }
    params
}

/// Collects the conditions, and what each variable is given.
fn gather(statements: &[Statement], conditions: &mut Vec<Id>, stored: &mut [Vec<Id>]) {
    for statement in statements {
        match statement {
            Statement::Store(Place { root: Root::Variable(variable), .. }, value) => {
                stored[*variable].push(*value)
            }
            Statement::If(condition, then, otherwise) => {
                conditions.push(*condition);
                gather(then, conditions, stored);
                gather(otherwise, conditions, stored);
            }
            Statement::Loop(body) => gather(body, conditions, stored),
            _ => {}
        }
    }
}
