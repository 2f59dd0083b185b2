//! Calls, their arguments, and closures.

use super::Walker;
use crate::scan::scope::Lookup;
use crate::scan::{Call, Definition, Mark, Mode};
use crate::syntax::calls::may_construct;
use crate::syntax::visit_mut::VisitMut;
use crate::syntax::{Name, callee_name, lone_ident};
use quote::ToTokens;
use syn::Expr;

impl Walker<'_> {
    pub(super) fn method_call(&mut self, expr: &mut Expr, is_statement: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let first = self.body.marks.len();
        let receiver = self.place(&mut call.receiver, Mode::Read);
        let items = (call.method == "for_each").then_some(&*call.receiver);
        for argument in &mut call.args {
            match argument {
                Expr::Closure(closure) => self.scoped(|this| {
                    // The receiver decides how often it runs.
                    this.depend_on(&call.receiver);
                    this.closure(closure, items);
                }),
                other => self.argument(other),
            }
        }
        self.may_lend = true;
        if receiver.is_none() {
            self.note_call(call, first, is_statement);
        }
        if let Some(receiver) = receiver {
            self.set_mode(receiver, Mode::Receiver(self.body.marks.len()));
            *expr = self.mark(Mark::Call(Call { receiver, call: call.clone(), is_statement }));
        }
    }

    /// A closure that is called with each of `items` is an inner loop over them.
    pub(super) fn closure(&mut self, closure: &mut syn::ExprClosure, items: Option<&Expr>) {
        self.scoped(|this| {
            this.enter_closure(closure.capture.is_some(), closure.asyncness.is_some());
            for input in &closure.inputs {
                this.bind_pattern(input, || Definition::Opaque);
                items.into_iter().for_each(|items| this.bind_inner(input, items, 0));
            }
            this.visit_expr_mut(&mut closure.body);
        });
    }

    pub(super) fn argument(&mut self, argument: &mut Expr) {
        match lone_ident(argument) {
            Some(_) => drop(self.place(argument, Mode::Passed)),
            None => self.visit_expr_mut(argument),
        }
        if let Expr::Reference(reference) = argument {
            self.body.flow.lent.extend(self.body.mark_in(&reference.expr));
        }
    }

    pub(super) fn callee(&mut self, callee: &mut Expr) {
        // A name that is called is a function, unless the function around the loop is known to bind it.
        match lone_ident(callee).map(Name::of) {
            Some(name)
                if !self.known.contains(&name)
                    && matches!(self.scopes.lookup(&name), Lookup::Captured { .. }) => {}
            _ => self.argument(callee),
        }
        // Under a mark, its type can be asked.
        if callee_name(callee).is_some_and(|name| may_construct(&name)) {
            *callee = self.mark(Mark::Piece(callee.to_token_stream()));
        }
    }

    pub(super) fn enter_closure(&mut self, moves: bool, is_async: bool) {
        self.open_loop(false);
        self.context.is_transparent = false;
        self.context.in_closure = true;
        self.context.in_async = is_async;
        self.context.in_move_closure |= moves;
    }
}
