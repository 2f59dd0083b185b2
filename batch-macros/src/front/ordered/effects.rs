//! What code may do without a `&mut` or a jump to show for it.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use syn::{Block, Expr, ExprMethodCall, Local, Macro, Pat, Stmt};

use super::loans::{borrowed, root_of};
use crate::front::mentions::macro_name;
use crate::scan::{MacroArguments, evaluated_arguments, may_bind_names};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{bare, callee_name};

#[derive(Default)]
pub struct Effects {
    /// The places that seem to change through `&`, as atomics, locks and cells do.
    pub signalled: Vec<Path>,
    /// Those of them on which it calls a method that only such types have.
    pub locked: Vec<Path>,
    /// Whether it has an unknown macro, which may hide a jump even if it has a path.
    pub may_jump: bool,
    /// Whether such a macro may have been defined where it sees the function's variables.
    pub may_name: bool,
    /// The names before a colon in macros that do not parse. Each may be a variable, and is no mention.
    pub keys: Vec<Ident>,
}

impl Effects {
    pub fn of_block(block: &Block) -> Self {
        let mut effects = Self::default();
        effects.visit_block(block);
        effects
    }

    pub fn of_statement(statement: &Stmt) -> Self {
        let mut effects = Self::default();
        effects.visit_stmt(statement);
        effects
    }

    fn note_keys(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match (token, tokens.peek()) {
                (TokenTree::Group(group), _) => self.note_keys(group.stream()),
                (TokenTree::Ident(name), Some(TokenTree::Punct(next))) if next.as_char() == ':' => {
                    self.keys.extend((next.spacing() == Spacing::Alone).then_some(name));
                }
                _ => {}
            }
        }
    }
}

/// What a call whose result is thrown away must have an effect on, if it is given no `&mut`.
fn affected(call: &Expr) -> Option<Path> {
    let (subject, arguments) = match bare(call) {
        Expr::Try(tried) => return affected(&tried.expr),
        Expr::MethodCall(call) if matches!(&*call.method.to_string(), "unwrap" | "expect" | "ok") => {
            return affected(&call.receiver);
        }
        Expr::MethodCall(call) if !Role::Mutates.has(&call.method) => (&*call.receiver, &call.args),
        Expr::Call(call) if callee_name(&call.func).is_none_or(|name| name != "drop") => {
            (call.args.first()?, &call.args)
        }
        _ => return None,
    };
    let is_exclusive = |argument: &Expr| borrowed(argument).is_some_and(|(_, is_exclusive)| is_exclusive);
    root_of(subject).filter(|_| !arguments.iter().any(is_exclusive))
}

impl Visit<'_> for Effects {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(call, Some(_)) => self.signalled.extend(affected(call)),
            Stmt::Local(Local { pat: Pat::Wild(_), init: Some(init), .. }) => {
                self.signalled.extend(affected(&init.expr));
            }
            _ => {}
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        if Role::Signals.has(&call.method) || call.method == "set" || call.method == "borrow_mut" {
            self.signalled.extend(root_of(&call.receiver));
        }
        if Role::Unlocks.has(&call.method) {
            self.locked.extend(root_of(&call.receiver));
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, mac: &Macro) {
        let name = macro_name(mac);
        let is_unknown = may_bind_names(mac) && !Role::TakesKeys.has(&name);
        self.may_jump |= is_unknown;
        self.may_name |= is_unknown && mac.path.get_ident().is_some() && name != "bail" && name != "ensure";
        match evaluated_arguments(mac) {
            Some(MacroArguments::List(list)) => list.iter().for_each(|(value, _)| self.visit_expr(value)),
            Some(MacroArguments::Matches(value, ..)) => self.visit_expr(&value),
            None if may_bind_names(mac) => self.note_keys(mac.tokens.clone()),
            None => {}
        }
    }
}

/// Whether a loop, or the iterator of one, seems to rely on an exit for its end.
pub fn may_be_endless(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Loop(_) | Expr::While(_) => true,
        Expr::ForLoop(inner) => may_be_endless(&inner.expr),
        Expr::Range(range) => range.end.is_none(),
        Expr::Call(call) => callee_name(&call.func)
            .is_some_and(|name| matches!(&*name, "repeat" | "repeat_with" | "successors" | "from_fn")),
        Expr::MethodCall(call) => match call.method.to_string().as_str() {
            "cycle" => true,
            "take" => false,
            "zip" => may_be_endless(&call.receiver) && call.args.iter().all(may_be_endless),
            _ => may_be_endless(&call.receiver) || call.args.iter().any(may_be_endless),
        },
        _ => false,
    }
}
