//! `hide_communication` and `device` in a `#[batch]` function, where a marked loop may have nowhere to put its `Result`.

use proc_macro2::TokenTree;
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, ExprParen, ExprTry, Item, Meta, Stmt, Token, token};

use super::request::OPTION;
use crate::front::attribute::is_mark;
use crate::front::device::mark_has_device;
use crate::syntax::on_behalf_of;
use crate::syntax::visit_mut::{self, VisitMut};

/// Whether an attribute is `#[batch(..)]` with the option.
pub fn mark_hides(attribute: &Attribute) -> bool {
    let is_option = |token| matches!(token, TokenTree::Ident(name) if name == OPTION);
    is_mark(attribute)
        && matches!(&attribute.meta, Meta::List(list) if list.tokens.clone().into_iter().any(is_option))
}

/// Puts `?` after each marked nest whose value would be thrown away.
pub fn propagate_errors(block: &mut Block) {
    Statements.visit_block_mut(block);
}

struct Statements;

impl VisitMut for Statements {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let count = block.stmts.len();
        for (at, statement) in block.stmts.iter_mut().enumerate() {
            match statement {
                Stmt::Expr(expr, semicolon) if semicolon.is_some() || at + 1 < count => {
                    discard(expr, semicolon)
                }
                other => self.visit_stmt_mut(other),
            }
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(each) => discard_tail(&mut each.body),
            Expr::While(each) => discard_tail(&mut each.body),
            Expr::Loop(each) => discard_tail(&mut each.body),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

fn discard(expr: &mut Expr, semicolon: &mut Option<Token![;]>) {
    if add_question(expr) {
        semicolon.get_or_insert_default();
    }
    Statements.visit_expr_mut(expr);
}

fn discard_tail(block: &mut Block) {
    if let Some(Stmt::Expr(expr, None)) = block.stmts.last_mut() {
        add_question(expr);
    }
}

/// Adds `?` to a marked nest, or to those that a branching expression ends in. True in the first case.
fn add_question(expr: &mut Expr) -> bool {
    let attributes = match expr {
        Expr::ForLoop(for_loop) => &for_loop.attrs[..],
        Expr::Block(block) => &block.attrs,
        _ => &[],
    };
    if let Some(span) = attributes
        .iter()
        .find(|each| mark_hides(each) || mark_has_device(each))
        .map(|mark| on_behalf_of(mark.meta.span()))
    {
        let nest = Box::new(std::mem::replace(expr, Expr::PLACEHOLDER));
        let nest = Expr::Paren(ExprParen { attrs: Vec::new(), paren_token: token::Paren(span), expr: nest });
        *expr =
            Expr::Try(ExprTry { attrs: Vec::new(), expr: Box::new(nest), question_token: Token![?](span) });
        return true;
    }
    match expr {
        Expr::Block(block) => discard_tail(&mut block.block),
        Expr::Unsafe(block) => discard_tail(&mut block.block),
        Expr::If(branch) => {
            discard_tail(&mut branch.then_branch);
            branch.else_branch.iter_mut().for_each(|(_, otherwise)| _ = add_question(otherwise));
        }
        Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| _ = add_question(&mut arm.body)),
        _ => {}
    }
    false
}
