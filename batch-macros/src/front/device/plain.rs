//! `derive(Plain)`: lists the fields of a struct or an enum, and gives each tuple constructor its companion.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, Ident, Member, Result, Type, parse_quote};

use super::{call_companion, companion, runtime_of};
use crate::parse::{Facade, check_nesting};
use crate::syntax::path::member_name;
use crate::syntax::{invented, refuse};

pub fn derive_plain(input: TokenStream) -> TokenStream {
    check_nesting(&input)
        .and_then(|()| syn::parse2(input))
        .and_then(expand)
        .unwrap_or_else(syn::Error::into_compile_error)
}

fn expand(mut input: DeriveInput) -> Result<TokenStream> {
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
    let mut checks = Vec::new();
    let Items { device_type, give, take, constructors, variants } = match &input.data {
        Data::Struct(data) => of_struct(&runtime, &input, &data.fields, &mut checks),
        Data::Enum(data) if !data.variants.is_empty() => of_enum(&runtime, &input, data, &mut checks),
        _ => {
            return refuse(
                name,
                "only a struct or an enum with variants can be `Plain`; declare one of those",
            );
        }
    };
    // The bound has a lifetime so that it may be false.
    let equatable = variants.map(|count| {
        quote! {
            impl #runtime::Equatable for #name where for<'a> #name: ::core::cmp::PartialEq {
                fn is_structural() -> ::core::primitive::bool {
                    #runtime::tells_variants_apart::<Self>(#count)
                }
            }
        }
    });
    let [sink, source] = ["sink", "source"].map(invented);
    Ok(quote! {
        const _: () = {
            #(#checks)*
            #equatable
            #[allow(dead_code, non_snake_case, clippy::too_many_arguments)]
            impl #generics #name #args #bounds { #constructors }
            impl #generics #runtime::Capture for #name #args #bounds {
                fn placeholder() -> Self {
                    #runtime::zero()
                }
                fn argument(&self) -> #runtime::Argument<'_> {
                    #runtime::Argument::value(self)
                }
            }
            impl #generics #runtime::Struct for #name #args #bounds {}
            #[allow(unused_variables, clippy::init_numbered_fields, clippy::let_unit_value, clippy::unused_unit)]
            impl #generics #runtime::Plain for #name #args #bounds {
                fn device_type() -> #runtime::Type {
                    #device_type
                }
                #[inline]
                fn give_scalars(&self, #sink: &mut impl ::core::ops::FnMut(::core::primitive::u64)) {
                    #give
                }
                #[inline]
                fn take_scalars(#source: &mut impl ::core::ops::FnMut() -> ::core::primitive::u64) -> Self {
                    #take
                }
            }
        };
    })
}

/// The bodies of the methods of `Plain`, and the companions.
struct Items {
    device_type: TokenStream,
    give: TokenStream,
    take: TokenStream,
    constructors: TokenStream,
    /// How many there are, in an enum without fields.
    variants: Option<u64>,
}

/// The members, the path to each one's methods, and the type of them all.
fn listed(
    runtime: &TokenStream,
    owner: &Ident,
    fields: &Fields,
    checks: &mut Vec<TokenStream>,
) -> (Vec<Member>, Vec<TokenStream>, TokenStream) {
    let members: Vec<Member> = fields.members().collect();
    let check = |(member, each): (&Member, &syn::Field)| {
        let (declaration, path) = field(runtime, owner, checks.len(), member, &each.ty);
        checks.push(declaration);
        path
    };
    let (paths, names): (Vec<_>, _) =
        (members.iter().zip(fields).map(check).collect(), members.iter().map(member_name));
    let ty = quote!(#runtime::Type::record([#((#names, #paths::device_type())),*]));
    (members, paths, ty)
}

fn constructor(
    runtime: &TokenStream,
    input: &DeriveInput,
    fields: &Fields,
    name: Ident,
    definition: TokenStream,
) -> TokenStream {
    let (vis, ignored) = (&input.vis, fields.iter().map(|_| quote!(_: impl ::core::marker::Sized)));
    match fields {
        Fields::Unnamed(_) => {
            quote!(#[doc(hidden)] #vis fn #name(#(#ignored),*) -> #runtime::Definition<Self> { #runtime::Definition::#definition })
        }
        _ => quote!(),
    }
}

fn of_struct(
    runtime: &TokenStream,
    input: &DeriveInput,
    fields: &Fields,
    checks: &mut Vec<TokenStream>,
) -> Items {
    let ((members, paths, device_type), [sink, source]) =
        (listed(runtime, &input.ident, fields, checks), ["sink", "source"].map(invented));
    Items {
        device_type,
        give: quote!(#(#paths::give_scalars(&{ self.#members }, #sink);)*),
        take: quote!(Self { #(#members: #paths::take_scalars(#source)),* }),
        constructors: constructor(
            runtime,
            input,
            fields,
            call_companion(Span::call_site()),
            quote!(constructor()),
        ),
        variants: None,
    }
}

/// The number of the variant, then the fields of every variant, which are zero in all but the chosen one.
fn of_enum(
    runtime: &TokenStream,
    input: &DeriveInput,
    data: &DataEnum,
    checks: &mut Vec<TokenStream>,
) -> Items {
    let [sink, source, tag, value, chosen] = ["sink", "source", "tag", "value", "chosen"].map(invented);
    let is_fieldless = data.variants.iter().all(|variant| variant.fields.is_empty());
    let is_castable =
        is_fieldless && data.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    let (mut types, mut tags, mut give, mut take, mut constructors) =
        (Vec::new(), quote!(), quote!(), quote!(), quote!());
    for (number, variant) in (0_u64..).zip(&data.variants) {
        let (name, text) = (&variant.ident, variant.ident.unraw().to_string());
        let (members, paths, ty) = listed(runtime, name, &variant.fields, checks);
        let discriminant =
            if is_castable { quote!(Self::#name as ::core::primitive::i128) } else { quote!(0) };
        types.push(quote!((#text, #discriminant, #ty)));
        tags.extend(quote!(Self::#name { .. } => #number,));
        give.extend(quote!(#(
            #paths::give_scalars(&if let Self::#name { #members: #value, .. } = *self { #value } else { #paths::take_scalars(&mut || 0) }, #sink);
        )*));
        let built = quote!(Self::#name { #(#members: #paths::take_scalars(#source)),* });
        take.extend(match number {
            0 => quote!(let #chosen = #built;),
            _ => quote!(let #value = #built; let #chosen = if #tag == #number { #value } else { #chosen };),
        });
        constructors.extend(constructor(
            runtime,
            input,
            &variant.fields,
            companion(name),
            quote!(variant(#text)),
        ));
    }
    Items {
        device_type: quote!(#runtime::Type::choice([#(#types),*])),
        give: quote!(#sink(match self { #tags }); #give),
        take: quote!(let #tag = #source(); #take #chosen),
        constructors,
        variants: (is_fieldless && input.generics.params.is_empty()).then_some(data.variants.len() as u64),
    }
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
    let note =
        "use numbers of up to 64 bits, `bool`, or an array, a tuple, an `Option` or a `Plain` type of those";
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
