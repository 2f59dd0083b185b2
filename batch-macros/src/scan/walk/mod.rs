//! The walk over a body that resolves names and leaves marks.

mod bindings;
mod branches;
mod calls;
mod jumps;
mod loops;
mod places;

use std::mem;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Error, Expr, Item, Lifetime, Pat, Stmt, UnOp};

use super::scope::Scopes;
use super::{
    Body, Change, Claim, ConditionId, Definition, ExitKind, Guard, KnownLocals, LoopId, Mark, Mode,
    MutationKind, marks,
};
use crate::parse::Options;
use crate::parse::header::Header;
use crate::parse::options::Usage;
use crate::syntax::methods::Role;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{callee_name, each_ident, is_compound_assignment, lone_ident};
use places::one_at_a_time;

/// Where the walk is, as far as jumps and captures are concerned.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub(super) guard: Guard,
    within: Option<LoopId>,
    /// Whether a `break` without a label belongs to an inner loop.
    is_in_loop: bool,
    /// Of the loops and blocks entered since ours.
    labels: Vec<Lifetime>,
    pub(super) in_closure: bool,
    in_async: bool,
    in_move_closure: bool,
    pub(super) in_unknown_macro: bool,
    pub(super) is_transparent: bool,
    pub(super) condition: Option<ConditionId>,
}

