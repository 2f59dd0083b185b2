//! Finds an unmarked inherent method that hides a marked trait's. A call of it would get the trait's description.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, GenericParam, Generics, Path, PathSegment, Signature, Type, TypeParam, TypeParamBound};

use super::companion;
use super::operators::BINARY;
use crate::syntax::spelling;
use crate::syntax::visit::Visit;

/// An expression of type `Option<Rival>`, for a method of an `impl` of a trait.
pub fn rival(
    runtime: &TokenStream,
    generics: &Generics,
    implementor: &Type,
    implemented: &Path,
    method: &Signature,
) -> Option<TokenStream> {
    let names = [method.ident.clone(), companion(&method.ident)];
    let path_of = |function: TokenStream| quote!(::core::any::type_name_of_val(&#function));
    let path = match implementor {
        Type::Path(named) => &named.path,
        Type::Group(inner) => return rival(runtime, generics, &inner.elem, implemented, method),
        Type::Paren(inner) => return rival(runtime, generics, &inner.elem, implemented, method),
        _ => return None,
    };
    if generics.type_params().any(|param| path.is_ident(&param.ident)) {
        return None;
    }
    if let Some(parameters) = portable(generics) {
        // Only `Absent` is in scope in `Lookup`, so a name that two traits share is not ambiguous there.
        let arguments: Vec<_> = generics.type_params().map(|param| &param.ident).collect();
        let subject = quote!(Subject<(#(#arguments,)*)>);
        let pairs = names.iter().map(|name| {
            let [found, absent] =
                [quote!(<<() as #subject>::Type>), quote!(<<() as #subject>::Type as Absent>)];
            let (found, absent) = (path_of(quote!(#found::#name)), path_of(quote!(#absent::#name)));
            quote!([#found, #absent])
        });
        return Some(quote!({
            #[no_implicit_prelude]
            #[allow(deprecated, unstable_name_collisions)]
            mod __batch_lookup {
                pub(super) trait Subject<Arguments> { type Type: ?::core::marker::Sized; }
                trait Absent { #(fn #names() {})* }
                impl<T: ?::core::marker::Sized> Absent for T {}
                pub(super) struct Lookup;
                impl Lookup { pub(super) fn paths<#(#parameters),*>() -> [[&'static str; 2]; 2] { [#(#pairs),*] } }
            }
            impl<#(#parameters),*> __batch_lookup::#subject for () { type Type = #implementor; }
            let [__method, __companion] = __batch_lookup::Lookup::paths::<#(#arguments),*>();
            #runtime::Rival::of(__method, __companion)
        }))
        .filter(|_| arguments.is_empty() || !has_type_parameters(method));
    }
    // An operator's trait has an argument even where none is written, so `Self::mul` could mean several.
    let is_operator = |segment: &PathSegment| {
        BINARY
            .iter()
            .chain(&["PartialEq", "PartialOrd"])
            .any(|name| segment.ident == name || segment.ident == format!("{name}Assign"))
    };
    let has_arguments =
        implemented.segments.iter().any(|segment| !segment.arguments.is_none() || is_operator(segment));
    if has_arguments || has_type_parameters(method) {
        return None;
    }
    let pairs = names.iter().map(|name| {
        let (found, absent) = (path_of(quote!(Self::#name)), path_of(quote!(<Self as #implemented>::#name)));
        quote!([#found, #absent])
    });
    Some(quote!(#runtime::Rival::of(#(#pairs),*)))
}

/// The parameters of an `impl` as a module of its own can write them, where the user's traits have no name.
fn portable(generics: &Generics) -> Option<Vec<TokenStream>> {
    let bound = |bound: &TypeParamBound| match spelling(bound).as_str() {
        "Copy" | "Send" | "Sync" | "Sized" => Some(quote!(::core::marker::#bound)),
        "Clone" => Some(quote!(::core::clone::Clone)),
        "Default" => Some(quote!(::core::default::Default)),
        _ => None,
    };
    let parameter = |parameter: &GenericParam| {
        let GenericParam::Type(TypeParam { ident, bounds, .. }) = parameter else { return None };
        let bounds: Vec<_> = bounds.iter().map(bound).collect::<Option<_>>()?;
        Some(quote!(#ident: #(#bounds)+*))
    };
    let has_conditions = generics.where_clause.is_some() && !generics.params.is_empty();
    generics.params.iter().map(parameter).collect::<Option<_>>().filter(|_| !has_conditions)
}

/// Such a method has no type until it is called.
fn has_type_parameters(method: &Signature) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }

    let mut finder = Finder(method.generics.lifetimes().count() < method.generics.params.len());
    method.inputs.iter().for_each(|input: &FnArg| finder.visit_fn_arg(input));
    finder.0
}
