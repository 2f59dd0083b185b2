//! Indices that are known exactly, as formulas in the nest's variables.
//!
//! A polynomial is a guess that the runtime checks. A formula takes the place of the index in the kernel, so it is read
//! only where syntax leaves no doubt, and counts only once types have confirmed that each variable is an integer.

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::{Expr, Member};

use super::algebra::{Algebra, CounterId};
use super::arithmetic::Arithmetic;
use super::early::Fixed;
use crate::parse::header::Header;
use crate::scan::{BindingId, Definition, Identity, LoopId, Mark};
use crate::syntax::methods::Operator;
use crate::syntax::{bare, integer_literal};

/// Bounds on what one nest hands to the compiler.
const MOST_VARIABLES: usize = 32;
const LARGEST_FORMULA: usize = 64;

/// The number of a variable.
pub type Slot = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Formula {
    Literal(i64),
    Variable(Slot),
    Cast(Box<Formula>, Ident),
    /// A shift has a literal on its right.
    Binary(Operator, Box<[Formula; 2]>),
}

pub enum Variable {
    Counter(CounterId),
    Fixed(Fixed),
    Inner { id: LoopId, ends: [Formula; 2], step: Option<Formula> },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Counter(CounterId),
    Fixed(Identity),
    Inner(LoopId),
}

/// The variables of the formulas that have been read, each after those that it needs.
#[derive(Default)]
pub struct Variables {
    pub list: Vec<Variable>,
    slots: HashMap<Key, Slot>,
}

impl Formula {
    fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// Its variables, once for each time that they occur.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Variable(slot) => vec![*slot],
            Self::Cast(operand, _) => operand.slots(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::slots).collect(),
        }
    }
}

impl Variables {
    /// Runs `read`, and keeps the variables that it adds only if it succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.list.len();
        let result = read(self);
        if result.is_none() {
            self.truncate(before);
        }
        result
    }

    /// Forgets all but the first variables.
    pub fn truncate(&mut self, len: usize) {
        self.list.truncate(len);
        self.slots.retain(|_, slot| *slot < len);
    }

    /// The formula of an expression that stands where names are as the scan has resolved them.
    pub fn formula(&mut self, algebra: &Algebra<'_>, header: &Header, expr: &Expr) -> Option<Formula> {
        self.attempt(|variables| Reader { algebra, header, variables, room: LARGEST_FORMULA }.formula(expr))
    }

    /// The counters among a formula's variables, once for each time that they occur.
    pub fn counters(&self, formula: &Formula) -> Vec<Slot> {
        formula.slots().into_iter().filter(|&slot| !matches!(self.list[slot], Variable::Fixed(_))).collect()
    }

    /// Whether a formula only adds multiples of counters.
    pub fn is_affine(&self, formula: &Formula) -> bool {
        let is_fixed = |operand: &Formula| self.counters(operand).is_empty();
        match formula {
            Formula::Literal(_) | Formula::Variable(_) => true,
            Formula::Cast(operand, _) => self.is_affine(operand),
            Formula::Binary(operator, operands) => {
                let is_linear = match operator {
                    Operator::Add | Operator::Sub | Operator::Shl => true,
                    Operator::Mul => operands.iter().any(is_fixed),
                    _ => operands.iter().all(is_fixed),
                };
                is_linear && operands.iter().all(|operand| self.is_affine(operand))
            }
        }
    }
}

struct Reader<'r> {
    algebra: &'r Algebra<'r>,
    header: &'r Header,
    variables: &'r mut Variables,
    /// How many more nodes and `let`s may be read.
    room: usize,
}

