//! The patterns of `let`, of `for` and of parameters.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Pat, Result};

use super::describe::Describer;
use crate::syntax::path::member_name;
use crate::syntax::refuse;

impl Describer {
    pub fn bind(&mut self, name: &Ident, mutable: bool) -> TokenStream {
        let (runtime, local) = (&self.runtime, self.locals);
        self.locals += 1;
        self.scope.bind(name, local);
        quote!(#runtime::Pattern::Bind { local: #local, mutable: #mutable })
    }

    /// Brings its names into scope.
    pub fn pattern(&mut self, pattern: &Pat) -> Result<TokenStream> {
        let runtime = self.runtime.clone();
        let numbered = |(position, item): (usize, _)| (position.to_string(), item);
        match pattern {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                Ok(self.bind(&name.ident, name.mutability.is_some()))
            }
            Pat::Wild(_) => Ok(quote!(#runtime::Pattern::Ignore)),
            Pat::Paren(inner) => self.pattern(&inner.pat),
            Pat::Type(typed) => self.pattern(&typed.pat),
            Pat::Reference(reference) => {
                let inner = self.pattern(&reference.pat)?;
                Ok(quote!(#runtime::Pattern::Deref(#runtime::Box::new(#inner))))
            }
            Pat::Tuple(tuple) => self.fields(tuple.elems.iter().enumerate().map(numbered)),
            Pat::TupleStruct(tuple) => self.fields(tuple.elems.iter().enumerate().map(numbered)),
            Pat::Struct(record) => {
                self.fields(record.fields.iter().map(|field| (member_name(&field.member), &*field.pat)))
            }
            Pat::Slice(slice) => {
                let items = slice.elems.iter().map(|item| self.pattern(item)).collect::<Result<Vec<_>>>()?;
                Ok(quote!(#runtime::Pattern::Items(#runtime::vec![#(#items),*])))
            }
            _ => refuse(pattern, "this pattern cannot run on a device; bind each part to a name or to `_`"),
        }
    }

    fn fields<'a>(&mut self, fields: impl Iterator<Item = (String, &'a Pat)>) -> Result<TokenStream> {
        let describe = |(name, field)| self.pattern(field).map(|field| quote!((#name, #field)));
        let (fields, runtime) = (fields.map(describe).collect::<Result<Vec<_>>>()?, &self.runtime);
        Ok(quote!(#runtime::Pattern::Fields(#runtime::vec![#(#fields),*])))
    }
}
