//! Under `#[batch]`, copies the closures that a device loop calls into its options, where they can be described.
//!
//! A copy is made only if each name in it means at the loop what it meant in the original. The CPU calls the original.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Error, Expr, Ident, Item, ItemFn, Lifetime, Local, Meta, Pat, PatIdent, Receiver,
    StmtMacro,
};

use super::option::mark_has_device;
use crate::parse::options::HOISTED;
use crate::syntax::path::Path;
use crate::syntax::visit::Visit;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{bare, bound_by, idents};

/// Macros that bind none of the names that they are given.
const HARMLESS: [&str; 9] =
    ["assert", "assert_eq", "assert_ne", "batch", "broadcast", "eprint", "eprintln", "print", "println"];

struct Binding {
    name: String,
    is_mutable: bool,
    closure: Option<Closure>,
}

struct Closure {
    declaration: Local,
    mentions: Vec<String>,
    is_move: bool,
}

/// The names in scope, oldest first.
struct Scope(Vec<Binding>);

/// Collects the names that some code binds.
struct Names(Vec<Ident>);

impl Visit<'_> for Names {
    fn visit_pat(&mut self, pattern: &Pat) {
        self.0.extend(bound_by(pattern));
    }
}

pub fn hoist_closures(function: &mut ItemFn) {
    Scope(Vec::new()).visit_item_fn_mut(function);
}

fn mentions(tokens: impl ToTokens) -> Vec<String> {
    Path::all_in(tokens).into_iter().map(|path| path.name.text).collect()
}

impl Scope {
    fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().rposition(|binding| binding.name == name)
    }

    /// Adds the closure of this name, and those that it calls.
    fn gather(&self, name: &str, found: &mut Vec<(usize, TokenStream)>) {
        let Some((at, closure)) = self.find(name).and_then(|at| Some((at, self.0[at].closure.as_ref()?)))
        else {
            return;
        };
        if found.iter().any(|(known, _)| *known == at) {
            return;
        }
        let has_changed = |name: &&String| {
            self.find(name).is_some_and(|bound| bound >= at || (closure.is_move && self.0[bound].is_mutable))
        };
        let Some(changed) = closure.mentions.iter().find(has_changed) else {
            found.push((at, closure.declaration.to_token_stream()));
            return closure.mentions.iter().for_each(|name| self.gather(name, found));
        };
        let message = format!(
            "`{changed}` may have changed since the closure `{name}` was made, so a device cannot call that; declare it just before the loop, without `move`"
        );
        let error = Error::new_spanned(&closure.declaration.pat, message).into_compile_error();
        found.push((at, quote!(#error;)));
    }

    fn add_to(&self, attributes: &mut [Attribute], body: &Block, counters: &[Ident]) {
        let Some(Meta::List(options)) =
            attributes.iter_mut().find(|mark| mark_has_device(mark)).map(|mark| &mut mark.meta)
        else {
            return;
        };
        let mut found = Vec::new();
        let mut own = Names(counters.to_vec());
        own.visit_block(body);
        let is_outer = |name: &&String| !own.0.iter().any(|own| own == *name);
        mentions(body).iter().filter(is_outer).for_each(|name| self.gather(name, &mut found));
        found.sort_unstable_by_key(|(at, _)| *at);
        if !found.is_empty() {
            let closures = found.iter().map(|(_, declaration)| declaration);
            let (given, label) = (&options.tokens, Lifetime::new(&format!("'{HOISTED}"), Span::call_site()));
            options.tokens = quote!(#label: { #(#closures)* }, #given);
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.0.len();
        visit(self);
        self.0.truncate(outer);
    }
}

impl VisitMut for Scope {
    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        let name = crate::syntax::Name::of(&pattern.ident).text;
        self.0.push(Binding { name, is_mutable: pattern.mutability.is_some(), closure: None });
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_receiver_mut(&mut self, receiver: &mut Receiver) {
        self.0.push(Binding {
            name: "self".to_owned(),
            is_mutable: receiver.mutability.is_some(),
            closure: None,
        });
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
        if let (Pat::Ident(PatIdent { mutability: None, subpat: None, .. }), Some(init), []) =
            (&local.pat, &local.init, &local.attrs[..])
            && let (Expr::Closure(closure), Some(binding)) = (bare(&init.expr), self.0.last_mut())
        {
            let own: Vec<_> = closure.inputs.iter().flat_map(bound_by).collect();
            let mentions = mentions(&closure.body)
                .into_iter()
                .filter(|name| !own.iter().any(|own| own == name))
                .collect();
            binding.closure =
                Some(Closure { declaration: local.clone(), mentions, is_move: closure.capture.is_some() });
        }
    }

    fn visit_stmt_macro_mut(&mut self, call: &mut StmtMacro) {
        if !call.mac.path.segments.last().is_some_and(|last| HARMLESS.iter().any(|known| last.ident == known))
        {
            let names = idents(&call.mac.tokens).into_iter();
            self.0.extend(names.map(|name| Binding {
                name: name.to_string(),
                is_mutable: true,
                closure: None,
            }));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(repeat) => self.add_to(&mut repeat.attrs, &repeat.body, &bound_by(&repeat.pat)),
            Expr::Block(block) => self.add_to(&mut block.attrs, &block.block, &[]),
            _ => {}
        }
        match expr {
            // Their names last to the end of the `if` or the `while`.
            Expr::Let(_) | Expr::Binary(_) => visit_mut::visit_expr_mut(self, expr),
            _ => self.scoped(|this| visit_mut::visit_expr_mut(this, expr)),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            // An item hides a name in all of its block.
            for statement in &block.stmts {
                let name = match statement {
                    syn::Stmt::Item(Item::Const(item)) => vec![item.ident.clone()],
                    syn::Stmt::Item(Item::Static(item)) => vec![item.ident.clone()],
                    syn::Stmt::Item(Item::Fn(item)) => vec![item.sig.ident.clone()],
                    syn::Stmt::Item(Item::Use(item)) => idents(&item.tree),
                    _ => Vec::new(),
                };
                this.0.extend(name.iter().map(|name| Binding {
                    name: name.to_string(),
                    is_mutable: false,
                    closure: None,
                }));
            }
            visit_mut::visit_block_mut(this, block);
        });
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
