//! Arrays of which an iteration owns only some fields.
//!
//! ```text
//! before the loop:    fields(&mut p_, |element, parts| parts.written(&mut element.vel).shared(&element.pos))
//! p[i].vel            (*p_.get_mut::<0, .., Second<Here>>([], i, [], point, |element| &mut element.vel))
//! p[j].pos            (*p_.shared::<Here>([], j, |element| &element.pos))
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::kernel::placed;
use crate::plan::arrays::{Access, Array};
use crate::plan::fields::{Field, Fields};
use crate::scan::Use;
use crate::syntax::{code, on_behalf_of, parenthesised};

impl Emitter<'_> {
    /// Passes the footprints in `view` with the layout of the fields, and rewrites the reads of shared ones.
    pub(super) fn lend_fields(&mut self, array: &Array, view: &Ident, fields: &Fields) {
        let mut holders = Vec::new();
        for Field { path, .. } in &fields.list {
            for holder in (0..path.len()).map(|len| &path[..len]) {
                if !holders.contains(&holder) {
                    holders.push(holder);
                }
            }
        }
        let holders = holders.iter().map(|path| code!(&(*__element) #(.#path)*));
        let borrows = fields.list.iter().map(|Field { path, is_written }| match is_written {
            true => code!(.written(&mut __element #(.#path)*)),
            false => code!(.shared(&__element #(.#path)*)),
        });
        let split = code!(|__element, __parts| {
            #(#[allow(unused_variables)] let (__parts, _) = __batch::holder(#holders).__batch_enter(__parts);)*
            #[allow(unreachable_code)]
            let __parts = __parts #(#borrows)*;
            __parts
        });
        let lent = self
            .kernel
            .argument(quote_spanned!(on_behalf_of(array.span)=> __batch::fields(&mut #view, #split)));
        self.kernel.entry.extend(code!(let mut #view = #lent;));
        for site in &fields.shared {
            let (which, reach) = field_of(site, fields, code!(&));
            let (view, (outer, last)) =
                (placed(view, array.span), site.values.split_at(site.values.len() - 1));
            let call =
                quote_spanned!(site.span=> *#view.shared::<#which, _>([#(#outer),*], #(#last)*, #reach));
            self.rewrite_field(site, fields, parenthesised(call, site.span));
        }
    }

    /// An access with a footprint, given the generic arguments that name that, and the values of its steps.
    pub(super) fn owned_field(
        &mut self,
        site: &Access,
        view: &Ident,
        fields: &Fields,
        writes: bool,
        (footprint, steps): (TokenStream, TokenStream),
    ) {
        let (which, reach) = field_of(site, fields, if writes { code!(&mut) } else { code!(&) });
        let call = self.through_call(
            site,
            view,
            writes,
            code!(::<#footprint, #which, _, _>),
            code!(#steps, __point, #reach),
        );
        self.rewrite_field(site, fields, call);
    }

    fn rewrite_field(&mut self, site: &Access, fields: &Fields, field: TokenStream) {
        let id = site.occurrence.id;
        let rest = &self.body.place(id).steps[site.end + fields.list[fields.numbers[&id]].path.len()..];
        self.kernel.rewrites.insert(id, Use::extend(field, rest));
    }
}

/// The place of an access's field in the layout, and a closure that borrows it from a whole element.
fn field_of(site: &Access, fields: &Fields, borrow: TokenStream) -> (TokenStream, TokenStream) {
    let number = fields.numbers[&site.occurrence.id];
    let (later, path) = (&fields.list[number + 1..], &fields.list[number].path);
    let which = later.iter().fold(code!(__batch::Here), |rest, _| code!(__batch::Second<#rest>));
    (which, code!(|__element| #borrow __element #(.#path)*))
}
