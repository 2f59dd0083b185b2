//! Statements, and what decides whether they run.

use proc_macro2::Ident;
use syn::{Block, Expr, Item, Pat, Stmt};

use super::{Value, Walk, position_for};
use crate::plan::order::Position;
use crate::plan::partials::Partials;
use crate::scan::{ExitKind, Mark};
use crate::syntax::{bare, bound_by};

impl Walk<'_, '_> {
    pub(super) fn control(&self) -> Partials {
        self.tests | self.skipped
    }

    /// Walks a scope that runs under a further test.
    pub(super) fn under(&mut self, test: Partials, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        let (opened, outside) = (self.scopes.open(), self.tests);
        self.tests = outside | test;
        let value = walk(self).join(Value::of(test));
        self.scopes.close(opened);
        self.tests = outside;
        value
    }

    /// Walks code that may repeat, or be left early. `walk` gets its number.
    pub(super) fn region(&mut self, is_closure: bool, walk: impl FnOnce(&mut Self, usize) -> Value) -> Value {
        let number = self.entered;
        self.entered += 1;
        if self.judge.regions.len() == number {
            self.judge.regions.push(Partials::NONE);
        }
        self.around.push((number, is_closure));
        let value = self.under(self.judge.regions[number], |this| walk(this, number));
        self.around.pop();
        value
    }

    /// Walks code whose value may hold any input that it uses: a closure's captures, or what a `break` carries out.
    pub(super) fn holding_all(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        let (first, value) = (self.used.len(), walk(self));
        Value { inputs: self.used[first..].iter().copied().collect(), ..value }
    }

    pub(super) fn repeats_by(&mut self, region: usize, partials: Partials) {
        self.judge.regions[region] = self.judge.regions[region] | partials;
    }

