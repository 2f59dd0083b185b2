//! The arithmetic that works out strides and offsets before the loop.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;
use syn::spanned::Spanned;

use super::Emitter;
use crate::analyze::algebra::Atom;
use crate::analyze::form::Bounds;
use crate::analyze::polynomial::{AtomId, Polynomial};
use crate::scan::Mark;
use crate::syntax::{code, invented, on_behalf_of};

/// A const argument: a number that the macro saw, or the mark of one that only the program knows.
pub fn constant(literal: Option<i64>) -> TokenStream {
    let literal = literal.map(Literal::i64_suffixed);
    literal.map_or_else(|| code!({ __batch::DYNAMIC }), |literal| code!({ #literal }))
}

/// Writes expressions, and remembers the atoms that they need.
#[derive(Default)]
pub struct Arithmetic {
    atoms: BTreeSet<AtomId>,
}

impl Arithmetic {
    pub fn polynomial(&mut self, polynomial: &Polynomial) -> TokenStream {
        self.atoms.extend(polynomial.atoms());
        let terms = polynomial.terms().map(|(atoms, coefficient)| {
            let (coefficient, atoms) =
                (Literal::i64_suffixed(coefficient), atoms.iter().map(|&atom| atom_name(atom)));
            code!((#coefficient) #(.wrapping_mul(#atoms))*)
        });
        terms.reduce(|sum, term| code!(#sum.wrapping_add(#term))).unwrap_or_else(|| code!(0i64))
    }

    pub fn bounds(&mut self, bounds: &Bounds) -> TokenStream {
        let join = |parts: Vec<TokenStream>, method: &str| {
            let method = invented(method);
            parts
                .into_iter()
                .reduce(|joined, part| code!(#joined.#method(#part)))
                .unwrap_or_else(|| code!(__batch::Bounds::ANY))
        };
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

fn atom_name(atom: AtomId) -> proc_macro2::Ident {
    invented(format!("__atom{atom}"))
}

impl Emitter<'_> {
    /// Evaluates the atoms that some arithmetic has used.
    pub(super) fn evaluate_atoms(&mut self, arithmetic: Arithmetic) {
        for id in arithmetic.atoms {
            let Atom::Invariant(expr) = &self.analysis.algebra.atoms[id] else { continue };
            let (name, value) = (atom_name(id), self.outside.invariant(expr));
            let value = quote_spanned!(on_behalf_of(value.span())=> __batch::Atom::value(&(#value)));
            let mark = self.body.mark_in(expr).map(|id| &self.body.marks[id]);
            let cannot_panic =
                matches!(mark, Some(Mark::Use(place)) if place.next_index(0) == place.steps.len());
            self.kernel.borrows.extend(match cannot_panic {
                true => code!(let #name = #value;),
                false => code!(let #name = __batch::attempt(|| #value);),
            });
        }
    }
}
