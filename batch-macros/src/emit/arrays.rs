//! Written arrays: the argument that each becomes, and its accesses.
//!
//! ```text
//! y[i * w + j]      blocks, segments:   y_[y_window_.index(i * w + j)]
//! a[j][i]           lattice:            (*a_.get_mut::<0, _, _>([j], i, []))
//! y[table[i]]       scatter:            (*y_.get_mut([], table[i]))
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Emitter;
use super::bounds::{Arithmetic, constant};
use super::kernel::placed;
use crate::analyze::arrays::{Array, Ownership, Site};
use crate::analyze::form::{Bounds, Form};
use crate::analyze::polynomial::Polynomial;
use crate::scan::{Access, Body, Use};
use crate::syntax::{code, on_behalf_of, parenthesised};

impl Emitter<'_> {
    pub(super) fn array(&mut self, array: &Array) {
        let Array { place, span, ranks, .. } = array;
        let root = quote_spanned!(on_behalf_of(*span)=> __batch::cells(#place.__batch_indexed()));
        let cells = ranks[1..].iter().fold(
            root,
            |rows, rank| quote_spanned!(on_behalf_of(*span)=> __batch::inside::<#rank, _>(#rows)),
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
        self.kernel.entry.extend(code!(let (#part, #window) = #view.open();));
        array.sites.iter().for_each(|site| self.through_window(site, &part, &window));
    }

    pub(super) fn through_window(&mut self, site: &Site, part: &Ident, window: &Ident) {
        let (part, key) = (placed(part, self.body.place(site.id).root.span()), &site.values[0]);
        // The user's span makes a panic name the line of the access.
        self.rewrite_site(site, quote_spanned!(site.span=> #part[#window.index(#key)]));
    }

    pub(super) fn rewrite_site(&mut self, site: &Site, element: TokenStream) {
        self.kernel
            .rewrites
            .insert(site.id, Use::extend(element, &self.body.place(site.id).steps[site.end..]));
    }

    fn lattice(
        &mut self,
        array: &Array,
        cells: TokenStream,
        group: usize,
        footprints: &[usize],
        numbers: &[usize],
    ) {
        let counters = (0..self.analysis.header.groups[group].rank).map(|axis| (group, axis));
        let stride = |form: &Form, counter| form.strides.get(&counter).cloned().unwrap_or_default();
        let step_count = |site: &Site| site.forms.iter().map(|form| form.steps.len()).sum::<usize>();
        let most_steps = array.sites.iter().map(step_count).max().unwrap_or(0);

        let mut arithmetic = Arithmetic::default();
        let (mut accesses, mut literals, mut step_axes) = (Vec::new(), Vec::new(), Vec::new());
        for site in footprints.iter().map(|&at| &array.sites[at]) {
            let (mut forms, mut steps) = (Vec::new(), Vec::new());
            for (axis, form) in site.forms.iter().enumerate() {
                let strides: Vec<_> = counters.clone().map(|counter| stride(form, counter)).collect();
                let window = form
                    .offsets()
                    .literal()
                    .and_then(|(low, high)| Some((low, high.checked_sub(low)?.checked_add(1)?)));
                literals.extend(
                    strides
                        .iter()
                        .map(Polynomial::literal)
                        .chain(<[_; 2]>::from(window.unzip()))
                        .map(constant),
                );
                let offsets = arithmetic.bounds(&form.offsets());
                let strides = strides.iter().map(|stride| arithmetic.polynomial(stride));
                forms.push(code!(__batch::form([#(#strides),*], #offsets)));
                for step in &form.steps {
                    let (stride, values) =
                        (arithmetic.polynomial(&step.stride), arithmetic.bounds(&step.bounds));
                    steps.push((axis, code!(__batch::step(#axis, #stride, #values))));
                }
            }
            steps.resize(most_steps, (0, code!(__batch::step(0, 0, __batch::Bounds::point(0)))));
            step_axes.extend(steps.iter().map(|(axis, _)| *axis));
            let (writes, steps) = (site.writes, steps.iter().map(|(_, step)| step));
            accesses.push(code!(__batch::access(#writes, [#(#forms),*], [#(#steps),*])));
        }
        self.evaluate_atoms(arithmetic);

        let (name, lattice) = (&array.name, self.kernel.name(&array.name));
        let (known, writes) = (
            format_ident!("__Literals_{lattice}"),
            footprints.iter().filter(|&&at| array.sites[at].writes).count(),
        );
        self.kernel.borrows.extend(code! {
            enum #known {}
            impl __batch::Literals for #known {
                const NAME: &'static __batch::str = #name;
                const WRITES: __batch::usize = #writes;
                const FORMS: &'static [__batch::i64] = &[#(#literals),*];
                const STEP_AXES: &'static [__batch::usize] = &[#(#step_axes),*];
            }
            let mut #lattice = __batch::lattice::<#group, #known, _, _, _, _, _>(#cells, [#(#accesses),*]);
        });
        self.lend_whole(&lattice);
        for (site, &number) in array.sites.iter().zip(numbers) {
            let mut steps: Vec<_> = site
                .forms
                .iter()
                .flat_map(|form| &form.steps)
                .map(|step| {
                    let (value, from) = (&step.value, step.from.iter());
                    code!(__batch::Atom::value(&(#value)) #(.wrapping_sub(__batch::Atom::value(&(#from))))*)
                })
                .collect();
            steps.resize(most_steps, code!(0));
            let may_write = number < writes
                && matches!(self.body.place(site.id).access, Access::Receiver(call) if self.body.call(call).may_mutate());
            self.through_call(
                site,
                &lattice,
                site.writes || may_write,
                code!(::<#number, _, _>),
                code!([#(#steps),*]),
            );
        }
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
    fn lend_whole(&mut self, name: &Ident) {
        let view = self.kernel.argument(code!(&mut #name));
        self.kernel.entry.extend(code!(let #name = #view;));
    }

    fn through_call(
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
