//! Literals to which only a later statement may give a type. Without that statement they fall back to `f64` or `i32`.
//!
//! ```text
//! let dt = 0.1; let k = (0.3 / dt) as usize; a[k][i] = dt;      k is 3 if `a` holds `f32`s, and otherwise 2
//! ```

use proc_macro2::TokenStream;
use syn::{BinOp, Block, Expr, Lit, Pat};

use super::algebra::Algebra;
use crate::scan::{Body, Definition, LONGEST_CHAIN, Mark, Step};
use crate::syntax::{bare, idents, is_number, parts};

/// What is known of a value's type. Of two operands, the greater holds for both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Typing {
    /// Only its context says.
    Literal,
    /// The same, but it comes from a `let`, whose other uses may say too.
    Open,
    Known,
}

struct Search<'b> {
    body: &'b Body,
    /// How many more `let`s may be read.
    room: usize,
    /// Whether an open value has become one of another type.
    has_lost: bool,
}

/// Whether a callee is a function of a primitive number.
fn names_number(callee: &Expr) -> bool {
    matches!(&idents(callee)[..], [owner, _] if is_number(&owner.to_string()))
}

impl Algebra<'_> {
    /// Whether some code may give another value when it is evaluated without the rest of the body.
    pub fn may_lose_type(&self, tokens: &TokenStream) -> bool {
        let mut search = Search { body: self.body, room: 16 * LONGEST_CHAIN, has_lost: false };
        if let Ok(value) = syn::parse2(tokens.clone()) {
            search.typing(&value);
        }
        search.has_lost
    }
}

impl Search<'_> {
    /// Looks at a value that gives its type to nothing around it.
    fn ended(&mut self, typing: Typing) -> Typing {
        self.has_lost |= typing == Typing::Open;
        Typing::Known
    }

    fn typing(&mut self, value: &Expr) -> Typing {
        if let Some(id) = self.body.mark_in(value) {
            return match &self.body.marks[id] {
                Mark::Bound(binding, _) => self.of_variable(&self.body.bindings[*binding].definition),
                Mark::Call(call) => self.typing(&Expr::MethodCall(call.call.clone())),
                Mark::Use(place) => {
                    for step in &place.steps {
                        if let Step::Index(index, _) = step {
                            self.typing(index);
                        }
                    }
                    Typing::Known
                }
                Mark::Piece(tokens) => {
                    syn::parse2(tokens.clone()).map_or(Typing::Known, |piece| self.typing(&piece))
                }
                _ => Typing::Known,
            };
        }
        match bare(value) {
            Expr::Lit(literal)
                if matches!(literal.lit, Lit::Int(_) | Lit::Float(_)) && literal.lit.suffix().is_empty() =>
            {
                Typing::Literal
            }
            Expr::Cast(cast) => {
                let operand = self.typing(&cast.expr);
                self.ended(operand)
            }
            Expr::Index(element) => {
                self.typing(&element.index);
                self.typing(&element.expr)
            }
            Expr::Field(field) => self.typing(&field.base),
            // As a branch, these and some macros have any type.
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => Typing::Literal,
            // Anything may be done to a variable in there.
            Expr::Macro(call) => {
                for id in self.body.marks_within(&call.mac.tokens) {
                    let typing = self.typing(&Body::expr(id));
                    self.ended(typing);
                }
                Typing::Literal
            }
            Expr::Let(test) => {
                let subject = self.typing(&test.expr);
                self.ended(subject)
            }
            // Branches share one type.
            Expr::If(choice) => {
                self.typing(&choice.cond);
                let otherwise = choice.else_branch.as_ref().map(|(_, other)| self.typing(other));
                self.of_block(&choice.then_branch).max(otherwise.unwrap_or(Typing::Known))
            }
            Expr::Match(choice) => {
                let subject = self.typing(&choice.expr);
                self.ended(subject);
                let mut typing = Typing::Literal;
                for arm in &choice.arms {
                    if let Pat::Guard(guarded) = &arm.pat {
                        self.typing(&guarded.guard);
                    }
                    typing = typing.max(self.typing(&arm.body));
                }
                typing
            }
            Expr::Binary(binary) => {
                let (left, right) = (self.typing(&binary.left), self.typing(&binary.right));
                match binary.op {
                    BinOp::Shl(_) | BinOp::Shr(_) => left,
                    BinOp::Lt(_)
                    | BinOp::Le(_)
                    | BinOp::Gt(_)
                    | BinOp::Ge(_)
                    | BinOp::Eq(_)
                    | BinOp::Ne(_) => self.ended(left.max(right)),
                    _ => left.max(right),
                }
            }
            // `f64::max(x, 0.0)` has its type whatever it is given, though `f64::from(dt)` does not say that of `dt`.
            Expr::Call(call) if names_number(&call.func) => {
                for argument in &call.args {
                    let typing = self.typing(argument);
                    self.has_lost |= typing == Typing::Open && call.args.len() == 1;
                }
                Typing::Known
            }
            // A method's receiver must have a type already, and mostly gives it to its arguments.
            Expr::MethodCall(call) => {
                let receiver = self.typing(&call.receiver);
                call.args.iter().for_each(|argument| _ = self.typing(argument));
                receiver
            }
            // Any part of anything else may be the one whose type is open.
            other => {
                let typings = Vec::from_iter(parts(other).into_iter().map(|part| self.typing(part)));
                typings.into_iter().filter(|&typing| typing != Typing::Known).max().unwrap_or(Typing::Known)
            }
        }
    }

    fn of_block(&mut self, block: &Block) -> Typing {
        self.typing(&Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() }))
    }

    fn of_variable(&mut self, definition: &Definition) -> Typing {
        let Definition::Let { pattern, init, .. } = definition else { return Typing::Known };
        let Some(room) = self.room.checked_sub(1) else { return Typing::Open };
        self.room = room;
        let is_annotated =
            matches!(&**pattern, Pat::Type(typed) if idents(&typed.ty).iter().all(|word| word != "_"));
        if self.typing(init) == Typing::Known || is_annotated { Typing::Known } else { Typing::Open }
    }
}
