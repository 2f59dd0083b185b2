//! `derive(Plain)`: lists a struct's fields, and gives a tuple struct's constructor its companion.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Ident, Member, Result, Type, parse_quote};

use super::{call_companion, runtime_of};
use crate::parse::{Facade, check_nesting};
use crate::syntax::path::member_name;
use crate::syntax::refuse;

pub fn derive_plain(input: TokenStream) -> TokenStream {
    check_nesting(&input)
        .and_then(|()| syn::parse2(input))
        .and_then(expand)
        .unwrap_or_else(syn::Error::into_compile_error)
}

fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return refuse(
            &input.ident,
            "only a struct can be `Plain`; keep the choice in a `u32` or `bool` field",
        );
    };
    let options = input.attrs.iter().find(|attribute| attribute.path().is_ident("plain"));
    let options =
        options.map(|options| options.meta.require_list()).transpose()?.map(|list| list.tokens.clone());
    let facade =
        Facade::named_by(options.unwrap_or_default(), "`#[plain]` takes only `crate = path`; remove this")?;
    let (runtime, name) = (runtime_of(&facade), &input.ident);
    for param in input.generics.type_params().map(|param| param.ident.clone()).collect::<Vec<_>>() {
        input.generics.make_where_clause().predicates.push(parse_quote!(#param: #runtime::Plain));
    }
    let (generics, args, bounds) = input.generics.split_for_impl();
    let (members, types): (Vec<Member>, Vec<&Type>) =
        data.fields.members().zip(data.fields.iter().map(|f| &f.ty)).unzip();
    let names = members.iter().map(member_name);
    let (checks, fields): (Vec<_>, Vec<_>) = members
        .iter()
        .zip(&types)
        .enumerate()
        .map(|(k, (member, ty))| field(&runtime, name, k, member, ty))
        .unzip();
    let constructor = matches!(data.fields, Fields::Unnamed(_)).then(|| {
        let (vis, companion) = (&input.vis, call_companion(Span::call_site()));
        let ignored = types.iter().map(|_| quote!(_: impl ::core::marker::Sized));
        quote! {
            impl #generics #name #args #bounds {
                #[doc(hidden)]
                #[allow(dead_code, clippy::too_many_arguments)]
                #vis fn #companion(#(#ignored),*) -> #runtime::Definition<Self> {
                    #runtime::Definition::constructor()
                }
            }
        }
    });
    let [sink, source] = ["sink", "source"].map(|name| Ident::new(name, Span::mixed_site()));
    Ok(quote! {
        const _: () = {
            #(#checks)*
            #constructor
            impl #generics #runtime::Capture for #name #args #bounds {
                fn placeholder() -> Self {
                    #runtime::zero()
                }
                fn argument(&self) -> #runtime::Argument<'_> {
                    #runtime::Argument::value(self)
                }
            }
            impl #generics #runtime::Struct for #name #args #bounds {}
            #[allow(unused_variables, clippy::init_numbered_fields)]
            impl #generics #runtime::Plain for #name #args #bounds {
                fn device_type() -> #runtime::Type {
                    #runtime::Type::record([#((#names, #fields::device_type())),*])
                }
                #[inline]
                fn give_scalars(&self, #sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) {
                    #(#fields::give_scalars(&{ self.#members }, #sink);)*
                }
                #[inline]
                fn take_scalars(#source: &mut impl ::core::ops::FnMut() -> ::core::primitive::u64) -> Self {
                    Self { #(#members: #fields::take_scalars(#source)),* }
                }
            }
        };
    })
}

/// A trait that stands for `Plain` and whose error names the field, and the path through it.
fn field(
    runtime: &TokenStream,
    owner: &Ident,
    position: usize,
    member: &Member,
    ty: &Type,
) -> (TokenStream, TokenStream) {
    let check = Ident::new(&format!("__BatchField{position}"), ty.span());
    let message = format!("`{owner}.{}` is a `{{Self}}`, which cannot go to a device", member_name(member));
    let note = "use `f32`, `f64`, `i32`, `u32`, `isize`, `usize`, `bool`, or an array, a tuple or a `Plain` struct of those";
    let declaration = quote! {
        #[diagnostic::on_unimplemented(message = #message, label = "not `Plain`", note = #note)]
        trait #check: ::core::marker::Sized {
            fn device_type() -> #runtime::Type;
            fn give_scalars(&self, sink: &mut impl ::core::ops::FnMut(::core::primitive::u64));
            fn take_scalars(source: &mut impl ::core::ops::FnMut() -> ::core::primitive::u64) -> Self;
        }
        #[diagnostic::do_not_recommend]
        impl<T: #runtime::Plain> #check for T {
            fn device_type() -> #runtime::Type {
                <T as #runtime::Plain>::device_type()
            }
            #[inline]
            fn give_scalars(&self, sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) {
                <T as #runtime::Plain>::give_scalars(self, sink)
            }
            #[inline]
            fn take_scalars(source: &mut impl ::core::ops::FnMut() -> ::core::primitive::u64) -> Self {
                <T as #runtime::Plain>::take_scalars(source)
            }
        }
    };
    (declaration, quote_spanned!(ty.span()=> <#ty as #check>))
}
