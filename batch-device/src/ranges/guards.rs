//! Proves the checks that a condition keeps from failing, as in `if i > 0 { x[i - 1] }`.
//!
//! The body is walked in order. A condition narrows the ranges of what it compares for as long as it is known to
//! hold, and each value is worked out again where it is computed. A kernel's memory safety rests on this file too.

use std::collections::HashMap;

use batch_runtime::__internal::Interval;

use super::{Known, Ranges};
use crate::ir::{Id, Op, Place, Root, Statement};
use crate::syntax::BinaryOp::{self, Add, BitAnd, BitOr, BitXor, Eq, Ge, Gt, Le, Lt, Ne, Sub};
use crate::types::Scalar;

/// How deep two expressions are compared. Shared operands would make the cost exponential.
const MAX_DEPTH: usize = 6;

/// The value of an `if`, which is also what `&&` and `||` are lowered to.
#[derive(Clone, Copy)]
struct Choice {
    condition: Id,
    then: Id,
    otherwise: Id,
    range: Interval,
}

struct Walk<'a> {
    ranges: Ranges<'a>,
    /// Each value that a condition in force has narrowed, with what was known before.
    narrowed: Vec<(Id, Known)>,
    choices: HashMap<Id, Choice>,
    may_fail: Vec<bool>,
}

impl Ranges<'_> {
    /// For each check, whether it has to stay in the kernel.
    pub fn unproved_checks(self) -> Vec<bool> {
        let program = self.program;
        let unproved: Vec<bool> = program.checks.iter().map(|check| !self.proves(check.proof)).collect();
        if !unproved.contains(&true) {
            return unproved;
        }
        let may_fail = vec![false; unproved.len()];
        let mut walk = Walk { ranges: self, narrowed: Vec::new(), choices: HashMap::new(), may_fail };
        walk.statements(&program.body);
        unproved.into_iter().zip(walk.may_fail).map(|(unproved, may_fail)| unproved && may_fail).collect()
    }
}

fn whole_variable(place: &Place) -> Option<usize> {
    match place.root {
        Root::Variable(variable) if place.steps.is_empty() => Some(variable),
        _ => None,
    }
}

/// The variable that a block ends by assigning, and its value.
fn result_of(block: &[Statement]) -> Option<(usize, Id)> {
    let Statement::Store(place, value) = block.last()? else { return None };
    Some((whole_variable(place)?, *value))
}

