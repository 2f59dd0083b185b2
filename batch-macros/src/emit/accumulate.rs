//! `accumulate`: closures that mirror the array, and bring a mirror or logs into it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::Expr;

use super::Emitter;
use super::kernel::{lists, member_of_list};
use super::reductions::fold;
use super::updates::{UpdateSite, any_element};
use crate::plan::accumulate::{Accumulated, Part};
use crate::scan::{Counted, Step, Use};
use crate::syntax::{code, integer_literal, on_behalf_of};

impl Emitter<'_> {
    pub(super) fn accumulated(&mut self, array: &Accumulated) {
        let Accumulated { name, place, span, tree, leaves } = array;
        let (held, tally) = (self.kernel.name(&format!("{name} held")), self.kernel.name(name));
        let updates = self.kernel.name(&format!("{name} updates"));
        let (mut reducers, mut logs, mut replays) = (Vec::new(), Vec::new(), Vec::new());
        for (number, leaf) in leaves.iter().enumerate() {
            let steps_of =
                |each: &crate::nest::places::Occurrence| &self.body.place(each.id).steps[each.taken..];
            let path = any_element(steps_of(&leaf.updates[0].0), *span);
            let terms = leaf.updates.iter().flat_map(|(_, update)| &update.terms);
            let accumulator = code!(__batch::Accumulator::within(#held, |__array| &#path));
            reducers.push((
                tally.clone(),
                self.outside.invariant(fold(accumulator, leaf.operation, terms, *span)),
            ));
            let (steps, reducer) = (steps_of(&leaf.updates[0].0), member_of_list(number));
            let depth = steps.iter().filter(|step| matches!(step, Step::Index(..))).count();
            logs.push(code!(__batch::log_of::<#depth, _>(&__reducers #reducer)));
            replays.push(replay(number, steps, *span));
            for (each, update) in &leaf.updates {
                let site =
                    UpdateSite { name, tally: &updates, tree, leaf: number, steps: steps_of(each), update };
                let rewritten = site.emit(self.body);
                self.kernel.rewrites.insert(update.assignment, rewritten);
            }
        }
        let (array, span) = (code!((*__array)), *span);
        let (weight, join) =
            (weigh(tree, array.clone(), span), join(tree, array.clone(), code!((*__mirror)), span));
        let [shape, mirror] =
            [true, false].map(|is_real| mirror(tree, array.clone(), is_real, "mirror", span));
        let places = leaves.iter().flat_map(|leaf| &leaf.updates).map(|(each, _)| self.body.place(each.id));
        let counts: Vec<Option<u32>> = places.map(|place| self.repeats(place)).collect();
        let count = counts.iter().fold(0u32, |sum, count| sum.saturating_add(count.unwrap_or(1)));
        let is_nested = counts.contains(&None);
        let reducers = lists(&reducers).1;
        self.kernel.borrows.extend(quote_spanned! {on_behalf_of(span)=>
            let #held = __batch::Summed(__batch::whole(#place.__batch_indexed())).__batch_level();
            let __reducers = #reducers;
            let #tally = __batch::Copies::new(
                #held,
                __reducers,
                (#count, #is_nested),
                |__array| #weight,
                |__array| #shape,
                |__array, __reducers| #mirror,
                |__reducers| (#(#logs,)*),
                |__array, __reducers, __mirror| { #join },
                |__array, __logs| { #(#replays)* },
            );
        });
        let opened = self.kernel.name(&format!("{name} opened"));
        self.kernel.entry.extend(code!(let mut #opened = #tally.open(); let #updates = &mut #opened;));
        self.kernel
            .leave
            .extend(code!(let __remainder = #opened.remainder(); #tally.close::<#is_nested>(__remainder);));
        let reducer = member_of_list(self.kernel.ordered.len());
        self.release(code!(__ordered #reducer.finish(#tally);));
        self.kernel.ordered.push((tally.clone(), code!(#tally)));
    }

    /// How often an iteration may come by a place, if the loops around it have literal bounds.
    fn repeats(&self, place: &Use) -> Option<u32> {
        let literal = |bound: &Expr| integer_literal(&syn::parse2(self.body.source(bound)).ok()?);
        self.body.loops_around(place.within).try_fold(
            place.is_transparent.then_some(1u32)?,
            |count, inner| {
                let Counted { start, end, inclusive, .. } = inner.counted.as_ref()?;
                let turns = literal(end)?.checked_sub(literal(start)?)?.checked_add(i64::from(*inclusive))?;
                count.checked_mul(turns.try_into().ok()?)
            },
        )
    }
}

/// The shape of a part of the user's array, or else identities in the shape of `model`. Fields become tuples.
fn mirror(part: &Part, model: TokenStream, is_real: bool, method: &str, span: Span) -> TokenStream {
    match part {
        Part::Indexed(inside) => {
            let element = mirror(inside, element_at(span), is_real, "mirror_row", span);
            let method = Ident::new(method, on_behalf_of(span));
            quote_spanned!(on_behalf_of(span)=> __batch::Level::#method(&#model, |__element| #element))
        }
        Part::Fields(fields) => {
            let members = fields.iter().enumerate().map(|(at, (member, inside))| {
                let position = syn::Index::from(at);
                let model = if is_real { code!(#model.#member) } else { code!(#model.#position) };
                mirror(inside, model, is_real, method, span)
            });
            code!((#(#members,)*))
        }
        Part::Leaf(number) if !is_real => {
            let reducer = member_of_list(*number);
            code!(__batch::Reducer::identity(&__reducers #reducer))
        }
        Part::Leaf(_) | Part::Unseen => code!(()),
    }
}

/// About how many bytes the mirror of a part has.
fn weigh(part: &Part, real: TokenStream, span: Span) -> TokenStream {
    match part {
        Part::Indexed(inside) => {
            let element = weigh(inside, element_at(span), span);
            quote_spanned!(on_behalf_of(span)=> __batch::Level::weigh(&#real, |__element| #element))
        }
        Part::Fields(fields) => {
            let each = fields.iter().map(|(member, inside)| weigh(inside, code!(#real.#member), span));
            code!(#(#each)+*)
        }
        Part::Leaf(_) => code!(__batch::size_of_val(&#real)),
        Part::Unseen => code!(0),
    }
}

fn join(part: &Part, real: TokenStream, private: TokenStream, span: Span) -> TokenStream {
    match part {
        Part::Indexed(inside) => {
            let element = join(inside, element_at(span), code!((*__partial)), span);
            quote_spanned!(on_behalf_of(span)=> __batch::Level::absorb(&mut #real, &mut #private, |__element, __partial| { #element });)
        }
        Part::Fields(fields) => {
            let positions = (0..).map(syn::Index::from);
            let each = fields.iter().zip(positions);
            each.map(|((member, inside), at)| join(inside, code!(#real.#member), code!(#private.#at), span))
                .collect()
        }
        Part::Leaf(number) => {
            let reducer = member_of_list(*number);
            code!(__batch::take_partial(&__reducers #reducer, &mut #private).finish(&mut #real);)
        }
        Part::Unseen => code!(),
    }
}

/// Brings the log of the leaf at these steps into the array.
fn replay(leaf: usize, steps: &[Step], span: Span) -> TokenStream {
    let (log, mut levels) = (syn::Index::from(leaf), 0usize..);
    let place = steps.iter().fold(code!((*__array)), |place, step| match step {
        Step::Field(member) => code!(#place.#member),
        _ => {
            let level = levels.next();
            let position = code!(__positions[#level]);
            quote_spanned!(on_behalf_of(span)=> (*__batch::Level::at(&mut #place, #position)))
        }
    });
    code!(for (__positions, __one) in __logs.#log { __one.finish(&mut #place); })
}

/// The element in a closure of `mirror` or `join`. At one span, rustc reports an unfit type once.
fn element_at(span: Span) -> TokenStream {
    quote_spanned!(on_behalf_of(span)=> (*__element))
}
