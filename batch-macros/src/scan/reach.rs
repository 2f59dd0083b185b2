//! What must hold for the body to get to a place, so that code outside it can ask first.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{BinOp, Block, Expr, Pat, Stmt, UnOp};

use super::walk::Walker;
use super::{ExitKind, LONGEST_CHAIN, Mark};
use crate::syntax::{bare, code};

pub type TestId = usize;

/// Something that holds from here on, and the test before it.
pub struct Test {
    pub claim: Claim,
    pub outer: Option<TestId>,
}

#[derive(Clone)]
pub enum Claim {
    /// Something that syntax does not show.
    Unknown,
    /// A marked expression is true.
    Holds(TokenStream),
    /// Likewise, where it says that an inner loop's range is not empty.
    Enters(TokenStream),
    Not(Box<Claim>),
    All(Vec<Claim>),
}

impl Claim {
    pub(super) fn of(condition: &Expr) -> Self {
        Self::within(condition, LONGEST_CHAIN)
    }

    fn within(condition: &Expr, depth: usize) -> Self {
        let part = |part| Self::within(part, depth - 1);
        match bare(condition) {
            _ if depth == 0 => Self::Unknown,
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                Self::All(vec![part(&both.left), part(&both.right)])
            }
            Expr::Binary(either) if matches!(either.op, BinOp::Or(_)) => {
                Self::All(vec![part(&either.left).negated(), part(&either.right).negated()]).negated()
            }
            Expr::Let(test) => Self::matches(&test.expr, &test.pat),
            // The operand of any other `!` need not be a `bool`.
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) && is_logic(&not.expr) => {
                part(&not.expr).negated()
            }
            other => Self::Holds(other.to_token_stream()),
        }
    }

    pub(super) fn matches(value: &Expr, pattern: &Pat) -> Self {
        match pattern {
            Pat::Guard(guarded) => {
                Self::All(vec![Self::matches(value, &guarded.pat), Self::of(&guarded.guard)])
            }
            Pat::Type(_) => Self::Unknown,
            _ => Self::Holds(code!(match #value { #pattern => true, _ => false })),
        }
    }

    pub(super) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

fn is_logic(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)))
}

impl Walker<'_> {
    /// Notes what holds in the rest of the current scope.
    pub(super) fn assume(&mut self, claim: Claim) {
        let tests = &mut self.body.flow.tests;
        let outer = self.context.guard.test.replace(tests.len());
        tests.push(Test { claim, outer });
    }

    /// What holds after a marked statement that has a jump in it.
    pub(super) fn after_jumps(&self, statement: &Stmt) -> Claim {
        match statement {
            Stmt::Expr(Expr::If(branch), _) => {
                let condition = Claim::of(&branch.cond);
                match (&branch.else_branch, branch.then_branch.stmts.last()) {
                    (None, _) if self.ends_in_jump(&branch.then_branch) => condition.negated(),
                    (_, _) if self.ends_in_jump(&branch.then_branch) => {
                        Claim::All(vec![condition.negated(), Claim::Unknown])
                    }
                    (Some((_, otherwise)), _) => match &**otherwise {
                        Expr::Block(inner) if self.ends_in_jump(&inner.block) => {
                            Claim::All(vec![condition, Claim::Unknown])
                        }
                        _ => Claim::Unknown,
                    },
                    (None, Some(last)) => {
                        Claim::All(vec![condition, self.after_jumps(last).negated()]).negated()
                    }
                    (None, None) => Claim::Unknown,
                }
            }
            Stmt::Local(local) => match local.init.as_ref().filter(|init| init.diverge.is_some()) {
                Some(init) => Claim::matches(&init.expr, &local.pat),
                None => Claim::Unknown,
            },
            _ => Claim::Unknown,
        }
    }

    fn ends_in_jump(&self, block: &Block) -> bool {
        let Some(Stmt::Expr(last, _)) = block.stmts.last() else { return false };
        match self.body.mark_in(last).map(|id| &self.body.marks[id]) {
            Some(Mark::Exit(exit)) => !matches!(exit.kind, ExitKind::Question(_)),
            _ => matches!(last, Expr::Break(_) | Expr::Continue(_) | Expr::Return(_)),
        }
    }
}
