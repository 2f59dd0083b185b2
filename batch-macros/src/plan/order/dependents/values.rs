//! Places, and the operations on them.

use std::mem;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{BinOp, Expr, ExprClosure, Macro, UnOp};

use super::{Value, Walk, position_for};
use crate::parse::options::Usage;
use crate::plan::order::{Input, Position, Probe};
use crate::plan::partials::Partials;
use crate::plan::scalars::Kind;
use crate::scan::{
    Body, Definition, ExitKind, MacroArguments, Mark, MarkId, Mode, Step, evaluated_arguments,
    is_standard_macro,
};
use crate::syntax::calls::is_harmless;
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{
    bare, callee_name, idents, is_compound_assignment, is_number, lone_ident, parts, spelling,
};

/// Whether a call has the name of a standard one that only looks. `rotate_by` and `checked_pop` merely start like one.
fn only_looks(name: &str) -> bool {
    const OPERATIONS: &[&str] =
        &["abs", "add", "div", "ilog2", "left", "mul", "neg", "pow", "rem", "right", "shl", "shr", "sub"];
    let words = Vec::from_iter(name.split('_'));
    match words[..] {
        ["checked" | "rotate" | "saturating" | "wrapping", operation, ..] => OPERATIONS.contains(&operation),
        _ => is_harmless(name),
    }
}

impl Walk<'_, '_> {
    /// An operation on some values. If it depends on a partial, its inputs are judged.
    pub(super) fn operation(&mut self, mut given: Value, is_call: bool) -> Value {
        given.partials = given.partials | self.control();
        // A variable whose type cannot be asked is taken to keep all that it is lent beside.
        for &at in &given.inputs {
            let Input { root: Some(id), position: Position::Receiver | Position::Target, .. } =
                self.judge.inputs[at]
            else {
                continue;
            };
            if let Mark::Bound(_, name) = &self.body.marks[id]
                && let Some(variable) = self.scopes.variable(name).map(|at| &mut self.variables[at])
                && variable.is_untyped
            {
                variable.inputs.extend(&given.inputs);
            }
        }
        if given.partials != Partials::NONE {
            self.seen = self.seen | given.partials;
            given.inputs.iter().for_each(|&at| self.judge.give(at, given.partials, is_call));
        }
        given
    }

