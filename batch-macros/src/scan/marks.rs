//! Reading marks: finding them in expressions, and turning them back into tokens.

use std::ops::RangeBounds;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprPath, Item, Stmt};

use super::{Assignment, Body, Call, Definition, ExitKind, Loop, LoopId, Mark, MarkId, Step, Use};
use crate::syntax::calls::may_construct;
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{callee_name, each_ident, idents, lone_ident, parenthesised, spelling};

const PREFIX: &str = "__batch_mark_";

pub(super) fn expr(id: MarkId) -> Expr {
    Expr::Path(ExprPath { attrs: Vec::new(), qself: None, path: Body::token(id).into() })
}

/// A mark that stands for no tokens, before a statement.
pub(super) fn statement(id: MarkId) -> Stmt {
    Stmt::Item(Item::Verbatim(Body::token(id).into_token_stream()))
}

/// The mark that an identifier stands for, in a table of `len` marks.
pub(super) fn id_of(ident: &Ident, len: usize) -> Option<MarkId> {
    ident.to_string().strip_prefix(PREFIX)?.parse().ok().filter(|&id| id < len)
}

pub(super) fn is_reserved(ident: &Ident) -> bool {
    ident.to_string().starts_with(PREFIX)
}

/// The only expression of a marked block.
pub fn only_expression(block: &syn::Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(only, None)] | [Stmt::Item(Item::Verbatim(_)), Stmt::Expr(only, None)] => Some(only),
        _ => None,
    }
}

impl Use {
    /// `base` followed by these steps.
    pub fn extend(base: TokenStream, steps: &[Step]) -> TokenStream {
        Self::extend_with(base, steps, ToTokens::to_token_stream)
    }

