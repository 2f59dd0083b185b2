//! Calls. rustc resolves each one a second time, to the callee's companion, which returns its description.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Ident, PathArguments, Result};

use super::describe::{last_name, outside_the_subset};
use super::describer::Describer;
use super::{call_companion, companion};
use crate::syntax::{bare, lone_ident, refuse, spelling};

const PRIMITIVES: [&str; 13] =
    ["f32", "f64", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize", "bool"];

/// The descriptions of the arguments, what stands for each in the call of a companion, and whether any is a closure.
type Arguments = (Vec<TokenStream>, Vec<TokenStream>, bool);

fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// By convention. A wrong guess does not compile.
fn is_associated(callee: &ExprPath) -> bool {
    let owner = callee.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    callee.qself.is_some()
        || owner.is_some_and(|name| is_capitalised(name) || PRIMITIVES.iter().any(|ty| name == ty))
}

impl Describer {
    pub fn call(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let (definition, args) = match expr {
            Expr::Call(call) if self.is_value(&call.func) => {
                let callee = self.boxed(&mut call.func)?;
                let args = call.args.iter_mut().map(|arg| self.expr(arg)).collect::<Result<Vec<_>>>()?;
                let args = self.list(&args);
                return Ok(self.node("Apply", quote!(#callee, #args)));
            }
            Expr::Call(call) => self.path_call(call)?,
            Expr::MethodCall(call) => self.method_call(call)?,
            _ => return outside_the_subset(expr),
        };
        let (result, args) = (self.observe(expr), self.list(&args));
        Ok(self.node("Call", quote!(#result.returned_by(#definition), #args)))
    }

    fn placeholder(&self, slot: &Ident) -> TokenStream {
        self.ask("placeholder", slot, quote!())
    }

    fn is_value(&self, callee: &Expr) -> bool {
        matches!(bare(callee), Expr::Closure(_))
            || lone_ident(callee).is_some_and(|name| self.local(name).is_some())
    }

    /// A companion takes an `Option` of each, so that no value has to be made. It is coerced as the argument is.
    /// What may be a receiver is the exception.
    fn arguments<'a>(
        &mut self,
        args: impl Iterator<Item = &'a mut Expr>,
        may_be_method: bool,
    ) -> Result<Arguments> {
        let mut has_closure = false;
        let describe = |(position, arg): (usize, &mut Expr)| {
            let passed = self.passed_path(arg);
            let (description, stand_in) = self.maybe_closure(arg)?;
            passed.into_iter().for_each(|passed| self.note_passing(passed));
            has_closure |= stand_in.is_some();
            let stand_in = stand_in.unwrap_or_else(|| {
                let slot = self.observe(arg);
                if may_be_method && position == 0 {
                    return self.placeholder(&slot);
                }
                quote!(if false { ::core::option::Option::Some(#slot.value()) } else { ::core::option::Option::None })
            });
            Ok((description, stand_in))
        };
        let (descriptions, stand_ins) = args.enumerate().map(describe).collect::<Result<_>>()?;
        Ok((descriptions, stand_ins, has_closure))
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) -> Result<(TokenStream, Vec<TokenStream>)> {
        self.is_borrowed = call.method == "len" || call.method == "shape";
        let description = self.expr(&mut call.receiver)?;
        let slot = self.observe_place(&mut call.receiver);
        let (mut args, placeholders, _) = self.arguments(call.args.iter_mut(), false)?;
        args.insert(0, description);
        let (receiver, companion, turbofish) =
            (self.placeholder(&slot), companion(&call.method), &call.turbofish);
        let runtime = &self.runtime;
        let definition = quote!(#receiver.#companion #turbofish(#(#placeholders),*));
        Ok((
            quote!(#definition.called_on(#runtime::Probe(#slot).is_concrete() || #runtime::Probe(#slot).is_struct())),
            args,
        ))
    }

    fn path_call(&mut self, call: &mut ExprCall) -> Result<(TokenStream, Vec<TokenStream>)> {
        let mut callee = match bare(&call.func) {
            Expr::Path(path) => path.clone(),
            _ => {
                return refuse(
                    &call.func,
                    "a device cannot call this value; call a closure or a `#[function]` by its name",
                );
            }
        };
        let (args, placeholders, has_closure) =
            self.arguments(call.args.iter_mut(), is_associated(&callee))?;
        if last_name(&callee.path) == "Some" {
            let runtime = &self.runtime;
            return Ok((quote!(#runtime::Definition::some()), args));
        }
        if callee.path.is_ident("Self") {
            let companion = call_companion(callee.span());
            return Ok((quote!(#callee::#companion(#(#placeholders),*)), args));
        }
        let function = self.observe(&mut call.func);
        if !is_associated(&callee) {
            return Ok((self.free_function(callee, &function, &placeholders, has_closure), args));
        }
        if let Some(last) = callee.path.segments.last_mut() {
            last.ident = companion(&last.ident);
        }
        Ok((quote!(#callee(#(#placeholders),*).called_as(#function)), args))
    }

    /// `#[function]` declares a type beside the function, which `use` imports with it. Where there is none, the
    /// outer type of that name shows through and gives the error.
    fn free_function(
        &self,
        mut callee: ExprPath,
        function: &Ident,
        placeholders: &[TokenStream],
        has_closure: bool,
    ) -> TokenStream {
        let mut turbofish = PathArguments::None;
        if let Some(last) = callee.path.segments.last_mut() {
            // A constructor's generics belong to its type, and its result tells them.
            let generics = std::mem::take(&mut last.arguments);
            turbofish = if is_capitalised(&last.ident) { PathArguments::None } else { generics };
        }
        let (runtime, name, span) =
            (&self.runtime, spelling(&callee), Span::mixed_site().located_at(callee.span()));
        let message = format!("`{name}` is not marked `#[function]`, so a device cannot call it");
        let note = "put `#[batch::device::function]` on a function, or derive `Plain` for a tuple struct";
        let (companion, ignored) =
            (call_companion(span), placeholders.iter().map(|_| quote!(_: impl ::core::marker::Sized)));
        let call = quote_spanned!(span=> __BatchCallee::#companion #turbofish(#(#placeholders),*));
        let verify = if has_closure { quote!(of_any) } else { quote!(of) };
        quote!({
            #[diagnostic::on_unimplemented(message = #message, label = "called on a device", note = #note)]
            #[allow(dead_code)]
            trait __BatchMarked {}
            #[allow(dead_code)]
            struct __BatchCallee {}
            #[allow(dead_code)]
            impl __BatchCallee {
                fn #companion<R: __BatchMarked>(#(#ignored),*) -> #runtime::Definition<R> {
                    #runtime::unreachable()
                }
            }
            {
                #[allow(unused_imports)]
                use #callee as __BatchCallee;
                #call.#verify(#function, #name)
            }
        })
    }
}
