//! One axis of an access, and the arithmetic that computes it outside the body.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

use super::request::OPTION;
use crate::nest::algebra::{Algebra, Atom, Dependence};
use crate::nest::levels::Axis;
use crate::nest::places::Occurrence;
use crate::nest::polynomial::{AtomId, Polynomial};
use crate::scan::{Binding, Definition, Identity};
use crate::syntax::{code, invented, on_behalf_of, refuse};

/// The variable that holds a loop's counter while an index is computed.
pub fn counter_value(level: usize) -> Ident {
    invented(format!("__value{level}"))
}

pub struct Index {
    pub occurrence: Occurrence,
    pub dependence: Dependence,
    pub value: TokenStream,
    identity: Identity,
    polynomial: Polynomial,
    is_range: bool,
}

impl Index {
    pub fn new(algebra: &mut Algebra<'_>, occurrence: Occurrence, axis: &Axis) -> Self {
        let polynomial = axis.polynomial(algebra, algebra.body.place(occurrence.id).guard);
        Self {
            occurrence,
            dependence: algebra.dependence_of(&polynomial),
            value: axis.value.clone(),
            identity: algebra.body.identity(&axis.value),
            polynomial,
            is_range: axis.is_range(),
        }
    }

    /// Whether it is one number throughout an iteration, which the counters determine.
    pub fn is_one_number(&self) -> bool {
        !(self.is_range || self.dependence.inner || self.dependence.unknown)
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.polynomial == other.polynomial || self.identity == other.identity
    }

    pub fn is_affine(&self, algebra: &Algebra<'_>) -> bool {
        self.polynomial
            .atoms()
            .all(|atom| matches!(algebra.atoms[atom], Atom::Counter(_) | Atom::Invariant(_)))
    }

    /// The index as an `i64`. The arithmetic wraps, since a guard may keep the body from evaluating it.
    pub fn outside(&self, algebra: &Algebra<'_>) -> syn::Result<TokenStream> {
        let mut sum = code!(0i64);
        for (atoms, coefficient) in self.polynomial.terms() {
            let factors =
                atoms.iter().map(|&atom| self.atom(algebra, atom)).collect::<syn::Result<Vec<_>>>()?;
            let coefficient = Literal::i64_suffixed(coefficient);
            sum = code!(#sum.wrapping_add((#coefficient) #(.wrapping_mul(#factors))*));
        }
        Ok(sum)
    }

    fn atom(&self, algebra: &Algebra<'_>, atom: AtomId) -> syn::Result<TokenStream> {
        let (body, id) = (algebra.body, self.occurrence.id);
        let integer = |value: TokenStream, span: Span| quote_spanned!(on_behalf_of(span)=> __batch::Atom::value(&(#value)));
        let replayed = |expr: &syn::Expr| integer(replay(algebra, expr), body.source(expr).span());
        match &algebra.atoms[atom] {
            Atom::Counter((_, level)) => {
                Ok(integer(counter_value(*level).into_token_stream(), Span::call_site()))
            }
            Atom::Invariant(expr) if body.place(id).guard.is_conditional => {
                let value = replayed(expr);
                Ok(code!(__batch::attempt(|| #value)))
            }
            Atom::Invariant(expr) => Ok(replayed(expr)),
            Atom::Opaque { expr, guard, .. } if !guard.tests_counter => Ok(replayed(expr)),
            _ => {
                let message = format!(
                    "`{OPTION}` computes this index for every iteration before the loop, and here a test of the counters \
                     may be what keeps it valid; bind it with a `let` above the test, or narrow the loop's range instead"
                );
                refuse(body.source_of(id), message)
            }
        }
    }
}

/// An expression after the `let`s and the counters that it needs.
fn replay(algebra: &Algebra<'_>, expr: &syn::Expr) -> TokenStream {
    let bind = |name: &Ident, binding: &Binding| match binding.definition {
        Definition::Counter { axis, .. } => {
            let value = counter_value(axis.unwrap_or(0));
            code!(let #name = #value;)
        }
        _ => TokenStream::new(),
    };
    algebra.replay(expr).write(algebra.body, expr, bind, |_| None)
}
