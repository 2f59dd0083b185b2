//! What is known while a body is described, and the tokens that descriptions and twins are made of.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::captures::{Capture, Operand};
use super::control::JumpTarget;
use crate::front::broadcast::escapes::Escape;
use crate::scan::Scopes;
use crate::syntax::invented;
use crate::syntax::path::Path;

const RUNTIME: &str = "__batch_device";

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// A name from outside is a constant.
    Function,
    /// A name from outside is a capture.
    Loop,
    /// A name from outside is an operand.
    Broadcast,
}

pub struct Describer {
    /// The path of the hidden module, and the alias that `imports` gives it.
    path: TokenStream,
    pub runtime: TokenStream,
    pub subject: Subject,
    pub slots: Vec<Ident>,
    pub scope: Scopes,
    pub locals: usize,
    pub targets: Vec<JumpTarget>,
    pub labels: usize,
    pub captures: Vec<Capture>,
    pub capture_numbers: HashMap<Path, usize>,
    pub operands: Vec<Operand>,
    /// What stood in braces in a broadcast.
    pub escapes: Vec<Escape>,
    /// The slot of a function's result, once a `return` has needed it.
    pub returned: Option<Ident>,
    /// Inside a closure, the slot of its result.
    pub closure_result: Option<Ident>,
    /// What stands for each local that is a closure, in a call of a companion.
    pub closures: HashMap<usize, TokenStream>,
    /// Each use of a local so far.
    pub uses: Vec<usize>,
    /// The locals that count through a range, and so are integers.
    pub counters: HashSet<usize>,
    /// The type behind each parameter that is a reference to a named type.
    pub referents: HashMap<usize, syn::Type>,
    /// The expression that is described next is borrowed, not copied.
    pub is_borrowed: bool,
}

impl Describer {
    pub fn new(path: TokenStream, subject: Subject) -> Self {
        Self {
            path,
            runtime: invented(RUNTIME).into_token_stream(),
            subject,
            slots: Vec::new(),
            scope: Scopes::default(),
            locals: 0,
            targets: Vec::new(),
            labels: 0,
            captures: Vec::new(),
            capture_numbers: HashMap::new(),
            operands: Vec::new(),
            escapes: Vec::new(),
            returned: None,
            closure_result: None,
            closures: HashMap::new(),
            uses: Vec::new(),
            counters: HashSet::new(),
            referents: HashMap::new(),
            is_borrowed: false,
        }
    }

    pub fn slot(&mut self, at: Span) -> Ident {
        let slot = format_ident!("slot{}", self.slots.len(), span = Span::mixed_site().located_at(at));
        self.slots.push(slot.clone());
        slot
    }

    /// Puts a slot around a twin.
    pub fn observe(&mut self, expr: &mut Expr) -> Ident {
        let slot = self.slot(expr.span());
        *expr = Expr::Verbatim(quote_spanned!(slot.span()=> #slot.is(#expr)));
        slot
    }

    /// The same for an expression that must not be moved out of.
    pub fn observe_place(&mut self, expr: &mut Expr) -> Ident {
        let slot = self.slot(expr.span());
        *expr = Expr::Verbatim(quote_spanned!(slot.span()=> #slot.like(&(#expr))));
        slot
    }

    /// Passes a slot to a function of the runtime, so that an unmet bound points at the slot's expression.
    pub fn ask(&self, function: &str, slot: &Ident, more: TokenStream) -> TokenStream {
        let [runtime, function] = [RUNTIME, function].map(|name| Ident::new(name, slot.span()));
        quote_spanned!(slot.span()=> #runtime::#function(#slot, #more))
    }

    pub fn declare_slots(&self) -> TokenStream {
        let (runtime, slots) = (&self.runtime, &self.slots);
        quote!(#(let #slots = #runtime::Slot::NEW;)*)
    }

    pub fn twin(&self, code: TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        quote! {
            #[allow(unused, non_snake_case, clippy::all, clippy::pedantic)]
            let () = if false {
                #runtime::unreachable();
                #code
            };
        }
    }

    /// Brings the runtime and the companions of built-in methods into scope.
    pub fn imports(&self) -> TokenStream {
        let Self { path, runtime, .. } = self;
        quote! {
            use #path as #runtime;
            #[allow(unused_imports)]
            use #path::prelude::*;
        }
    }

    pub fn node(&self, variant: &str, fields: TokenStream) -> TokenStream {
        let (runtime, variant) = (&self.runtime, Ident::new(variant, Span::call_site()));
        quote!(#runtime::Expr::#variant(#fields))
    }

    pub fn in_box(&self, description: TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::Box::new(#description))
    }

    pub fn list(&self, items: &[TokenStream]) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::vec![#(#items),*])
    }

    pub fn unit(&self) -> TokenStream {
        self.node("Tuple", self.list(&[]))
    }
}
