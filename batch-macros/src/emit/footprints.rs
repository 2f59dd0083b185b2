//! Arrays with affine accesses: each footprint, for the proof, and what the compiler may assume of it.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;

use super::Emitter;
use super::bounds::{Guesses, constant};
use crate::nest::form::{Bounds, Form};
use crate::nest::polynomial::Polynomial;
use crate::plan::arrays::{Access, Array, Ownership};
use crate::plan::proofs::List;
use crate::syntax::code;

/// The footprints of one array, written out.
struct Footprints {
    group: usize,
    counters: usize,
    most_steps: usize,
    guesses: Guesses,
    accesses: Vec<TokenStream>,
    literals: Vec<TokenStream>,
    step_axes: Vec<usize>,
}

impl Footprints {
    fn strides(&self, form: &Form) -> Vec<Polynomial> {
        (0..self.counters)
            .map(|axis| form.strides.get(&(self.group, axis)).cloned().unwrap_or_default())
            .collect()
    }

    fn add(&mut self, site: &Access) {
        let (mut forms, mut steps) = (Vec::new(), Vec::new());
        for (axis, form) in site.forms.iter().enumerate() {
            let (strides, offsets) = (self.strides(form), form.offsets());
            let width = |(low, high): (i64, i64)| high.checked_sub(low)?.checked_add(1);
            let window = match offsets.literal() {
                Some(ends) => [Some(ends.0), width(ends)],
                None => [None, form.spans.is_empty().then_some(1)],
            };
            self.literals.extend(strides.iter().map(Polynomial::literal).chain(window).map(constant));
            let offsets = self.guesses.bounds(&offsets);
            let strides = strides.iter().map(|stride| self.guesses.polynomial(stride));
            forms.push(code!(__batch::form([#(#strides),*], #offsets)));
            for step in &form.steps {
                let (stride, values) =
                    (self.guesses.polynomial(&step.stride), self.guesses.bounds(&step.bounds));
                steps.push((axis, code!(__batch::step(#axis, #stride, #values))));
            }
        }
        steps.resize(self.most_steps, (0, code!(__batch::step(0, 0, __batch::Bounds::point(0)))));
        self.step_axes.extend(steps.iter().map(|(axis, _)| *axis));
        let (writes, steps) = (site.writes, steps.iter().map(|(_, step)| step));
        self.accesses.push(code!(__batch::access(#writes, [#(#forms),*], [#(#steps),*])));
    }
}

impl Emitter<'_> {
    pub(super) fn footprints(
        &mut self,
        array: &Array,
        list: &List,
        cells: TokenStream,
        group: usize,
        footprints: &[usize],
        numbers: &[usize],
    ) {
        let (name, view) = (&array.name, self.kernel.name(&array.name));
        let models: Vec<&Access> = footprints.iter().map(|&at| &array.accesses[at]).collect();
        let (digits, fields) = match &array.ownership {
            Ownership::Footprints { digits, fields, .. } => (digits.as_ref(), fields.as_ref()),
            _ => (None, None),
        };
        let step_count = |site: &&Access| site.forms.iter().map(|form| form.steps.len()).sum::<usize>();
        let mut written = Footprints {
            group,
            counters: digits
                .map_or(self.plan.nest.header.groups[group].rank, |digits| digits.radices().len() + 1),
            most_steps: models.iter().map(step_count).max().unwrap_or(0),
            guesses: Guesses::default(),
            accesses: Vec::new(),
            literals: Vec::new(),
            step_axes: Vec::new(),
        };
        for (number, site) in models.iter().enumerate() {
            written.add(site);
            let is_checked =
                |(site, &of): (&Access, &usize)| of == number && list.find(site.occurrence.id).is_none();
            if fields.is_some() || !array.accesses.iter().zip(numbers).any(is_checked) {
                continue;
            }
            let strides = site.forms.iter().flat_map(|form| written.strides(form));
            let steps = site.forms.iter().flat_map(|form| &form.steps).map(|step| step.stride.clone());
            self.confirm_strides(&view, number, strides.collect(), steps.collect());
        }
        let cut = digits.map(|digits| {
            let shift = written.guesses.polynomial(&digits.shift);
            let radices = digits.radices().into_iter().map(|radix| written.guesses.polynomial(&radix));
            code!(.cut_into(__batch::digits(#shift, [#(#radices,)* 0])))
        });
        let Footprints { most_steps, guesses, accesses, literals, step_axes, .. } = written;
        self.evaluate_atoms(array, guesses);

        let is_free =
            |form: &Form| form.strides.is_empty() && form.steps.is_empty() && form.offsets() == Bounds::Any;
        let free_axes =
            (0..models[0].forms.len()).map(|axis| models.iter().all(|site| is_free(&site.forms[axis])));
        let may_rest = array
            .accesses
            .iter()
            .all(|site| !site.writes || self.body.place(site.occurrence.id).guard.is_conditional);
        let (known, writes) =
            (format_ident!("__Literals_{view}"), models.iter().filter(|site| site.writes).count());
        let listed = list.as_type();
        let has_digits = digits.map(|_| {
            code!(
                const HAS_DIGITS: __batch::bool = true;
            )
        });
        let shared = fields.map(|fields| models.iter().filter(|site| fields.is_shared(site)).count());
        let shared = shared.map(|count| code!(const SHARED: __batch::usize = #count;));
        let only_updates = array.is_only_updated.then(|| {
            code!(
                const ONLY_UPDATES: __batch::bool = true;
            )
        });
        let mutable = fields.map(|_| code!(mut));
        self.kernel.borrows.extend(code! {
            enum #known {}
            impl __batch::Literals for #known {
                const NAME: &'static __batch::str = #name;
                const WRITES: __batch::usize = #writes;
                const MAY_REST: __batch::bool = #may_rest;
                #shared
                #has_digits
                #only_updates
                const FORMS: &'static [__batch::i64] = &[#(#literals),*];
                const STEP_AXES: &'static [__batch::usize] = &[#(#step_axes),*];
                const FREE_AXES: &'static [__batch::bool] = &[#(#free_axes),*];
                type Accesses = #listed;
            }
            let #mutable #view = __batch::footprints::<#group, #known, _, _, _, _, _>(#cells, [#(#accesses),*]) #cut;
        });
        match fields {
            Some(fields) => self.lend_fields(array, &view, fields),
            None => self.lend_whole(&view, code!(#view)),
        }
        for (site, &number) in array.accesses.iter().zip(numbers) {
            let is_mutable = site.writes || (number < writes && site.may_change(self.body));
            let path =
                list.find(site.occurrence.id).map_or_else(|| code!(__batch::Unlisted), |(path, _)| path);
            let steps = step_values(site, most_steps);
            if self.answered_by_view(site, &view, code!(::<#number, _>), code!(#steps, __point)) {
                continue;
            } else if let Some(fields) = fields {
                self.field(site, &view, fields, is_mutable, (number, path, steps));
                continue;
            }
            self.through_call(
                site,
                &view,
                is_mutable,
                code!(::<#number, #path, _, _, _>),
                code!(#steps, __point),
            );
        }
    }

    /// Shows the compiler that the strides of a footprint are the body's own variables.
    fn confirm_strides(
        &mut self,
        view: &Ident,
        access: usize,
        counters: Vec<Polynomial>,
        steps: Vec<Polynomial>,
    ) {
        // The runtime knows a counter's stride already where it is a literal.
        let is_known = |at: usize, stride: &Polynomial| at < counters.len() && stride.literal().is_some();
        for (at, stride) in
            counters.iter().chain(&steps).enumerate().filter(|(at, stride)| !is_known(*at, stride))
        {
            if let Some(in_body) = self.in_body(stride) {
                self.kernel.prologue.extend(code!(#view.confirm_stride::<#access>(#at, #in_body);));
            }
        }
    }
}

fn step_values(site: &Access, count: usize) -> TokenStream {
    let values = site.forms.iter().flat_map(|form| &form.steps).map(|step| {
        let (value, from) = (&step.value, step.from.iter());
        code!(__batch::Atom::value(&(#value)) #(.wrapping_sub(__batch::Atom::value(&(#from))))*)
    });
    let padded = values.chain(std::iter::repeat(code!(0))).take(count);
    code!([#(#padded),*])
}
