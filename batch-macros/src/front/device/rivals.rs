//! Finds an unmarked inherent method that hides a marked trait's. A call of it would get the trait's description.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, Generics, Path, Signature, Type};

use super::companion;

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
    if generics.params.is_empty() {
        // Only `Absent` is in scope in `Lookup`, so a name that two traits share is not ambiguous there.
        let pairs = names.iter().map(|name| {
            let [found, absent] =
                [quote!(<<() as Subject>::Type>), quote!(<<() as Subject>::Type as Absent>)];
            let (found, absent) = (path_of(quote!(#found::#name)), path_of(quote!(#absent::#name)));
            quote!([#found, #absent])
        });
        return Some(quote!({
            #[no_implicit_prelude]
            #[allow(deprecated, unstable_name_collisions)]
            mod __batch_lookup {
                pub(super) trait Subject { type Type: ?::core::marker::Sized; }
                trait Absent { #(fn #names() {})* }
                impl<T: ?::core::marker::Sized> Absent for T {}
                pub(super) struct Lookup;
                impl Lookup { pub(super) fn paths() -> [[&'static str; 2]; 2] { [#(#pairs),*] } }
            }
            impl __batch_lookup::Subject for () { type Type = #implementor; }
            #runtime::Rival::of(__batch_lookup::Lookup::paths()[0], __batch_lookup::Lookup::paths()[1], false)
        }));
    }
    let is_blanket = generics.type_params().any(|param| path.is_ident(&param.ident));
    let has_arguments = implemented.segments.iter().any(|segment| !segment.arguments.is_none());
    if is_blanket || has_arguments || has_type_parameters(method) {
        return None;
    }
    let pairs = names.iter().map(|name| {
        let (found, absent) = (path_of(quote!(Self::#name)), path_of(quote!(<Self as #implemented>::#name)));
        quote!([#found, #absent])
    });
    Some(quote!(#runtime::Rival::of(#(#pairs,)* true)))
}

/// Such a method has no type until it is called.
fn has_type_parameters(method: &Signature) -> bool {
    struct Finder(bool);

    impl syn::visit::Visit<'_> for Finder {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }

    let mut finder = Finder(method.generics.lifetimes().count() < method.generics.params.len());
    method.inputs.iter().for_each(|input: &FnArg| syn::visit::Visit::visit_fn_arg(&mut finder, input));
    finder.0
}
