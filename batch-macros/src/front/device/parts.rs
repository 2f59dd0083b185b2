//! The fields of a parameter that may be a struct which stays on the host, such as one of device arrays.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Pat, Type};

use super::describer::Describer;
use crate::syntax::invented;
use crate::syntax::path::{Path, member_name};

impl Describer {
    /// Comes before the parameter is bound.
    pub fn note_referent(&mut self, pattern: &Pat, ty: &Type) {
        let (Pat::Ident(_), Type::Reference(reference)) = (pattern, ty) else { return };
        // Only a type without lifetimes can be recognised at run time.
        if matches!(*reference.elem, Type::Path(_))
            && !reference.elem.to_token_stream().to_string().contains('\'')
        {
            self.referents.insert(self.locals, (*reference.elem).clone());
        }
    }

    /// The parameter that this is a field of, and what gets that field on the host.
    pub fn getter(&self, expr: &Expr, is_borrowed: bool) -> Option<TokenStream> {
        let path = Path::of(expr).filter(|_| matches!(expr, Expr::Field(_)))?;
        let root = self.local(path.root())?;
        let (ty, runtime, fields, whole) =
            (self.referents.get(&root)?, &self.runtime, &path.fields, invented("whole"));
        let text: String = fields.iter().map(|field| format!(".{}", member_name(field))).collect();
        let part = match is_borrowed {
            true => {
                quote!(borrowed((&&&&&#runtime::Lent::<_, true>(&#whole #(.#fields)*)).lend(#runtime::Slot::NEW)))
            }
            false => quote!(copied(#whole #(.#fields)*)),
        };
        Some(quote!(#root, #runtime::Getter {
            path: #text,
            get: |#whole| #whole.downcast_ref::<#ty>().map(|#whole| #runtime::Part::#part),
        }))
    }
}
