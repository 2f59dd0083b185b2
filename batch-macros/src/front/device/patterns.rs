//! Patterns. Where one may fail, a name with a capital is taken for a variant or a constant, and any other for a new
//! variable. A wrong guess does not compile, or is an error from the launch.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident, Lit, Pat, PatIdent, RangeLimits, Result, UnOp};

use super::captures::is_named_like_a_constant;
use super::describe::last_name;
use super::describer::Describer;
use crate::syntax::path::member_name;
use crate::syntax::visit::{self, Visit};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{bare, refuse};

fn is_variable(name: &PatIdent) -> bool {
    !name.ident.to_string().starts_with(char::is_uppercase)
        || name.mutability.is_some()
        || name.subpat.is_some()
}

/// Whether a pattern that may fail binds a name.
pub fn binds(pattern: &Pat) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, name: &PatIdent) {
            self.0 |= is_variable(name);
            visit::visit_pat_ident(self, name);
        }
    }

    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

/// Writes `x` as `x @ _`, which rustc refuses if `x` is a constant or a variant.
struct InsistOnVariables;

impl VisitMut for InsistOnVariables {
    fn visit_pat_ident_mut(&mut self, name: &mut PatIdent) {
        visit_mut::visit_pat_ident_mut(self, name);
        if is_variable(name) {
            name.subpat.get_or_insert_with(|| (Default::default(), Box::new(Pat::Verbatim(quote!(_)))));
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }
}

/// Its items but a last `..`, with their numbers.
fn numbered<'a>(items: impl IntoIterator<Item = &'a Pat>) -> Vec<(String, &'a Pat)> {
    let mut items: Vec<_> =
        items.into_iter().enumerate().map(|(position, item)| (position.to_string(), item)).collect();
    items.pop_if(|(_, last)| matches!(last, Pat::Rest(_)));
    items
}

fn decimal(literal: &Expr) -> Option<String> {
    match bare(literal) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(format!("-{}", decimal(&unary.expr)?)),
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => Some(number.base10_digits().to_owned()),
            Lit::Float(number) => Some(number.base10_digits().to_owned()),
            Lit::Bool(truth) => Some(u8::from(truth.value).to_string()),
            _ => None,
        },
        _ => None,
    }
}