pub(super) struct Walker<'a> {
    pub(super) body: Body,
    pub(super) scopes: Scopes,
    pub(super) context: Context,
    /// The guard of an earlier `continue` or exit, which holds for all that follows.
    after_exit: Guard,
    /// How many jumps of any kind it has passed.
    jumps: usize,
    /// Whether the current statement makes a call, or takes a `&mut`.
    pub(super) may_lend: bool,
    pub(super) has_custom_reduction: bool,
    pub(super) follows_bails: bool,
    header: &'a Header,
    pub(super) known: &'a KnownLocals,
    error: Option<Error>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(header: &'a Header, options: &Options, known: &'a KnownLocals) -> Self {
        let block = Block { brace_token: Default::default(), stmts: Vec::new() };
        let mut walker = Self {
            body: Body {
                block,
                marks: Vec::new(),
                bindings: Vec::new(),
                branches: Vec::new(),
                flow: Default::default(),
                loops: Vec::new(),
            },
            scopes: Scopes::default(),
            context: Context { is_transparent: true, ..Context::default() },
            after_exit: Guard::default(),
            jumps: 0,
            may_lend: false,
            has_custom_reduction: options
                .declared
                .iter()
                .any(|each| matches!(each.usage, Usage::Reduce { .. })),
            follows_bails: options.follows_bails,
            header,
            known,
            error: None,
        };
        options.locals.iter().for_each(|local| walker.bind(&local.name, Definition::Scratch));
        options.states.iter().for_each(|state| walker.bind(&state.name, Definition::Opaque));
        walker.bind_pattern(&header.pattern, || Definition::Item);
        for counter in &header.counters {
            let item = walker.scopes.variable(&counter.name);
            if item.is_some_and(|item| walker.body.flow.declared_mut.contains(&item)) {
                walker.body.flow.declared_mut.insert(walker.body.bindings.len());
            }
            if header.groups[counter.group].is_presumed {
                walker.body.flow.presumed.insert(walker.body.bindings.len());
            }
            walker.bind(&counter.name, Definition::Counter { group: counter.group, axis: counter.axis });
        }
        walker
    }

    pub(super) fn finish(mut self, mut block: Block) -> syn::Result<Body> {
        each_ident(block.to_token_stream(), &mut |name| {
            if marks::is_reserved(name) {
                self.fail(name, "names that start with `__batch_mark_` are reserved; rename this one");
            }
        });
        if self.error.is_none() {
            self.visit_block_mut(&mut block);
        }
        self.error.map_or(Ok(Body { block, ..self.body }), Err)
    }

    fn fail(&mut self, tokens: impl ToTokens, message: &str) {
        self.error.get_or_insert_with(|| Error::new_spanned(tokens, message));
    }

    pub(super) fn mark(&mut self, mark: Mark) -> Expr {
        self.body.marks.push(mark);
        self.body.flow.around_marks.push(self.context.condition);
        marks::expr(self.body.marks.len() - 1)
    }

    fn guard(&self) -> Guard {
        let (here, earlier) = (self.context.guard, self.after_exit);
        Guard {
            is_conditional: here.is_conditional || earlier.is_conditional,
            tests_counter: here.tests_counter || earlier.tests_counter,
            test: here.test,
        }
    }

    fn mentions_counter(&self, expr: &Expr) -> bool {
        let mut found = false;
        each_ident(expr.to_token_stream(), &mut |ident| {
            if let Some(Mark::Bound(binding, _)) =
                marks::id_of(ident, self.body.marks.len()).map(|id| &self.body.marks[id])
            {
                found |= self.body.bindings[*binding].is_counter_like;
            }
        });
        found
    }

    /// Walks a scope, and restores the context after it.
    pub(super) fn scoped<R>(&mut self, walk: impl FnOnce(&mut Self) -> R) -> R {
        let (opened, context) = (self.scopes.open(), self.context.clone());
        let result = walk(self);
        self.close_scope(opened);
        self.context = context;
        result
    }

    fn close_scope(&mut self, opened: usize) {
        for binding in self.scopes.close(opened) {
            self.body.bindings[binding].scope_end = self.body.marks.len();
        }
    }

    /// Makes the rest of the current scope conditional on a marked expression.
    pub(super) fn guard_by(&mut self, condition: &Expr) {
        self.guard_where(condition, Claim::Unknown);
    }

    /// The same, with what is then known of it.
    fn guard_where(&mut self, condition: &Expr, claim: Claim) {
        self.assume(claim);
        self.depend_on(condition);
        self.context.guard.is_conditional = true;
        self.context.guard.tests_counter |= self.mentions_counter(condition);
    }

    /// Walks an expression, and returns the mark that replaces it, if any.
    fn replacement(&mut self, expr: &mut Expr) -> Option<Expr> {
        match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => drop(self.place(expr, Mode::Read)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => drop(self.place(expr, Mode::Read)),
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let first = self.body.marks.len();
                self.place(&mut reference.expr, Mode::Borrowed);
                self.body.flow.borrowed.extend(self.body.mark_in(&reference.expr));
                self.note_mutation(&reference.expr, first, MutationKind::Inside);
                self.note_change(&reference.expr, Change::Otherwise, None);
            }
            Expr::Assign(assign) => match one_at_a_time(assign) {
                Some(mut block) => {
                    self.visit_expr_mut(&mut block);
                    return Some(block);
                }
                None => return self.assignment(&mut assign.left, None, assign.eq_token.span, &mut assign.right),
            },
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
                return self.assignment(&mut binary.left, Some(binary.op), binary.op.span(), &mut binary.right);
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_expr_mut(&mut binary.left);
                let outside = (self.context.guard, self.context.condition);
                let left = Claim::of(&binary.left);
                self.guard_where(&binary.left, if matches!(binary.op, BinOp::And(_)) { left } else { left.negated() });
                self.visit_expr_mut(&mut binary.right);
                (self.context.guard, self.context.condition) = outside;
            }
            Expr::MethodCall(_) => self.method_call(expr, false),
            Expr::Call(call) => {
                // `Some(item)` only moves its argument.
                let may_lend = !callee_name(&call.func).is_some_and(|name| Role::Constructs.has(name));
                self.callee(&mut call.func);
                call.args.iter_mut().for_each(|argument| self.argument(argument));
                self.may_lend |= may_lend;
            }
            Expr::If(branch) => self.conditional(branch),
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                let outside = self.context.condition;
                self.depend_on(&test.expr);
                self.bind_pattern(&test.pat, || Definition::Opaque);
                self.context.condition = outside;
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                let outside = self.context.guard.test;
                for arm in &mut choice.arms {
                    self.scoped(|this| {
                        let pattern = if let Pat::Guard(guarded) = &arm.pat { &guarded.pat } else { &arm.pat };
                        this.guard_where(&choice.expr, Claim::matches(&choice.expr, pattern));
                        this.bind_pattern(&arm.pat, || Definition::Opaque);
                        if let Pat::Guard(guarded) = &mut arm.pat {
                            this.visit_expr_mut(&mut guarded.guard);
                            this.depend_on(&guarded.guard);
                            this.assume(Claim::of(&guarded.guard));
                        }
                        this.visit_expr_mut(&mut arm.body);
                    });
                    self.assume(Claim::matches(&choice.expr, &arm.pat).negated());
                }
                self.context.guard.test = outside;
            }
            Expr::ForLoop(inner) => self.inner_loop(inner),
            Expr::While(inner) => self.scoped(|this| {
                this.enter_loop(inner.label.as_ref(), false);
                this.visit_expr_mut(&mut inner.cond);
                this.depend_on(&inner.cond);
                this.visit_block_mut(&mut inner.body);
            }),
            Expr::Loop(inner) => self.scoped(|this| {
                this.enter_loop(inner.label.as_ref(), false);
                this.visit_block_mut(&mut inner.body);
            }),
            Expr::Block(inner) => self.scoped(|this| {
                this.context.labels.extend(inner.label.as_ref().map(|label| label.name.clone()));
                this.visit_block_mut(&mut inner.block);
            }),
            // What is allowed only here cannot be evaluated before the loop.
            Expr::Unsafe(inner) => self.scoped(|this| {
                this.context.is_transparent = false;
                this.visit_block_mut(&mut inner.block);
            }),
            Expr::Closure(closure) => self.closure(closure, None),
            Expr::Async(inner) => self.scoped(|this| {
                this.enter_closure(inner.capture.is_some(), true);
                this.visit_block_mut(&mut inner.block);
            }),
            Expr::Await(wait) if !self.context.in_async => self.fail(
                wait.await_token,
                "a `batch!` loop cannot `.await`, since its threads run no executor; await the values before the loop",
            ),
            Expr::Break(leave) => {
                leave.expr.iter_mut().for_each(|value| self.visit_expr_mut(value));
                let keyword = Ident::new("break", leave.break_token.span);
                return self.jump(keyword, leave.label.as_ref(), leave.expr.as_deref().cloned());
            }
            Expr::Continue(next) => return self.jump(Ident::new("continue", next.continue_token.span), next.label.as_ref(), None),
            Expr::Return(leave) if !self.context.in_closure => {
                leave.expr.iter_mut().for_each(|value| self.visit_expr_mut(value));
                return Some(self.exit(ExitKind::Return(leave.expr.take().map(|value| *value)), leave.return_token.span));
            }
            Expr::Try(question) if !self.context.in_closure => {
                self.visit_expr_mut(&mut question.expr);
                let value = mem::replace(&mut *question.expr, Expr::PLACEHOLDER);
                return Some(self.exit(ExitKind::Question(value), question.question_token.span));
            }
            // In a closure, these skip the rest of it.
            Expr::Return(syn::ExprReturn { return_token, .. }) => {
                self.body.flow.inner_jumps.push((Ident::new("return", return_token.span), self.context.condition));
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Try(question) => {
                self.visit_expr_mut(&mut question.expr);
                self.depend_on(&question.expr);
            }
            Expr::Macro(call) => return self.macro_call(&mut call.mac),
            // What is evaluated at compile time names no variables.
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            Expr::Verbatim(tokens) => self.hidden(tokens),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        None
    }
}

