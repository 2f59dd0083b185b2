//! `#[batch]` on a function: finds its marked loops, and tells the pipeline which names are its variables.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Item, ItemFn, Meta, Pat};

use super::halo;
use crate::parse::{Facade, check_nesting};
use crate::scan::KnownLocals;
use crate::syntax::visit::{self, Visit};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{Name, ShowGroups, bound_by};

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    if let Err(error) = check_nesting(&options).and_then(|()| check_nesting(&item)) {
        return with_error(error, item);
    }
    let facade = Facade::named_by(
        options,
        "on a function, `#[batch]` takes only `crate = path`; put other options on the loop",
    );
    let mut loops = Loops {
        facade: facade.clone().unwrap_or_default(),
        known: KnownLocals::new(),
        depth: 0,
        found: 0,
        error: facade.err(),
    };
    let Ok(mut function) = syn::parse2::<ItemFn>(loops.qualify_calls(item.clone())) else {
        let message = "`#[batch]` goes on a function with a body, and again on each loop in it that is to run in parallel";
        return with_error(Error::new(proc_macro2::Span::call_site(), message), item);
    };
    ShowGroups.visit_item_fn_mut(&mut function);
    Locals(&mut loops.known).visit_item_fn(&function);
    halo::propagate_errors(&mut function.block);
    super::device::hoist_closures(&mut function);
    loops.visit_block_mut(&mut function.block);
    if loops.found == 0 {
        let message = "this `#[batch]` function has no marked loop; put `#[batch]` on the `for` that is to run in parallel";
        loops.error.get_or_insert(Error::new(function.sig.ident.span(), message));
    }
    match loops.error {
        Some(error) => with_error(error, function),
        None => function.into_token_stream(),
    }
}

pub fn with_error(error: Error, item: impl ToTokens) -> TokenStream {
    let error = error.into_compile_error();
    quote!(#error #item)
}

/// Collects the variables of a function.
struct Locals<'a>(&'a mut KnownLocals);

impl Locals<'_> {
    fn bind_all(&mut self, pattern: &Pat) {
        self.0.extend(bound_by(pattern).iter().map(Name::of));
    }
}

impl Visit<'_> for Locals<'_> {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        // In a pattern that may fail, a name with a capital is a constant or a variant.
        if !pattern.ident.to_string().starts_with(char::is_uppercase) {
            self.0.insert(Name::of(&pattern.ident));
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_pat_type(&mut self, parameter: &syn::PatType) {
        self.bind_all(&parameter.pat);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if local.init.as_ref().is_none_or(|init| init.diverge.is_none()) {
            self.bind_all(&local.pat);
        }
        visit::visit_local(self, local);
    }
}

struct Loops {
    facade: Facade,
    known: KnownLocals,
    /// The marked loops around the current expression.
    depth: usize,
    found: usize,
    error: Option<Error>,
}

pub fn is_mark(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == "batch")
}

impl Loops {
    /// Gives each `batch!` its path, since here `batch` names the attribute.
    fn qualify_calls(&mut self, tokens: TokenStream) -> TokenStream {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is = |at: usize, character| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == character);
        let mut output = TokenStream::new();
        for (at, token) in tokens.iter().enumerate() {
            let is_call = is(at + 1, '!') && matches!(tokens.get(at + 2), Some(TokenTree::Group(_)));
            match token {
                TokenTree::Ident(name) if name == "batch" && is_call => {
                    let (facade, has_path) =
                        (&self.facade.0, is(at.wrapping_sub(1), ':') && is(at.wrapping_sub(2), ':'));
                    output.extend(if has_path {
                        quote!(#name)
                    } else {
                        quote_spanned!(name.span()=> #facade::#name)
                    });
                    self.found += 1;
                }
                TokenTree::Group(group) => {
                    let (before, inside) = (self.found, self.qualify_calls(group.stream()));
                    let mut rebuilt = Group::new(group.delimiter(), inside);
                    rebuilt.set_span(group.span());
                    output.extend([TokenTree::Group(if self.found == before {
                        group.clone()
                    } else {
                        rebuilt
                    })]);
                }
                other => output.extend([other.clone()]),
            }
        }
        output
    }

    fn expand(&mut self, mark: &Attribute, for_loop: &Expr) -> TokenStream {
        let options = match &mark.meta {
            Meta::Path(_) => TokenStream::new(),
            Meta::List(list) => list.tokens.clone(),
            Meta::NameValue(_) => {
                self.error.get_or_insert(Error::new_spanned(
                    mark,
                    "options go in parentheses: `#[batch(min_batch = 64)]`",
                ));
                TokenStream::new()
            }
        };
        let ends_in_comma = |token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        let comma =
            options.clone().into_iter().last().filter(|last| !ends_in_comma(last.clone())).map(|_| quote!(,));
        let (facade, arguments) = (&self.facade.0, quote!(#options #comma #for_loop));
        // An inner loop is expanded later, by itself, once the outer one has rewritten what it captures.
        if self.depth > 0 {
            return quote_spanned!(mark.span()=> #facade::batch! { #arguments });
        }
        match super::parse(arguments) {
            Ok(arguments) => super::for_loop(&self.facade, &arguments, &self.known),
            Err(error) => {
                self.error.get_or_insert(error);
                for_loop.to_token_stream()
            }
        }
    }
}

impl VisitMut for Loops {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let attributes = match expr {
            Expr::ForLoop(for_loop) => &mut for_loop.attrs,
            Expr::Block(nests) if nests.attrs.iter().any(halo::mark_hides) => &mut nests.attrs,
            _ => return visit_mut::visit_expr_mut(self, expr),
        };
        let (marks, others): (Vec<_>, Vec<_>) = std::mem::take(attributes).into_iter().partition(is_mark);
        let Some(mark) = marks.first() else {
            *attributes = others;
            return visit_mut::visit_expr_mut(self, expr);
        };
        if let Some(second) = marks.get(1) {
            self.error.get_or_insert(Error::new_spanned(
                second,
                "this loop is marked twice; give all its options to one `#[batch(..)]`",
            ));
        }
        self.found += 1;
        self.depth += 1;
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= 1;
        let expansion = self.expand(mark, expr);
        *expr = Expr::Verbatim(quote!(#(#others)* #expansion));
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        if let Some(mark) = attributes.iter().find(|attribute| is_mark(attribute)) {
            let message = "`#[batch]` marks a `for` loop, whose iterations are known before it starts; write `for i in a..b { .. }`";
            self.error.get_or_insert(Error::new_spanned(mark, message));
            attributes.retain(|attribute| !is_mark(attribute));
        }
    }

    // A function inside this one carries its own attribute.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}
