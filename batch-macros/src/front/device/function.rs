//! `#[function]`: keeps the item, and adds to each function a companion that returns its description.
//!
//! ```text
//! fn speed(q: f32) -> f32 { .. }   =>   struct speed {}
//!                                       impl speed { fn call_marked_as_function(q: Option<f32>) -> Definition<f32> }
//! fn rate(&self) -> f32 { .. }     =>   fn rate_marked_as_function(&self) -> Definition<f32>
//! ```

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, Block, FnArg, GenericParam, Generics, Ident, ImplItem, Item, ItemFn, ItemImpl, ItemTrait, Pat,
    PatType, ReceiverKind, Result, ReturnType, Safety, Signature, Stmt, TraitItem, Type, Visibility,
    parse_quote,
};

use super::closures::{bounds_of, is_callable, stand_in_for};
use super::control::FUNCTION;
use super::describer::{Describer, Subject};
use super::rivals::rival;
use super::{call_companion, companion, refusal, runtime_of};
use crate::front::attribute::with_error;
use crate::parse::{Facade, check_nesting};
use crate::syntax::visit::Visit;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{ShowGroups, idents, refuse};

pub fn function(options: TokenStream, input: TokenStream) -> TokenStream {
    if let Err(error) = check_nesting(&input) {
        return with_error(error, input);
    }
    let facade = Facade::named_by(options, "`#[function]` takes only `crate = path`; remove this");
    let expansion = facade.map(|facade| runtime_of(&facade)).and_then(|runtime| match shown(&input) {
        Ok(Item::Fn(item)) => single(&runtime, &item).map(|companion| quote!(#item #companion)),
        Ok(Item::Impl(item)) => implementation(&runtime, item),
        Ok(Item::Trait(item)) => declaration(&runtime, item),
        _ => refuse(&input, "`#[function]` goes on a function with a body, on an `impl` block or on a trait"),
    });
    expansion.unwrap_or_else(|error| with_error(error, input))
}

fn shown(input: &TokenStream) -> Result<Item> {
    let mut item = syn::parse2(input.clone())?;
    ShowGroups.visit_item_mut(&mut item);
    Ok(item)
}

fn single(runtime: &TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let (ItemFn { attrs, sig, block, .. }, name) = (item, &item.sig.ident);
    // rustc refuses a visibility inside a trait. An override there could leave a stale companion behind.
    let vis = if matches!(item.vis, Visibility::Inherited) {
        quote!(pub(self))
    } else {
        item.vis.to_token_stream()
    };
    if sig.receiver().is_some() || idents(quote!(#sig #block)).iter().any(|word| word == "Self") {
        return Companion { attrs, vis, name: companion(name), bounds: Vec::new(), free: false, rival: None }
            .of(runtime, sig, Some(block));
    }
    let (name_there, conditions) = (call_companion(name.span()), conditions(attrs));
    let described =
        Companion { attrs, vis: vis.clone(), name: name_there, bounds: Vec::new(), free: true, rival: None };
    let described = described.of(runtime, sig, Some(block))?;
    Ok(quote! {
        #conditions
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #vis struct #name {}
        #conditions
        impl #name { #described }
    })
}

/// A required function, so that an `impl` of a marked trait has to be marked too.
fn seal() -> TokenStream {
    quote!(#[doc(hidden)] #[allow(dead_code)] fn mark_this_impl_as_function() where Self: ::core::marker::Sized)
}

fn implementation(runtime: &TokenStream, mut item: ItemImpl) -> Result<TokenStream> {
    if let Some(operator) = super::operators::beside(runtime, &item) {
        return operator;
    }
    let of_trait = item.trait_.is_some();
    let mut added: Vec<TokenStream> = of_trait.then(seal).into_iter().map(|seal| quote!(#seal {})).collect();
    let bounds = if of_trait { vec![quote!(Self)] } else { type_params(&item.generics) };
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        method.attrs.retain(|attribute| !is_function_attribute(attribute));
        let (vis, name) = (method.vis.to_token_stream(), companion(&method.sig.ident));
        let rival = item.trait_.as_ref().and_then(|implemented| {
            rival(runtime, &item.generics, &item.self_ty, &implemented.0, &method.sig)
        });
        let companion =
            Companion { attrs: &method.attrs, vis, name, bounds: bounds.clone(), free: false, rival };
        added.push(companion.of(runtime, &method.sig, Some(&method.block))?);
    }
    item.items.extend(added.into_iter().map(ImplItem::Verbatim));
    Ok(item.into_token_stream())
}

fn declaration(runtime: &TokenStream, mut item: ItemTrait) -> Result<TokenStream> {
    let seal = seal();
    let mut added = vec![quote!(#seal;)];
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        method.attrs.retain(|attribute| !is_function_attribute(attribute));
        let (name, bounds) = (companion(&method.sig.ident), vec![quote!(Self)]);
        let companion =
            Companion { attrs: &method.attrs, vis: quote!(), name, bounds, free: false, rival: None };
        added.push(companion.of(runtime, &method.sig, method.default.as_ref())?);
    }
    item.items.extend(added.into_iter().map(TraitItem::Verbatim));
    Ok(item.into_token_stream())
}

fn is_function_attribute(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "function")
}

fn conditions(attrs: &[Attribute]) -> TokenStream {
    attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).map(ToTokens::to_token_stream).collect()
}

fn type_params(generics: &Generics) -> Vec<TokenStream> {
    generics.type_params().map(|param| param.ident.to_token_stream()).collect()
}

pub struct Companion<'a> {
    pub attrs: &'a [Attribute],
    pub vis: TokenStream,
    pub name: Ident,
    /// Types that have to be `Plain`, beside the function's own parameters.
    pub bounds: Vec<TokenStream>,
    pub free: bool,
    /// What finds an inherent method that hides this one.
    pub rival: Option<TokenStream>,
}

/// Adds `Plain` to each `impl Trait` that is no closure.
struct RequirePlain<'a>(&'a TokenStream);

impl VisitMut for RequirePlain<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(bounds) = ty {
            let runtime = self.0;
            let further = if is_callable(&bounds.bounds) { quote!('static) } else { quote!(#runtime::Plain) };
            *ty = Type::Verbatim(quote!((#bounds + #further)));
        }
    }
}

impl Companion<'_> {
    pub fn of(
        self,
        runtime: &TokenStream,
        original: &Signature,
        body: Option<&Block>,
    ) -> Result<TokenStream> {
        let result = match &original.output {
            ReturnType::Type(_, ty) => ty.to_token_stream(),
            ReturnType::Default => quote!(()),
        };
        let opaque =
            matches!(&original.output, ReturnType::Type(_, ty) if matches!(**ty, Type::ImplTrait(_)));
        if original.asyncness.is_some() || matches!(original.safety, Safety::Unsafe(_)) || opaque {
            return refuse(
                original,
                "a device function cannot be `async` or `unsafe`, or return `impl Trait`; make it plain",
            );
        }
        let mut sig = original.clone();
        (sig.ident, sig.constness, sig.abi) = (self.name, None, None);
        RequirePlain(runtime).visit_signature_mut(&mut sig);
        for (position, (input, written)) in sig.inputs.iter_mut().zip(&original.inputs).enumerate() {
            if let (FnArg::Typed(typed), FnArg::Typed(written)) = (input, written) {
                if stand_in_for(runtime, original, &written.ty).is_none() && (self.free || position > 0) {
                    let ty = &typed.ty;
                    *typed.ty = Type::Verbatim(quote!(::core::option::Option<#ty>));
                }
                *typed.pat = Pat::Verbatim(param_name(position).into_token_stream());
            }
        }
        sig.output = ReturnType::Type(
            Default::default(),
            Box::new(Type::Verbatim(quote!(#runtime::Definition<#result>))),
        );
        let own = original.generics.type_params().map(|param| &param.ident);
        let (closures, values): (Vec<_>, Vec<_>) =
            own.partition(|name| is_callable(bounds_of(original, name)));
        for closure in closures {
            sig.generics.make_where_clause().predicates.push(parse_quote!(#closure: 'static));
        }
        for ty in self.bounds.into_iter().chain(values.into_iter().map(ToTokens::to_token_stream)) {
            sig.generics.make_where_clause().predicates.push(parse_quote!(#ty: #runtime::Plain));
        }
        // The companion of a refused body stays, so that its callers get no second error.
        let described = |body| match (describe(runtime, original, body, &result, self.free), &self.rival) {
            (Ok(definition), Some(rival)) => quote!({ #runtime::Definition::hidden_by(#definition, #rival) }),
            (definition, _) => definition.unwrap_or_else(refusal),
        };
        let body = body.map_or(quote!(;), described);
        let (vis, conditions) = (self.vis, conditions(self.attrs));
        Ok(quote! {
            #conditions
            #[doc(hidden)]
            #[allow(unused, non_snake_case, non_upper_case_globals, clippy::all, clippy::pedantic)]
            #vis #sig #body
        })
    }
}

fn param_name(position: usize) -> Ident {
    format_ident!("param{position}", span = Span::mixed_site())
}

/// Calls the original in the twin, which puts its type in the slot.
fn call_original(sig: &Signature, slot: &Ident) -> TokenStream {
    let generics = sig.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    let (name, args) = (&sig.ident, (0..sig.inputs.len()).map(param_name));
    quote!(#slot.is(#name::<#(#generics),*>)(#(#args),*);)
}

/// A description would keep what `cfg` removes from the twin.
fn refuse_cfg(sig: &Signature, body: &Block) -> Result<()> {
    struct Finder(Result<()>);

    impl Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
                self.0 = refuse(
                    attribute,
                    "`cfg` cannot be used inside device code; put it on a whole function or loop",
                );
            }
        }
    }

    let mut finder = Finder(Ok(()));
    finder.visit_block(body);
    finder.visit_signature(sig);
    finder.0
}

fn describe(
    runtime: &TokenStream,
    sig: &Signature,
    body: &Block,
    result: &TokenStream,
    free: bool,
) -> Result<TokenStream> {
    refuse_cfg(sig, body)?;
    let mut twin = body.clone();
    // Both the twin and the description need these in scope.
    let is_shared = |statement: &mut Stmt| matches!(statement, Stmt::Item(Item::Const(_) | Item::Use(_)));
    let items: Vec<Stmt> = twin.stmts.extract_if(.., is_shared).collect();
    let (mut describer, mut params, mut passing) =
        (Describer::new(runtime.clone(), Subject::Function), vec![], quote!(None));
    let original = free.then(|| describer.slot(Span::call_site()));
    let (mut unwrapping, mut prelude) =
        (quote!(), TokenStream::from_iter(original.iter().map(|slot| call_original(sig, slot))));
    for (position, input) in sig.inputs.iter().enumerate() {
        params.push(match input {
            FnArg::Typed(PatType { pat, ty, .. }) => {
                let param = param_name(position);
                match stand_in_for(runtime, sig, ty) {
                    Some(stand_in) => drop(describer.closures.insert(describer.locals, stand_in)),
                    None if free || position > 0 => unwrapping.extend(quote!(let #param = #param.unwrap();)),
                    None => {}
                }
                describer.note_referent(pat, ty);
                prelude.extend(quote!(let #pat = #param;));
                describer.pattern(pat)?
            }
            FnArg::Receiver(receiver) => {
                if let ReceiverKind::Typed(..) = receiver.kind {
                    return refuse(
                        receiver,
                        "a device method takes `self`, `&self` or `&mut self`; write one of those",
                    );
                }
                let borrows = matches!(receiver.kind, ReceiverKind::Reference(_, _, Some(_)));
                passing = if borrows { quote!(BorrowedMutably) } else { quote!(Copied) };
                describer.bind(&Ident::new("self", receiver.self_token.span), receiver.mutability.is_some())
            }
        });
    }
    let mut description = describer.block(&mut twin)?;
    let returned = describer.returned.iter().cloned().collect::<Vec<_>>();
    if !returned.is_empty() {
        description = describer.node("Labelled", {
            let body = describer.in_box(description);
            quote!(#FUNCTION, #body)
        });
    }
    let twin = describer.twin(
        quote!(#unwrapping #prelude #(let _: #runtime::Slot<#result> = #returned;)* let _: #result = #twin;),
    );
    let (imports, slots, name) = (describer.imports(), describer.declare_slots(), sig.ident.to_string());
    let describing = original.map(|slot| quote!(.describing(#slot)));
    Ok(quote!({
        #imports
        #(#items)*
        #slots
        #twin
        #runtime::Definition::function(move || #runtime::Function {
            name: #name,
            receiver: #runtime::Receiver::#passing,
            params: #runtime::vec![#(#params),*],
            body: #description,
        })
        #describing
    }))
}
