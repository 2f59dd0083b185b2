//! Taking the independent operands out of a statement that is ordered only because it updates a reduction or an array.
//!
//! ```text
//! sum += cost(i);      becomes      __operand0 = cost(i)  in parallel,      sum += __operand0;  in order
//! ```

use proc_macro2::Ident;
use syn::{BinOp, Expr, Stmt, UnOp, parse_quote};

use super::loans::borrowed;
use crate::front::mentions::{Mentions, is_comparison, macro_name};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{bare, callee_name, idents, invented, is_compound_assignment};

pub fn name(number: usize) -> Ident {
    invented(format!("__operand{number}"))
}

/// Replaces them, and returns them in the order of evaluation. `is_free` says that code uses nothing that is ordered.
pub fn take(statement: &mut Stmt, is_free: &dyn Fn(&Mentions) -> bool) -> Vec<Expr> {
    let mut taker = Taker { is_free, operands: Vec::new() };
    match statement {
        Stmt::Expr(expr, _) => taker.inside(expr),
        Stmt::Local(local) => local.init.iter_mut().for_each(|init| taker.inside(&mut init.expr)),
        _ => {}
    }
    taker.operands
}

/// Whether a statement is `place = value`, `place += value` or `place.method(value)`, so that nothing else that it
/// does comes before that value.
pub fn is_simple(statement: &Stmt) -> bool {
    let is_place = |place: &Expr| {
        let mentions = Mentions::of_expression(place);
        mentions.calls == 0 && mentions.exits.is_empty()
    };
    let is_operand = |value: &Expr| Path::of(value).is_some();
    match statement {
        Stmt::Expr(Expr::Assign(assign), _) => is_place(&assign.left) && is_operand(&assign.right),
        Stmt::Expr(Expr::Binary(binary), _) => is_place(&binary.left) && is_operand(&binary.right),
        Stmt::Expr(Expr::MethodCall(call), _) => {
            Path::of(&call.receiver).is_some() && call.args.iter().all(is_operand)
        }
        _ => false,
    }
}

/// Whether a statement such as `a[key(i)] += term?` may exit, and does something to find its target. Only the types say
/// which side comes first.
pub fn may_exit_around_its_target(statement: &Stmt) -> bool {
    let Stmt::Expr(whole @ Expr::Binary(binary), _) = statement else { return false };
    let target = Mentions::of_expression(&binary.left);
    (target.calls > 0 || !target.exits.is_empty()) && !Mentions::of_expression(whole).exits.is_empty()
}

struct Taker<'a> {
    is_free: &'a dyn Fn(&Mentions) -> bool,
    operands: Vec<Expr>,
}

impl Taker<'_> {
    /// Visits an expression whose value is used.
    fn value(&mut self, expr: &mut Expr) {
        let is_computed = match bare(expr) {
            Expr::Call(call) => {
                !callee_name(&call.func).is_some_and(|name| name.starts_with(char::is_uppercase))
            }
            Expr::Macro(call) => macro_name(&call.mac) != "format_args",
            // A chain of `let`s binds names for its branch.
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                !idents(both).iter().any(|word| word == "let")
            }
            Expr::Unary(_) | Expr::Index(_) | Expr::Field(_) | Expr::Binary(_) | Expr::Cast(_) => true,
            Expr::MethodCall(_) | Expr::If(_) | Expr::Match(_) | Expr::Block(_) => true,
            _ => false,
        };
        let mentions = Mentions::of_expression(expr);
        if is_computed
            && !mentions.variables.is_empty()
            && borrowed(expr).is_none()
            && (self.is_free)(&mentions)
        {
            let name = name(self.operands.len());
            self.operands.push(bare(&std::mem::replace(expr, parse_quote!(#name))).clone());
        } else {
            self.inside(expr);
        }
    }

    /// Visits one that may be used in place.
    fn place(&mut self, expr: &mut Expr) {
        match bare(expr) {
            Expr::Field(_) | Expr::Index(_) => self.inside(expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.inside(expr),
            Expr::Macro(_) => {}
            _ => self.value(expr),
        }
    }

    /// Visits the parts of an expression that are evaluated whenever it is.
    fn inside(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Paren(inner) => self.inside(&mut inner.expr),
            Expr::Assign(assign) => {
                self.value(&mut assign.right);
                // Any other target is a pattern, whose parts are places.
                if let Expr::Index(_) | Expr::Field(_) | Expr::Unary(_) = bare(&assign.left) {
                    self.inside(&mut assign.left);
                }
            }
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
                self.value(&mut binary.right);
                self.inside(&mut binary.left);
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.value(&mut binary.left)
            }
            Expr::Binary(binary) if is_comparison(&binary.op) => {
                [&mut binary.left, &mut binary.right].into_iter().for_each(|side| self.place(side));
            }
            Expr::Binary(binary) => {
                [&mut binary.left, &mut binary.right].into_iter().for_each(|side| self.value(side))
            }
            Expr::MethodCall(call) => {
                self.place(&mut call.receiver);
                let is_standard =
                    [Role::Mutates, Role::Inlined, Role::Light].iter().any(|role| role.has(&call.method));
                call.args.iter_mut().filter(|_| is_standard).for_each(|argument| self.value(argument));
            }
            Expr::Call(call) => call.args.iter_mut().for_each(|argument| self.value(argument)),
            Expr::Index(index) => {
                self.place(&mut index.expr);
                self.value(&mut index.index);
            }
            Expr::Field(field) => self.place(&mut field.base),
            Expr::Reference(reference) => self.place(&mut reference.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.place(&mut unary.expr),
            Expr::Unary(unary) => self.value(&mut unary.expr),
            Expr::Cast(cast) => self.value(&mut cast.expr),
            Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(|part| self.value(part)),
            Expr::Array(array) => array.elems.iter_mut().for_each(|part| self.value(part)),
            Expr::Struct(value) => value.fields.iter_mut().for_each(|field| self.value(&mut field.expr)),
            Expr::If(branch) if !matches!(*branch.cond, Expr::Let(_)) => self.inside(&mut branch.cond),
            _ => {}
        }
    }
}
