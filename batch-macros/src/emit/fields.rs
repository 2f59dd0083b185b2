//! Arrays of which an iteration owns only some fields.
//!
//! ```text
//! before the loop:    fields(&mut p_, |element, parts| parts.written(&mut element.vel).shared(&element.pos))
//! p[i].vel            (*p_.get_mut::<0, .., Second<Here>>([], i, [], point, |element| &mut element.vel))
//! p[j].pos            (*p_.shared::<1, Here>([], j, [], point, |element| &element.pos))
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
    /// Passes the footprints in `view` with the layout of the fields.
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
    }

    /// Rewrites an access, given the number of its footprint, its path among the proofs, and the values of its steps.
    pub(super) fn field(
        &mut self,
        site: &Access,
        view: &Ident,
        fields: &Fields,
        is_mutable: bool,
        (footprint, proof, steps): (usize, TokenStream, TokenStream),
    ) {
        let (id, number) = (site.occurrence.id, fields.numbers[&site.occurrence.id]);
        let Field { path, is_written } = &fields.list[number];
        let which = fields.list[number + 1..]
            .iter()
            .fold(code!(__batch::Here), |rest, _| code!(__batch::Second<#rest>));
        let borrow = if is_mutable && *is_written { code!(&mut) } else { code!(&) };
        let arguments = code!(#steps, __point, |__element| #borrow __element #(.#path)*);
        let field = if *is_written {
            self.through_call(site, view, is_mutable, code!(::<#footprint, #proof, #which, _, _>), arguments)
        } else {
            let view = placed(view, self.body.place(id).root.span());
            let (outer, last) = site.values.split_at(site.values.len() - 1);
            let call = quote_spanned!(site.span=> *#view.shared::<#footprint, #which, _, _>([#(#outer),*], #(#last)*, #arguments));
            parenthesised(call, site.span)
        };
        self.kernel
            .rewrites
            .insert(id, Use::extend(field, &self.body.place(id).steps[site.end + path.len()..]));
    }
}
