//! The names that a body assigns. They are variables, even with a capital.

use syn::{Block, Expr};

use crate::syntax::visit::{self, Visit};
use crate::syntax::{Name, bare, is_compound_assignment, lone_ident};

pub(super) fn names_in(block: &Block) -> Vec<Name> {
    let mut assigned = Assigned(Vec::new());
    assigned.visit_block(block);
    assigned.0
}

struct Assigned(Vec<Name>);

impl Assigned {
    fn target(&mut self, target: &Expr) {
        match bare(target) {
            Expr::Tuple(parts) => parts.elems.iter().for_each(|part| self.target(part)),
            Expr::Array(parts) => parts.elems.iter().for_each(|part| self.target(part)),
            other => self.0.extend(lone_ident(other).map(Name::of)),
        }
    }
}

impl Visit<'_> for Assigned {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) => self.target(&assign.left),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => self.target(&binary.left),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
