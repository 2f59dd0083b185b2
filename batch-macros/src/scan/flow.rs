//! What decides whether a mark runs, and how the body changes its own variables.
//!
//! Ownership may be guessed, since the runtime checks it. This serves the questions whose answer nothing checks.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprMethodCall, Item, Pat, Stmt};

use super::reach::{Test, TestId};
use super::walk::{Walker, root_of};
use super::{BindingId, Call, Mark, MarkId};
use crate::syntax::methods::Role;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{Name, callee_name, idents, lone_ident};

pub type ConditionId = usize;

#[derive(Default)]
pub struct Flow {
    pub conditions: Vec<Condition>,
    /// The innermost condition around each mark, and around each binding.
    pub around_marks: Vec<Option<ConditionId>>,
    pub around_bindings: Vec<Option<ConditionId>>,
    pub mutations: Vec<Mutation>,
    /// The counters that may turn out to be items, as under a header that is a plain variable.
    pub presumed: HashSet<BindingId>,
    /// For each mark before a statement, how many bindings there are by then.
    pub bound_before: HashMap<MarkId, BindingId>,
    mutating_marks: HashSet<MarkId>,
    /// Each `break` and `continue` of an inner loop or block, with the condition around it.
    pub inner_jumps: Vec<(Ident, Option<ConditionId>)>,
    /// The marks that stand directly after a `&mut`.
    pub borrowed: HashSet<MarkId>,
    /// Those that a call gets under a `&`.
    pub lent: HashSet<MarkId>,
    pub declared_mut: HashSet<BindingId>,
    /// The bindings that are mutated.
    unsettled: HashSet<BindingId>,
    pub tests: Vec<Test>,
    /// The last test on the way to each `return`.
    pub returns: Vec<Option<TestId>>,
    /// The blocks that declare items, each after those around it.
    pub declarations: Vec<Declarations>,
    /// The marks that stand for the names of those items.
    pub item_marks: HashSet<MarkId>,
    /// Whether a format string names a variable of the body, which has no mark there.
    pub formats_variables: bool,
    /// Each statement `drop(variable)`, with the first mark after it.
    pub drops: Vec<(BindingId, MarkId)>,
    /// The names of items that the body declares and uses.
    pub items: HashSet<String>,
    /// The names that statements may bind in a way that cannot be repeated outside the body, in the order of finding.
    pub rebound: HashMap<Ident, (usize, Ident, Rebinding)>,
}

/// The items of one block, and its marks.
pub struct Declarations {
    pub items: TokenStream,
    pub marks: Range<MarkId>,
}

#[derive(Clone, Copy)]
pub enum Rebinding {
    Macro,
    Item,
}

/// A test, a `match`'s value, or the source of an inner loop.
pub struct Condition {
    pub test: Expr,
    pub outer: Option<ConditionId>,
}

/// An assignment to a variable that the loop binds, a `&mut` of it, or a method that may change it.
pub struct Mutation {
    pub mark: MarkId,
    pub binding: BindingId,
    pub kind: MutationKind,
    /// The marks of the whole expression.
    pub marks: Range<MarkId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MutationKind {
    /// It assigns the variable itself.
    Direct,
    /// It changes something in the variable, or behind it.
    Inside,
    /// It is a method whose result is thrown away.
    Possible,
}

impl Flow {
    /// Whether a binding certainly holds the value of its `let` wherever it is used.
    pub fn is_settled(&self, binding: BindingId) -> bool {
        !(self.declared_mut.contains(&binding) || self.unsettled.contains(&binding))
    }

    pub fn mutates_any(&self, marks: &[MarkId]) -> bool {
        marks.iter().any(|mark| self.mutating_marks.contains(mark))
    }
}

impl Walker<'_> {
    /// Makes the rest of the current scope depend on a marked expression.
    pub(super) fn depend_on(&mut self, test: &Expr) {
        let conditions = &mut self.body.flow.conditions;
        let outer = self.context.condition.replace(conditions.len());
        conditions.push(Condition { test: test.clone(), outer });
    }

    /// Notes a change to a marked place, by the expression whose marks start at `first`.
    pub(super) fn note_mutation(&mut self, place: &Expr, first: MarkId, kind: MutationKind) {
        let marks = &self.body.marks;
        if let Some(mark) = root_of(place).and_then(|root| super::marks::id_of(root, marks.len()))
            && let Mark::Bound(binding, _) = marks[mark]
        {
            self.body.flow.unsettled.insert(binding);
            self.body.flow.mutating_marks.insert(mark);
            self.body.flow.mutations.push(Mutation { mark, binding, kind, marks: first..marks.len() });
        }
        self.may_lend |= kind == MutationKind::Inside;
    }

