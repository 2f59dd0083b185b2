//! Evaluating parts of the body outside it: before the loop, or to find a segment's boundary.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

use super::Emitter;
use super::header::counter_type;
use crate::nest::Preamble;
use crate::plan::Plan;
use crate::plan::presumed::{Check, checks};
use crate::scan::{Binding, Call, Definition, Identity, MarkId, Use};
use crate::syntax::{code, invented, on_behalf_of};

/// Where inner loops stand while an expression is evaluated.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Start,
    /// At the start, and the enclosing closure returns `None` if one is empty.
    FirstIteration,
    /// Likewise, at the end.
    LastIteration,
}

pub struct Outside<'a> {
    plan: &'a Plan<'a>,
    pub(super) rewrites: HashMap<MarkId, TokenStream>,
    /// Other rewrites of what the loop reads, for code that comes after the borrows and runs on any thread.
    pub(super) shared: HashMap<MarkId, TokenStream>,
    /// The queries that have been evaluated so far.
    pub(super) asked: HashSet<MarkId>,
    /// For uses that go through an element which may be absent, the `Option` of their cells or their field.
    pub(super) optional: HashMap<MarkId, Ident>,
}

impl<'a> Outside<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let (body, written) = (plan.nest.algebra.body, &plan.nest.algebra.written);
        let mut rewrites = HashMap::new();
        for read in &plan.reads {
            for each in &read.occurrences {
                rewrites.insert(
                    each.id,
                    Use::extend(read.place.clone(), &body.place(each.id).steps[each.taken..]),
                );
            }
        }
        rewrites.extend(written.queries.iter().map(|&id| (id, query(id).into_token_stream())));
        for (&id, &assignment) in &written.temporaries {
            let value = &body.assignment(assignment).value;
            rewrites.insert(id, code!((#value)));
        }
        Self { plan, rewrites, shared: HashMap::new(), asked: HashSet::new(), optional: HashMap::new() }
    }

    /// An expression that does not vary with the iteration.
    pub fn invariant(&self, tokens: impl ToTokens) -> TokenStream {
        self.at(tokens, Position::Start)
    }

    /// An expression after the `let`s that it needs. Counters come from `__counters`.
    pub fn at(&self, tokens: impl ToTokens, position: Position) -> TokenStream {
        self.renamed(tokens, position, &[])
    }

    /// The same, with some marks written another way.
    pub fn renamed(
        &self,
        tokens: impl ToTokens,
        position: Position,
        renamed: &[(MarkId, TokenStream)],
    ) -> TokenStream {
        let (algebra, body) = (&self.plan.nest.algebra, self.plan.nest.algebra.body);
        let replay = algebra.replay(&tokens);
        let bindings: Vec<_> = replay.bindings.iter().map(|&id| &body.bindings[id]).collect();
        let bind =
            |name: &Ident, binding: &Binding| match (self.is_mirrored(binding, &tokens, &bindings), position)
            {
                (false, _) => self.bind(name, binding, position),
                (true, Position::LastIteration) => self.bind(name, binding, Position::FirstIteration),
                (true, _) => self.bind(name, binding, Position::LastIteration),
            };
        let other = |id| renamed.iter().find(|(mark, _)| *mark == id).map(|(_, tokens)| tokens);
        replay.write(body, &tokens, bind, |id| other(id).or(self.rewrites.get(&id)).cloned())
    }

    /// Whether an inner loop's variable is subtracted, so that `at(y, w - 1 - x)` is lowest at its end.
    fn is_mirrored(&self, variable: &Binding, index: impl ToTokens, bindings: &[&Binding]) -> bool {
        let Definition::Inner { end: Some(end), .. } = &variable.definition else { return false };
        let algebra = &self.plan.nest.algebra;
        let subtracts = |tokens: &dyn ToTokens| subtracts(algebra.body.source(tokens), &variable.name);
        let in_let = |binding: &&Binding| matches!(&binding.definition, Definition::Let { init, .. } if subtracts(init));
        !algebra.dependence(end).unknown && (subtracts(&index) || bindings.iter().any(in_let))
    }

    fn bind(&self, name: &Ident, binding: &Binding, position: Position) -> TokenStream {
        let allow = code!(#[allow(unused_mut, unused_variables)]);
        match &binding.definition {
            Definition::Counter { group, axis } => {
                let (properties, counter_type) =
                    (&self.plan.nest.header.groups[*group], counter_type(*group));
                let axes = (0..properties.rank).map(|axis| code!(__batch::Int::from_i64(__counters[#axis])));
                match (axis.map(syn::Index::from), properties.rank) {
                    _ if properties.is_position => code!(let #name = __counters[0] as __batch::usize;),
                    (_, 1) => code!(#allow let #name = #counter_type.typed(#(#axes)*);),
                    (None, _) => code!(#allow let #name = #counter_type.typed((#(#axes),*));),
                    (Some(axis), _) => code!(#allow let #name = #counter_type.typed((#(#axes),*)).#axis;),
                }
            }
            Definition::Inner { start, end, inclusive } => {
                let end = end.as_ref().filter(|end| !self.plan.nest.algebra.dependence(end).unknown);
                let limits = if *inclusive { code!(..=) } else { code!(..) };
                match (end, position) {
                    (None, Position::LastIteration) => {
                        code!(#allow let #name = __batch::Some(#start).filter(|_| false)?;)
                    }
                    (None, _) => code!(#allow let #name = #start;),
                    // The end is not evaluated, but it may be what gives the variable its type.
                    (Some(end), Position::Start) => {
                        code!(#allow let #name = if true { #start } else { #end };)
                    }
                    (Some(end), Position::FirstIteration) => {
                        code!(#allow let #name = __batch::Iterator::next(&mut ((#start) #limits (#end)))?;)
                    }
                    (Some(end), Position::LastIteration) => {
                        code!(#allow let #name = __batch::DoubleEndedIterator::next_back(&mut ((#start) #limits (#end)))?;)
                    }
                }
            }
            _ => TokenStream::new(),
        }
    }
}

/// Whether a minus stands right before a name.
fn subtracts(tokens: TokenStream, name: &Ident) -> bool {
    let mut follows_minus = false;
    tokens.into_iter().any(|token| {
        let is_minus = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '-');
        match (std::mem::replace(&mut follows_minus, is_minus), token) {
            (true, TokenTree::Ident(word)) => word == *name,
            (_, TokenTree::Group(group)) => subtracts(group.stream(), name),
            _ => false,
        }
    })
}

/// The value of a call that asks for a size, without any borrow of the array.
fn detached(value: &TokenStream, call: &Call) -> TokenStream {
    if call.name() == "shape" { code!(__batch::Answer(#value).__batch_detach()) } else { code!((#value)) }
}

fn query(id: MarkId) -> Ident {
    invented(format!("__query{id}"))
}

impl Emitter<'_> {
    pub(super) fn preamble(&mut self) {
        let mut same_queries = HashMap::<Identity, Vec<MarkId>>::new();
        let identity = |id: MarkId| self.body.identity(&self.body.call(id).call);
        let steps = &self.plan.nest.preamble;
        let queries =
            steps.iter().filter_map(|step| if let Preamble::Query(id) = step { Some(*id) } else { None });
        let queries: Vec<_> = queries.map(|id| (id, identity(id))).collect();
        for (id, identity) in &queries {
            same_queries.entry(identity.clone()).or_default().push(*id);
        }
        let mut checks = checks(&self.plan.nest);
        // An index may hold another query, which then comes earlier.
        for (_, identity) in &queries {
            let Some(same) = same_queries.remove(identity) else { continue };
            let is_its = |check: &mut Check<'_>| {
                same.iter().any(|&id| self.body.call(id).receiver == check.presumed.uses[0].0)
            };
            for check in Vec::from_iter(checks.extract_if(.., is_its)) {
                let first = self.presume(&check);
                self.kernel.before_borrows.extend(first);
            }
            self.ask(&same);
        }
        for step in steps {
            let statements = match step {
                Preamble::Query(_) => continue,
                Preamble::Presumed(presumed) => {
                    match checks.iter().find(|check| std::ptr::eq(check.presumed, presumed)) {
                        Some(check) => self.presume(check),
                        None => continue,
                    }
                }
                Preamble::Prefix(element) => self.prefix(element),
                Preamble::Apart { element, others, array_name } => self.apart(element, others, array_name),
            };
            self.kernel.borrows.extend(statements);
        }
    }

    /// Evaluates a query once, for all the calls that are spelt as it is.
    fn ask(&mut self, same: &[MarkId]) {
        let (name, call) = (query(same[0]), self.body.call(same[0]));
        let (value, receiver) = (self.outside.invariant(&call.call), self.body.place(call.receiver));
        let in_body = if same.iter().all(|id| self.plan.nest.algebra.written.optional.contains(id)) {
            let guards: Vec<_> =
                same.iter().map(|&id| self.body.place(self.body.call(id).receiver).guard).collect();
            let value = self.checked_under(&guards, value);
            let (held, answer) = (self.kernel.name("answer"), self.if_reached(&guards, value));
            self.kernel.before_borrows.extend(code! {
                let #held = #answer;
                #[allow(unused_variables)]
                let #name = __batch::Clone::clone(&#held).unwrap_or_default();
            });
            let (view, text) =
                (self.kernel.argument(code!(__batch::Read::new(&#held))), self.body.spell(call.receiver));
            self.kernel.readers.push((view.clone(), code!()));
            let answer = quote_spanned!(receiver.root.span()=> __batch::reached(#text, #view.get().as_ref()));
            code!((*#answer))
        } else {
            let answer = detached(&value, call);
            self.kernel.before_borrows.extend(code!(let #name = #answer;));
            if receiver.next_index(0) == receiver.steps.len() {
                // The method may be the user's own, and look at the elements.
                let (text, span) = (self.body.spell(same[0]), on_behalf_of(call.call.method.span()));
                self.kernel.finish.extend(
                    quote_spanned!(span=> __batch::Answers(&#name, &#answer).__batch_confirm(#text);),
                );
            }
            let view = self.kernel.argument(code!(__batch::Read::new(&#name)));
            self.kernel.readers.push((view.clone(), code!()));
            code!((*#view.get()))
        };
        for &id in same {
            self.outside.asked.insert(id);
            self.outside.rewrites.insert(id, name.to_token_stream());
            self.kernel.rewrites.insert(id, in_body.clone());
        }
    }
}