    /// All that a jump may skip depends on what the jump does. A far one may leave anything but a closure.
    pub(super) fn jump(&mut self, is_far: bool, value: Value) {
        let partials = self.operation(value, false).partials;
        for (region, is_closure) in self.around.clone().into_iter().rev() {
            self.repeats_by(region, partials);
            if is_closure || !is_far {
                break;
            }
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pat, value: &Value) {
        // The scan has put a mark in place of an inner loop's counter.
        let written = syn::parse::Parser::parse2(Pat::parse_single, self.body.source(pattern));
        let names = bound_by(written.as_ref().unwrap_or(pattern));
        let value = self.operation(value.clone(), false);
        for name in names {
            self.scopes.bind(&name, self.variables.len());
            self.variables.push(value.clone());
        }
    }

    pub(super) fn block(&mut self, block: &Block, is_discarded: bool) -> Value {
        let (outside, mut before) = (self.statement, None);
        let value = self.under(Partials::NONE, |this| {
            let mut value = Value::default();
            for (at, statement) in block.stmts.iter().enumerate() {
                this.statement = before.take();
                match statement {
                    Stmt::Item(Item::Verbatim(tokens)) => before = this.body.marks_within(tokens).pop(),
                    Stmt::Item(Item::Macro(definition)) => {
                        let named = this.named_in(&definition.mac.tokens);
                        this.judge.forbid(named);
                    }
                    Stmt::Item(_) => {}
                    Stmt::Local(local) => this.local(local),
                    Stmt::Macro(call) => {
                        let mac = call.mac.clone();
                        let call_as_value = Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac });
                        let is_last = call.semi_token.is_none() && at + 1 == block.stmts.len();
                        value = this.result(&call_as_value, is_discarded || !is_last);
                    }
                    Stmt::Expr(expr, None) if at + 1 == block.stmts.len() => {
                        value = this.result(expr, is_discarded)
                    }
                    Stmt::Expr(expr, _) => drop(this.result(expr, true)),
                }
            }
            value
        });
        self.statement = outside;
        value
    }

    fn local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return self.bind(&local.pat, &Value::untyped()) };
        let (updates, value) = (self.updates, self.value(&init.expr, position_for(&local.pat)));
        let marks = &self.body.marks;
        let is_used =
            |name: &Ident| marks.iter().any(|mark| matches!(mark, Mark::Bound(_, used) if used == name));
        if let Some((_, otherwise)) = &init.diverge {
            self.under(value.partials, |this| this.result(otherwise, true));
        } else if updates == self.updates && !bound_by(&local.pat).iter().any(is_used) {
            self.judge.forbid(value.partials);
        }
        self.bind(&local.pat, &value);
    }

    /// Walks a statement, or the end of a block. What is there for its effect alone must be an update.
    pub(super) fn result(&mut self, expr: &Expr, is_discarded: bool) -> Value {
        let value = self.flow(expr, is_discarded).unwrap_or_else(|| {
            let (updates, value) = (self.updates, self.value(expr, Position::Moved));
            if is_discarded && updates == self.updates {
                self.judge.forbid(value.partials);
            }
            value
        });
        if is_discarded { Value::default() } else { value }
    }

    /// Walks an expression if it only decides what runs.
    pub(super) fn flow(&mut self, expr: &Expr, is_discarded: bool) -> Option<Value> {
        let optional = |this: &mut Self, value: &Option<Box<Expr>>| {
            value.as_ref().map(|value| this.value(value, Position::Moved)).unwrap_or_default()
        };
        Some(match bare(expr) {
            Expr::Tuple(unit) if unit.elems.is_empty() => Value::default(),
            Expr::Block(inner) if inner.label.is_some() => {
                self.holding_all(|this| this.region(false, |this, _| this.block(&inner.block, is_discarded)))
            }
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(block, is_discarded)
            }
            Expr::If(choice) => {
                let mut test = Partials::NONE;
                let taken = self.under(test, |this| {
                    test = this.value(&choice.cond, Position::Moved).partials;
                    this.under(test, |this| this.block(&choice.then_branch, is_discarded))
                });
                choice.else_branch.iter().fold(taken, |taken, (_, otherwise)| {
                    taken.join(self.under(test, |this| this.result(otherwise, is_discarded)))
                })
            }
            Expr::Match(choice) => {
                let borrows = choice.arms.iter().any(|arm| position_for(&arm.pat) == Position::Target);
                let subject =
                    self.value(&choice.expr, if borrows { Position::Target } else { Position::Moved });
                // A guard decides whether the later arms run too.
                let mut test = subject.partials;
                choice.arms.iter().fold(Value::default(), |value, arm| {
                    value.join(self.under(test, |this| {
                        this.bind(&arm.pat, &subject);
                        if let Pat::Guard(guarded) = &arm.pat {
                            test = test | this.value(&guarded.guard, Position::Moved).partials;
                        }
                        this.under(test, |this| this.result(&arm.body, is_discarded))
                    }))
                })
            }
            Expr::ForLoop(inner) => {
                let source = self.value(&inner.expr, Position::Moved);
                self.each(source, [&*inner.pat], false, |this| this.block(&inner.body, true))
            }
            Expr::MethodCall(call) if call.method == "for_each" && call.args.len() == 1 => {
                let Expr::Closure(closure) = &call.args[0] else { return None };
                let source = self.value(&call.receiver, Position::Receiver);
                self.each(source, &closure.inputs, true, |this| this.result(&closure.body, true))
            }
            Expr::While(inner) => self.region(false, |this, region| {
                let test = this.value(&inner.cond, Position::Moved).partials;
                this.repeats_by(region, test);
                this.under(test, |this| this.block(&inner.body, true))
            }),
            Expr::Loop(inner) => {
                self.holding_all(|this| this.region(false, |this, _| this.block(&inner.body, true)))
            }
            Expr::Break(leave) => {
                let value = optional(self, &leave.expr);
                self.jump(leave.label.is_some(), value.clone());
                value
            }
            Expr::Continue(next) => {
                self.jump(next.label.is_some(), Value::default());
                Value::default()
            }
            Expr::Return(leave) => {
                let value = optional(self, &leave.expr);
                self.jump(true, value);
                Value::default()
            }
            other => match &self.body.marks[self.body.mark_in(other)?] {
                Mark::Nested { plain: Some(plain), .. } => {
                    self.flow(&syn::parse2(plain.clone()).ok()?, true)?
                }
                Mark::Exit(exit) if matches!(exit.kind, ExitKind::Continue) => {
                    self.skipped = self.control();
                    self.jump(true, Value::default());
                    Value::default()
                }
                _ => return None,
            },
        })
    }

    /// Walks the body of a loop over `source`.
    fn each<'p>(
        &mut self,
        source: Value,
        patterns: impl IntoIterator<Item = &'p Pat>,
        is_closure: bool,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.region(is_closure, |this, _| {
            this.under(source.partials, |this| {
                patterns.into_iter().for_each(|pattern| this.bind(pattern, &source));
                body(this)
            })
        });
        Value::default()
    }
}