    /// Notes a method call on something that is not captured, if it may change it.
    pub(super) fn note_call(&mut self, call: &ExprMethodCall, first: MarkId, is_statement: bool) {
        let as_call = |is_statement| Call { receiver: first, call: call.clone(), is_statement };
        let advances = Role::Advances.has(&call.method) && lone_ident(&call.receiver).is_some();
        if advances || as_call(is_statement).mutates() || as_call(false).may_mutate() {
            self.note_mutation(&call.receiver, first, MutationKind::Inside);
        } else if is_statement {
            self.note_mutation(&call.receiver, first, MutationKind::Possible);
        }
    }

    /// Makes a mark to stand before the statement whose marks start at `first`, where questions about the types of its
    /// variables can be asked. `bound` is the number of bindings before it.
    pub(super) fn mark_before(&mut self, first: MarkId, bound: BindingId) -> Option<MarkId> {
        let (id, may_lend) = (self.body.marks.len(), std::mem::take(&mut self.may_lend));
        let has_variable = || self.body.marks[first..].iter().any(|mark| matches!(mark, Mark::Bound(..)));
        (self.has_custom_reduction || (may_lend && has_variable())).then(|| {
            self.mark(Mark::Piece(TokenStream::new()));
            self.body.flow.bound_before.insert(id, bound);
            id
        })
    }

    /// Notes which of the bindings from `first` on are `mut` in their pattern.
    pub(super) fn note_mutability(&mut self, pattern: &Pat, first: BindingId) {
        struct Mutable(Vec<Name>);

        impl Visit<'_> for Mutable {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                self.0.extend(pattern.mutability.map(|_| Name::of(&pattern.ident)));
                visit::visit_pat_ident(self, pattern);
            }
        }

        let mut names = Mutable(Vec::new());
        names.visit_pat(pattern);
        let is_mutable = |&id: &BindingId| names.0.contains(&Name::of(&self.body.bindings[id].name));
        self.body.flow.declared_mut.extend((first..self.body.bindings.len()).filter(is_mutable));
    }

    /// Notes the items of a block whose marks start here, and returns their number among the declarations.
    pub(super) fn note_items(&mut self, statements: &[Stmt]) -> Option<usize> {
        let items = || {
            statements.iter().filter_map(|each| if let Stmt::Item(item) = each { Some(item) } else { None })
        };
        let declares = |name: &Ident| {
            items().any(|item| match item {
                Item::Struct(item) => item.ident == *name,
                Item::Enum(item) => item.ident == *name,
                Item::Trait(item) => item.ident == *name,
                _ => false,
            })
        };
        // An `impl` for what is declared elsewhere holds everywhere, and a second one would clash with it.
        let is_local = |item: &&Item| match item {
            Item::Impl(item) => {
                let header = syn::ItemImpl { items: Vec::new(), ..item.clone() };
                idents(header).iter().any(declares)
            }
            Item::Macro(item) => item.ident.is_some(),
            _ => true,
        };
        let items: TokenStream = items().filter(is_local).map(ToTokens::to_token_stream).collect();
        let (start, declarations) = (self.body.marks.len(), &mut self.body.flow.declarations);
        (!items.is_empty()).then(|| {
            declarations.push(Declarations { items, marks: start..start });
            declarations.len() - 1
        })
    }

    /// Notes a marked statement if it is `drop(variable)`, and runs whenever the variable is bound.
    pub(super) fn note_drop(&mut self, statement: &Stmt) {
        if let Stmt::Expr(Expr::Call(call), _) = statement
            && callee_name(&call.func).is_some_and(|name| name == "drop")
            && let Some(id) = call.args.first().and_then(|argument| self.body.mark_in(argument))
            && let Mark::Bound(binding, _) = self.body.marks[id]
            && self.body.flow.around_bindings[binding] == self.context.condition
        {
            self.body.flow.drops.push((binding, self.body.marks.len()));
        }
    }

    /// Notes the names that the statements of a block may bind out of our sight.
    pub(super) fn note_rebinding(&mut self, statements: &[Stmt]) {
        for (at, statement) in statements.iter().enumerate() {
            let (names, cause) = match statement {
                Stmt::Macro(call)
                    if at + 1 < statements.len() && super::macros::may_bind_names(&call.mac) =>
                {
                    (idents(&call.mac.tokens), Rebinding::Macro)
                }
                Stmt::Item(Item::Const(item)) => (vec![item.ident.clone()], Rebinding::Item),
                Stmt::Item(Item::Static(item)) => (vec![item.ident.clone()], Rebinding::Item),
                Stmt::Item(Item::Fn(item)) => (vec![item.sig.ident.clone()], Rebinding::Item),
                Stmt::Item(Item::Use(item)) => (idents(&item.tree), Rebinding::Item),
                _ => continue,
            };
            // `as usize` in both places binds nothing.
            let is_name =
                |name: &Ident| syn::parse2::<Ident>(quote::quote!(#name)).is_ok() && name != "usize";
            let rebound = &mut self.body.flow.rebound;
            for name in names.into_iter().filter(is_name) {
                let order = rebound.len();
                rebound.entry(name.clone()).or_insert((order, name, cause));
            }
        }
    }
}
