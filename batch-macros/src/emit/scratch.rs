//! `local` and `state`: values that an iteration borrows from its thread, or from its share.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{BinOp, Expr};

use super::Emitter;
use crate::scan::{Definition, Mark, may_bind_names};
use crate::syntax::methods::Role;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{bare, code, lone_ident, on_behalf_of, parenthesised};

impl Emitter<'_> {
    pub(super) fn scratch(&mut self) {
        for local in &self.plan.nest.options.locals {
            if local.is_clone {
                self.clone_of(&local.name);
                continue;
            }
            let value = self.repeatable(&local.value);
            self.kernel.locals.push((local.name.to_token_stream(), value));
        }
        // The options' names are bound first. A `state` is a reference, so `&mut rng` borrows its element.
        let options = self.plan.nest.options;
        let states = options.locals.len()..options.locals.len() + options.states.len();
        for (id, mark) in self.body.marks.iter().enumerate() {
            if let Mark::Bound(binding, name) = mark
                && (matches!(self.body.bindings[*binding].definition, Definition::Scratch)
                    || (states.contains(binding) && self.body.flow.borrowed.contains(&id)))
            {
                let span = on_behalf_of(name.span());
                self.kernel.rewrites.insert(id, parenthesised(quote_spanned!(span=> *#name), span));
            }
        }
        for state in &self.plan.nest.options.states {
            let (name, text, elements) = (&state.name, state.name.to_string(), &state.value);
            let view = self.kernel.argument(code!(__batch::State::new(#text, #elements)));
            self.kernel.entry.extend(code!(let #name = #view.get();));
        }
    }

    /// `local(name)`.
    fn clone_of(&mut self, name: &Ident) {
        let (model, own, span) =
            (self.kernel.name("model"), self.kernel.name(&name.to_string()), on_behalf_of(name.span()));
        let mut changes = Changes { name, is_seen: false, may_be_hidden: false };
        if let Ok(block) = syn::parse2(self.body.source(&self.body.block)) {
            changes.visit_block(&block);
        }
        let (outer, borrow) =
            (quote_spanned!(span=> __batch::Outer(&#name)), quote_spanned!(span=> #name.__batch_mut()));
        self.kernel.before_borrows.extend(match changes {
            // A macro that names the variable by itself would read the outer one. This borrow has rustc refuse it.
            Changes { may_be_hidden: true, .. } => {
                quote_spanned!(span=> let #model = #outer.__batch_modeller()(#borrow);)
            }
            // The variable's `mut` is needed as far as it is for the plain loop.
            Changes { is_seen: true, .. } => {
                quote_spanned!(span=> let _ = #borrow; let #model = #outer.__batch_model();)
            }
            _ => quote_spanned!(span=> let #model = #outer.__batch_model();),
        });
        self.kernel.locals.push((code!(#own), quote_spanned!(span=> #model.make())));
        self.kernel.entry.extend(code!(let mut #own = #own.open(); let #name = &mut *#own;));
    }

    /// An option's value, to be evaluated on any thread. One that looks at what the loop writes is cloned instead.
    pub(super) fn repeatable(&mut self, value: &Expr) -> TokenStream {
        if !self.plan.changed.iter().any(|place| place.is_named_in(value)) {
            return value.to_token_stream();
        }
        let model = self.kernel.name("model");
        self.kernel.before_borrows.extend(code!(let #model = #value;));
        code!(__batch::Clone::clone(&#model))
    }
}

/// Whether tokens call a macro that we know nothing of, at any depth.
pub(super) fn calls_own_macro(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return false };
        let call = || syn::parse2::<syn::Macro>(tokens[at - 2..=at].iter().cloned().collect());
        (at >= 2 && call().is_ok_and(|mac| may_bind_names(&mac))) || calls_own_macro(group.stream())
    })
}

/// Looks for what may borrow a variable mutably.
struct Changes<'a> {
    name: &'a Ident,
    is_seen: bool,
    /// Whether the body calls a macro of the user's.
    may_be_hidden: bool,
}

impl Changes<'_> {
    fn note(&mut self, mut place: &Expr) {
        loop {
            place = match bare(place) {
                Expr::Field(field) => &field.base,
                Expr::Index(index) => &index.expr,
                Expr::Unary(unary) => &unary.expr,
                root => break self.is_seen |= lone_ident(root) == Some(self.name),
            };
        }
    }
}

impl Visit<'_> for Changes<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        use BinOp::*;
        match expr {
            Expr::Assign(assign) => self.note(&assign.left),
            Expr::Binary(binary) => match binary.op {
                AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_)
                | BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_) => {
                    self.note(&binary.left)
                }
                _ => {}
            },
            Expr::Reference(reference) if reference.mutability.is_some() => self.note(&reference.expr),
            Expr::MethodCall(call) if !Role::OnlyReads.has(&call.method) => self.note(&call.receiver),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, mac: &syn::Macro) {
        self.may_be_hidden |= calls_own_macro(mac.to_token_stream());
        let list = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
        for (at, argument) in mac.parse_body_with(list).iter().flatten().enumerate() {
            if at == 0
                && mac.path.segments.last().is_some_and(|last| last.ident.to_string().starts_with("write"))
            {
                self.note(argument);
            }
            self.visit_expr(argument);
        }
    }
}
