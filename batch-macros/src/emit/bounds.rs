//! The arithmetic that works out strides and offsets before the loop.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

use super::Emitter;
use super::checked::checked;
use crate::nest::algebra::Atom;
use crate::nest::form::Bounds;
use crate::nest::polynomial::{AtomId, Polynomial};
use crate::plan::arrays::Array;
use crate::syntax::{code, invented, on_behalf_of};

/// A const argument: a number that the macro saw, or the mark of one that only the program knows.
pub fn constant(literal: Option<i64>) -> TokenStream {
    let literal = literal.map(Literal::i64_suffixed);
    literal.map_or_else(|| code!({ __batch::DYNAMIC }), |literal| code!({ #literal }))
}

/// Writes expressions, and remembers the atoms that they need.
#[derive(Default)]
pub struct Guesses {
    atoms: BTreeSet<AtomId>,
}

impl Guesses {
    pub fn polynomial(&mut self, polynomial: &Polynomial) -> TokenStream {
        self.atoms.extend(polynomial.atoms());
        sum_of_products(polynomial, |atom| atom_name(atom).into_token_stream())
    }

    pub fn bounds(&mut self, bounds: &Bounds) -> TokenStream {
        match bounds {
            Bounds::Point(value) => {
                let value = self.polynomial(value);
                code!(__batch::Bounds::point(#value))
            }
            Bounds::Counter((group, axis)) => code!(__batch::Bounds::counter(&__space, #group, #axis)),
            Bounds::Natural => code!(__batch::Bounds::NATURAL),
            Bounds::Any => code!(__batch::Bounds::ANY),
            Bounds::Through(first, last) => join(vec![self.bounds(first), self.bounds(last)], "through"),
            Bounds::Least(parts) => join(parts.iter().map(|part| self.bounds(part)).collect(), "least"),
            Bounds::Hull(parts) => join(parts.iter().map(|part| self.bounds(part)).collect(), "hull"),
            Bounds::Sum(terms) => {
                join(terms.iter().map(|(factor, term)| self.multiple(factor, term)).collect(), "plus")
            }
        }
    }

    fn multiple(&mut self, factor: &Polynomial, term: &Bounds) -> TokenStream {
        let term = self.bounds(term);
        if factor.literal() == Some(1) {
            return term;
        }
        let factor = self.polynomial(factor);
        code!(#term.times(#factor))
    }
}

fn sum_of_products(polynomial: &Polynomial, value: impl Fn(AtomId) -> TokenStream) -> TokenStream {
    let terms = polynomial.terms().map(|(atoms, coefficient)| {
        let (coefficient, atoms) =
            (Literal::i64_suffixed(coefficient), atoms.iter().map(|&atom| value(atom)));
        code!((#coefficient) #(.wrapping_mul(#atoms))*)
    });
    terms.reduce(|sum, term| code!(#sum.wrapping_add(#term))).unwrap_or_else(|| code!(0i64))
}

/// Joins bounds by an associative method, in halves, so that many do not nest deeply.
fn join(mut parts: Vec<TokenStream>, method: &str) -> TokenStream {
    if parts.len() < 2 {
        return parts.pop().unwrap_or_else(|| code!(__batch::Bounds::ANY));
    }
    let second = join(parts.split_off(parts.len().div_ceil(2)), method);
    let (first, method) = (join(parts, method), invented(method));
    code!(#first.#method(#second))
}

fn atom_name(atom: AtomId) -> proc_macro2::Ident {
    invented(format!("__atom{atom}"))
}

impl Emitter<'_> {
    /// A polynomial as the kernel can evaluate it, if its atoms are all variables.
    pub(super) fn in_body(&self, polynomial: &Polynomial) -> Option<TokenStream> {
        let variable = |atom: AtomId| match &self.plan.nest.algebra.atoms[atom] {
            Atom::Invariant(expr) if self.plan.nest.algebra.is_variable(expr) => {
                Some(code!(__batch::Atom::value(&(#expr))))
            }
            _ => None,
        };
        let is_known = polynomial.atoms().all(|atom| variable(atom).is_some());
        is_known.then(|| sum_of_products(polynomial, |atom| variable(atom).unwrap_or_default()))
    }

    /// Evaluates the atoms that some arithmetic has used for an array.
    pub(super) fn evaluate_atoms(&mut self, array: &Array, guesses: Guesses) {
        // The arguments of the user's own method are no indices, and are not evaluated early.
        let doubtful =
            self.adapted(array).filter(|adapted| !adapted.is_certain).map(|adapted| &adapted.handle);
        for id in guesses.atoms {
            let Atom::Invariant(expr) = &self.plan.nest.algebra.atoms[id] else { continue };
            let (name, value) = (atom_name(id), self.outside.invariant(expr));
            let value = quote_spanned!(on_behalf_of(value.span())=> __batch::Atom::value(&(#value)));
            let algebra = &self.plan.nest.algebra;
            let guards = algebra.guards.get(&id).map_or(&[][..], Vec::as_slice);
            let value = if algebra.is_variable(expr) {
                value
            } else if guards.iter().all(|guard| guard.is_conditional || guard.test.is_some()) {
                // Checked arithmetic needs no guard.
                let guards = if algebra.only_computes(&expr.to_token_stream()) { &[] } else { guards };
                let value = self.if_reached(guards, checked(value));
                code!(#value.unwrap_or(0))
            } else {
                code!(__batch::attempt(|| #value))
            };
            let value = match doubtful.filter(|_| !algebra.is_variable(expr)) {
                Some(handle) => code!(if #handle.is_adapted() { #value } else { 1 }),
                None => value,
            };
            self.kernel.borrows.extend(code!(let #name = #value;));
        }
    }
}
