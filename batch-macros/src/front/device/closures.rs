//! Closures. No value of one can be made for a companion, so a closure with the same signature stands in.
//!
//! ```text
//! |t| t * c     twin:      |p0| { let t = s0.is(p0); s1.is(t * c) }
//!               stand-in:  move |p0| { s0.is(p0); s1.value() }
//! ```

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{
    Expr, ExprClosure, Ident, Pat, PathArguments, Result, Signature, Type, TypeParamBound, WherePredicate,
};

use super::control::FUNCTION;
use super::describer::Describer;
use crate::syntax::{invented, lone_ident, refuse};

impl Describer {
    /// The description, and the stand-in if this is a closure or a reference to one.
    pub fn maybe_closure(&mut self, expr: &mut Expr) -> Result<(TokenStream, Option<TokenStream>)> {
        match expr {
            Expr::Closure(closure) => {
                self.closure(closure).map(|(description, stand_in)| (description, Some(stand_in)))
            }
            Expr::Paren(inner) => self.maybe_closure(&mut inner.expr),
            Expr::Reference(reference) if self.is_closure(&reference.expr) => {
                let ((inner, stand_in), mutability) =
                    (self.maybe_closure(&mut reference.expr)?, &reference.mutability);
                let description =
                    self.node(if mutability.is_some() { "BorrowMut" } else { "Share" }, self.in_box(inner));
                // A literal has to see the parameter's type, from which it takes its own.
                let is_literal = matches!(*reference.expr, Expr::Closure(_));
                let lasting =
                    if is_literal { quote!(#stand_in) } else { lasting(&self.runtime, quote!(#stand_in)) };
                Ok((description, Some(quote!(&#mutability #lasting))))
            }
            _ => {
                let stand_in =
                    lone_ident(expr).and_then(|name| self.closures.get(&self.local(name)?)).cloned();
                Ok((self.expr(expr)?, stand_in))
            }
        }
    }

    fn is_closure(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Closure(_))
            || lone_ident(expr)
                .and_then(|name| self.local(name))
                .is_some_and(|local| self.closures.contains_key(&local))
    }

    /// The description and the stand-in.
    pub fn closure(&mut self, closure: &mut ExprClosure) -> Result<(TokenStream, TokenStream)> {
        if let Some(keyword) = closure.asyncness {
            return refuse(keyword, "a closure on a device cannot be `async`; make it plain");
        }
        let (outer_scope, first_own, first_use) = (self.scope.open(), self.locals, self.uses.len());
        let (mut params, mut names, mut slots, mut patterns) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (position, input) in closure.inputs.iter_mut().enumerate() {
            let name = invented(format!("input{position}"));
            params.push(self.pattern(input)?);
            slots.push(self.slot(input.span()));
            let pattern = if let Pat::Type(typed) = input { &mut *typed.pat } else { input };
            patterns.push(std::mem::replace(pattern, Pat::Verbatim(name.to_token_stream())));
            names.push(name);
        }
        let result = self.slot(closure.body.span());
        let (outer_targets, outer_result) =
            (std::mem::take(&mut self.targets), self.closure_result.replace(result.clone()));
        let returns = crate::syntax::idents(&closure.body).iter().any(|word| word == "return");
        let mut body = self.expr(&mut closure.body)?;
        if returns {
            let boxed = self.in_box(body);
            body = self.node("Labelled", quote!(#FUNCTION, #boxed));
        }
        (self.targets, self.closure_result) = (outer_targets, outer_result);
        self.scope.close(outer_scope);
        let mut moved: Vec<usize> = self.uses[first_use..]
            .iter()
            .copied()
            .filter(|&local| local < first_own && closure.capture.is_some())
            .collect();
        moved.sort_unstable();
        moved.dedup();
        let (runtime, twin, inputs) = (&self.runtime, &closure.body, &closure.inputs);
        let stand_in = quote!(move |#inputs| {
            #[allow(unreachable_code, clippy::all, clippy::pedantic)]
            let () = if false { #runtime::unreachable(); #(#slots.is(#names);)* };
            #result.value()
        });
        *closure.body = Expr::Verbatim(
            quote!({ #runtime::unreachable(); #(let #patterns = #slots.is(#names);)* #result.is(#twin) }),
        );
        let code = quote!(#runtime::Closure { params: #runtime::vec![#(#params),*], body: #body, moved: #runtime::vec![#(#moved),*] });
        Ok((self.node("Closure", quote!(::core::convert::From::from(#code))), stand_in))
    }
}

/// A place that may be borrowed for ever, as a companion's closures have to be. A stand-in has no size.
fn lasting(runtime: &TokenStream, stand_in: TokenStream) -> TokenStream {
    quote!(*#runtime::Box::leak(#runtime::Box::new(#stand_in)))
}

fn signature_in(bound: &TypeParamBound) -> Option<&syn::ParenthesizedGenericArguments> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    if let PathArguments::Parenthesized(signature) = &bound.path.segments.last()?.arguments {
        Some(signature)
    } else {
        None
    }
}

pub fn is_callable<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> bool {
    bounds.into_iter().any(|bound| signature_in(bound).is_some())
}

/// The bounds of a type parameter of this function.
pub fn bounds_of<'a>(sig: &'a Signature, name: &Ident) -> Vec<&'a TypeParamBound> {
    let inline =
        sig.generics.type_params().filter(|param| param.ident == *name).flat_map(|param| &param.bounds);
    let later = sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) if matches!(&predicate.bounded_ty, Type::Path(bounded) if bounded.path.is_ident(name)) => Some(&predicate.bounds),
        _ => None,
    });
    inline.chain(later.flatten()).collect()
}

/// What stands for a parameter of this type, if it is a closure or a reference to one.
pub fn stand_in_for(runtime: &TokenStream, sig: &Signature, ty: &Type) -> Option<TokenStream> {
    let bounds = match ty {
        Type::Reference(reference) => {
            let (mutability, inner) = (&reference.mutability, stand_in_for(runtime, sig, &reference.elem)?);
            let inner = lasting(runtime, inner);
            return Some(quote!(&#mutability #inner));
        }
        Type::Paren(inner) => return stand_in_for(runtime, sig, &inner.elem),
        Type::ImplTrait(opaque) => opaque.bounds.iter().collect(),
        Type::Path(named) => bounds_of(sig, named.path.get_ident()?),
        _ => return None,
    };
    let signature = bounds.into_iter().find_map(signature_in)?;
    let inputs = signature.inputs.iter();
    let output = if let syn::ReturnType::Type(_, output) = &signature.output {
        output.to_token_stream()
    } else {
        quote!(())
    };
    Some(quote!(|#(_: #inputs),*| #runtime::Slot::<#output>::NEW.value()))
}
