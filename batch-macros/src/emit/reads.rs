//! The arguments that every iteration shares, and the errors for those that it cannot.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote_spanned};

use super::Emitter;
use super::kernel::{Kernel, placed, shown_at};
use super::order::typed_only;
use super::proofs::{path_to, through_proof};
use crate::nest::levels::{Brackets, levels};
use crate::nest::places::Occurrence;
use crate::plan::reads::Read;
use crate::scan::{MarkId, Mode, Use};
use crate::syntax::{code, on_behalf_of, parenthesised, spelling};

/// Text for `on_unimplemented`, which reads braces as placeholders.
fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

impl Kernel {
    /// Declares a function like `Read::new`, whose error names the variable.
    pub fn sharer(&mut self, name: &str) -> Ident {
        let function = format_ident!("__share_{}", self.name(name));
        let name = escaped(name);
        let message = format!("`{name}` is a `{{Self}}`, which cannot be shared between threads");
        let note = format!(
            "replace an `Rc` by `Arc` or a reference, a `Cell` or `RefCell` by a reduction, an atomic or a `Mutex`, and a \
             raw pointer by a slice; bound a type parameter by `Sync`; or give each thread its own with the option `local({} = ..)`",
            name.rsplit('.').next().unwrap_or_default()
        );
        let bound = format_ident!("__Shared_{}", function.to_string().trim_start_matches("__share_"));
        self.before_borrows.extend(code! {
            #[diagnostic::on_unimplemented(message = #message, label = "used by every thread of the loop", note = #note)]
            trait #bound: __batch::Sync {}
            #[diagnostic::do_not_recommend]
            impl<__T: ?__batch::Sized + __batch::Sync> #bound for __T {}
            #[inline(always)]
            fn #function<__T: ?__batch::Sized + #bound>(value: &__T) -> __batch::Read<'_, __T> {
                __batch::Read::new(value)
            }
        });
        function
    }
}

