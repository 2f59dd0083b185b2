//! Putting other code in place of some of a marked body's `for` loops.

use proc_macro2::TokenStream;
use syn::{Block, Expr, ExprForLoop};

use crate::plan::lockstep::plain_range;
use crate::scan::{Body, LoopId};
use crate::syntax::visit_mut::{self, VisitMut};

/// Offers each loop over a plain range to `written`, outermost first. One that it replaces is not entered.
pub fn replace(
    body: &Body,
    block: &mut Block,
    written: impl Fn(LoopId, &ExprForLoop) -> Option<TokenStream>,
) {
    struct Replace<'r, F>(&'r Body, F);

    impl<F: Fn(LoopId, &ExprForLoop) -> Option<TokenStream>> VisitMut for Replace<'_, F> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            if let Expr::ForLoop(inner) = expr
                && let Some(id) = plain_range(self.0, inner)
                && let Some(tokens) = (self.1)(id, inner)
            {
                *expr = Expr::Verbatim(tokens);
            } else {
                visit_mut::visit_expr_mut(self, expr);
            }
        }
    }

    Replace(body, written).visit_block_mut(block);
}
