//! One update under `accumulate`, which goes to the array, to a mirror or to a log.
//!
//! ```text
//! bins[k].count += 1      match bins_updates_.route() {
//!                             Real(array, reducers) => { let mut one = reducers.0.identity();
//!                                                        one.apply(1); one.finish(&mut array[k].count) }
//!                             Private(mirror) => mirror[k].0.apply(1),
//!                             Logged(shape, logs, reducers) => { ..; logs.0.push(([shape.locate(k).0], one)) }
//!                         }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::Expr;

use super::kernel::member_of_list;
use super::order::typed_only;
use super::reductions::include;
use super::scratch::calls_own_macro;
use crate::nest::update::Update;
use crate::plan::accumulate::Part;
use crate::scan::{Body, Mark, Step};
use crate::syntax::calls::{calls_only, is_pure};
use crate::syntax::path::same_member;
use crate::syntax::{bare, code, idents, invented, on_behalf_of};

pub struct UpdateSite<'a> {
    pub name: &'a str,
    pub tally: &'a Ident,
    pub tree: &'a Part,
    pub leaf: usize,
    pub steps: &'a [Step],
    pub update: &'a Update,
}

/// A name, and the user's expression that gives its value.
type Bound<'a> = (Ident, &'a Expr);

/// How each route reaches the element at some keys.
struct Reach {
    /// Statements to run first, and then the place.
    real: (TokenStream, TokenStream),
    private: (TokenStream, TokenStream),
    /// The array of its positions.
    positions: TokenStream,
}

