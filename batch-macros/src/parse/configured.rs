//! `#[cfg]` inside a call. rustc decides each condition first, so that the analysis sees only code that exists.
//!
//! ```text
//! batch!(for .. { a; #[cfg(x)] b; })      becomes      { #[cfg(x)] batch!(for .. { a; b; })
//!                                                        #[cfg(not(x))] batch!(for .. { a; }) }
//! ```
//!
//! Only one of the two is expanded further, so the work is linear in the number of conditions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Meta, Stmt};

use super::{Arguments, Facade};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{code, expression_attributes, invented};

/// The call of the hidden macro `again` with its first condition decided each way, if it has one.
pub fn decided(facade: &Facade, again: &str, arguments: &Arguments) -> Option<TokenStream> {
    let mut decide = Decide { condition: None, holds: true };
    let mut kept = arguments.subject.clone()?;
    decide.visit_expr_mut(&mut kept);
    let (condition, mut removed) = (decide.condition.clone()?, arguments.subject.clone()?);
    Decide { holds: false, ..decide }.visit_expr_mut(&mut removed);
    let (path, private, again, options) = (&facade.0, facade.private(), invented(again), &arguments.options);
    let call = |subject: Expr| quote!(#private::#again! { #path; #(#options,)* #subject });
    let (kept, removed) = (call(kept), call(removed));
    Some(code!({ #[cfg(#condition)] { #kept } #[cfg(not(#condition))] { #removed } }))
}

/// What must hold for an attribute to leave its code in place.
fn condition(attribute: &Meta) -> Option<TokenStream> {
    let list = attribute.require_list().ok()?;
    if !list.path.is_ident("cfg_attr") {
        return list.path.is_ident("cfg").then(|| list.tokens.clone());
    }
    let parts = list.parse_args_with(Punctuated::<Meta, syn::Token![,]>::parse_terminated).ok()?;
    let (applies, inner) = (parts.first()?, Vec::from_iter(parts.iter().skip(1).filter_map(condition)));
    (!inner.is_empty()).then(|| quote!(any(not(#applies), all(#(#inner),*))))
}

struct Decide {
    /// The first that was met.
    condition: Option<TokenStream>,
    holds: bool,
}

impl Decide {
    /// Takes the condition off some attributes, and returns whether what they are on stays.
    fn keeps(&mut self, attributes: Option<&mut Vec<Attribute>>) -> bool {
        let Some(attributes) = attributes else { return true };
        let before = attributes.len();
        attributes.retain(|attribute| {
            condition(&attribute.meta).is_none_or(|own| {
                self.condition.get_or_insert_with(|| own.clone()).to_string() != own.to_string()
            })
        });
        self.holds || attributes.len() == before
    }

    fn filter<T, P: Default>(
        &mut self,
        list: &mut Punctuated<T, P>,
        attributes: impl Fn(&mut T) -> Option<&mut Vec<Attribute>>,
    ) {
        let kept = std::mem::take(list)
            .into_pairs()
            .filter_map(|mut pair| self.keeps(attributes(pair.value_mut())).then_some(pair));
        *list = kept.collect();
    }
}

impl VisitMut for Decide {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain_mut(|statement| match statement {
            Stmt::Local(local) => self.keeps(Some(&mut local.attrs)),
            Stmt::Macro(call) => self.keeps(Some(&mut call.attrs)),
            Stmt::Expr(expr, _) => self.keeps(expression_attributes(expr)),
            Stmt::Item(_) => true,
        });
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Array(array) => self.filter(&mut array.elems, expression_attributes),
            Expr::Tuple(tuple) => self.filter(&mut tuple.elems, expression_attributes),
            Expr::Call(call) => self.filter(&mut call.args, expression_attributes),
            Expr::MethodCall(call) => self.filter(&mut call.args, expression_attributes),
            Expr::Struct(value) => self.filter(&mut value.fields, |field| Some(&mut field.attrs)),
            Expr::Match(choice) => choice.arms.retain_mut(|arm| self.keeps(Some(&mut arm.attrs))),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
        self.filter(&mut pattern.fields, |field| Some(&mut field.attrs));
        visit_mut::visit_pat_struct_mut(self, pattern);
    }

    /// The arguments of `vec!` and its like are marked as expressions too.
    fn visit_macro_mut(&mut self, mac: &mut syn::Macro) {
        let has_condition = crate::syntax::idents(&mac.tokens).iter().any(|word| word == "cfg");
        let parsed =
            has_condition.then(|| mac.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated));
        if let Some(Ok(mut list)) = parsed {
            // Only there is an argument an element that can be left out.
            if mac.path.is_ident("vec") {
                self.filter(&mut list, expression_attributes);
            }
            list.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            mac.tokens = list.into_token_stream();
        }
    }

    // An item cannot name a variable of the body.
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
