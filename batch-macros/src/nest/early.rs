//! Whether an expression of the body may be evaluated outside it, and how far the result can be trusted.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Member};

use super::algebra::Algebra;
use super::arithmetic::Arithmetic;
use crate::scan::{Definition, Mark, MarkId, Rebinding, Step, Use};
use crate::syntax::calls::{calls_only, is_pure, is_pure_test, may_construct};
use crate::syntax::methods::Role;
use crate::syntax::{Name, bare, idents, integer_literal};

/// Casts that the algebra takes for exact, and that wrap around within the size of a grid.
const NARROW: &[&str] = &["u8", "i8", "u16", "i16"];

/// Whether evaluating an expression once, before the loop, may stand for each time that the body does.
#[derive(Clone, Copy, PartialEq)]
pub enum Constancy {
    Fixed,
    /// It calls something, which is taken to give the same each time.
    Presumed,
    Varies,
}

/// What may be a number that stays the same throughout the loop, and whose reading has no effect and cannot panic.
pub enum Fixed {
    Constant(TokenStream),
    Variable(TokenStream),
    /// It is so if each of these arrays answers its question itself.
    Asked {
        value: TokenStream,
        questions: Vec<(TokenStream, Question)>,
    },
}

pub enum Question {
    Length,
    Shape,
    Element(usize),
}

/// Why an index may not be what its polynomial says, and the word at fault.
pub enum Doubt {
    Wraps(Ident),
    Mutable(Ident),
    /// A macro is given a variable of the body, in tokens that the scan cannot mark.
    Hidden(Ident),
    Rebound(Ident, Rebinding),
}

