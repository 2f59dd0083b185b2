//! Elements such as `levels[k - 1]` that are borrowed before the loop, and that a guard may keep the body from.
//!
//! Such an element is an `Option`. If it is absent, the arrays in it are empty, and reading a field of it panics.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

use super::Emitter;
use super::arrays::root_cells;
use super::checked::{checked_index, found_in};
use crate::nest::{Element, Preamble};
use crate::scan::{Guard, Use};
use crate::syntax::{bare, code, idents, on_behalf_of};

fn is_inside(place: &TokenStream, name: &Ident) -> bool {
    idents(place).first() == Some(name)
}

impl Emitter<'_> {
    pub(super) fn prefix(&mut self, element: &Element) -> TokenStream {
        let Element { name, array, index, span, .. } = element;
        let at = |index: &dyn ToTokens| quote_spanned!(*span=> #array[#index]);
        if !self.may_be_absent(element) {
            let place = at(&self.confirmed(index, index.to_token_stream()));
            let element = self.outside.invariant(code!(&mut #place));
            return code!(let #name = #element;);
        }
        let (key, place) = (self.outside.invariant(bare(index)), at(&self.confirmed(index, code!(__key))));
        let key = self.checked_under(&element.guards, key);
        let key = self.if_reached(self.guards_to_ask(element), found_in(array, key));
        let parts = self.parts_of(name);
        code! {
            let #name = match #key { __batch::Some(__key) => __batch::Some(&mut #place), __batch::None => __batch::None };
            #parts
        }
    }

    pub(super) fn apart(&mut self, element: &Element, others: &Ident, array_name: &str) -> TokenStream {
        let (name, span) = (&element.name, on_behalf_of(self.body.source(&element.index).span()));
        let (array, mut index) =
            (self.outside.invariant(&element.array), self.outside.invariant(bare(&element.index)));
        let (mut function, mut parts) = (quote_spanned!(span=> __batch::apart), TokenStream::new());
        if self.may_be_absent(element) {
            index = self.checked_under(&element.guards, index);
            index = self.if_reached(self.guards_to_ask(element), index);
            let key = self.confirmed(&element.index, code!(__key));
            index = code!(#index.map(|__key| #key));
            (function, parts) = (quote_spanned!(span=> __batch::apart_if_any), self.parts_of(name));
        } else {
            index = self.confirmed(&element.index, index);
        }
        let split = quote_spanned!(span=> #function(#array_name, #index, &mut __batch::whole(#array.__batch_indexed())[..]));
        code!(let (#name, #others) = #split; let #others = &#others; #parts)
    }

    /// An index that the body evaluates under one of these guards, in checked form.
    pub(super) fn checked_under(&mut self, guards: &[Guard], index: TokenStream) -> TokenStream {
        checked_index(index, || self.provided(guards.iter().copied(), None))
    }

    /// A checked value as an `Option`, which is `None` if the body gets to none of these places.
    pub(super) fn if_reached(&mut self, guards: &[Guard], value: TokenStream) -> TokenStream {
        let provided = self.provided(guards.iter().copied(), None);
        code!(__batch::attempt(|| { #provided __batch::Some(#value) }))
    }

    /// An element that exists is borrowed whatever its guards say. They are asked to keep a helper from being called.
    fn guards_to_ask<'e>(&self, element: &'e Element) -> &'e [Guard] {
        if self.plan.nest.algebra.calls_helper(&element.index.to_token_stream()) {
            &element.guards
        } else {
            &[]
        }
    }

    /// Whether it is guarded, and all that the loop takes from it has a stand-in.
    fn may_be_absent(&self, element: &Element) -> bool {
        let (plan, is_inside) = (self.plan, |place| is_inside(place, &element.name));
        let goes_on = |step: &'_ Preamble| match step {
            Preamble::Prefix(inner) | Preamble::Apart { element: inner, .. } => {
                self::is_inside(&inner.array, &element.name)
            }
            _ => false,
        };
        !element.guards.is_empty()
            && !plan.nest.preamble.iter().any(goes_on)
            && !plan.accumulated.iter().any(|array| is_inside(&array.place))
    }

    /// Borrows each array and field that the loop takes from an element that may be absent.
    fn parts_of(&mut self, name: &Ident) -> TokenStream {
        let (mut parts, mut values) = (Vec::new(), Vec::new());
        for array in self.plan.arrays.iter().filter(|array| is_inside(&array.place, name)) {
            let part = self.kernel.name("part");
            self.outside.optional.insert(array.accesses[0].occurrence.id, part.clone());
            parts.push(part);
            values.push(root_cells(array));
        }
        for read in self.plan.reads.iter().filter(|read| is_inside(&read.place, name)) {
            let (part, place) = (self.kernel.name("part"), &read.place);
            for each in &read.occurrences {
                let steps = &self.body.place(each.id).steps[each.taken..];
                self.outside.rewrites.insert(each.id, Use::extend(code!((*#part.unwrap())), steps));
                self.outside.optional.insert(each.id, part.clone());
            }
            parts.push(part);
            values.push(code!(&#place));
        }
        let absent = parts.iter().map(|_| code!(__batch::None));
        code! {
            let (#(#parts,)*) = match #name {
                __batch::Some(#name) => (#(__batch::Some(#values),)*),
                __batch::None => (#(#absent,)*),
            };
        }
    }
}
