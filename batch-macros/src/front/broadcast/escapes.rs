//! Operands in braces, which are evaluated once and passed whole.
//!
//! ```text
//! lookup({ &table }, x)      becomes      lookup(__whole0, x)
//! ```

use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::{Expr, Stmt, parse_quote};

use crate::front::mentions::Mentions;
use crate::scan::{MacroArguments, Scopes, evaluated_arguments};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{Name, on_behalf_of};
use quote::ToTokens;

pub struct Escape {
    /// What stands in its place.
    pub name: Ident,
    pub value: Expr,
}

const PREFIX: &str = "__whole";

/// The number of the escape that a name stands for.
pub fn number_of(escapes: &[Escape], name: &Name) -> Option<usize> {
    let number: usize = name.text.strip_prefix(PREFIX)?.parse().ok()?;
    escapes.get(number).is_some_and(|escape| Name::of(&escape.name) == *name).then_some(number)
}

pub fn take(mut expr: Expr) -> (Expr, Vec<Escape>) {
    let mut braces = Braces::default();
    braces.visit_expr_mut(&mut expr);
    (expr, braces.escapes)
}

#[derive(Default)]
struct Braces {
    escapes: Vec<Escape>,
    /// The names that the expression binds around the current place. Braces that use one are an ordinary block.
    scopes: Scopes,
}

impl Braces {
    /// Visits an expression whose own braces are syntax, and no escape.
    fn visit_inside(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Block(inner) => self.visit_block_mut(&mut inner.block),
            other => self.visit_expr_mut(other),
        }
    }

    /// Visits the arguments of a macro that evaluates them, which is where the scan finds operands too.
    fn visit_arguments(&mut self, mac: &mut syn::Macro) {
        let (before, mut tokens) = (self.escapes.len(), mac.tokens.clone());
        match evaluated_arguments(mac) {
            Some(MacroArguments::List(mut list)) => {
                list.iter_mut().for_each(|(argument, _)| self.visit_expr_mut(argument));
                tokens = MacroArguments::List(list).into_token_stream();
            }
            Some(MacroArguments::Matches(mut value, mut pattern, mut guard)) => {
                self.visit_expr_mut(&mut value);
                self.scoped(|this| {
                    this.visit_pat_mut(&mut pattern);
                    guard.iter_mut().for_each(|guard| this.visit_expr_mut(guard));
                });
                tokens = MacroArguments::Matches(value, pattern, guard).into_token_stream();
            }
            None => {}
        }
        if self.escapes.len() > before {
            mac.tokens = tokens;
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.scopes.open();
        visit(self);
        self.scopes.close(outer);
    }

    fn uses_bound_name(&self, expr: &Expr) -> bool {
        Mentions::of_expression(expr)
            .variables
            .iter()
            .any(|each| self.scopes.variable(each.path.root()).is_some())
    }
}

impl VisitMut for Braces {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_escape = matches!(expr, Expr::Block(_)) && !self.uses_bound_name(expr);
        match expr {
            Expr::Block(braces) if is_escape => {
                let name =
                    Ident::new(&format!("{PREFIX}{}", self.escapes.len()), on_behalf_of(braces.span()));
                let value = match &braces.block.stmts[..] {
                    [Stmt::Expr(only, None)] if braces.label.is_none() => only.clone(),
                    _ => expr.clone(),
                };
                *expr = parse_quote!(#name);
                self.escapes.push(Escape { name, value });
            }
            Expr::If(choice) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut choice.cond);
                    this.visit_block_mut(&mut choice.then_branch);
                });
                choice.else_branch.iter_mut().for_each(|(_, otherwise)| self.visit_inside(otherwise));
            }
            Expr::Closure(closure) => self.scoped(|this| {
                closure.inputs.iter_mut().for_each(|input| this.visit_pat_mut(input));
                this.visit_inside(&mut closure.body);
            }),
            Expr::ForLoop(_) | Expr::While(_) => self.scoped(|this| visit_mut::visit_expr_mut(this, expr)),
            Expr::Macro(call) => self.visit_arguments(&mut call.mac),
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.visit_pat_mut(&mut arm.pat);
            this.visit_inside(&mut arm.body);
        });
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| {
            for statement in &mut block.stmts {
                match statement {
                    Stmt::Expr(expr, _) => this.visit_inside(expr),
                    Stmt::Local(local) => {
                        if let Some(init) = &mut local.init {
                            this.visit_expr_mut(&mut init.expr);
                            init.diverge.iter_mut().for_each(|(_, otherwise)| this.visit_inside(otherwise));
                        }
                        this.visit_pat_mut(&mut local.pat);
                    }
                    Stmt::Macro(call) => this.visit_arguments(&mut call.mac),
                    Stmt::Item(_) => {}
                }
            }
        });
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        if pattern.ident != "None" {
            self.scopes.bind(&pattern.ident, 0);
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    // Braces in these are const arguments.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
