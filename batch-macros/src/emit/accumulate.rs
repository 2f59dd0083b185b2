//! `accumulate`: closures that mirror the array and join a mirror into it, and updates that go to either.
//!
//! ```text
//! bins[k].count += 1      match bins_ {
//!                             Real(array, reducers) => { let mut one = reducers.0.identity();
//!                                                        one.apply(1); one.finish(&mut array[k].count) }
//!                             Private(mirror) => mirror[k].0.apply(1),
//!                         }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::kernel::{lists, member_of_list};
use super::reductions::{fold, include};
use crate::nest::update::Update;
use crate::plan::accumulate::{Accumulated, Part};
use crate::scan::Step;
use crate::syntax::path::same_member;
use crate::syntax::{bare, code, invented, on_behalf_of};

impl Emitter<'_> {
    pub(super) fn accumulated(&mut self, array: &Accumulated) {
        let Accumulated { name, place, span, tree, leaves } = array;
        let (held, tally) = (self.kernel.name(&format!("{name} held")), self.kernel.name(name));
        let mut reducers = Vec::new();
        for (number, leaf) in leaves.iter().enumerate() {
            let steps_of =
                |each: &crate::nest::places::Occurrence| &self.body.place(each.id).steps[each.taken..];
            let path = steps_of(&leaf.updates[0].0).iter().fold(code!((*__array)), |path, step| match step {
                Step::Field(member) => code!(#path.#member),
                _ => quote_spanned!(on_behalf_of(*span)=> (*__batch::Level::any(&#path))),
            });
            let terms = leaf.updates.iter().flat_map(|(_, update)| &update.terms);
            let accumulator = code!(__batch::Accumulator::within(#held, |__array| &#path));
            reducers.push((
                tally.clone(),
                self.outside.invariant(fold(accumulator, leaf.operation, terms, *span)),
            ));
            for (each, update) in &leaf.updates {
                let rewritten = self.update(&tally, tree, number, steps_of(each), update);
                self.kernel.rewrites.insert(update.assignment, rewritten);
            }
        }
        let (reducers, join) = (lists(&reducers).1, join(tree, code!((*__array)), code!(__mirror), *span));
        let (of_array, of_mirror) =
            (mirror(tree, code!((*__array)), true, *span), mirror(tree, code!((*__array)), false, *span));
        self.kernel.borrows.extend(quote_spanned! {on_behalf_of(*span)=>
            let #held = __batch::whole(#place.__batch_indexed());
            let __reducers = #reducers;
            let #tally = __batch::Copies::new(
                #held,
                __reducers,
                |__array, __reducers| #of_array,
                |__array, __reducers| #of_mirror,
                |__array, __mirror| { #join },
            );
        });
        self.kernel.ordered.push((tally.clone(), code!(#tally)));
    }

    fn update(
        &self,
        tally: &Ident,
        mut part: &Part,
        leaf: usize,
        steps: &[Step],
        update: &Update,
    ) -> TokenStream {
        let span = self.body.assignment(update.assignment).span;
        let order = update.order_of_evaluation();
        let mut values: Vec<_> = order.iter().map(|&at| bare(&update.terms[at].value)).collect();
        let name = |at: usize| invented(format!("__value{at}"));
        let (mut real, mut private) = (code!(__array), code!(__mirror));
        for step in steps {
            match (step, part) {
                (Step::Index(index, span), Part::Indexed(inside)) => {
                    let key = name(values.len());
                    (real, private) =
                        (quote_spanned!(*span=> #real[#key]), quote_spanned!(*span=> #private[#key]));
                    values.push(bare(index));
                    part = inside;
                }
                (Step::Field(member), Part::Fields(fields)) => {
                    let at = fields.iter().position(|(known, _)| same_member(known, member)).unwrap_or(0);
                    let position = syn::Index::from(at);
                    (real, private, part) = (code!(#real.#member), code!(#private.#position), &fields[at].1);
                }
                _ => {}
            }
        }
        let all_into = |partial: TokenStream| -> TokenStream {
            update
                .terms
                .iter()
                .enumerate()
                .map(|(at, term)| include(&partial, term, name(at), span))
                .collect()
        };
        let (names, reducer) =
            (order.iter().copied().chain(order.len()..values.len()).map(name), member_of_list(leaf));
        let (into_one, into_mirror) = (all_into(code!(__one)), all_into(private));
        code!(match (#(#values,)*) {
            (#(#names,)*) => match &mut *#tally {
                __batch::Tally::Real(__array, __reducers) => {
                    let mut __one = __batch::Reducer::identity(&__reducers #reducer);
                    #into_one
                    __one.finish(&mut #real);
                }
                __batch::Tally::Private(__mirror) => { #into_mirror }
            }
        })
    }
}

/// Identities in the shape of `model`, which is a part of the user's array or of a mirror. Fields become tuples.
fn mirror(part: &Part, model: TokenStream, is_real: bool, span: Span) -> TokenStream {
    match part {
        Part::Indexed(inside) => {
            let element = mirror(inside, element_at(span), is_real, span);
            quote_spanned!(on_behalf_of(span)=> __batch::Level::mirror(&#model, |__element| #element))
        }
        Part::Fields(fields) => {
            let members = fields.iter().enumerate().map(|(at, (member, inside))| {
                let position = syn::Index::from(at);
                mirror(
                    inside,
                    if is_real { code!(#model.#member) } else { code!(#model.#position) },
                    is_real,
                    span,
                )
            });
            code!((#(#members,)*))
        }
        Part::Leaf(number) => {
            let reducer = member_of_list(*number);
            code!(__batch::Reducer::identity(&__reducers #reducer))
        }
        Part::Unseen => code!(()),
    }
}

fn join(part: &Part, real: TokenStream, private: TokenStream, span: Span) -> TokenStream {
    match part {
        Part::Indexed(inside) => {
            let element = join(inside, element_at(span), code!(__partial), span);
            quote_spanned!(on_behalf_of(span)=> __batch::Level::absorb(&mut #real, #private, |__element, __partial| { #element });)
        }
        Part::Fields(fields) => {
            let positions = (0..).map(syn::Index::from);
            let each = fields.iter().zip(positions);
            each.map(|((member, inside), at)| join(inside, code!(#real.#member), code!(#private.#at), span))
                .collect()
        }
        Part::Leaf(_) => code!(#private.finish(&mut #real);),
        Part::Unseen => code!(),
    }
}

/// The element in a closure of `mirror` or `join`. At one span, rustc reports an unfit type once.
fn element_at(span: Span) -> TokenStream {
    quote_spanned!(on_behalf_of(span)=> (*__element))
}
