//! Recognising an assignment as an update of its own target: `s += x`, `s = x * s`, `m = m.max(x)`.

use syn::{BinOp, Expr};

use super::arithmetic::INTEGERS;
use crate::scan::{Assignment, Body, Mark, MarkId};
use crate::syntax::methods::{self, Operator, Role};
use crate::syntax::{bare, callee_name};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operation {
    Sum,
    Product,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// `&&`
    All,
    /// `||`
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `s += x`
    Compound,
    /// `s = s + x`, `m = m.max(x)`
    TargetFirst,
    /// `s = x + s`
    TargetLast,
    /// `s = s.wrapping_add(x)`
    Wrapping,
}

#[derive(Clone)]
pub struct Term {
    pub value: Expr,
    pub is_subtracted: bool,
    /// Whether it is written to the left of the target.
    pub is_leading: bool,
    pub spelling: Spelling,
    /// The function that is called, in `m = f64::max(m, x)`.
    pub function: Option<Expr>,
}

#[derive(Clone)]
pub struct Update {
    pub assignment: MarkId,
    pub operation: Operation,
    pub terms: Vec<Term>,
    /// The use of the target on the right, if it is spelt out.
    pub own_use: Option<MarkId>,
}

impl Term {
    /// Whether it is joined by what the standard library does, if the operands are primitive. A function of the user's
    /// may do anything.
    pub fn is_standard(&self) -> bool {
        self.function.as_ref().is_none_or(|function| {
            let Expr::Path(path) = bare(function) else { return false };
            let owners: Vec<String> =
                path.path.segments.iter().rev().skip(1).map(|owner| owner.ident.to_string()).collect();
            match &owners.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["f32" | "f64" | "Ord"] | ["cmp", "std" | "core"] => true,
                [owner] => INTEGERS.contains(owner),
                _ => false,
            }
        })
    }
}

/// Two operands, what joins them, and whether the second is subtracted.
struct Joined {
    operation: Operation,
    operands: [Expr; 2],
    subtracts: bool,
    is_wrapping: bool,
    function: Option<Expr>,
}

fn operator(op: BinOp) -> Option<(Operation, bool)> {
    Some(match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => (Operation::Sum, false),
        BinOp::Sub(_) | BinOp::SubAssign(_) => (Operation::Sum, true),
        BinOp::Mul(_) | BinOp::MulAssign(_) => (Operation::Product, false),
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => (Operation::And, false),
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) => (Operation::Or, false),
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => (Operation::Xor, false),
        BinOp::And(_) => (Operation::All, false),
        BinOp::Or(_) => (Operation::Any, false),
        _ => return None,
    })
}

fn joined(body: &Body, expr: &Expr) -> Option<Joined> {
    let named = |name: &str, operands: [Expr; 2], function| {
        let (operation, subtracts) = match methods::operator(name).filter(|_| !name.ends_with("_signed"))? {
            Operator::Min => (Operation::Min, false),
            Operator::Max => (Operation::Max, false),
            Operator::Mul => (Operation::Product, false),
            sum => (Operation::Sum, sum == Operator::Sub),
        };
        Some(Joined { operation, operands, subtracts, is_wrapping: Role::Wraps.has(name), function })
    };
    let method = |call: &syn::ExprMethodCall| {
        let argument = call.args.first().filter(|_| call.args.len() == 1)?;
        named(&call.method.to_string(), [(*call.receiver).clone(), argument.clone()], None)
    };
    match (bare(expr), body.mark_in(expr).map(|id| &body.marks[id])) {
        (_, Some(Mark::Call(call))) => method(&call.call),
        (Expr::MethodCall(call), _) => method(call),
        (Expr::Call(call), _) if call.args.len() == 2 => named(
            &callee_name(&call.func)?,
            [call.args[0].clone(), call.args[1].clone()],
            Some((*call.func).clone()),
        ),
        (Expr::Binary(binary), _) if !crate::syntax::is_compound_assignment(&binary.op) => {
            let (operation, subtracts) = operator(binary.op)?;
            let operands = [(*binary.left).clone(), (*binary.right).clone()];
            Some(Joined { operation, operands, subtracts, is_wrapping: false, function: None })
        }
        _ => None,
    }
}

impl Update {
    /// Whether one operation can join the partial results of these updates: every term is joined by a standard one, or
    /// all by the same `min` or `max` of the user's, which is trusted to be associative.
    pub fn are_joined_alike<'u>(body: &Body, updates: impl IntoIterator<Item = &'u Self>) -> bool {
        let terms: Vec<&Term> = updates.into_iter().flat_map(|update| &update.terms).collect();
        let is_as_first = |term: &&Term| {
            term.spelling != Spelling::Wrapping
                && body.identity(&term.function) == body.identity(&terms[0].function)
        };
        terms.iter().all(|term| term.is_standard()) || terms.iter().all(is_as_first)
    }

    /// The numbers of the terms, from left to right. The list itself goes outwards from the target.
    pub fn order_of_evaluation(&self) -> Vec<usize> {
        let (leading, trailing): (Vec<usize>, _) =
            (0..self.terms.len()).partition(|&at| self.terms[at].is_leading);
        leading.into_iter().rev().chain(trailing).collect()
    }

    /// `is_own` tells the uses of the variable, or of the array, that the assignment writes.
    pub fn recognise(body: &Body, id: MarkId, is_own: impl Fn(MarkId) -> bool) -> Option<Self> {
        let Assignment { target, op, value, first_mark, .. } = body.assignment(id);
        let own_uses: Vec<MarkId> = (*first_mark..*target).filter(|&id| is_own(id)).collect();
        if let Some(op) = op {
            let (operation, is_subtracted) = operator(*op).filter(|_| own_uses.is_empty())?;
            let terms = vec![Term {
                value: value.clone(),
                is_subtracted,
                is_leading: false,
                spelling: Spelling::Compound,
                function: None,
            }];
            return Some(Self { assignment: id, operation, terms, own_use: None });
        }
        let [own_use] = own_uses[..] else { return None };
        let has_side_effect = body.flow.mutates_any(&body.marks_within(Body::token(*target)));
        if has_side_effect || body.identity(Body::token(own_use)) != body.identity(Body::token(*target)) {
            return None;
        }
        let first = joined(body, value)?;
        let operation = first.operation;
        let (mut terms, mut next) = (Vec::new(), first);
        loop {
            let Joined { operands: [left, right], subtracts, is_wrapping, function, .. } = next;
            // Marks are numbered from left to right, so the last mark of the left operand tells the side.
            let is_left = last_mark(body, &left).is_some_and(|last| own_use <= last);
            if next.operation != operation || (subtracts && !is_left) {
                return None;
            }
            let (inner, value) = if is_left { (left, right) } else { (right, left) };
            let spelling = match (is_wrapping, is_left) {
                (true, _) => Spelling::Wrapping,
                (false, true) => Spelling::TargetFirst,
                (false, false) => Spelling::TargetLast,
            };
            terms.push(Term { value, is_subtracted: subtracts, is_leading: !is_left, spelling, function });
            if body.mark_in(&inner) == Some(own_use) {
                terms.reverse();
                return Some(Self { assignment: id, operation, terms, own_use: Some(own_use) });
            }
            next = joined(body, &inner)?;
        }
    }
}

fn last_mark(body: &Body, expr: &Expr) -> Option<MarkId> {
    body.marks_within(expr).into_iter().max()
}