impl Describer {
    pub fn bind(&mut self, name: &Ident, mutable: bool) -> TokenStream {
        let (runtime, local) = (&self.runtime, self.locals);
        self.locals += 1;
        self.scope.bind(name, local);
        quote!(#runtime::Pattern::Bind { local: #local, mutable: #mutable })
    }

    /// Brings its names into scope.
    pub fn pattern(&mut self, pattern: &Pat) -> Result<TokenStream> {
        self.any_pattern(pattern, false)
    }

    /// The same for one that may fail, which is left as its twin.
    pub fn refutable(&mut self, pattern: &mut Pat) -> Result<TokenStream> {
        let description = self.any_pattern(pattern, true)?;
        InsistOnVariables.visit_pat_mut(pattern);
        Ok(description)
    }

    fn any_pattern(&mut self, pattern: &Pat, may_fail: bool) -> Result<TokenStream> {
        let runtime = self.runtime.clone();
        let (variant, parts) = match pattern {
            Pat::Ident(name) if may_fail && !is_variable(name) => {
                return self.named(&name.ident.clone().into(), pattern);
            }
            Pat::Ident(name) if name.by_ref.is_none() || name.mutability.is_none() => {
                let bound = self.bind(&name.ident, name.mutability.is_some());
                let Some((_, inner)) = &name.subpat else { return Ok(bound) };
                let inner = self.any_pattern(inner, may_fail)?;
                let [bound, inner] = [bound, inner].map(|each| self.in_box(each));
                (quote!(Both), quote!(#bound, #inner))
            }
            Pat::Wild(_) => return Ok(quote!(#runtime::Pattern::Ignore)),
            Pat::Paren(inner) => return self.any_pattern(&inner.pat, may_fail),
            Pat::Type(typed) => return self.any_pattern(&typed.pat, may_fail),
            Pat::Path(path) => return self.named(&path.path, pattern),
            Pat::Reference(reference) => {
                (quote!(Deref), self.any_pattern(&reference.pat, may_fail).map(|inner| self.in_box(inner))?)
            }
            Pat::Tuple(tuple) => (quote!(Fields), self.field_patterns(numbered(&tuple.elems), may_fail)?),
            Pat::TupleStruct(tuple) => self.variant(&tuple.path, numbered(&tuple.elems), may_fail)?,
            Pat::Struct(record) => {
                let fields = record.fields.iter().map(|field| (member_name(&field.member), &*field.pat));
                self.variant(&record.path, fields.collect(), may_fail)?
            }
            Pat::Slice(slice) => (
                quote!(Items),
                self.patterns(numbered(&slice.elems).into_iter().map(|(_, item)| item), may_fail)?,
            ),
            Pat::Or(_) if binds(pattern) => {
                return refuse(
                    pattern,
                    "on a device, alternatives bind names only at the top of a `match` arm; write an arm for each",
                );
            }
            Pat::Or(any) => (quote!(Any), self.patterns(any.cases.iter(), true)?),
            Pat::Lit(literal) => return self.compared(&[(quote!(Eq), &Expr::Lit(literal.clone()))]),
            Pat::Range(range) => {
                let upper =
                    if matches!(range.limits, RangeLimits::Closed(_)) { quote!(Le) } else { quote!(Lt) };
                let ends = [(quote!(Ge), &range.start), (upper, &range.end)].into_iter();
                return self
                    .compared(&Vec::from_iter(ends.filter_map(|(op, end)| Some((op, end.as_deref()?)))));
            }
            _ => {
                return refuse(
                    pattern,
                    "this pattern cannot run on a device; bind each part to a name or to `_`",
                );
            }
        };
        Ok(quote!(#runtime::Pattern::#variant(#parts)))
    }

    /// A constant, or a variant without fields.
    fn named(&mut self, path: &syn::Path, pattern: &Pat) -> Result<TokenStream> {
        let (runtime, name) = (&self.runtime, last_name(path));
        if name.starts_with(char::is_uppercase) && !is_named_like_a_constant(&name) {
            return Ok(quote!(#runtime::Pattern::Unit(#name)));
        }
        self.compared(&[(quote!(Eq), &Expr::Verbatim(pattern.to_token_stream()))])
    }

    fn compared(&self, comparisons: &[(TokenStream, &Expr)]) -> Result<TokenStream> {
        let runtime = &self.runtime;
        let describe = |(op, limit): &(TokenStream, &Expr)| match decimal(limit) {
            Some(text) => Ok(quote!((#runtime::BinaryOp::#op, #runtime::Limit::Literal(#text)))),
            None if matches!(limit, Expr::Lit(_)) => super::describe::outside_the_subset(limit),
            None => Ok(quote!((
                #runtime::BinaryOp::#op,
                #runtime::Limit::Constant(#runtime::constant(#runtime::Slot::NEW, const { #limit })),
            ))),
        };
        let comparisons = self.list(&comparisons.iter().map(describe).collect::<Result<Vec<_>>>()?);
        Ok(quote!(#runtime::Pattern::Compare(#comparisons)))
    }

    fn patterns<'a>(&mut self, items: impl Iterator<Item = &'a Pat>, may_fail: bool) -> Result<TokenStream> {
        let items = items.map(|item| self.any_pattern(item, may_fail)).collect::<Result<Vec<_>>>()?;
        Ok(self.list(&items))
    }

    fn variant(
        &mut self,
        path: &syn::Path,
        fields: Vec<(String, &Pat)>,
        may_fail: bool,
    ) -> Result<(TokenStream, TokenStream)> {
        let (name, fields) = (last_name(path), self.field_patterns(fields, may_fail)?);
        Ok((quote!(Variant), quote!(#name, #fields)))
    }

    fn field_patterns(&mut self, fields: Vec<(String, &Pat)>, may_fail: bool) -> Result<TokenStream> {
        let describe = |(name, field)| self.any_pattern(field, may_fail).map(|field| quote!((#name, #field)));
        let fields = fields.into_iter().map(describe).collect::<Result<Vec<_>>>()?;
        Ok(self.list(&fields))
    }
}
