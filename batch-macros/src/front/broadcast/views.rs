//! Destinations that are calls, such as `m.column_mut(1)`. Each is evaluated once, and written as any array.
//!
//! ```text
//! m.column_mut(1) += x      becomes      match (m.column_mut(1),) { (mut view,) => view += x }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::Expr;
use syn::spanned::Spanned;

use super::operands::Operands;
use crate::scan::Body;
use crate::syntax::{Name, bare, code, is_compound_assignment, on_behalf_of, spelling};

#[derive(Default)]
pub struct Views(Vec<(Ident, Expr)>);

impl Views {
    /// Puts a variable in the place of each.
    pub fn take(statement: &mut Expr) -> Self {
        let mut views = Self::default();
        match statement {
            Expr::Assign(assign) => views.take_from(&mut assign.left),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => views.take_from(&mut binary.left),
            _ => {}
        }
        views
    }

    fn take_from(&mut self, target: &mut Expr) {
        if let Expr::Tuple(tuple) = target {
            tuple.elems.iter_mut().for_each(|each| self.take_from(each));
        } else if matches!(bare(target), Expr::MethodCall(call) if call.method.to_string().ends_with("_mut"))
        {
            let name = Ident::new(&format!("view{}", self.0.len()), on_behalf_of(target.span()));
            let call = std::mem::replace(target, syn::parse_quote!(#name));
            self.0.push((name, bare(&call).clone()));
        }
    }

    /// Has panics name each as the user wrote it.
    pub fn name(&self, body: &Body, operands: &mut Operands) {
        for destination in &mut operands.destinations {
            let root = Name::of(&body.place(destination.occurrences[0].id).root);
            if let Some((_, call)) = self.0.iter().find(|(name, _)| Name::of(name) == root) {
                destination.name = spelling(call);
            }
        }
    }

    /// An expansion in which they are bound.
    pub fn around(&self, expansion: TokenStream) -> TokenStream {
        let (names, calls): (Vec<_>, Vec<_>) =
            self.0.iter().map(|(name, call)| (name, call.to_token_stream())).unzip();
        if names.is_empty() {
            expansion
        } else {
            code!(match (#(#calls,)*) { #[allow(unused_mut)] (#(mut #names,)*) => #expansion })
        }
    }
}
