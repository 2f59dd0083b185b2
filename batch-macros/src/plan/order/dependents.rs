//! The walk that finds each operation which depends on a partial result, and all that the operation is given.
//!
//! Syntax that it has no rule for is an operation on all its parts, so nothing is harmless by being overlooked.

mod flow;
mod values;

use std::collections::{BTreeSet, HashSet};

use syn::Pat;

use super::{Judge, Position};
use crate::plan::partials::Partials;
use crate::scan::{Body, MarkId, Scopes};
use crate::syntax::visit::{self, Visit};

/// What is known of the value of an expression.
#[derive(Clone, Default)]
struct Value {
    partials: Partials,
    /// The inputs that it may hold, or borrow from.
    inputs: BTreeSet<usize>,
    /// Whether rustc may not know enough of its type to be asked: it holds a closure, or is a new and empty container.
    is_untyped: bool,
}

impl Value {
    fn of(partials: Partials) -> Self {
        Self { partials, ..Self::default() }
    }

    fn untyped() -> Self {
        Self { is_untyped: true, ..Self::default() }
    }

    fn join(mut self, other: Self) -> Self {
        self.inputs.extend(other.inputs);
        let is_untyped = self.is_untyped || other.is_untyped;
        Self { partials: self.partials | other.partials, inputs: self.inputs, is_untyped }
    }
}

struct Walk<'w, 'a> {
    judge: &'w mut Judge<'a>,
    body: &'a Body,
    /// What decides whether the current code runs: the tests around it, and an earlier `continue`.
    tests: Partials,
    skipped: Partials,
    scopes: Scopes,
    variables: Vec<Value>,
    /// The regions around it, each with whether it is a closure, and how many have been entered.
    around: Vec<(usize, bool)>,
    entered: usize,
    /// All that has depended on a partial since the innermost closure began.
    seen: Partials,
    /// Each input that has been used so far, as often as it was.
    used: Vec<usize>,
    /// How often a partial, or a variable that may lead to one, has been lent.
    updates: usize,
    /// The mark before the current statement.
    statement: Option<MarkId>,
    /// The calls that have run under no test of a partial. A new best value may repeat one.
    made: HashSet<String>,
    is_in_best_value: bool,
}

pub(super) fn walk(judge: &mut Judge<'_>) {
    let body = judge.body;
    let mut walk = Walk {
        judge,
        body,
        tests: Partials::NONE,
        skipped: Partials::NONE,
        scopes: Scopes::default(),
        variables: Vec::new(),
        around: Vec::new(),
        entered: 0,
        seen: Partials::NONE,
        used: Vec::new(),
        updates: 0,
        statement: None,
        made: HashSet::new(),
        is_in_best_value: false,
    };
    walk.block(&body.block, true);
}

/// How a pattern takes the place that it is matched with.
fn position_for(pattern: &Pat) -> Position {
    struct Borrows(bool);

    impl Visit<'_> for Borrows {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.0 |= name.by_ref.is_some() && name.mutability.is_some();
            visit::visit_pat_ident(self, name);
        }
    }

    let mut borrows = Borrows(false);
    borrows.visit_pat(pattern);
    if borrows.0 { Position::Target } else { Position::Moved }
}
