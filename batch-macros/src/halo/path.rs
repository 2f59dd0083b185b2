//! A variable and its fields, which is how places are compared between nests, headers and the option.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Member, UnOp};

use crate::scan::{Step, Use};
use crate::syntax::{Name, bare, lone_ident, spelling};

/// `a.b.c`, without dereferences.
#[derive(Clone)]
pub struct Path {
    root: Ident,
    fields: Vec<Member>,
}

impl Path {
    /// The path that an expression consists of.
    pub fn of(expr: &Expr) -> Option<Self> {
        match bare(expr) {
            Expr::Field(field) => Self::of(&field.base).map(|mut path| {
                path.fields.push(field.member.clone());
                path
            }),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Self::of(&unary.expr),
            other => lone_ident(other).map(|root| Self { root: root.clone(), fields: Vec::new() }),
        }
    }

    /// The path of a use, up to its first index and within its first `steps` steps.
    pub fn within(place: &Use, steps: usize) -> Self {
        let fields = place.steps[..place.next_index(0).min(steps)].iter().filter_map(|step| match step {
            Step::Field(member) => Some(member.clone()),
            _ => None,
        });
        Self { root: place.root.clone(), fields: fields.collect() }
    }

    pub fn root(&self) -> Name {
        Name::of(&self.root)
    }

    /// Whether one may be the other, or a part of it. Hygiene is left out: a macro's `u` and its caller's are one
    /// variable if the macro is defined after it.
    pub fn overlaps(&self, other: &Self) -> bool {
        Name::of(&self.root).text == Name::of(&other.root).text
            && self.fields.iter().zip(&other.fields).all(|(ours, theirs)| spelling(ours) == spelling(theirs))
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.overlaps(other) && self.fields.len() == other.fields.len()
    }
}

impl ToTokens for Path {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { root, fields } = self;
        tokens.extend(quote!(#root #(.#fields)*));
    }
}