impl Algebra<'_> {
    pub fn constancy(&self, tokens: impl ToTokens) -> Constancy {
        let (body, tokens) = (self.body, tokens.into_token_stream());
        let lends = |(_, value): &(TokenStream, TokenStream)| {
            syn::parse2(value.clone()).is_ok_and(
                |value| matches!(bare(&value), Expr::Reference(borrow) if borrow.mutability.is_some()),
            )
        };
        if !self.is_repeatable(&tokens) || self.lets(&tokens).iter().any(lends) {
            return Constancy::Varies;
        }
        // A conversion may make a cell, which other statements change.
        let converts = |(_, value): &(TokenStream, TokenStream)| {
            let words = idents(body.source(value));
            words.iter().any(|word| Role::Converts.has(word)) && !words.iter().any(|word| word == "usize")
        };
        let is_doubtful = self.borrows_mutably(&tokens)
            || self.lets(&tokens).iter().any(converts)
            || self.may_lose_type(&tokens);
        let values = self.lets(&tokens).into_iter().map(|(_, value)| value).chain([tokens]);
        let values = Vec::from_iter(values.map(|value| body.source(value)));
        let count = |is_known: &dyn Fn(&str) -> bool| {
            values.iter().filter(|&value| !calls_only(value.clone(), &is_known)).count()
        };
        // What may be a constructor is checked too, but does not count as a further call.
        let callers = count(&|name| is_pure(name) || may_construct(name))
            .max(usize::from(is_doubtful || count(&is_pure) > 0));
        // What one call has made, such as a `Cell`, may have been changed before the next looks at it.
        [Constancy::Fixed, Constancy::Presumed].get(callers).copied().unwrap_or(Constancy::Varies)
    }

    /// Whether it is the same function of its invented names in every iteration, if what it calls is.
    pub fn is_repeatable(&self, tokens: impl ToTokens) -> bool {
        let (body, tokens) = (self.body, tokens.into_token_stream());
        // An invariant has a short chain of `let`s, so that is asked first.
        if !self.dependence(&tokens).is_invariant() {
            return false;
        }
        let values: TokenStream =
            self.lets(&tokens).into_iter().map(|(_, value)| value).chain([tokens.clone()]).collect();
        // Items have no marks, and neither has what a macro or a format string hides.
        let unmarked = self.without_variables(&values);
        self.replay(&tokens).bindings.iter().all(|&id| body.flow.is_settled(id))
            && !idents(&unmarked).iter().any(|word| body.flow.items.contains(&word.to_string()))
            && self.hidden_variable(unmarked).is_none()
    }

    /// Whether a condition may be evaluated again, for any values of one group's counters, and gives the same.
    pub fn is_harmless_test(&self, test: &TokenStream, group: Option<usize>) -> bool {
        let (body, dependence) = (self.body, self.dependence(test));
        if dependence.unknown
            || dependence.inner
            || dependence.counters.iter().any(|counter| Some(counter.0) != group)
        {
            return false;
        }
        let replay = self.replay(test);
        let values: TokenStream =
            self.lets(test).into_iter().map(|(_, value)| value).chain([test.clone()]).collect();
        let is_plain = |&id: &MarkId| match &body.marks[id] {
            Mark::Use(place) => place.is_transparent,
            _ => !body.flow.item_marks.contains(&id),
        };
        replay.is_complete
            && !self.borrows_mutably(test)
            && !self.may_lose_type(test)
            && replay.marks.iter().all(is_plain)
            && replay.bindings.iter().all(|&id| body.flow.is_settled(id))
            && calls_only(body.source(values), &is_pure_test)
    }

    /// Whether an expression, or a `let` or an inner range that it needs, calls what may panic or have an effect.
    pub fn calls_helper(&self, tokens: &TokenStream) -> bool {
        let values =
            self.replay(tokens).bindings.into_iter().map(|id| match &self.body.bindings[id].definition {
                Definition::Let { init, .. } => quote!(#init;),
                Definition::Inner { start, end, .. } => quote!(#start; #end;),
                _ => TokenStream::new(),
            });
        !calls_only(self.body.source(quote!(#(#values)* #tokens)), &is_pure)
    }

    /// Whether an expression may panic only by the overflow or the division of its own operators.
    pub fn only_computes(&self, tokens: &TokenStream) -> bool {
        let values = self.lets(tokens).into_iter().map(|(_, value)| value).chain([tokens.clone()]);
        let looks_up = |&id: &MarkId| self.body.is_lookup(id);
        calls_only(self.body.source(values.collect::<TokenStream>()), &|_| false)
            && !self.replay(tokens).marks.iter().any(looks_up)
    }

    /// The first reason to doubt an index that nothing checks against its polynomial.
    pub fn doubt(&self, index: &TokenStream) -> Option<Doubt> {
        let (patterns, values): (TokenStream, TokenStream) = self.lets(index).into_iter().unzip();
        let values = quote!(#values #index);
        let words = idents(self.body.source(quote!(#patterns #values)));
        let find = |is_it: &dyn Fn(&Ident) -> bool| words.iter().find(|word| is_it(word)).cloned();
        let rebound =
            words.iter().filter_map(|word| self.body.flow.rebound.get(word)).min_by_key(|(order, ..)| order);
        (find(&|word| Role::Wraps.has(word) || NARROW.iter().any(|narrow| word == narrow)).map(Doubt::Wraps))
            .or_else(|| find(&|word| word == "mut").map(Doubt::Mutable))
            .or_else(|| self.hidden_variable(self.without_variables(&values)).map(Doubt::Hidden))
            .or_else(|| rebound.map(|(_, name, cause)| Doubt::Rebound(name.clone(), *cause)))
    }

    /// The pattern and the value of each `let` that an expression needs.
    pub(super) fn lets(&self, tokens: &TokenStream) -> Vec<(TokenStream, TokenStream)> {
        let definitions =
            self.replay(tokens).bindings.into_iter().map(|id| &self.body.bindings[id].definition);
        let parts = definitions.filter_map(|definition| match definition {
            Definition::Let { pattern, init, .. } => {
                Some((pattern.to_token_stream(), init.to_token_stream()))
            }
            _ => None,
        });
        parts.collect()
    }

    pub(super) fn without_variables(&self, tokens: &TokenStream) -> TokenStream {
        self.body.resolve(tokens, &|id| matches!(self.body.marks[id], Mark::Bound(..)).then(TokenStream::new))
    }

    /// A variable of the body that is named in the arguments of a macro, in tokens without marks.
    pub(super) fn hidden_variable(&self, unmarked: TokenStream) -> Option<Ident> {
        let is_bound =
            |name: &Name| self.body.bindings.iter().any(|binding| Name::of(&binding.name) == *name);
        let mut follows_bang = false;
        unmarked.into_iter().find_map(|token| {
            let is_arguments = follows_bang;
            follows_bang = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '!');
            let TokenTree::Group(group) = token else { return None };
            if !is_arguments {
                return self.hidden_variable(group.stream());
            }
            let named = crate::syntax::path::Path::all_in(group.stream());
            named.iter().find(|path| is_bound(&path.name)).map(|path| path.root().clone())
        })
    }

    /// Whether an expression is just a variable, a field or a written array's size, so that it has one value and
    /// cannot panic.
    pub fn is_variable(&self, expr: &Expr) -> bool {
        match (bare(expr), self.body.mark_in(expr)) {
            (Expr::Cast(cast), _) => self.is_variable(&cast.expr),
            (_, Some(id)) if self.written.optional.contains(&id) => false,
            (_, Some(id)) => match &self.body.marks[id] {
                Mark::Use(place) => place.next_index(0) == place.steps.len(),
                _ => self.written.queries.contains(&id),
            },
            _ => false,
        }
    }

    /// An expression as a number that the proofs may read before the loop.
    pub fn fixed(&self, expr: &Expr) -> Option<Fixed> {
        let (body, value) = (self.body, bare(expr).to_token_stream());
        match (bare(expr), body.mark_in(expr).map(|id| (id, &body.marks[id]))) {
            (_, Some((_, Mark::Use(place)))) if place.is_constant() => Some(Fixed::Constant(value)),
            (_, Some((id, Mark::Use(place)))) => self.shared_number(id, place, None),
            (_, Some((id, Mark::Call(_)))) if self.written.queries.contains(&id) => {
                Some(Fixed::Variable(value))
            }
            (_, Some((_, Mark::Call(call)))) => {
                let question = match call.name().as_str() {
                    "len" => Question::Length,
                    "nrows" | "ncols" | "dim" => Question::Shape,
                    _ => return None,
                };
                let asked = Some((value, question)).filter(|_| call.call.args.is_empty())?;
                self.shared_number(call.receiver, body.place(call.receiver), Some(asked))
            }
            (Expr::Path(path), None) => {
                let is_capital = path.path.segments.last()?.ident.to_string().starts_with(char::is_uppercase);
                (is_capital && path.path.segments.len() > 1).then_some(Fixed::Constant(value))
            }
            // `a.dim().0`
            (Expr::Field(field), _) if matches!(field.member, Member::Unnamed(_)) => {
                match (self.fixed(&field.base)?, &body.marks[body.mark_in(&field.base)?]) {
                    (Fixed::Asked { questions, .. }, Mark::Call(_)) => {
                        Some(Fixed::Asked { value, questions })
                    }
                    _ => None,
                }
            }
            // The operand may be a float or a variant, so the cast stays on it.
            _ => match Arithmetic::of(body, expr)? {
                Arithmetic::Cast { operand, to: Some(_) }
                    if body.mark_in(operand).is_some() || matches!(bare(operand), Expr::Path(_)) =>
                {
                    let is_whole = |read: &TokenStream| body.identity(read) == body.identity(bare(operand));
                    match self.fixed(operand)? {
                        Fixed::Constant(_) => Some(Fixed::Constant(value)),
                        Fixed::Variable(read) => is_whole(&read).then_some(Fixed::Variable(value)),
                        Fixed::Asked { questions, .. } => Some(Fixed::Asked { value, questions }),
                    }
                }
                _ => None,
            },
        }
    }

    /// A place that the loop borrows anyway, with literal indices, and perhaps a last question and its text.
    fn shared_number(&self, id: MarkId, place: &Use, last: Option<(TokenStream, Question)>) -> Option<Fixed> {
        let first = place.next_index(0);
        if !place.can_hoist || self.written.out_of_reach.contains(&id) {
            return None;
        }
        let derefs =
            place.steps[..first].iter().rev().take_while(|step| matches!(step, Step::Deref(_))).count();
        let mut questions = Vec::new();
        for at in first..place.steps.len() {
            let Step::Index(index, _) = &place.steps[at] else { return None };
            let index = integer_literal(index)?.try_into().ok()?;
            questions.push((place.prefix(at), Question::Element(index)));
        }
        if derefs > 0 {
            // The probe sees through a reference, and knows no other pointer.
            let is_lone = derefs == 1 && questions.is_empty() && last.is_none();
            return is_lone.then(|| Fixed::Variable(place.prefix(first - 1)));
        }
        let whole = place.prefix(place.steps.len());
        let (value, question) = last.unzip();
        questions.extend(question.map(|question| (whole.clone(), question)));
        let value = value.unwrap_or(whole);
        Some(if questions.is_empty() { Fixed::Variable(value) } else { Fixed::Asked { value, questions } })
    }
}