/// Some element of `__array` at these steps, for its type.
pub fn any_element(steps: &[Step], span: Span) -> TokenStream {
    steps.iter().fold(code!((*__array)), |path, step| match step {
        Step::Field(member) => code!(#path.#member),
        _ => quote_spanned!(on_behalf_of(span)=> (*__batch::Level::any(&#path))),
    })
}

fn term_name(at: usize) -> Ident {
    invented(format!("__value{at}"))
}

impl UpdateSite<'_> {
    pub fn emit(&self, body: &Body) -> TokenStream {
        let (update, assignment) = (self.update, body.assignment(self.update.assignment));
        let term = |at: usize| (term_name(at), bare(&update.terms[at].value));
        let (terms, keys) =
            (Vec::from_iter(update.order_of_evaluation().into_iter().map(term)), self.keys("key"));
        let terms_first = [&terms[..], &keys].concat();
        if !may_interfere(body, &keys, &terms, assignment.op.is_none()) {
            return self.routed(&terms_first, &keys, None, assignment.span);
        }
        let Some(op) = assignment.op else {
            // The element is read between the terms, and written after them.
            let (read, leading) =
                (self.keys("read"), update.terms.iter().filter(|term| term.is_leading).count());
            let all = [&terms[..leading], &read, &terms_first[leading..]].concat();
            return self.routed(&all, &keys, Some(&read), assignment.span);
        };
        // `+=` begins on the right only if both sides are primitive, so rustc is asked where it begins.
        let (tally, element, value) = (self.tally, any_element(self.steps, assignment.span), terms[0].1);
        let keys_first = [&keys[..], &terms].concat();
        let [from_left, from_right] =
            [keys_first, terms_first].map(|order| self.routed(&order, &keys, None, assignment.span));
        // The side that is not taken is dead, so its moves do not count. But a bare `continue` cannot stand in a
        // labelled block, so with one both sides follow it.
        let jumps = keys.iter().chain(&terms).any(|(_, value)| has_jump(body, value));
        let ([left, right], after) = match jumps {
            true => ([code!(true), code!(false)], code!(if __order { #from_left } else { #from_right })),
            false => ([from_left, from_right], code!(__order)),
        };
        let probe = typed_only(code!(__batch::term_is(__term, #value)));
        code!({
            let __term = __batch::PhantomData;
            #probe
            #[allow(unreachable_code)]
            let __order = '__order: {
                *({
                    break '__order (#left);
                    match #tally.route() {
                        __batch::Route::Real(__array, _) => __batch::element_like(&#element),
                        _ => __batch::diverge(),
                    }
                }) #op ({
                    break '__order (#right);
                    __batch::term_like(__term)
                });
                __batch::diverge()
            };
            #after
        })
    }

    fn keys(&self, prefix: &str) -> Vec<Bound<'_>> {
        let indices = self.steps.iter().filter_map(|step| match step {
            Step::Index(index, _) => Some(bare(index)),
            _ => None,
        });
        indices.enumerate().map(|(at, index)| (invented(format!("__{prefix}{at}")), index)).collect()
    }

    /// Evaluates `values` in order and updates the element at `keys`, which must be the one at `read` too.
    fn routed(
        &self,
        values: &[Bound<'_>],
        keys: &[Bound<'_>],
        read: Option<&[Bound<'_>]>,
        span: Span,
    ) -> TokenStream {
        let all_into = |partial: &TokenStream| -> TokenStream {
            let terms = self.update.terms.iter().enumerate();
            terms.map(|(at, term)| include(partial, term, term_name(at), span)).collect()
        };
        let Reach { real: (real_key, real), private: (private_key, private), positions } = self.reach(keys);
        let (name, element) = (self.name, code!((*__element)));
        let checks: [(TokenStream, TokenStream); 3] = read.map(|read| self.reach(read)).map_or_else(
            Default::default,
            |Reach { real, private, positions }| {
                let [real, private] = [real, private].map(|(key, place)| {
                    (code!(let __read = { #key __batch::address_of(&#place) };), code!(__batch::address_of(__element)))
                });
                [real, private, (code!(let __read = #positions;), code!(__positions))].map(|(before, written)| {
                    (before, quote_spanned!(on_behalf_of(span)=> __batch::same_element(#name, __read == #written);))
                })
            },
        );
        let [(read_real, check_real), (read_private, check_private), (read_positions, check_positions)] =
            checks;
        let (names, values): (Vec<Ident>, Vec<&Expr>) = values.iter().cloned().unzip();
        let (into_one, into_mirror) = (all_into(&code!(__one)), all_into(&element));
        let (tally, log, reducer) = (self.tally, syn::Index::from(self.leaf), member_of_list(self.leaf));
        code!(match (#(#values,)*) {
            (#(#names,)*) => match #tally.route() {
                __batch::Route::Real(__array, __reducers) => {
                    let mut __one = __batch::Reducer::identity(&__reducers #reducer);
                    #into_one
                    #read_real
                    #real_key
                    let __element = &mut #real;
                    #check_real
                    __one.finish(__element);
                }
                __batch::Route::Private(__mirror) => {
                    #read_private
                    #private_key
                    let __element = &mut #private;
                    #check_private
                    #into_mirror
                }
                __batch::Route::Logged(__shape, __logs, __reducers) => {
                    let mut __one = __batch::Reducer::identity(&__reducers #reducer);
                    #into_one
                    #read_positions
                    let __positions = #positions;
                    #check_positions
                    __logs.#log.push((__positions, __one));
                }
            }
        })
    }

    fn reach(&self, keys: &[Bound<'_>]) -> Reach {
        let (mut real, mut private, mut part) = (code!(__array), code!(__mirror), self.tree);
        let (mut shape, mut locate, mut positions) = (code!((*__shape)), code!(), Vec::new());
        for step in self.steps {
            match (step, part) {
                (Step::Index(_, span), Part::Indexed(inside)) => {
                    let key = &keys[positions.len()].0;
                    let inner = if positions.is_empty() { code!(__key) } else { code!(#key) };
                    // The user's parenthesis makes a panic name the line of the access.
                    [real, private] = [real, private].map(|array| quote_spanned!(*span=> (#array)[#inner]));
                    let position = invented(format!("__position{}", positions.len()));
                    let found = quote_spanned!(*span=> __batch::Locates::locate(&#shape, #key));
                    locate.extend(code!(let (#position, __shape) = #found;));
                    shape = code!((*__shape));
                    positions.push(position);
                    part = inside;
                }
                (Step::Field(member), Part::Fields(fields)) => {
                    let at = fields.iter().position(|(known, _)| same_member(known, member)).unwrap_or(0);
                    let position = syn::Index::from(at);
                    (real, private, part) = (code!(#real.#member), code!(#private.#position), &fields[at].1);
                    shape = code!(#shape.#position);
                }
                _ => {}
            }
        }
        let outermost = &keys[0].0;
        let [real_key, private_key] = [code!(__array), code!(__mirror)]
            .map(|array| code!(let __key = __batch::Summed(&mut *#array).__batch_key(#outermost);));
        Reach {
            real: (real_key, real),
            private: (private_key, private),
            positions: code!({ #locate [#(#positions),*] }),
        }
    }
}

/// A macro may hide one.
fn has_jump(body: &Body, value: &Expr) -> bool {
    let source = body.source(value);
    idents(&source).iter().any(|word| word == "break" || word == "continue") || calls_own_macro(source)
}

/// Whether the order of the indices and the terms may show. One that `is_repeated` may also change itself.
fn may_interfere(body: &Body, keys: &[Bound<'_>], terms: &[Bound<'_>], is_repeated: bool) -> bool {
    let may_act = |(_, value): &Bound<'_>| {
        let (marks, source) = (body.marks_within(value), body.source(value));
        marks.iter().any(|&id| matches!(body.marks[id], Mark::Assignment(_) | Mark::Exit(_)))
            || body.flow.mutates_any(&marks)
            || has_jump(body, value)
            || !calls_only(source, &is_pure)
    };
    let may_notice =
        |side: &[Bound<'_>]| side.iter().any(|each| may_act(each) || !body.marks_within(each.1).is_empty());
    (keys.iter().any(may_act) && (is_repeated || may_notice(terms)))
        || (terms.iter().any(may_act) && may_notice(keys))
}
