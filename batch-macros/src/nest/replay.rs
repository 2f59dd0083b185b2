//! What it takes to evaluate an expression of the body outside it.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Pat, PatIdent};

use super::algebra::Algebra;
use crate::scan::{Binding, BindingId, Body, Definition, Mark, MarkId};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{Name, code, invented};

pub struct Replay {
    /// The body's variables that it needs, in the order in which they are bound.
    pub bindings: BTreeSet<BindingId>,
    /// The marks that it evaluates, apart from the ends of inner loops.
    pub marks: Vec<MarkId>,
    /// Whether they can all be computed again.
    pub is_complete: bool,
    /// Whether it names something that the body declares.
    names_items: bool,
}

impl Algebra<'_> {
    pub fn replay(&self, tokens: impl ToTokens) -> Replay {
        let mut replay =
            Replay { bindings: BTreeSet::new(), marks: Vec::new(), is_complete: true, names_items: false };
        let (mut pending, mut temporaries) = (vec![(tokens.into_token_stream(), true)], BTreeSet::new());
        while let Some((tokens, is_evaluated)) = pending.pop() {
            let marks = self.body.marks_within(tokens);
            let is_asked = |id: MarkId| {
                marks
                    .iter()
                    .any(|call| self.written.queries.contains(call) && self.body.call(*call).receiver == id)
            };
            // A variable that the expression itself binds is bound again with it.
            let end = marks.iter().max().map_or(0, |last| last + 1);
            let is_outer = |binding: BindingId| self.body.bindings[binding].scope_end > end;
            for &id in &marks {
                match (&self.body.marks[id], self.written.temporaries.get(&id)) {
                    (Mark::Bound(binding, _), _)
                        if is_outer(*binding) && replay.bindings.insert(*binding) =>
                    {
                        match &self.body.bindings[*binding].definition {
                            Definition::Counter { .. } => {}
                            Definition::Let { init, .. } => {
                                pending.push((init.to_token_stream(), is_evaluated))
                            }
                            Definition::Inner { start, end, .. } => {
                                pending.push((start.to_token_stream(), is_evaluated));
                                let known_end = end.iter().filter(|end| !self.dependence(end).unknown);
                                pending.extend(known_end.map(|end| (end.to_token_stream(), false)));
                            }
                            _ => replay.is_complete = false,
                        }
                    }
                    (_, Some(&assignment)) if temporaries.insert(assignment) => {
                        pending
                            .push((self.body.assignment(assignment).value.to_token_stream(), is_evaluated));
                    }
                    (Mark::Use(_), None) => {
                        replay.is_complete &= !self.written.uses.contains(&id) || is_asked(id)
                    }
                    (Mark::Assignment(_) | Mark::Exit(_) | Mark::Nested { .. }, _) => {
                        replay.is_complete = false
                    }
                    _ => {}
                }
            }
            replay.names_items |= marks.iter().any(|id| self.body.flow.item_marks.contains(id));
            replay.marks.extend(marks.into_iter().filter(|_| is_evaluated));
        }
        replay
    }
}

