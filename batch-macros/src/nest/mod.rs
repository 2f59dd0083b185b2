//! The one model of a loop nest, on which every later decision is a query.
//!
//! The scan gives its loops and the uses of variables. This sorts the uses by the place that they read or write, and
//! reads their indices: as polynomials, to guess what an iteration owns, and as formulas, to prove accesses in bounds.

pub mod algebra;
pub mod arithmetic;
pub mod early;
pub mod exact;
pub mod form;
mod lets;
pub mod levels;
pub mod places;
pub mod polynomial;
pub mod replay;
mod untyped;
pub mod update;

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

use crate::parse::Options;
use crate::parse::header::Header;
use crate::scan::{Body, Guard, MarkId};
use algebra::Algebra;
use places::{SharedUse, Target};

pub struct Nest<'a> {
    pub header: &'a Header,
    pub options: &'a Options,
    pub body: &'a Body,
    /// The places that it writes, each with all its uses.
    pub targets: Vec<Target<'a>>,
    /// The uses of the other places.
    pub shared: Vec<SharedUse>,
    pub preamble: Vec<Preamble>,
    pub algebra: Algebra<'a>,
}

/// What is computed before the loop, in order.
pub enum Preamble {
    /// A call such as `y.len()` on a written array.
    Query(MarkId),
    /// An index that one of these relies on.
    Presumed(Presumed),
    /// `let name = &mut place`, for a prefix such as `a[k]` that is the same in every iteration.
    Prefix(Element),
    /// The same, where the loop also reads other elements of the array. It reads them through `others`.
    Apart { element: Element, others: Ident, array_name: String },
}

/// An index that is evaluated before the loop, and that might change. Each use checks that it has not.
pub struct Presumed {
    pub array_name: String,
    /// Each use, with its own spelling of the index.
    pub uses: Vec<(MarkId, syn::Expr)>,
    pub guards: Vec<Guard>,
}

/// `array[index]`, borrowed as `name`.
pub struct Element {
    pub name: Ident,
    pub array: TokenStream,
    pub index: Box<syn::Expr>,
    /// Of the brackets.
    pub span: Span,
    /// Those of its uses, if it need not exist; otherwise none.
    pub guards: Vec<Guard>,
}

impl Nest<'_> {
    /// Whether some use checks an index where it stands, so that its statement must run as it is written.
    pub fn checks_indices(&self) -> bool {
        self.preamble.iter().any(|step| matches!(step, Preamble::Presumed(_)))
    }
}

impl Preamble {
    /// What it takes out of the body.
    pub fn evaluated(&self) -> TokenStream {
        match self {
            Self::Query(id) => Body::token(*id).into_token_stream(),
            Self::Presumed(_) => TokenStream::new(),
            Self::Prefix(element) | Self::Apart { element, .. } => element.index.to_token_stream(),
        }
    }
}