    fn values<'e>(&mut self, each: impl IntoIterator<Item = &'e Expr>) -> Value {
        each.into_iter().fold(Value::default(), |all, part| all.join(self.value(part, Position::Moved)))
    }

    pub(super) fn value(&mut self, expr: &Expr, position: Position) -> Value {
        let expr = bare(expr);
        if let Some(value) = self.flow(expr, false).or_else(|| self.place(expr, position)) {
            return value;
        }
        if let Some(id) = self.body.mark_in(expr) {
            return self.mark(id, position);
        }
        match expr {
            Expr::Lit(_) | Expr::Const(_) => Value::default(),
            // An item, or a name that a macro may have bound.
            Expr::Path(path) => Value::of(self.named_in(&path.to_token_stream())),
            Expr::Reference(borrow) => {
                let position = if borrow.mutability.is_some() { Position::Target } else { Position::Shared };
                self.borrowed(&borrow.expr, position)
            }
            Expr::RawAddr(borrow) => self.value(&borrow.expr, Position::Target),
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => {
                self.value(inner, position)
            }
            Expr::Index(index) => {
                let at = self.value(&index.index, Position::Moved).partials;
                self.value(&index.expr, position).join(Value::of(at))
            }
            Expr::Assign(assign) => self.assignment(&assign.left, &assign.right, false),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
                self.assignment(&binary.left, &binary.right, true)
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                // No scope is opened, since a `let` on the right binds for the branch.
                let (left, outside) = (self.value(&binary.left, Position::Moved).partials, self.tests);
                self.tests = outside | left;
                let right = self.value(&binary.right, Position::Moved).partials;
                self.tests = outside;
                Value::of(left | right)
            }
            // Operators are trusted to change nothing.
            Expr::Binary(_) | Expr::Unary(_) | Expr::Range(_) => Value::of(self.values(parts(expr)).partials),
            // Such a cast leaves nothing of a borrow.
            Expr::Cast(cast) if is_number(&spelling(&cast.ty)) => {
                Value::of(self.value(&cast.expr, Position::Moved).partials)
            }
            Expr::Let(test) => {
                let subject = self.value(&test.expr, position_for(&test.pat));
                self.bind(&test.pat, &subject);
                Value::of(subject.partials)
            }
            Expr::Try(question) => {
                let value = self.value(&question.expr, Position::Moved);
                self.jump(true, value.clone());
                value
            }
            Expr::Closure(closure) => self.closure(closure),
            Expr::Call(call) => {
                let given = self.value(&call.func, Position::Receiver).join(self.values(&call.args));
                let name = callee_name(&call.func).unwrap_or_default();
                if (name == "new" && call.args.is_empty()) || name == "with_capacity" {
                    let is_standard = matches!(bare(&call.func), Expr::Path(path)
                        if path.path.segments.iter().nth_back(1).is_some_and(|owner| Role::Collects.has(&owner.ident)));
                    let made =
                        if is_standard { self.operation(given, true) } else { self.call(expr, &name, given) };
                    return made.join(Value::untyped());
                }
                if let Some(callee) = self.body.presumed_constructor(&call.func) {
                    let partials = given.partials | self.control();
                    match call.args.iter().any(|argument| self.borrows_temporary(argument)) {
                        true => self.judge.forbid(partials),
                        false => self.judge.presume_constructor(callee, partials),
                    }
                    return self.operation(given, false);
                }
                match Role::Constructs.has(&name) {
                    true => self.operation(given, false),
                    false => self.call(expr, &name, given),
                }
            }
            Expr::MethodCall(call) => self.method_call(expr, call, position),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Verbatim(tokens) => self.unknown(tokens),
            Expr::Async(_) => self.unknown(&expr.to_token_stream()),
            _ => {
                let given = self.values(parts(expr));
                self.operation(given, false)
            }
        }
    }

    /// A constructor whose type is asked is no longer promoted to a constant, so one that may be borrowed is not asked.
    fn borrowed(&mut self, expr: &Expr, position: Position) -> Value {
        let (asked, value) = (self.judge.order.constructors.len(), self.value(expr, position));
        self.judge.order.is_certain |= self.judge.order.constructors.len() > asked;
        value
    }

    /// Nor does it extend the life of a temporary.
    fn borrows_temporary(&self, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Reference(borrow) => self
                .body
                .mark_in(&borrow.expr)
                .is_none_or(|id| !matches!(self.body.marks[id], Mark::Use(_) | Mark::Bound(..))),
            other => parts(other).into_iter().any(|part| self.borrows_temporary(part)),
        }
    }

    fn mark(&mut self, id: MarkId, position: Position) -> Value {
        let body = self.body;
        match &body.marks[id] {
            Mark::Call(_) if self.judge.nest.algebra.written.queries.contains(&id) => Value::default(),
            Mark::Call(call) => self.value(&Expr::MethodCall(call.call.clone()), position),
            Mark::Assignment(assignment) => {
                let is_best = self.judge.reductions.iter().any(|reduction| match &reduction.kind {
                    Kind::BestBy { tests, .. } => tests.iter().any(|test| test.assignment == id),
                    Kind::Kept { offers, .. } => offers.iter().any(|(offer, _)| *offer == id),
                    _ => false,
                });
                let outside = mem::replace(&mut self.is_in_best_value, is_best);
                let value = self.assignment(
                    &Body::expr(assignment.target),
                    &assignment.value,
                    assignment.op.is_some(),
                );
                self.is_in_best_value = outside;
                value
            }
            Mark::Exit(exit) => {
                let carried = match &exit.kind {
                    ExitKind::Question(value) => Some(value),
                    ExitKind::Return(value) | ExitKind::Jump { value, .. } => value.as_ref(),
                    ExitKind::Break | ExitKind::Continue => None,
                };
                let value = self.values(carried);
                self.judge.forbid(value.partials | self.control());
                value
            }
            _ => match syn::parse2(body.as_written(id)) {
                Ok(written) => self.value(&written, position),
                Err(_) => self.unknown(&body.as_written(id)),
            },
        }
    }

    /// Walks an expression if it is a variable, with any fields and indices.
    fn place(&mut self, expr: &Expr, position: Position) -> Option<Value> {
        let (body, mut root, mut indices) = (self.body, expr, Vec::new());
        let id = loop {
            root = match bare(root) {
                Expr::Field(field) => &field.base,
                Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
                Expr::Index(index) => {
                    indices.push(&*index.index);
                    &index.expr
                }
                other => break body.mark_in(other)?,
            };
        };
        let is_lent = matches!(position, Position::Receiver | Position::Target);
        let (mut is_judged, mut is_variable) = (false, false);
        let (mut value, is_input, is_fresh) = match &body.marks[id] {
            Mark::Use(place) => {
                let steps = place.steps.iter();
                indices.extend(
                    steps.filter_map(|step| if let Step::Index(at, _) = step { Some(&**at) } else { None }),
                );
                let own = self.judge.owners.get(&id).map_or(Partials::NONE, |&number| Partials::of(number));
                self.updates += usize::from(is_lent && own != Partials::NONE);
                let value = Value { is_untyped: place.root == "None", ..Value::of(own) };
                (value, self.judge.nest.algebra.written.uses.contains(&id), false)
            }
            Mark::Bound(binding, name) => {
                let known = self.scopes.variable(name).map(|at| self.variables[at].clone());
                let is_mutable = self.judge.is_mutable(*binding);
                is_variable = is_mutable;
                is_judged = known.as_ref().is_some_and(|known| known.partials != Partials::NONE);
                let is_fresh = !is_mutable && known.as_ref().is_some_and(|known| known.inputs.is_empty());
                let value = known.unwrap_or_default().join(Value::of(self.judge.changes[*binding]));
                let may_update =
                    is_mutable || position == Position::Target || value.partials != Partials::NONE;
                self.updates += usize::from(is_lent && may_update);
                let is_counter = match body.bindings[*binding].definition {
                    Definition::Counter { group, .. } => !self.judge.nest.header.groups[group].is_presumed,
                    Definition::Inner { .. } => true,
                    _ => false,
                };
                (value, is_mutable || !is_counter, is_fresh)
            }
            _ => return None,
        };
        value.partials = value.partials | self.values(indices).partials;
        if is_input {
            let typed = if is_lent { Body::token(id).into_token_stream() } else { expr.to_token_stream() };
            // What a dependent variable was made of has been judged. Otherwise a type says more than those parts do.
            let probe = self
                .probe(typed, position)
                .or_else(|| self.probe(Body::token(id).into_token_stream(), position));
            let probe = probe.filter(|_| !(value.is_untyped || is_judged));
            if probe.is_some() {
                value.inputs.clear();
            }
            value.inputs.insert(self.input(Input {
                root: Some(id),
                position,
                probe,
                is_effect: false,
                is_fresh,
                is_untyped: value.is_untyped,
                may_gather: value.is_untyped && is_variable && !self.around.is_empty(),
            }));
        }
        self.used.extend(&value.inputs);
        self.seen = self.seen | value.partials;
        Some(value)
    }

    fn input(&mut self, input: Input) -> usize {
        self.used.push(self.judge.inputs.len());
        self.judge.inputs.push(input);
        self.judge.inputs.len() - 1
    }

    /// A question about a value, if all that it names is bound before its statement.
    fn probe(&self, value: TokenStream, position: Position) -> Option<Probe> {
        let (body, statement) = (self.body, self.statement?);
        let bound = *body.flow.bound_before.get(&statement)?;
        let is_later = |id: MarkId| matches!(body.marks[id], Mark::Bound(binding, _) if binding >= bound);
        (!body.marks_within(&value).into_iter().any(is_later)).then_some(Probe { statement, value, position })
    }

    fn assignment(&mut self, target: &Expr, value: &Expr, is_operator: bool) -> Value {
        let value = self.value(value, Position::Moved);
        let value = if is_operator { Value::of(value.partials) } else { value };
        let (updates, place) = (self.updates, self.value(target, Position::Target));
        let is_update = updates != self.updates;
        let partials = self.operation(place.join(value), false).partials;
        if !is_update {
            self.judge.forbid(partials);
        }
        Value::default()
    }

    /// All of a closure depends on whatever any of it does, since its caller may act on what it returns.
    fn closure(&mut self, closure: &ExprClosure) -> Value {
        let outside = mem::take(&mut self.seen);
        let value = self.holding_all(|this| {
            this.region(true, |this, region| {
                closure.inputs.iter().for_each(|input| this.bind(input, &Value::default()));
                let value = this.result(&closure.body, false);
                this.repeats_by(region, this.seen | value.partials);
                value
            })
        });
        self.seen = self.seen | outside;
        value.join(Value::untyped())
    }

    fn method_call(&mut self, expr: &Expr, call: &syn::ExprMethodCall, position: Position) -> Value {
        let name = call.method.to_string();
        let captured =
            self.body.mark_in(&call.receiver).filter(|&id| matches!(self.body.marks[id], Mark::Use(_)));
        let is_of_partial = captured.is_some_and(|id| self.judge.owners.contains_key(&id));
        // `any` advances an iterator, and `mutate` says that names tell nothing.
        let may_change = |id: MarkId| {
            let mut mutated =
                self.judge.nest.options.declared.iter().filter(|each| matches!(each.usage, Usage::Mutate));
            Role::Consumes.has(&name)
                || mutated.any(|each| idents(&each.place).contains(&self.body.place(id).root))
        };
        let only_reads = !is_of_partial && only_looks(&name) && captured.is_some_and(|id| !may_change(id));
        let receiver =
            self.borrowed(&call.receiver, if only_reads { Position::Shared } else { Position::Receiver });
        let given = receiver.join(self.values(&call.args));
        if Role::Signals.has(&name) && !is_of_partial {
            self.effect(given.partials);
        }
        let mut value = self.call(expr, &name, given);
        value.is_untyped &= !Role::Consumes.has(&name);
        let position = if position == Position::Moved { Position::Returned } else { Position::Chained };
        let has_type = call.turbofish.is_some() || !Role::ReturnsAnyType.has(&name);
        if value.partials == Partials::NONE
            && !value.inputs.is_empty()
            && !value.is_untyped
            && has_type
            && let Some(probe) = self.probe(expr.to_token_stream(), position)
        {
            let probe = Some(probe);
            value.inputs = [self.input(Input {
                root: None,
                position,
                probe,
                is_effect: false,
                is_fresh: false,
                is_untyped: false,
                may_gather: false,
            })]
            .into();
        }
        value
    }

    /// Under a test of an inferred reduction, a call would be made more often than in the plain loop.
    fn call(&mut self, call: &Expr, name: &str, given: Value) -> Value {
        if !only_looks(name) {
            let text = spelling(self.body.source(call));
            if !self.judge.has_inferred(self.control()) {
                self.made.insert(text);
            } else if !(self.is_in_best_value && self.made.contains(&text)) {
                self.judge.forbid(self.control());
            }
        }
        self.operation(given, true)
    }

    /// Notes what has an effect through no `&mut`.
    fn effect(&mut self, given: Partials) {
        self.judge.forbid(given | self.control());
        self.input(Input {
            root: None,
            position: Position::Moved,
            probe: None,
            is_effect: true,
            may_gather: false,
            is_fresh: false,
            is_untyped: false,
        });
    }

    fn macro_call(&mut self, mac: &Macro) -> Value {
        let name = mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        match evaluated_arguments(mac).filter(|_| is_standard_macro(mac)) {
            Some(MacroArguments::Matches(subject, pattern, guard)) => {
                let subject = self.value(&subject, Position::Shared);
                let test = self.under(subject.partials, |this| {
                    this.bind(&pattern, &subject);
                    this.values(guard.as_deref())
                });
                Value::of(test.partials)
            }
            Some(MacroArguments::List(list)) if list.is_empty() && name == "vec" => Value::untyped(),
            Some(MacroArguments::List(list)) => {
                let (writes, mut given, mut is_update) = (name.starts_with("write"), Value::default(), false);
                for (at, (argument, _)) in list.iter().enumerate() {
                    given = given.join(match argument {
                        _ if writes && at == 0 => {
                            let (updates, target) = (self.updates, self.value(argument, Position::Receiver));
                            is_update = updates != self.updates;
                            target
                        }
                        Expr::Lit(format) => Value::of(self.named_in(&format.to_token_stream())),
                        Expr::Assign(named) if lone_ident(&named.left).is_some() => {
                            self.value(&named.right, Position::Shared)
                        }
                        _ => self
                            .value(argument, if name == "vec" { Position::Moved } else { Position::Shared }),
                    });
                }
                if !(is_update || matches!(name.as_str(), "vec" | "format" | "format_args")) {
                    self.effect(given.partials);
                }
                let value = self.operation(given, true);
                // Writing to a partial fails only if a value cannot be formatted.
                if is_update { Value::default() } else { value }
            }
            None => self.unknown(&mac.tokens),
        }
    }

    /// Tokens that may do anything with all that they name.
    fn unknown(&mut self, tokens: &TokenStream) -> Value {
        let body = self.body;
        let mut given = Value::of(self.named_in(&body.source(tokens)));
        for id in body.marks_within(tokens) {
            let position = match &body.marks[id] {
                Mark::Use(place) if place.mode == Mode::Read => Position::Shared,
                Mark::Bound(..) | Mark::Use(_) => Position::Receiver,
                _ => continue,
            };
            given = given.join(self.value(&Body::expr(id), position));
        }
        self.effect(given.partials);
        given
    }

    /// What the variables depend on that tokens name without a mark, as a format string does.
    pub(super) fn named_in(&self, tokens: &TokenStream) -> Partials {
        let of_name = |path: &Path| {
            let bindings = self.body.bindings.iter().zip(&self.judge.changes);
            let changes =
                bindings.filter(|(binding, _)| binding.name == *path.root()).map(|(_, changes)| *changes);
            let bound = self.scopes.variable(path.root()).map(|at| self.variables[at].partials);
            changes.chain(bound).fold(Partials::NONE, |all, each| all | each)
        };
        Path::all_in(tokens).iter().map(of_name).fold(Partials::NONE, |all, each| all | each)
    }
}