    pub(super) fn extend_with(
        mut base: TokenStream,
        steps: &[Step],
        write: impl Fn(&Expr) -> TokenStream,
    ) -> TokenStream {
        for step in steps {
            base = match step {
                Step::Field(member) => quote!(#base.#member),
                Step::Deref(span) => parenthesised(quote_spanned!(*span=> *#base), *span),
                Step::Index(index, span) => {
                    let index = write(index);
                    quote_spanned!(*span=> #base[#index])
                }
            };
        }
        base
    }

    /// The place after this many steps.
    pub fn prefix(&self, steps: usize) -> TokenStream {
        Self::extend(self.root.to_token_stream(), &self.steps[..steps])
    }

    /// Its variable, and the fields among some steps before any index.
    pub fn path(&self, steps: impl RangeBounds<usize>) -> Path {
        let steps = &self.steps[(steps.start_bound().cloned(), steps.end_bound().cloned())];
        let fields =
            steps.iter().take_while(|step| !matches!(step, Step::Index(..))).filter_map(|step| match step {
                Step::Field(member) => Some(member.clone()),
                _ => None,
            });
        Path::new(&self.root, self.name.clone(), fields)
    }

    /// Whether it is a name with a capital, which is left where the compiler can fold it.
    pub fn is_constant(&self) -> bool {
        self.is_transparent
            && !self.can_hoist
            && self.steps.is_empty()
            && self.name.text.starts_with(char::is_uppercase)
    }

    pub fn is_indexed(&self) -> bool {
        self.next_index(0) < self.steps.len()
    }

    /// The number of the first step from `start` that is an index, or the number of steps.
    pub fn next_index(&self, start: usize) -> usize {
        (start..self.steps.len())
            .find(|&at| matches!(self.steps[at], Step::Index(..)))
            .unwrap_or(self.steps.len())
    }
}

impl Assignment {
    pub fn operator(&self) -> TokenStream {
        self.op.as_ref().map_or_else(|| quote_spanned!(self.span=> =), ToTokens::to_token_stream)
    }
}

impl Call {
    pub fn name(&self) -> String {
        self.call.method.to_string()
    }

    /// Whether the method is known to change its receiver.
    pub fn mutates(&self) -> bool {
        let name = &self.call.method;
        let is_atomic = name == "swap" && idents(self.call.args.last()).iter().any(|word| word == "Ordering");
        Role::Mutates.has(name) || (self.is_statement && !is_atomic && Role::MutatesAsStatement.has(name))
    }

    pub fn may_mutate(&self) -> bool {
        self.is_statement || self.mutates() || Role::MayMutate.has(&self.call.method)
    }

    pub fn appends(&self) -> bool {
        Role::Appends.has(&self.call.method)
    }

    pub fn asks_shape(&self) -> bool {
        Role::AsksShape.has(&self.call.method)
    }
}

impl Body {
    pub fn has_loops(&self) -> bool {
        !self.loops.is_empty()
    }

    /// A loop, and those around it.
    pub fn loops_around(&self, innermost: Option<LoopId>) -> impl Iterator<Item = &Loop> {
        let at = |id: Option<LoopId>| id.map(|id| &self.loops[id]);
        std::iter::successors(at(innermost), move |inner| at(inner.parent))
    }

    pub fn token(id: MarkId) -> Ident {
        Ident::new(&format!("{PREFIX}{id}"), Span::mixed_site())
    }

    /// A mark as an expression.
    pub fn expr(id: MarkId) -> Expr {
        expr(id)
    }

    /// The mark that an expression consists of.
    pub fn mark_in(&self, expr: &Expr) -> Option<MarkId> {
        id_of(lone_ident(expr)?, self.marks.len())
    }

    /// Whether a mark is a use of a place with an index.
    pub fn is_lookup(&self, id: MarkId) -> bool {
        matches!(&self.marks[id], Mark::Use(place) if place.is_indexed())
    }

    /// The mark of a callee that may be a constructor of the user's.
    pub fn presumed_constructor(&self, callee: &Expr) -> Option<MarkId> {
        let id = self.mark_in(callee)?;
        let Mark::Piece(tokens) = &self.marks[id] else { return None };
        may_construct(&callee_name(&syn::parse2(tokens.clone()).ok()?)?).then_some(id)
    }

    pub fn place(&self, id: MarkId) -> &Use {
        match &self.marks[id] {
            Mark::Use(place) => place,
            _ => unreachable!("the mark is a use"),
        }
    }

    pub fn assignment(&self, id: MarkId) -> &Assignment {
        match &self.marks[id] {
            Mark::Assignment(assignment) => assignment,
            _ => unreachable!("the mark is an assignment"),
        }
    }

    pub fn call(&self, id: MarkId) -> &Call {
        match &self.marks[id] {
            Mark::Call(call) => call,
            _ => unreachable!("the mark is a call"),
        }
    }

    pub fn uses(&self) -> impl Iterator<Item = (MarkId, &Use)> {
        self.marks
            .iter()
            .enumerate()
            .filter_map(|(id, mark)| if let Mark::Use(place) = mark { Some((id, place)) } else { None })
    }

    /// Every mark in the tokens, and in what those marks stand for.
    pub fn marks_within(&self, tokens: impl ToTokens) -> Vec<MarkId> {
        let (mut found, mut pending) = (Vec::new(), vec![tokens.into_token_stream()]);
        while let Some(tokens) = pending.pop() {
            each_ident(tokens, &mut |ident| {
                if let Some(id) = id_of(ident, self.marks.len()) {
                    found.push(id);
                    pending.push(self.as_written(id));
                }
            });
        }
        found
    }

    /// What a mark replaced. It may hold other marks.
    pub fn as_written(&self, id: MarkId) -> TokenStream {
        match &self.marks[id] {
            Mark::Bound(_, ident) => ident.to_token_stream(),
            Mark::Use(place) => place.prefix(place.steps.len()),
            Mark::Assignment(assignment) => {
                let (target, op, value) =
                    (Self::token(assignment.target), assignment.operator(), &assignment.value);
                quote!(#target #op #value)
            }
            Mark::Call(call) => call.call.to_token_stream(),
            Mark::Nested { call: tokens, .. } | Mark::Piece(tokens) => tokens.clone(),
            Mark::Exit(exit) => match &exit.kind {
                ExitKind::Continue => quote_spanned!(exit.span=> continue),
                ExitKind::Break => quote_spanned!(exit.span=> break),
                ExitKind::Jump { keyword, label, value } => quote!(#keyword #label #value),
                ExitKind::Return(value) => quote_spanned!(exit.span=> return #value),
                ExitKind::Question(call) if exit.hidden.is_some() => call.to_token_stream(),
                ExitKind::Question(value) => quote_spanned!(exit.span=> #value?),
            },
        }
    }

    /// Replaces each mark by its rewrite, or else by what it replaced, until none is left.
    pub fn resolve(
        &self,
        tokens: impl ToTokens,
        rewrite: &impl Fn(MarkId) -> Option<TokenStream>,
    ) -> TokenStream {
        let tokens = tokens.into_token_stream();
        self.resolve_changed(&tokens, rewrite).unwrap_or(tokens)
    }

    fn resolve_changed(
        &self,
        tokens: &TokenStream,
        rewrite: &impl Fn(MarkId) -> Option<TokenStream>,
    ) -> Option<TokenStream> {
        let (mut output, mut has_changed) = (Vec::new(), false);
        for token in tokens.clone() {
            if let TokenTree::Ident(ident) = &token
                && let Some(id) = id_of(ident, self.marks.len())
            {
                output.extend(self.resolve(rewrite(id).unwrap_or_else(|| self.as_written(id)), rewrite));
            } else if let TokenTree::Group(group) = &token
                && let Some(inside) = self.resolve_changed(&group.stream(), rewrite)
            {
                let mut rebuilt = Group::new(group.delimiter(), inside);
                rebuilt.set_span(group.span());
                output.push(rebuilt.into());
            } else {
                // A group that is rebuilt forgets that it was a macro's argument, so the others are kept.
                output.push(token);
                continue;
            }
            has_changed = true;
        }
        has_changed.then(|| output.into_iter().collect())
    }

    /// Rewrites some marks, opens the ones that hold them, and keeps the rest.
    pub fn resolve_some(
        &self,
        tokens: impl ToTokens,
        rewrite: &impl Fn(MarkId) -> Option<TokenStream>,
    ) -> TokenStream {
        let replace = |token: TokenTree| match &token {
            TokenTree::Group(group) => {
                let mut rebuilt = Group::new(group.delimiter(), self.resolve_some(group.stream(), rewrite));
                rebuilt.set_span(group.span());
                rebuilt.into_token_stream()
            }
            TokenTree::Ident(ident) => match id_of(ident, self.marks.len()) {
                Some(id) if self.marks_within(ident).into_iter().any(|inner| rewrite(inner).is_some()) => {
                    self.resolve_some(rewrite(id).unwrap_or_else(|| self.as_written(id)), rewrite)
                }
                _ => token.into(),
            },
            _ => token.into(),
        };
        tokens.into_token_stream().into_iter().map(replace).collect()
    }

    /// The tokens as the user wrote them.
    pub fn source(&self, tokens: impl ToTokens) -> TokenStream {
        self.resolve(tokens, &|_| None)
    }

    pub fn source_of(&self, id: MarkId) -> TokenStream {
        self.source(Self::token(id))
    }

    pub fn spell(&self, id: MarkId) -> String {
        spelling(self.source_of(id))
    }

    /// The expression that an immutable `let` names, or else the expression itself.
    pub fn through_lets<'a>(&'a self, mut expr: &'a Expr) -> &'a Expr {
        let mut chain = 0..super::LONGEST_CHAIN;
        while chain.next().is_some()
            && let Some(Mark::Bound(binding, _)) = self.mark_in(expr).map(|id| &self.marks[id])
            && let Definition::Let { init, is_whole: true, .. } = &self.bindings[*binding].definition
            && self.bindings[*binding].change == super::Change::Never
        {
            expr = init;
        }
        crate::syntax::bare(expr)
    }
}