impl Reader<'_> {
    fn formula(&mut self, expr: &Expr) -> Option<Formula> {
        self.room = self.room.checked_sub(1)?;
        let body = self.algebra.body;
        if let Some(fixed) = self.algebra.fixed(expr) {
            return self.variable(Key::Fixed(body.identity(bare(expr))), |_| Some(Variable::Fixed(fixed)));
        }
        if let Some((binding, member)) = self.variable_in(expr) {
            return self.of_binding(binding, member);
        }
        Some(match Arithmetic::of(body, expr)? {
            Arithmetic::Literal(value) => Formula::Literal(value),
            Arithmetic::Binary { operator, operands: [left, right], is_standard } => {
                let is_shift = matches!(operator, Operator::Shl | Operator::Shr);
                if !is_standard || (is_shift && !matches!(integer_literal(right), Some(0..62))) {
                    return None;
                }
                let is_receiver = !matches!(bare(expr), Expr::Binary(_));
                let left = if is_receiver { self.receiver(left) } else { self.formula(left) };
                Formula::binary(operator, left?, self.formula(right)?)
            }
            Arithmetic::Negation(operand) => {
                Formula::binary(Operator::Sub, Formula::Literal(0), self.formula(operand)?)
            }
            Arithmetic::Cast { operand, to } => Formula::Cast(self.formula(operand)?.into(), to?.clone()),
            Arithmetic::Conversion { operand, to } => {
                Formula::Cast(self.formula(operand)?.into(), to.clone())
            }
            Arithmetic::Clamp([operand, low, high]) => {
                let raised = Formula::binary(Operator::Max, self.receiver(operand)?, self.formula(low)?);
                Formula::binary(Operator::Min, raised, self.formula(high)?)
            }
        })
    }

    /// A reference to an integer may have a user's method of any name. The runtime reads through one reference only,
    /// so a second one leaves such a variable unknown.
    fn receiver(&mut self, expr: &Expr) -> Option<Formula> {
        let Some(Fixed::Variable(value)) = self.algebra.fixed(expr) else { return self.formula(expr) };
        let borrowed = quote::quote!(&(#value));
        self.variable(Key::Fixed(self.algebra.body.identity(&borrowed)), |_| {
            Some(Variable::Fixed(Fixed::Variable(borrowed)))
        })
    }

    /// A variable of the body, or a member of one, as in `p.0`.
    fn variable_in(&self, expr: &Expr) -> Option<(BindingId, Option<usize>)> {
        let (name, member) = match bare(expr) {
            Expr::Field(syn::ExprField { base, member: Member::Unnamed(at), .. }) => {
                (&**base, Some(at.index as usize))
            }
            other => (other, None),
        };
        let Mark::Bound(binding, _) = self.algebra.body.marks[self.algebra.body.mark_in(name)?] else {
            return None;
        };
        Some((binding, member))
    }

    fn of_binding(&mut self, id: BindingId, member: Option<usize>) -> Option<Formula> {
        let body = self.algebra.body;
        let binding = Some(&body.bindings[id]).filter(|_| body.flow.is_settled(id))?;
        match (&binding.definition, member) {
            (Definition::Let { init, is_whole: true, .. }, None) => self.formula(init),
            (&Definition::Counter { group, axis }, _) => {
                let counter =
                    (group, axis.xor(member).filter(|&axis| axis < self.header.groups[group].rank)?);
                self.variable(Key::Counter(counter), |_| Some(Variable::Counter(counter)))
            }
            (Definition::Inner { .. }, None) => {
                let id = binding.counts?;
                let counted = body.loops[id].counted.as_ref()?;
                self.variable(Key::Inner(id), |this| {
                    Some(Variable::Inner {
                        id,
                        ends: [this.formula(&counted.start)?, this.formula(&counted.end)?],
                        step: counted.step.as_ref().and_then(|step| this.formula(step)),
                    })
                })
            }
            _ => None,
        }
    }

    fn variable(&mut self, key: Key, read: impl FnOnce(&mut Self) -> Option<Variable>) -> Option<Formula> {
        if let Some(&slot) = self.variables.slots.get(&key) {
            return Some(Formula::Variable(slot));
        }
        let variable = read(self).filter(|_| self.variables.list.len() < MOST_VARIABLES)?;
        self.variables.slots.insert(key, self.variables.list.len());
        self.variables.list.push(variable);
        Some(Formula::Variable(self.variables.list.len() - 1))
    }
}
