//! Written arrays: the argument that each becomes, and its accesses.
//!
//! ```text
//! y[i * w + j]      blocks, segments:   y_[y_window_.index(i * w + j)]
//! a[j][i]           lattice:            (*a_.get_mut::<0, _, _>([j], i, []))
//! y[table[i]]       scatter:            (*y_.get_mut([], table[i]))
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::Emitter;
use super::bounds::{Arithmetic, constant};
use super::kernel::placed;
use crate::analyze::arrays::{Array, Ownership, Site};
use crate::analyze::form::Bounds;
use crate::analyze::polynomial::Polynomial;
use crate::scan::{Access, Body, Use};
use crate::syntax::{code, on_behalf_of, parenthesised};

impl Emitter<'_> {
    pub(super) fn array(&mut self, array: &Array) {
        let Array { place, span, ranks, .. } = array;
        let root = quote_spanned!(on_behalf_of(*span)=> __batch::cells(#place.__batch_indexed()));
        let cells = ranks[1..].iter().fold(
            root,
            |rows, rank| quote_spanned!(on_behalf_of(*span)=> __batch::inside::<#rank, _, _, _>(#rows)),
        );
        match &array.ownership {
            Ownership::Blocks { group, stride, offsets } => {
                self.blocks(array, cells, *group, stride, offsets)
            }
            Ownership::Segments(segments) => self.segments(array, cells, segments),
            Ownership::Lattice { group, footprints, numbers } => {
                self.lattice(array, cells, *group, footprints, numbers)
            }
            Ownership::Scatter => self.scatter(array, cells),
        }
    }

    fn blocks(
        &mut self,
        array: &Array,
        cells: TokenStream,
        group: usize,
        stride: &Polynomial,
        offsets: &Bounds,
    ) {
        let (mut arithmetic, name) = (Arithmetic::default(), &array.name);
        let (first, last) = offsets.literal().unzip();
        let literals = [stride.literal(), first, last].map(constant);
        let (stride, offsets) = (arithmetic.polynomial(stride), arithmetic.bounds(offsets));
        self.evaluate_atoms(arithmetic);
        let view = self
            .kernel
            .argument(code!(__batch::blocks::<#group, #(#literals,)* _>(#name, #cells, #stride, #offsets)));
        let (part, window) = (self.kernel.name(name), self.kernel.name(&format!("{name} window")));
        if array.sites.iter().any(|site| self.indexes_again(site.id, site.end)) {
            self.kernel.entry.extend(code!(#view.__batch_load_rows();));
        }
        self.kernel.entry.extend(code!(let (#part, #window) = #view.open();));
        array.sites.iter().for_each(|site| self.through_window(site, &part, &window));
    }

    pub(super) fn through_window(&mut self, site: &Site, part: &Ident, window: &Ident) {
        let (part, key) = (placed(part, self.body.place(site.id).root.span()), &site.values[0]);
        // The user's span makes a panic name the line of the access.
        self.rewrite_site(site, quote_spanned!(site.span=> #part[#window.index(#key)]));
    }

    pub(super) fn rewrite_site(&mut self, site: &Site, mut element: TokenStream) {
        if self.analysis.algebra.written.frozen.contains(&site.id) {
            element = parenthesised(quote_spanned!(on_behalf_of(site.span)=> *&#element), site.span);
        }
        self.kernel
            .rewrites
            .insert(site.id, Use::extend(element, &self.body.place(site.id).steps[site.end..]));
    }

    fn scatter(&mut self, array: &Array, cells: TokenStream) {
        let (name, rank, claims) =
            (&array.name, array.ranks.iter().sum::<usize>(), self.kernel.name(&array.name));
        self.kernel.borrows.extend(quote_spanned!(on_behalf_of(array.span)=> let mut #claims = __batch::scatter::<#rank, _>(#name, #cells);));
        self.lend_whole(&claims);
        for site in &array.sites {
            let may_write = matches!(self.body.place(site.id).access, Access::Receiver(call) if self.body.call(call).is_statement);
            self.through_call(site, &claims, site.writes || may_write, code!(), code!());
        }
    }

    /// Passes a variable by `&mut`, and gives its view the same name.
    pub(super) fn lend_whole(&mut self, name: &Ident) {
        let view = self.kernel.argument(code!(&mut #name));
        self.kernel.entry.extend(code!(let mut #name = #view;));
    }

    pub(super) fn through_call(
        &mut self,
        site: &Site,
        view: &Ident,
        writes: bool,
        generics: TokenStream,
        steps: TokenStream,
    ) {
        let place = self.body.place(site.id);
        let (view, method) =
            (placed(view, place.root.span()), Ident::new(if writes { "get_mut" } else { "get" }, site.span));
        let (outer, last) = site.values.split_at(site.values.len() - 1);
        let call = quote_spanned!(site.span=> *#view.#method #generics([#(#outer),*], #(#last)*, #steps));
        self.rewrite_site(site, parenthesised(call, site.span));

        // For types that are not primitive, `a[i] += a[k]` would borrow the view twice.
        if let Access::Assigned(id) = place.access
            && let assignment = self.body.assignment(id)
            && let Some(op) = assignment.op
            && (assignment.first_mark..site.id)
                .any(|inner| self.analysis.algebra.written.uses.contains(&inner))
        {
            let (target, value, term) =
                (Body::token(site.id), crate::syntax::bare(&assignment.value), code!(__term));
            let update = quote!(#target #op #term);
            self.kernel.rewrites.insert(id, code!(match (#value,) { (#term,) => #update }));
        }
    }
}
