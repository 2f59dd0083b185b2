//! The arguments that every iteration shares.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::kernel::{dereferenced, placed, shown_at};
use super::order::typed_only;
use super::proofs::{path_to, through_proof};
use crate::nest::levels::{Brackets, levels};
use crate::nest::places::Occurrence;
use crate::plan::arrays::Ownership;
use crate::plan::reads::Read;
use crate::scan::{Mode, Use};
use crate::syntax::calls::is_harmless;
use crate::syntax::methods::Role;
use crate::syntax::{code, on_behalf_of, parenthesised};

impl Emitter<'_> {
    pub(super) fn reads(&mut self) {
        // The same tokens for each argument of one place, so that rustc reports it once.
        let mut shared: Vec<TokenStream> = Vec::new();
        let has_segments =
            self.plan.arrays.iter().any(|array| matches!(array.ownership, Ownership::Segments(_)));
        for (read, list) in self.plan.reads.iter().zip(&self.plan.proofs.of_reads) {
            let plan = self.plan;
            let value = match read.same_as.map(|first| (first, &plan.reads[first])) {
                // A generic function has another type at each use, and a sharer takes only one.
                Some((_, first)) if !first.is_indexed && !read.is_indexed => self.share(read, first.span),
                Some((first, _)) => shared[first].clone(),
                None => self.share(read, read.span),
            };
            shared.push(value.clone());
            if has_segments {
                self.share_with_segments(read, &value);
            }
            let mut value = match (read.is_indexed, read.has_axes) {
                (false, _) => value,
                (true, true) => code!((&&#value).__batch_elements()),
                (true, false) => code!((&&&#value).__batch_elements()),
            };
            if !list.entries.is_empty() {
                let (accesses, rows) = (list.as_type(), list.further_levels());
                value.extend(code!(.__batch_accesses::<#accesses>() #rows));
            }
            let modes = || read.occurrences.iter().map(|each: &Occurrence| self.body.place(each.id).mode);
            let is_called_on = modes().any(|mode| matches!(mode, Mode::Receiver(_)));
            let remark = match read.is_indexed {
                true if is_called_on => "shared unless named in mutate",
                false if is_called_on || modes().any(|mode| mode == Mode::Passed) => {
                    "shared unless named in ordered"
                }
                _ => "shared by all threads",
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
            // rustc reports the same error at the same place once, and any of these calls may need `&mut`.
            let body = self.body;
            let may_change = |place: &Use| match place.mode {
                Mode::Receiver(call) if !read.is_indexed => {
                    let method = body.call(call).name();
                    !(is_harmless(&method) || Role::OnlyReads.has(&method))
                }
                _ => false,
            };
            let mut places = read.occurrences.iter().map(|each| self.body.place(each.id));
            let first_change = places.find(|place| may_change(place)).map(|place| place.root.span());
            let mut row_major = None;
            for each in &read.occurrences {
                let place = self.body.place(each.id);
                let span = first_change.filter(|_| may_change(place)).unwrap_or(place.root.span());
                let mut taken = each.taken;
                let is_forced = !read.pointers.is_empty() || self.outside.optional.contains_key(&each.id);
                if read.is_indexed && !is_forced && list.find(each.id).is_none() {
                    self.kernel.unproved.push((*each, name.clone()));
                }
                let name = shown_at(&name, span);
                let value = match is_forced {
                    false => quote_spanned!(on_behalf_of(span)=> *#name),
                    true => quote_spanned!(on_behalf_of(span)=> *__batch::Forced(#name).__batch_force()),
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

    /// Has the closures that find boundaries capture what the kernel does, and no pointer on the way to it.
    fn share_with_segments(&mut self, read: &Read, shared: &TokenStream) {
        if !read.pointers.is_empty() || self.outside.optional.contains_key(&read.occurrences[0].id) {
            return;
        }
        let name = self.kernel.name("shared");
        self.kernel.borrows.extend(code!(let #name = #shared.get(); let _ = #name;));
        for each in &read.occurrences {
            let place = self.body.place(each.id);
            let value = Use::extend(dereferenced(&name, place.root.span()), &place.steps[each.taken..]);
            self.outside.shared.insert(each.id, value);
        }
    }

    fn share(&mut self, read: &Read, span: Span) -> TokenStream {
        let ordering = self.ordering(self.body.place(read.occurrences[0].id));
        let (function, place) = (placed(&self.kernel.sharer(&read.name, ordering, span), span), &read.place);
        let mut reference = quote_spanned!(span=> &#place);
        if let Some(part) = self.outside.optional.get(&read.occurrences[0].id) {
            let (held, name) = (self.kernel.name("reference"), &read.name);
            self.kernel
                .borrows
                .extend(quote_spanned!(on_behalf_of(span)=> let #held = __batch::on_demand(#name, #part);));
            reference = code!(&#held);
        } else if !read.pointers.is_empty() {
            let (kind, held, pointers) =
                (self.kernel.name("pointers"), self.kernel.name("reference"), &read.pointers);
            let of_each = code!(__batch::No #(.or(__batch::TypeOf::of(&#pointers).__batch_peel().__batch_peel().__batch_is_lazy()))*);
            let probe = typed_only(code!(#kind.is(#of_each);));
            let questions = self.kernel.questions.as_mut().unwrap_or(&mut self.kernel.borrows);
            questions
                .extend(quote_spanned!(on_behalf_of(span)=> let #kind = __batch::Inferred::OPEN; #probe));
            self.kernel
                .borrows
                .extend(quote_spanned!(on_behalf_of(span)=> let #held = #kind.defer(|| #reference);));
            reference = quote_spanned!(on_behalf_of(span)=> #held.place());
        }
        let reference = self.followed(read, reference);
        quote_spanned!(on_behalf_of(span)=> #function(#reference))
    }
}
