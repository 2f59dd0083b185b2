//! The walk over a body that resolves names and leaves marks.

use std::mem;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    BinOp, Block, Error, Expr, ExprForLoop, ExprIf, Lifetime, Local, Pat, RangeLimits, Stmt, UnOp,
    parse_quote,
};

use super::scope::{Lookup, Scopes, bound_by, maybe_bound_by};
use super::{
    Access, Assignment, Binding, Body, Branch, Call, Change, ConditionId, Definition, Exit, ExitKind, Guard,
    KnownLocals, Mark, MarkId, MutationKind, Step, Use, marks,
};
use crate::header::Header;
use crate::input::Options;
use crate::syntax::{Name, bare, each_ident, is_compound_assignment, lone_ident, on_behalf_of};

/// Where the walk is, as far as jumps and captures are concerned.
#[derive(Clone, Default)]
pub(super) struct Context {
    guard: Guard,
    /// The loops and labelled blocks entered since ours.
    loops: usize,
    labels: Vec<Lifetime>,
    in_closure: bool,
    in_async: bool,
    in_move_closure: bool,
    pub(super) in_unknown_macro: bool,
    pub(super) condition: Option<ConditionId>,
}

pub(super) struct Walker<'a> {
    pub(super) body: Body,
    pub(super) scopes: Scopes,
    pub(super) context: Context,
    /// The guard of an earlier `continue` or exit, which holds for all that follows.
    after_exit: Guard,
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
                has_loops: false,
            },
            scopes: Scopes::default(),
            context: Context::default(),
            after_exit: Guard::default(),
            header,
            known,
            error: None,
        };
        options.locals.iter().for_each(|local| walker.bind(&local.name, Definition::Scratch));
        options.states.iter().for_each(|state| walker.bind(&state.name, Definition::Opaque));
        walker.bind_pattern(&header.pattern, || Definition::Item);
        for counter in &header.counters {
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
        self.scopes.close(opened);
        self.context = context;
        result
    }

    /// Makes the rest of the current scope conditional on a marked expression.
    fn guard_by(&mut self, condition: &Expr) {
        self.depend_on(condition);
        self.context.guard.is_conditional = true;
        self.context.guard.tests_counter |= self.mentions_counter(condition);
    }

    pub(super) fn bind(&mut self, name: &Ident, definition: Definition) {
        let is_counter_like = match &definition {
            Definition::Counter { .. } | Definition::Inner { .. } => true,
            Definition::Let { init, .. } => self.mentions_counter(init),
            _ => false,
        };
        self.scopes.bind(name, self.body.bindings.len());
        self.body.flow.around_bindings.push(self.context.condition);
        let (name, guard) = (name.clone(), self.guard());
        self.body.bindings.push(Binding {
            name,
            definition,
            guard,
            is_counter_like,
            change: Change::Never,
            increments: Vec::new(),
        });
    }

    fn bind_pattern(&mut self, pattern: &Pat, definition: impl Fn() -> Definition) {
        let first = self.body.bindings.len();
        bound_by(pattern).iter().for_each(|name| self.bind(name, definition()));
        self.note_mutability(pattern, first);
        maybe_bound_by(pattern).iter().for_each(|name| self.scopes.doubt(name));
    }

    fn bind_let(&mut self, pattern: &Pat, init: &Expr) {
        let untyped = if let Pat::Type(typed) = pattern { &typed.pat } else { pattern };
        match (untyped, bare(init)) {
            (Pat::Tuple(names), Expr::Tuple(values)) if names.elems.len() == values.elems.len() => {
                names.elems.iter().zip(&values.elems).for_each(|(name, value)| self.bind_let(name, value));
            }
            _ => {
                let is_whole =
                    matches!(untyped, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none());
                self.bind_pattern(pattern, || Definition::Let {
                    pattern: pattern.to_token_stream(),
                    init: init.clone(),
                    is_whole,
                });
            }
        }
    }

    fn local(&mut self, local: &mut Local) {
        let Some(init) = &mut local.init else { return self.bind_pattern(&local.pat, || Definition::Opaque) };
        self.visit_expr_mut(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            self.scoped(|this| {
                this.guard_by(&init.expr);
                this.visit_expr_mut(otherwise);
            });
            self.bind_pattern(&local.pat, || Definition::Opaque);
        } else {
            self.bind_let(&local.pat, &init.expr);
            self.note_configuration(local);
        }
    }

    /// Walks an expression that may be a place. Returns its mark if it is a captured one.
    pub(super) fn place(&mut self, expr: &mut Expr, access: Access) -> Option<MarkId> {
        let root = root_of(expr).cloned();
        let name = root.as_ref().map(Name::of);
        let (Some(root), Some(name)) = (root, name) else {
            match expr {
                Expr::Field(_) | Expr::Index(_) | Expr::Path(_) | Expr::Unary(_) | Expr::Paren(_) => {
                    visit_mut::visit_expr_mut(self, expr)
                }
                _ => self.visit_expr_mut(expr),
            }
            return None;
        };
        let lookup = self.scopes.lookup(&name);
        let mut steps = Vec::new();
        let root_expr = self.walk_steps(expr, &mut steps, matches!(lookup, Lookup::Captured { .. }));
        match lookup {
            Lookup::Item => {
                self.body.flow.items.insert(root.to_string());
                None
            }
            Lookup::Bound(binding) => {
                *root_expr = self.mark(Mark::Bound(binding, root));
                None
            }
            Lookup::Captured { is_certain } => {
                let can_hoist =
                    is_certain && !self.context.in_unknown_macro && self.is_variable(&name, &steps);
                let (guard, in_move_closure) = (self.guard(), self.context.in_move_closure);
                *expr = self.mark(Mark::Use(Use {
                    root,
                    name,
                    steps,
                    access,
                    guard,
                    can_hoist,
                    in_move_closure,
                }));
                Some(self.body.marks.len() - 1)
            }
        }
    }

    /// Walks the indices of a place, and returns its root. If `collect`, its steps are moved out.
    fn walk_steps<'e>(&mut self, expr: &'e mut Expr, steps: &mut Vec<Step>, collect: bool) -> &'e mut Expr {
        let (root, step) = match expr {
            Expr::Paren(inner) => return self.walk_steps(&mut inner.expr, steps, collect),
            Expr::Field(field) => {
                (self.walk_steps(&mut field.base, steps, collect), Step::Field(field.member.clone()))
            }
            Expr::Unary(unary) => {
                (self.walk_steps(&mut unary.expr, steps, collect), Step::Deref(unary.op.span()))
            }
            Expr::Index(index) => {
                let root = self.walk_steps(&mut index.expr, steps, collect);
                self.visit_expr_mut(&mut index.index);
                if !collect {
                    return root;
                }
                (
                    root,
                    Step::Index(
                        mem::replace(&mut index.index, Box::new(Expr::PLACEHOLDER)),
                        index.bracket_token.span.join(),
                    ),
                )
            }
            root => return root,
        };
        steps.push(step);
        root
    }

    /// Constants and unit variants start with a capital, and are best left where the compiler can fold them.
    fn is_variable(&self, name: &Name, steps: &[Step]) -> bool {
        let is_capital = name.text.starts_with(char::is_uppercase);
        !is_capital || self.known.contains(name) || (name.text.chars().count() == 1 && !steps.is_empty())
    }

    fn set_access(&mut self, id: MarkId, access: Access) {
        if let Mark::Use(place) = &mut self.body.marks[id] {
            place.access = access;
        }
    }

    fn note_change(&mut self, target: &Expr, change: Change, increment: Option<&Expr>) {
        if let Some(Mark::Bound(binding, _)) = self.body.mark_in(target).map(|id| &self.body.marks[id]) {
            let binding = &mut self.body.bindings[*binding];
            binding.change = binding.change.max(change);
            binding.increments.push(increment.unwrap_or(target).clone());
        }
    }

    /// Walks both sides of an assignment. Returns its mark if the target is captured.
    fn assignment(
        &mut self,
        target: &mut Expr,
        op: Option<BinOp>,
        span: proc_macro2::Span,
        value: &mut Expr,
    ) -> Option<Expr> {
        let first_mark = self.body.marks.len();
        self.visit_expr_mut(value);
        let Some(id) = self.place(target, Access::Read) else {
            let kind = if lone_ident(target).is_some() { MutationKind::Direct } else { MutationKind::Inside };
            self.note_mutation(target, first_mark, kind);
            self.note_change(
                target,
                if matches!(op, Some(BinOp::SubAssign(_))) { Change::Falls } else { Change::Otherwise },
                matches!(op, Some(BinOp::AddAssign(_) | BinOp::SubAssign(_))).then_some(value),
            );
            return None;
        };
        self.set_access(id, Access::Assigned(self.body.marks.len()));
        let value = mem::replace(value, Expr::PLACEHOLDER);
        Some(self.mark(Mark::Assignment(Assignment {
            target: id,
            op,
            span,
            value,
            first_mark,
            branch: None,
        })))
    }

    fn conditional(&mut self, branch: &mut ExprIf) {
        self.scoped(|this| {
            let opened = this.scopes.open();
            this.visit_expr_mut(&mut branch.cond);
            this.guard_by(&branch.cond);
            let first = this.body.marks.len();
            this.visit_block_mut(&mut branch.then_branch);
            this.scopes.close(opened);
            match &mut branch.else_branch {
                Some((_, otherwise)) => this.visit_expr_mut(otherwise),
                None => this.note_branch(branch, first),
            }
        });
    }

    fn note_branch(&mut self, branch: &ExprIf, first: MarkId) {
        let (mut assignments, mut values) = (Vec::new(), Vec::new());
        if !self.only_assigns(&branch.then_branch, &mut assignments, &mut values) {
            return;
        }
        let effects = self.body.marks[first..]
            .iter()
            .filter(|mark| matches!(mark, Mark::Assignment(_) | Mark::Exit(_)));
        if effects.count() == assignments.len() {
            for &id in &assignments {
                if let Mark::Assignment(assignment) = &mut self.body.marks[id] {
                    assignment.branch = Some(self.body.branches.len());
                    values.push(assignment.value.to_token_stream());
                }
            }
            self.body.branches.push(Branch { condition: (*branch.cond).clone(), assignments, values });
        }
    }

    fn only_assigns(
        &self,
        block: &Block,
        assignments: &mut Vec<MarkId>,
        lets: &mut Vec<TokenStream>,
    ) -> bool {
        block.stmts.iter().all(|statement| match statement {
            Stmt::Local(local) => {
                lets.push(local.to_token_stream());
                true
            }
            Stmt::Expr(Expr::Block(inner), _) => self.only_assigns(&inner.block, assignments, lets),
            Stmt::Expr(expr, _) => {
                let id =
                    self.body.mark_in(expr).filter(|&id| matches!(self.body.marks[id], Mark::Assignment(_)));
                assignments.extend(id);
                id.is_some()
            }
            _ => false,
        })
    }

    fn enter_loop(&mut self, label: Option<&syn::Label>) {
        self.body.has_loops = true;
        self.context.loops += 1;
        self.context.labels.extend(label.map(|label| label.name.clone()));
    }

    pub(super) fn inner_loop(&mut self, inner: &mut ExprForLoop) {
        self.visit_expr_mut(&mut inner.expr);
        self.scoped(|this| {
            this.depend_on(&inner.expr);
            this.bind_pattern(&inner.pat, || Definition::Opaque);
            this.bind_inner(&inner.pat, &inner.expr, 0);
            this.enter_loop(inner.label.as_ref());
            this.visit_block_mut(&mut inner.body);
        });
    }

    /// Binds the names that an inner loop takes from a range.
    fn bind_inner(&mut self, pattern: &Pat, source: &Expr, depth: usize) {
        if depth > super::LONGEST_CHAIN {
            return;
        }
        match (pattern, self.body.through_lets(source).clone()) {
            (Pat::Ident(name), Expr::Range(range)) => {
                if let Some(start) = range.start {
                    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                    self.bind(
                        &name.ident,
                        Definition::Inner { start: *start, end: range.end.map(|end| *end), inclusive },
                    );
                }
            }
            (_, Expr::MethodCall(call)) => {
                match (call.method.to_string().as_str(), pattern, call.args.first()) {
                    ("step_by", _, Some(step)) => {
                        let first = self.body.bindings.len();
                        self.bind_inner(pattern, &call.receiver, depth + 1);
                        self.body.bindings[first..]
                            .iter_mut()
                            .for_each(|bound| bound.increments.push(step.clone()));
                    }
                    ("rev" | "skip" | "take" | "clone" | "filter", ..) => {
                        self.bind_inner(pattern, &call.receiver, depth + 1)
                    }
                    ("enumerate", Pat::Tuple(pair), _) if pair.elems.len() == 2 => {
                        self.bind_inner(&pair.elems[0], &parse_quote!(0..), depth + 1);
                        self.bind_inner(&pair.elems[1], &call.receiver, depth + 1);
                    }
                    ("zip", Pat::Tuple(pair), Some(other)) if pair.elems.len() == 2 => {
                        self.bind_inner(&pair.elems[0], &call.receiver, depth + 1);
                        self.bind_inner(&pair.elems[1], other, depth + 1);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn exit(&mut self, kind: ExitKind, span: proc_macro2::Span) -> Expr {
        self.after_exit = self.guard();
        self.mark(Mark::Exit(Exit { kind, span, is_in_macro: false }))
    }

    /// Marks a `break` or `continue` that leaves the body.
    fn jump(&mut self, keyword: Ident, label: Option<&Lifetime>, value: Option<Expr>) -> Option<Expr> {
        let same =
            |other: &Lifetime| label.is_some_and(|label| Name::of(&label.ident) == Name::of(&other.ident));
        if self.context.in_closure
            || label.map_or(self.context.loops > 0, |_| self.context.labels.iter().any(same))
        {
            self.body.flow.inner_jumps.push((keyword, self.context.condition));
            return None;
        }
        let (span, innermost) = (keyword.span(), self.header.labels.len() - 1);
        let level = label.map_or(Some(innermost), |_| {
            self.header.labels.iter().position(|ours| ours.as_ref().is_some_and(same))
        });
        let kind = match (level, label) {
            (Some(level), _) if keyword == "continue" && level == innermost => ExitKind::Continue,
            (Some(0), _) if keyword == "break" && value.is_none() => ExitKind::Break,
            (None, Some(label)) => ExitKind::Jump { keyword, label: label.clone(), value },
            _ if value.is_some() => {
                self.fail(keyword, "`break` of a `for` loop takes no value; assign it to a variable first");
                return None;
            }
            _ => {
                self.fail(keyword, "this skips the rest of a collapsed loop, whose iterations may already have run; leave out `collapse`");
                return None;
            }
        };
        let mark = self.exit(kind, span);
        if let Some(Mark::Exit(exit)) = self.body.marks.last_mut() {
            exit.is_in_macro = label.is_none() && self.context.in_unknown_macro;
        }
        Some(mark)
    }

    fn method_call(&mut self, expr: &mut Expr, is_statement: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let first = self.body.marks.len();
        let receiver = self.place(&mut call.receiver, Access::Read);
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
        if receiver.is_none() {
            self.note_call(call, first, is_statement);
        }
        if let Some(receiver) = receiver {
            self.set_access(receiver, Access::Receiver(self.body.marks.len()));
            *expr = self.mark(Mark::Call(Call { receiver, call: call.clone(), is_statement }));
        }
    }

    /// A closure that is called with each of `items` is an inner loop over them.
    fn closure(&mut self, closure: &mut syn::ExprClosure, items: Option<&Expr>) {
        self.scoped(|this| {
            this.enter_closure(closure.capture.is_some(), closure.asyncness.is_some());
            for input in &closure.inputs {
                this.bind_pattern(input, || Definition::Opaque);
                items.into_iter().for_each(|items| this.bind_inner(input, items, 0));
            }
            this.visit_expr_mut(&mut closure.body);
        });
    }

    fn argument(&mut self, argument: &mut Expr) {
        match lone_ident(argument) {
            Some(_) => drop(self.place(argument, Access::Passed)),
            None => self.visit_expr_mut(argument),
        }
    }

    fn callee(&mut self, callee: &mut Expr) {
        // A name that is called is a function, unless the function around the loop is known to bind it.
        match lone_ident(callee).map(Name::of) {
            Some(name)
                if !self.known.contains(&name)
                    && matches!(self.scopes.lookup(&name), Lookup::Captured { .. }) => {}
            _ => self.argument(callee),
        }
    }

    /// Walks an expression, and returns the mark that replaces it, if any.
    fn replacement(&mut self, expr: &mut Expr) -> Option<Expr> {
        match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => drop(self.place(expr, Access::Read)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => drop(self.place(expr, Access::Read)),
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let first = self.body.marks.len();
                self.place(&mut reference.expr, Access::Borrowed);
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
                self.guard_by(&binary.left);
                self.visit_expr_mut(&mut binary.right);
                (self.context.guard, self.context.condition) = outside;
            }
            Expr::MethodCall(_) => self.method_call(expr, false),
            Expr::Call(call) => {
                self.callee(&mut call.func);
                call.args.iter_mut().for_each(|argument| self.argument(argument));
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
                for arm in &mut choice.arms {
                    self.scoped(|this| {
                        this.guard_by(&choice.expr);
                        this.bind_pattern(&arm.pat, || Definition::Opaque);
                        if let Pat::Guard(guarded) = &mut arm.pat {
                            this.visit_expr_mut(&mut guarded.guard);
                            this.depend_on(&guarded.guard);
                        }
                        this.visit_expr_mut(&mut arm.body);
                    });
                }
            }
            Expr::ForLoop(inner) => self.inner_loop(inner),
            Expr::While(inner) => self.scoped(|this| {
                this.enter_loop(inner.label.as_ref());
                this.visit_expr_mut(&mut inner.cond);
                this.depend_on(&inner.cond);
                this.visit_block_mut(&mut inner.body);
            }),
            Expr::Loop(inner) => self.scoped(|this| {
                this.enter_loop(inner.label.as_ref());
                this.visit_block_mut(&mut inner.body);
            }),
            Expr::Block(inner) => self.scoped(|this| {
                this.context.labels.extend(inner.label.as_ref().map(|label| label.name.clone()));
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
            Expr::Macro(call) => return self.macro_call(&mut call.mac),
            // What is evaluated at compile time names no variables.
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            Expr::Verbatim(tokens) => self.hidden(tokens),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        None
    }

    fn enter_closure(&mut self, moves: bool, is_async: bool) {
        // Closures are how iterator chains loop.
        self.body.has_loops = true;
        self.context.in_closure = true;
        self.context.in_async = is_async;
        self.context.in_move_closure |= moves;
    }

    /// Notes the captured names in tokens that stay as they are.
    pub(super) fn hidden(&mut self, tokens: &TokenStream) {
        let mut names = Vec::new();
        super::macros::each_possible_place(tokens.clone(), &mut |root, fields| names.push((root, fields)));
        for (root, fields) in names {
            let name = Name::of(&root);
            if let Lookup::Captured { .. } = self.scopes.lookup(&name) {
                let (steps, guard) = (fields.into_iter().map(Step::Field).collect(), self.guard());
                self.mark(Mark::Use(Use {
                    root,
                    name,
                    steps,
                    access: Access::Hidden,
                    guard,
                    can_hoist: false,
                    in_move_closure: false,
                }));
            }
        }
    }
}

impl VisitMut for Walker<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(mark) = self.replacement(expr) {
            *expr = mark;
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let opened = self.scopes.open();
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.scopes.declare(item);
            }
        }
        for statement in &mut block.stmts {
            keep_attributes(statement);
            match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Expr(call @ Expr::MethodCall(_), semicolon) => {
                    self.method_call(call, semicolon.is_some())
                }
                Stmt::Expr(expr, _) => self.visit_expr_mut(expr),
                Stmt::Macro(call) => {
                    if let Some(mark) = self.macro_statement(&mut call.mac) {
                        *statement = Stmt::Expr(mark, Some(Default::default()));
                    }
                }
                Stmt::Item(syn::Item::Macro(definition)) => self.hidden(&definition.mac.tokens),
                Stmt::Item(_) => {}
            }
        }
        self.scopes.close(opened);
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

/// `(a, b) = value` as `{ let (t0, t1) = value; a = t0; b = t1; }`, which is how rustc reads it.
fn one_at_a_time(assign: &syn::ExprAssign) -> Option<Expr> {
    fn pattern(target: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        let mut each = |parts: &syn::punctuated::Punctuated<Expr, syn::Token![,]>| -> Vec<TokenStream> {
            parts.iter().map(|part| pattern(part, assignments)).collect()
        };
        match bare(target) {
            Expr::Tuple(tuple) => {
                let parts = each(&tuple.elems);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = each(&array.elems);
                quote!([#(#parts),*])
            }
            Expr::Infer(_) | Expr::Range(_) => target.to_token_stream(),
            place => {
                let span = on_behalf_of(place.span());
                let part = Ident::new(&format!("__part{}", assignments.len()), span);
                assignments.push(quote::quote_spanned!(span=> #place = #part;));
                part.into_token_stream()
            }
        }
    }

    if !matches!(bare(&assign.left), Expr::Tuple(_) | Expr::Array(_)) {
        return None;
    }
    let (mut assignments, value) = (Vec::new(), &assign.right);
    let pattern = pattern(&assign.left, &mut assignments);
    syn::parse2(quote!({ let #pattern = #value; #(#assignments)* })).ok()
}

/// A mark has no attributes, so a statement with some, such as `#[cfg(..)]`, is put in a block that has them.
fn keep_attributes(statement: &mut Stmt) {
    let Stmt::Expr(expr, semicolon @ Some(_)) = statement else { return };
    let attrs = match expr {
        Expr::MethodCall(call) => mem::take(&mut call.attrs),
        Expr::Try(question) => mem::take(&mut question.attrs),
        Expr::Return(leave) => mem::take(&mut leave.attrs),
        Expr::Break(leave) => mem::take(&mut leave.attrs),
        Expr::Continue(next) => mem::take(&mut next.attrs),
        _ => return,
    };
    if !attrs.is_empty() {
        let stmts = vec![Stmt::Expr(mem::replace(expr, Expr::PLACEHOLDER), *semicolon)];
        *expr = Expr::Block(syn::ExprBlock {
            attrs,
            label: None,
            block: Block { brace_token: Default::default(), stmts },
        });
    }
}