impl Walk<'_> {
    fn range(&self, id: Id) -> Interval {
        self.ranges.known(id).range
    }

    /// Whether its range says anything.
    fn is_tracked(&self, id: Id) -> bool {
        use Scalar::{Bool, I32, Isize, U32, Usize};
        matches!(self.ranges.program.scalar(id), Some(Bool | I32 | Isize | U32 | Usize))
    }

    /// Forgets afterwards what was assumed inside.
    fn scoped<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.narrowed.len();
        let result = inside(self);
        for (id, before) in self.narrowed.drain(outer..).rev() {
            self.ranges.known[id] = Some(Box::new(before));
        }
        result
    }

    /// Whether their end can be reached. What cannot be reached is not visited, so its checks are dropped.
    fn statements(&mut self, statements: &[Statement]) -> bool {
        statements.iter().enumerate().all(|(at, statement)| match statement {
            Statement::Let(id) => self.compute(*id),
            Statement::Store(..) => true,
            Statement::Check(check) => {
                self.may_fail[*check] |= !self.ranges.proves(self.ranges.program.checks[*check].proof);
                true
            }
            Statement::If(condition, then, otherwise) => {
                self.branch(*condition, [then, otherwise], statements.get(at + 1))
            }
            Statement::Loop(body) => {
                self.scoped(|walk| walk.statements(body));
                true
            }
            Statement::Break | Statement::Continue | Statement::Return => false,
        })
    }

    fn compute(&mut self, id: Id) -> bool {
        if !self.is_tracked(id) {
            return true;
        }
        self.ranges.known[id] = match self.choices.get(&id) {
            Some(choice) => Some(Box::new(Known::over(choice.range))),
            None => self.ranges.derive(id),
        };
        // In `if i + k < n { x[i + k] }` the two sums are different values.
        let twin = self.narrowed.iter().rev().find(|(other, _)| self.are_equal(id, *other, MAX_DEPTH));
        twin.map(|(twin, _)| self.range(*twin)).is_none_or(|range| self.narrow(id, range.low(), range.high()))
    }

    fn are_equal(&self, first: Id, second: Id, depth: usize) -> bool {
        let (ours, theirs) = (&self.ranges.program.values[first], &self.ranges.program.values[second]);
        let operands = |ours, theirs| depth > 0 && self.are_equal(ours, theirs, depth - 1);
        let same_operation = || match (&ours.op, &theirs.op) {
            (Op::Constant(ours), Op::Constant(theirs)) => ours == theirs,
            (Op::Param(ours), Op::Param(theirs)) => ours == theirs,
            (Op::Cast(ours), Op::Cast(theirs)) => operands(*ours, *theirs),
            (Op::Binary(op, a, b), Op::Binary(other, c, d)) => {
                op == other && operands(*a, *c) && operands(*b, *d)
            }
            _ => false,
        };
        // A driver may round two equal float expressions differently.
        first == second || (self.is_tracked(first) && ours.ty == theirs.ty && same_operation())
    }

    fn branch(&mut self, condition: Id, arms: [&[Statement]; 2], next: Option<&Statement>) -> bool {
        // For an arm whose end can be reached, the range of its result there.
        let ends = [(true, arms[0]), (false, arms[1])].map(|(truth, arm)| {
            self.scoped(|walk| {
                let reached = walk.assume(condition, truth) && walk.statements(arm);
                reached.then(|| result_of(arm).map(|(_, value)| walk.range(value)))
            })
        });
        if let ([Some((variable, then)), Some((other, otherwise))], Some(&Statement::Let(id))) =
            (arms.map(result_of), next)
            && let Op::Load(place) = &self.ranges.program.values[id].op
            && (whole_variable(place), other) == (Some(variable), variable)
            && let Some(range) = ends.into_iter().flatten().flatten().reduce(Interval::hull)
        {
            self.choices.insert(id, Choice { condition, then, otherwise, range });
        }
        match ends.map(|end| end.is_some()) {
            [false, false] => false,
            [true, true] => true,
            // As after `if i == 0 { continue; }`.
            [then, _] => self.assume(condition, then),
        }
    }

    /// Whether the condition can have this value. If so, takes it that it does.
    fn assume(&mut self, condition: Id, truth: bool) -> bool {
        if let Some(known) = self.range(condition).only_value() {
            return known == i64::from(truth);
        }
        self.narrow(condition, truth.into(), truth.into());
        let is_always = |walk: &Self, id, value: bool| walk.range(id).only_value() == Some(value.into());
        if let Some(&Choice { condition, then, otherwise, .. }) = self.choices.get(&condition) {
            return match [then, otherwise].map(|arm| is_always(self, arm, !truth)) {
                [_, true] => self.assume(condition, true) && self.assume(then, truth),
                [true, _] => self.assume(condition, false) && self.assume(otherwise, truth),
                _ => true,
            };
        }
        let Op::Binary(op, left, right) = self.ranges.program.values[condition].op else { return true };
        match (op, truth) {
            (BitAnd, true) | (BitOr, false) => self.assume(left, truth) && self.assume(right, truth),
            (BitXor, _) if is_always(self, right, true) => self.assume(left, !truth),
            _ => !self.is_tracked(left) || self.compare(op, truth, left, right),
        }
    }

    fn compare(&mut self, op: BinaryOp, truth: bool, left: Id, right: Id) -> bool {
        match (op, truth) {
            (Lt, true) | (Ge, false) => self.order(left, right, 1),
            (Le, true) | (Gt, false) => self.order(left, right, 0),
            (Gt, true) | (Le, false) => self.order(right, left, 1),
            (Ge, true) | (Lt, false) => self.order(right, left, 0),
            (Eq, true) | (Ne, false) => self.order(left, right, 0) && self.order(right, left, 0),
            (Ne, true) | (Eq, false) => [(left, right), (right, left)].into_iter().all(|(less, greater)| {
                self.range(less).high() > self.range(greater).low() || self.order(less, greater, 1)
            }),
            _ => true,
        }
    }

    /// Takes it that `less + gap <= greater`.
    fn order(&mut self, less: Id, greater: Id, gap: i64) -> bool {
        let (low, high) = (self.range(less).low(), self.range(greater).high());
        self.narrow(less, low, high - gap) && self.narrow(greater, low + gap, high)
    }

    /// Whether the value can lie within `low..=high`. If so, takes it that it does.
    fn narrow(&mut self, id: Id, low: i64, high: i64) -> bool {
        let before = self.ranges.known(id);
        let (low, high) = (low.max(before.range.low()), high.min(before.range.high()));
        let range = Interval::between(low, high);
        if low > high || range == before.range {
            return low <= high;
        }
        self.narrowed.push((id, before));
        self.ranges.known[id] = Some(Box::new(Known { range, ..before }));
        // `i + 1 < n` also bounds `i`, unless the sum may wrap.
        match self.ranges.program.values[id].op {
            _ if !before.exact => true,
            Op::Cast(operand) if self.is_tracked(operand) => self.narrow(operand, low, high),
            Op::Binary(Add, left, right) => {
                [(left, right), (right, left)].into_iter().all(|(term, other)| {
                    self.narrow(term, low - self.range(other).high(), high - self.range(other).low())
                })
            }
            Op::Binary(Sub, left, right) => {
                self.narrow(left, low + self.range(right).low(), high + self.range(right).high())
            }
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests;