impl VisitMut for Walker<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(mark) = self.replacement(expr) {
            *expr = mark;
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let (opened, is_transparent) = (self.scopes.open(), self.context.is_transparent);
        let (test, declarations) = (self.context.guard.test, self.note_items(&block.stmts));
        self.note_rebinding(&block.stmts);
        for statement in &block.stmts {
            // A macro may declare a constant, which earlier statements see too.
            if let Stmt::Macro(call) = statement
                && crate::scan::macros::may_bind_names(&call.mac)
            {
                let is_capital = |name: &Ident| name.to_string().starts_with(char::is_uppercase);
                self.context.is_transparent &=
                    !crate::syntax::idents(&call.mac.tokens).iter().any(is_capital);
            }
            if let Stmt::Item(item) = statement {
                self.scopes.declare(item);
                // Other items may give a new meaning to a path, a type or a method.
                self.context.is_transparent &= matches!(item, Item::Const(_) | Item::Static(_) | Item::Fn(_));
            }
        }
        let may_lend = mem::take(&mut self.may_lend);
        for mut statement in mem::take(&mut block.stmts) {
            let (first, bound) = (self.body.marks.len(), self.body.bindings.len());
            let jumps = self.jumps;
            match &mut statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Expr(call @ Expr::MethodCall(_), semicolon) => {
                    self.method_call(call, semicolon.is_some())
                }
                Stmt::Expr(expr, _) => self.visit_expr_mut(expr),
                Stmt::Macro(call) => {
                    if let Some(mark) = self.macro_statement(&mut call.mac) {
                        statement = Stmt::Expr(mark, Some(Default::default()));
                    }
                }
                Stmt::Item(Item::Macro(definition)) => self.hidden(&definition.mac.tokens),
                Stmt::Item(_) => {}
            }
            if self.jumps != jumps {
                self.assume(self.after_jumps(&statement));
            }
            self.note_drop(&statement);
            block.stmts.extend(self.mark_before(first, bound).map(marks::statement));
            block.stmts.push(statement);
        }
        self.may_lend = may_lend;
        self.close_scope(opened);
        (self.context.is_transparent, self.context.guard.test) = (is_transparent, test);
        if let Some(id) = declarations {
            self.body.flow.declarations[id].marks.end = self.body.marks.len();
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        let is_shorthand = field.colon_token.is_none();
        self.visit_expr_mut(&mut field.expr);
        // A shorthand field keeps its form if its name will.
        let mark = self.body.mark_in(&field.expr).map(|id| (id, &self.body.marks[id]));
        match (is_shorthand, mark) {
            (true, Some((id, Mark::Bound(binding, _))))
                if !matches!(self.body.bindings[*binding].definition, Definition::Scratch) =>
            {
                field.member = syn::Member::Named(Body::token(id));
            }
            (true, Some(_)) => field.colon_token = Some(syn::Token![:](proc_macro2::Span::mixed_site())),
            _ => {}
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// The variable that a chain of fields, indices and dereferences starts from.
pub(super) fn root_of(mut expr: &Expr) -> Option<&Ident> {
    loop {
        expr = match expr {
            Expr::Paren(inner) => &inner.expr,
            Expr::Field(field) => &field.base,
            Expr::Index(index) => &index.expr,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
            Expr::Path(_) => return lone_ident(expr),
            _ => return None,
        };
    }
}
