//! What calls and macros are given, and so could change out of our sight.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, UnOp};

use super::walk::{Walker, root_of};
use super::{BindingId, Body, ConditionId, Mark, MarkId};
use crate::syntax::path::Path;
use crate::syntax::{bare, callee_name};

/// A variable of the body in a place where it could be changed: in a receiver, an argument or a mutation.
pub struct Loan {
    pub mark: MarkId,
    pub binding: BindingId,
    /// The marks of the whole call.
    pub marks: Range<MarkId>,
    /// What has the type that says whether it can be written through: the variable, or the part that is passed.
    pub value: TokenStream,
    /// The last binding that `value` names.
    latest: BindingId,
    /// The mark of the statement around it, unless `value` names something that is bound inside that.
    pub statement: Option<MarkId>,
}

/// A call whose name shows an effect that needs no `&mut`: on an atomic, a lock, a channel or an output, or a panic.
pub struct Signal {
    /// Whether its first mark may be all that it changes.
    pub may_update: bool,
    pub condition: Option<ConditionId>,
    /// The marks of its receiver, and then of its arguments.
    pub marks: Range<MarkId>,
}

/// The body's own variables among tokens that a macro may do anything with.
pub struct Unseen {
    pub condition: Option<ConditionId>,
    pub bindings: Vec<BindingId>,
    /// The marks of the macro's other arguments.
    pub marks: Range<MarkId>,
}

impl Walker<'_> {
    pub(super) fn note_signal(&mut self, first: MarkId, may_update: bool) {
        let signal =
            Signal { may_update, condition: self.context.condition, marks: first..self.body.marks.len() };
        self.body.flow.signals.push(signal);
    }

    pub(super) fn note_unseen(&mut self, tokens: &TokenStream, first: MarkId) {
        let bindings =
            Path::all_in(tokens).iter().filter_map(|path| self.scopes.variable(path.root())).collect();
        let (condition, marks) = (self.context.condition, first..self.body.marks.len());
        self.body.flow.unseen.push(Unseen { condition, bindings, marks });
    }

    /// Notes a marked expression that a call gets: by value, or else as its receiver or under `&mut`. The call's marks
    /// start at `first`.
    pub(super) fn note_loan(&mut self, lent: &Expr, first: MarkId, is_by_value: bool) {
        let is_constructor =
            |callee| callee_name(callee).is_some_and(|name| name.starts_with(char::is_uppercase));
        let parts: Vec<&Expr> = match bare(lent) {
            Expr::Reference(lent) if lent.mutability.is_some() => {
                return self.note_loan(&lent.expr, first, false);
            }
            place if root_of(place).is_some() => return self.note_place(place, first, is_by_value),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().collect()
            }
            Expr::Struct(value) => value.fields.iter().map(|field| &field.expr).collect(),
            Expr::Call(call) if is_constructor(&call.func) => call.args.iter().collect(),
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Index(syn::ExprIndex { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => vec![inner],
            Expr::Binary(_)
            | Expr::Unary(_)
            | Expr::Cast(_)
            | Expr::Range(_)
            | Expr::Reference(_)
            | Expr::Closure(_) => return,
            // The result of a call or a branch may be any of what went into it.
            result => return self.lend(&self.body.marks_within(result), result.to_token_stream(), first),
        };
        parts.into_iter().for_each(|part| self.note_loan(part, first, true));
    }

    fn note_place(&mut self, place: &Expr, first: MarkId, is_by_value: bool) {
        let count = self.body.marks.len();
        let Some(mark) = root_of(place).and_then(|root| super::marks::id_of(root, count)) else { return };
        match self.body.marks[mark] {
            Mark::Bound(..) if is_by_value => self.lend(&[mark], place.to_token_stream(), first),
            Mark::Bound(..) => self.lend(&[mark], Body::token(mark).into_token_stream(), first),
            Mark::Use(_) if !is_by_value => self.body.flow.lent_places.push((mark, first..count)),
            Mark::Use(_) => {}
            _ => self.lend(&self.body.marks_within(place), Body::token(mark).into_token_stream(), first),
        }
    }

    fn lend(&mut self, marks: &[MarkId], value: TokenStream, first: MarkId) {
        let binding = |mark: MarkId| match self.body.marks[mark] {
            Mark::Bound(binding, _) => Some((mark, binding)),
            _ => None,
        };
        let latest =
            self.body.marks_within(&value).into_iter().filter_map(binding).map(|(_, binding)| binding).max();
        let loans = marks.iter().copied().filter_map(binding).map(|(mark, binding)| Loan {
            mark,
            binding,
            marks: first..self.body.marks.len(),
            value: value.clone(),
            latest: latest.unwrap_or(binding),
            statement: None,
        });
        let loans: Vec<Loan> = loans.collect();
        self.body.flow.loans.extend(loans);
    }

    /// Gives the loans from `first` on a mark to stand before their statement, if their variables are among the `bound`
    /// ones before it.
    pub(super) fn mark_before_loans(&mut self, first: usize, bound: BindingId) -> Option<MarkId> {
        let (id, loans) = (self.body.marks.len(), &mut self.body.flow.loans[first..]);
        let open = loans.iter_mut().filter(|loan| loan.statement.is_none() && loan.latest < bound);
        (open.map(|loan| loan.statement = Some(id)).count() > 0).then(|| {
            self.mark(Mark::Piece(TokenStream::new()));
            id
        })
    }
}
