//! Written arrays: the argument that each becomes, and its accesses.
//!
//! ```text
//! y[i * w + j]      blocks, segments:   y_[y_block_.index(i * w + j)]
//! a[j][i]           footprints:         (*a_.get_mut::<0, Unlisted, ..>([j], i, [], point))
//! y[table[i]]       scatter:            (*y_.get_mut([], table[i]))
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::Emitter;
use super::bounds::{Guesses, constant};
use super::kernel::placed;
use super::proofs::{path_to, through_proof};
use crate::nest::form::Bounds;
use crate::nest::levels::levels;
use crate::nest::places::Occurrence;
use crate::nest::polynomial::Polynomial;
use crate::plan::arrays::{Access, Array, Ownership};
use crate::plan::proofs::List;
use crate::scan::{Body, Mode, Use};
use crate::syntax::{code, on_behalf_of, parenthesised};

/// Borrows the elements of an array's first level.
pub fn root_cells(Array { place, span, ranks, .. }: &Array) -> TokenStream {
    let cells = Ident::new(if ranks[0] == 2 { "cells_by_pairs" } else { "cells" }, on_behalf_of(*span));
    quote_spanned!(on_behalf_of(*span)=> __batch::#cells(#place.__batch_indexed()))
}

impl Emitter<'_> {
    pub(super) fn array(&mut self, array: &Array, list: &List) {
        let Array { span, ranks, .. } = array;
        let root =
            match array.accesses.first().and_then(|site| self.outside.optional.get(&site.occurrence.id)) {
                Some(part) => {
                    let rank = ranks[0];
                    quote_spanned!(on_behalf_of(*span)=> __batch::Perhaps(#part).__batch_or_empty(#rank))
                }
                None => self.adapted_cells(array).unwrap_or_else(|| root_cells(array)),
            };
        let cells = ranks[1..].iter().fold(
            root,
            |rows, rank| quote_spanned!(on_behalf_of(*span)=> __batch::inside::<#rank, _, _, _>(#rows)),
        );
        match &array.ownership {
            Ownership::Blocks { group, stride, offsets } => {
                self.blocks(array, list, cells, *group, (stride, offsets))
            }
            Ownership::Segments(segments) => self.segments(array, cells, segments),
            Ownership::Footprints { group, footprints, numbers, .. } => {
                self.footprints(array, list, cells, *group, footprints, numbers)
            }
            Ownership::Scatter => self.scatter(array, cells),
        }
    }

    fn blocks(
        &mut self,
        array: &Array,
        list: &List,
        cells: TokenStream,
        group: usize,
        (stride, offsets): (&Polynomial, &Bounds),
    ) {
        let (mut guesses, name) = (Guesses::default(), &array.name);
        let (first, last) = offsets.literal().unzip();
        let literals = [stride.literal(), first, last].map(constant);
        let (stride, offsets) = (guesses.polynomial(stride), guesses.bounds(offsets));
        self.evaluate_atoms(array, guesses);
        let (accesses, rows) = (list.as_type(), list.further_levels());
        let view = self.kernel.argument(code!(__batch::blocks::<#group, #(#literals,)* #accesses, _>(#name, #cells, #stride, #offsets) #rows));
        let (part, block) = (self.kernel.name(name), self.kernel.name(&format!("{name} block")));
        let open = match list.rows.first().map(|&row| path_to(row)) {
            Some(row) => code!(__batch_open_rows::<#row, _>(__point)),
            None => code!(open()),
        };
        self.kernel.entry.extend(code!(let (#part, #block) = #view.#open;));
        for site in &array.accesses {
            let Occurrence { id, .. } = site.occurrence;
            let Some((path, count)) = list.find(id).filter(|_| site.answered_call(self.body).is_none())
            else {
                self.through_window(site, &part, &block);
                continue;
            };
            let (part, key) = (placed(&part, self.body.place(id).root.span()), &site.values[0]);
            let point = code!(__point);
            let element = quote_spanned!(site.span=> #part[#block.listed::<#path, _, _>(#key, #point)]);
            match levels(self.body, self.plan.nest.header, site.occurrence).get(1).filter(|_| count > 1) {
                Some(level) => {
                    let element = through_proof(
                        self.frozen(site, element),
                        level,
                        || code!(#block.in_row::<#path, _>(__point)),
                    );
                    self.kernel
                        .rewrites
                        .insert(id, Use::extend(element, &self.body.place(id).steps[level.end..]));
                }
                None => self.rewrite_site(site, element),
            }
        }
    }

    pub(super) fn through_window(&mut self, site: &Access, part: &Ident, window: &Ident) {
        if self.answered_in_window(site, part, window) {
            return;
        }
        let (part, key) = (placed(part, self.body.place(site.occurrence.id).root.span()), &site.values[0]);
        // The user's span makes a panic name the line of the access.
        self.rewrite_site(site, quote_spanned!(site.span=> #part[#window.index(#key)]));
    }

    /// An element as the body may use it: only to read, if it is a row that was measured before the loop.
    fn frozen(&self, site: &Access, element: TokenStream) -> TokenStream {
        match self.plan.nest.algebra.written.frozen.contains(&site.occurrence.id) {
            true => parenthesised(quote_spanned!(on_behalf_of(site.span)=> *&#element), site.span),
            false => element,
        }
    }

    pub(super) fn rewrite_site(&mut self, site: &Access, element: TokenStream) {
        let element = self.frozen(site, element);
        self.kernel.rewrites.insert(
            site.occurrence.id,
            Use::extend(element, &self.body.place(site.occurrence.id).steps[site.end..]),
        );
    }

    /// Passes a variable, and gives its view the same name.
    pub(super) fn lend_whole(&mut self, name: &Ident, value: TokenStream) {
        let view = self.kernel.argument(value);
        self.kernel.entry.extend(code!(let mut #name = #view;));
    }

    /// Rewrites an access as a call of its view. Returns the place that the call leads to.
    pub(super) fn through_call(
        &mut self,
        site: &Access,
        view: &Ident,
        writes: bool,
        generics: TokenStream,
        steps: TokenStream,
    ) -> TokenStream {
        let place = self.body.place(site.occurrence.id);
        let (view, method) =
            (placed(view, place.root.span()), Ident::new(if writes { "get_mut" } else { "get" }, site.span));
        let (outer, last) = site.values.split_at(site.values.len() - 1);
        let call = quote_spanned!(site.span=> *#view.#method #generics([#(#outer),*], #(#last)*, #steps));
        let call = parenthesised(call, site.span);
        self.rewrite_site(site, call.clone());

        // For types that are not primitive, `a[i] += a[k]` would borrow the view twice.
        if let Mode::Assigned(id) = place.mode
            && let assignment = self.body.assignment(id)
            && let Some(op) = assignment.op
            && (assignment.first_mark..site.occurrence.id)
                .any(|inner| self.plan.nest.algebra.written.uses.contains(&inner))
        {
            let (target, value, term) =
                (Body::token(site.occurrence.id), crate::syntax::bare(&assignment.value), code!(__term));
            let update = quote!(#target #op #term);
            self.kernel.rewrites.insert(id, code!(match (#value,) { (#term,) => #update }));
        }
        call
    }
}