impl Emitter<'_> {
    pub(super) fn reads(&mut self) {
        // The same tokens for each argument of one place, so that rustc reports it once.
        let mut shared: Vec<TokenStream> = Vec::new();
        for (read, list) in self.plan.reads.iter().zip(&self.plan.proofs.of_reads) {
            let value = read.same_as.map_or_else(|| self.share(read), |first| shared[first].clone());
            shared.push(value.clone());
            let mut value = match (read.is_indexed, read.has_axes) {
                (false, _) => value,
                (true, true) => code!((&&#value).__batch_elements()),
                (true, false) => code!((&&&#value).__batch_elements()),
            };
            if !list.entries.is_empty() {
                let (accesses, rows) = (list.as_type(), list.further_levels());
                value.extend(code!(.__batch_accesses::<#accesses>() #rows));
            }
            let is_called_on = |each: &Occurrence| matches!(self.body.place(each.id).mode, Mode::Receiver(_));
            let remark = match read.is_indexed && read.occurrences.iter().any(is_called_on) {
                true => "shared unless named in mutate",
                false => "shared by all threads",
            };
            let (view, name) =
                (self.kernel.argument(value), self.kernel.shown_name(&read.name, remark, read.span));
            for row in list.rows.iter().map(|&row| path_to(row)) {
                self.kernel.entry.extend(code!(#view.__batch_load_row::<#row, _>(__point);));
            }
            // In a pattern, so that rustc does not suggest giving our name a type.
            let open = code!(let (#name, ()) = (#view.get(), ()); let _ = #name;);
            self.kernel.readers.push((view.clone(), open.clone()));
            self.kernel.entry.extend(open);
            let mut row_major = None;
            for each in &read.occurrences {
                let place = self.body.place(each.id);
                let (span, mut taken) = (place.root.span(), each.taken);
                let name = shown_at(&name, span);
                let value = match read.pointers.is_empty() && !self.outside.optional.contains_key(&each.id) {
                    true => quote_spanned!(on_behalf_of(span)=> *#name),
                    false => quote_spanned!(on_behalf_of(span)=> *__batch::Forced(#name).__batch_force()),
                };
                // An index that starts with the user's parenthesis panics at the user's line, and not at the macro's.
                let mut value = if read.is_indexed {
                    quote_spanned!(span=> (#value))
                } else {
                    parenthesised(value, span)
                };
                if let Some((path, count)) = list.find(each.id) {
                    let last = count - 1;
                    self.kernel
                        .proved_indices
                        .insert(each.id, code!(#view.index::<#path, #last, _>(__point)));
                    let (mut axes, mut bracketed) = ((0..count).peekable(), value.clone());
                    for level in levels(self.body, self.plan.nest.header, *each) {
                        if axes.peek().is_some() {
                            let through = |array, axes: &mut dyn Iterator<Item = usize>| {
                                through_proof(array, &level, || {
                                    let axis = axes.next();
                                    code!(#view.index::<#path, #axis, _>(__point))
                                })
                            };
                            bracketed = through(bracketed, &mut axes.clone());
                            value = through(value, &mut axes);
                            if taken == each.taken && !matches!(level.brackets, Brackets::One) {
                                let elements = row_major.get_or_insert_with(|| self.kernel.row_major(&view));
                                let (element, point) =
                                    (code!(#elements.__batch_element::<#path, _>), code!(__point));
                                value = parenthesised(
                                    quote_spanned!(on_behalf_of(span)=> *#element(&#value, #point)),
                                    span,
                                );
                            }
                            taken = level.end;
                        }
                    }
                    if row_major.is_some() {
                        self.kernel.bracketed.insert(each.id, Use::extend(bracketed, &place.steps[taken..]));
                    }
                }
                self.kernel.rewrites.insert(each.id, Use::extend(value, &place.steps[taken..]));
            }
        }
    }

    fn share(&mut self, read: &Read) -> TokenStream {
        let (function, place) = (placed(&self.kernel.sharer(&read.name), read.span), &read.place);
        let mut reference = quote_spanned!(read.span=> &#place);
        if let Some(part) = self.outside.optional.get(&read.occurrences[0].id) {
            let (held, name) = (self.kernel.name("reference"), &read.name);
            self.kernel.borrows.extend(
                quote_spanned!(on_behalf_of(read.span)=> let #held = __batch::on_demand(#name, #part);),
            );
            reference = code!(&#held);
        } else if !read.pointers.is_empty() {
            let (kind, held, pointers) =
                (self.kernel.name("pointers"), self.kernel.name("reference"), &read.pointers);
            let of_each = code!(__batch::No #(.or(__batch::TypeOf::of(&#pointers).__batch_peel().__batch_peel().__batch_is_lazy()))*);
            let (probe, span) = (typed_only(code!(#kind.is(#of_each);)), on_behalf_of(read.span));
            self.kernel.borrows.extend(quote_spanned!(span=> let #kind = __batch::Inferred::OPEN; #probe let #held = #kind.defer(|| #reference);));
            reference = quote_spanned!(span=> #held.place());
        }
        quote_spanned!(on_behalf_of(read.span)=> #function(#reference))
    }

    /// Wraps the shared receivers of methods that may take `&mut self`, so that the error has the remedy.
    pub(super) fn explain_mutating_methods(&mut self) {
        let mut markers = HashMap::new();
        for (id, place) in
            self.body.uses().filter(|(id, _)| !self.plan.nest.algebra.written.uses.contains(id))
        {
            let Mode::Receiver(call) = place.mode else { continue };
            if !self.body.call(call).may_mutate() {
                continue;
            }
            let message = self.mutation_message(id, call);
            let marker = markers.entry(message.clone()).or_insert_with(|| marker(&mut self.kernel, &message));
            let receiver = self.kernel.rewrites.remove(&id).unwrap_or_else(|| self.body.as_written(id));
            let span = on_behalf_of(place.root.span());
            self.kernel.rewrites.insert(id, quote_spanned!(span=> __batch::unchanged(&#receiver, #marker)));
        }
    }

    fn mutation_message(&self, receiver: MarkId, call: MarkId) -> (String, String) {
        let (place, method) = (self.body.place(receiver), self.body.call(call).name());
        let name = spelling(self.body.source(place.prefix(place.next_index(0))));
        match place.next_index(0) < place.steps.len() {
            true => (
                format!(
                    "`.{method}()` changes an element of `{name}`, which `batch!` cannot see from its name"
                ),
                format!("add the option `mutate({name})`"),
            ),
            false => (
                format!(
                    "`.{method}()` needs all of `{name}` mutably, and every thread of the loop shares it"
                ),
                remedy_for_whole(&name, &method),
            ),
        }
    }
}

/// What to write in place of a method that borrows all of a container.
fn remedy_for_whole(name: &str, method: &str) -> String {
    let variable = name.rsplit('.').next().unwrap_or_default();
    match method {
        "row_mut" | "column_mut" | "slice_mut" | "index_axis_mut" => format!(
            "take the parts in the header, as in `for (i, mut row) in {name}.axis_iter_mut(Axis(0)).enumerate()`, \
             or index the elements: `{name}[[i, j]] = ..`"
        ),
        "get_mut" | "get_unchecked_mut" => {
            format!("index it, under a guard if need be: `if i < {name}.len() {{ {name}[i] = .. }}`")
        }
        "swap" | "copy_within" | "split_at_mut" => {
            format!("call it on the iteration's own part, as in `{name}[i * w..(i + 1) * w].{method}(..)`")
        }
        _ => format!(
            "add the option `ordered({name})`, which runs the statements that use it in order; \
             if it is scratch, add `local({variable} = ..)` instead"
        ),
    }
}

/// Declares a marker for `unchanged`. Its type is settled after the body, once rustc has chosen the method.
fn marker(kernel: &mut Kernel, (message, note): &(String, String)) -> Ident {
    let (marker, message, note) = (kernel.name("marker"), escaped(message), escaped(note));
    let (reason, bound) = (format_ident!("__Reason_{marker}"), format_ident!("__Allowed_{marker}"));
    kernel.before_borrows.extend(code! {
        enum #reason {}
        #[diagnostic::on_unimplemented(message = #message, label = "shared by every thread of the loop", note = #note)]
        trait #bound { fn never() -> !; }
        impl __batch::Changeable for #reason where for<'__a> &'__a Self: #bound {
            fn never() -> ! { <&Self as #bound>::never() }
        }
    });
    kernel.entry.extend(code!(let #marker = __batch::PhantomData;));
    kernel.leave.extend(code!(let _: __batch::PhantomData<#reason> = #marker;));
    marker
}