impl Replay {
    /// An expression after the `let`s that it needs. `bind` gives the statement for each other kind of variable, by its
    /// name here, and `rewrite` replaces marks.
    ///
    /// Out of their scopes, variables could shadow each other or what the expression captures. Those get new names.
    pub fn write(
        &self,
        body: &Body,
        tokens: impl ToTokens,
        bind: impl Fn(&Ident, &Binding) -> TokenStream,
        rewrite: impl Fn(MarkId) -> Option<TokenStream>,
    ) -> TokenStream {
        let captured = self.marks.iter().filter_map(|&id| {
            if let Mark::Use(place) = &body.marks[id] { Some(place.name.text.clone()) } else { None }
        });
        let mut taken: BTreeSet<String> = captured.collect();
        let mut names = HashMap::new();
        // The last of a name keeps it, since tokens without marks most likely mean that one.
        for &id in self.bindings.iter().rev() {
            let name = &body.bindings[id].name;
            let is_free = taken.insert(Name::of(name).text);
            names.insert(id, if is_free { name.clone() } else { invented(format!("__let{id}")) });
        }
        let mut patterns = BTreeSet::new();
        let mut statement = |id: BindingId| match &body.bindings[id].definition {
            // The names of one pattern share a `let`.
            Definition::Let { first, .. } if !patterns.insert(*first) => TokenStream::new(),
            Definition::Let { pattern, first, init, .. } => {
                let mut pattern = Pat::clone(pattern);
                Rename { names: &names, next: *first }.visit_pat_mut(&mut pattern);
                code!(#[allow(unused_mut, unused_variables)] let #pattern = #init;)
            }
            _ => bind(&names[&id], &body.bindings[id]),
        };
        let mut block = Block::new(body, self, &names);
        for &id in &self.bindings {
            match &body.bindings[id].definition {
                Definition::Let { init: value, .. } | Definition::Inner { start: value, .. } => {
                    block.go_to(value)
                }
                _ => {}
            }
            block.statements.extend(statement(id));
        }
        block.go_to(&tokens);
        let whole = block.ending_in(tokens.into_token_stream());
        body.resolve(whole, &|id| match body.marks[id] {
            Mark::Bound(binding, _) => names.get(&binding).map(ToTokens::to_token_stream),
            _ => rewrite(id),
        })
    }
}

/// The statements of a replay so far, in the blocks of the items that they can see.
struct Block<'r> {
    body: &'r Body,
    statements: TokenStream,
    /// The statements before each block that has been entered, and the number of its declarations.
    around: Vec<(TokenStream, usize)>,
    names_items: bool,
    /// The variables that the body drops, such as a lock's guard, with the first mark after that.
    drops: Vec<(&'r Ident, MarkId)>,
}

impl<'r> Block<'r> {
    fn new(body: &'r Body, replay: &Replay, names: &'r HashMap<BindingId, Ident>) -> Self {
        let drops = body.flow.drops.iter().filter_map(|(binding, after)| Some((names.get(binding)?, *after)));
        Self {
            body,
            statements: TokenStream::new(),
            around: Vec::new(),
            names_items: replay.names_items,
            drops: drops.collect(),
        }
    }

    /// Does what the body has done by the time that it evaluates some tokens.
    fn go_to(&mut self, tokens: impl ToTokens) {
        let marks = self.body.marks_within(tokens);
        let (Some(&first), Some(&last)) = (marks.iter().min(), marks.iter().max()) else { return };
        for (name, _) in self.drops.extract_if(.., |(_, after)| *after <= first) {
            self.statements.extend(code!(let _ = (#name,);));
        }
        let blocks = self.body.flow.declarations.iter().enumerate().filter(|_| self.names_items);
        for (id, block) in blocks {
            let is_entered = self.around.iter().any(|(_, entered)| *entered == id);
            if block.marks.contains(&first) && block.marks.contains(&last) && !is_entered {
                self.around.push((std::mem::replace(&mut self.statements, block.items.clone()), id));
            }
        }
    }

    fn ending_in(self, value: TokenStream) -> TokenStream {
        let statements = self.statements;
        let innermost = if statements.is_empty() { value } else { code!({ #statements #value }) };
        self.around
            .into_iter()
            .rfold(innermost, |inner, (before, _)| code!({ #before #[allow(unused)] #inner }))
    }
}

/// Gives the bindings of a pattern, which are numbered in order, their new names, or ones that nothing uses.
struct Rename<'r> {
    names: &'r HashMap<BindingId, Ident>,
    next: BindingId,
}

impl VisitMut for Rename<'_> {
    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        pattern.ident =
            self.names.get(&self.next).cloned().unwrap_or_else(|| invented(format!("__let{}", self.next)));
        self.next += 1;
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}
