//! Index expressions as polynomials: what they depend on, and how.

mod expressions;

use std::collections::{BTreeSet, HashMap, HashSet};

use quote::ToTokens;
use syn::{BinOp, Expr};

use super::polynomial::{AtomId, Polynomial};
use crate::parse::perfect::MOST_AXES;
use crate::scan::{BindingId, Body, Change, Definition, Guard, Identity, LONGEST_CHAIN, Mark, MarkId};

/// A counter of the parallel loop: its group and its axis.
pub type CounterId = (usize, usize);

/// What the value of an expression varies with.
#[derive(Clone, Default, PartialEq)]
pub struct Dependence {
    pub counters: BTreeSet<CounterId>,
    /// The variables of inner loops, and others that move within an iteration from a known start.
    pub inner: bool,
    /// Anything that cannot be computed again outside the body.
    pub unknown: bool,
    /// The longest chain of bindings that leads to it.
    chain: usize,
}

impl Dependence {
    pub fn is_invariant(&self) -> bool {
        self.counters.is_empty() && !self.inner && !self.unknown
    }

    fn include(&mut self, other: &Self) {
        self.counters.extend(&other.counters);
        self.inner |= other.inner;
        self.unknown |= other.unknown;
        self.chain = self.chain.max(other.chain);
    }
}

pub enum Atom {
    Counter(CounterId),
    /// The same in every iteration.
    Invariant(Expr),
    /// Runs from `start` up to before the least of `ends`. `variable` gives its value in the body.
    Inner {
        start: Polynomial,
        ends: Vec<Polynomial>,
        variable: Option<Expr>,
        start_expr: Option<Expr>,
    },
    /// Anything else, evaluated under `guard`.
    Opaque {
        expr: Expr,
        dependence: Dependence,
        guard: Guard,
    },
}

/// What makes two atoms the same.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Counter(CounterId),
    Invariant(Identity),
    /// With whether it stands under a test of a counter.
    Opaque(Identity, bool),
    Range {
        variable: Option<Identity>,
        start: Polynomial,
        ends: Vec<Polynomial>,
    },
    /// The rows that a running index has gone down, and how far it has moved.
    Rows(BindingId),
    Moved(BindingId),
}

/// What the algebra needs to know about the places that the loop writes.
#[derive(Default)]
pub struct Written {
    pub uses: HashSet<MarkId>,
    /// The uses that cannot be read before the loop: of all that it borrows mutably, and of what a guard may protect.
    pub out_of_reach: HashSet<MarkId>,
    /// Calls such as `y.len()`, which writing elements does not change.
    pub queries: HashSet<MarkId>,
    /// The uses of whole rows beside a call such as `a[0].len()`, which may only read them.
    pub frozen: HashSet<MarkId>,
    /// The uses and calls that go through an element which may not exist, since the body may never get to them.
    pub optional: HashSet<MarkId>,
    /// For each read of a temporary that is only changed by `=`, the assignment before it.
    pub temporaries: HashMap<MarkId, MarkId>,
}

pub struct Algebra<'a> {
    pub body: &'a Body,
    pub written: Written,
    pub atoms: Vec<Atom>,
    /// For each invariant atom, what guards each place where the body evaluates it.
    pub guards: HashMap<AtomId, Vec<Guard>>,
    numbers: HashMap<Key, AtomId>,
    of_bindings: HashMap<BindingId, Polynomial>,
    dependences: Vec<Dependence>,
    /// For each mark, the bindings whose definitions hold it; and for each binding, those whose definitions name it.
    holders: HashMap<MarkId, Vec<BindingId>>,
    dependents: HashMap<BindingId, Vec<BindingId>>,
    chain: usize,
}

impl<'a> Algebra<'a> {
    pub fn new(body: &'a Body, written: Written) -> Self {
        let mut algebra = Self {
            body,
            written,
            atoms: Vec::new(),
            guards: HashMap::new(),
            numbers: HashMap::new(),
            of_bindings: HashMap::new(),
            dependences: Vec::new(),
            holders: HashMap::new(),
            dependents: HashMap::new(),
            chain: 0,
        };
        for (id, binding) in body.bindings.iter().enumerate() {
            algebra.dependences.push(algebra.dependence_of_binding(id));
            let (Definition::Let { init: value, .. } | Definition::Inner { start: value, .. }) =
                &binding.definition
            else {
                continue;
            };
            for mark in body.marks_within(value) {
                match &body.marks[mark] {
                    Mark::Bound(named, _) => algebra.dependents.entry(*named).or_default().push(id),
                    _ => algebra.holders.entry(mark).or_default().push(id),
                }
            }
        }
        algebra
    }

    /// Works out again what bindings depend on, after what `written` says of these marks has changed.
    pub fn refresh(&mut self, changed: impl IntoIterator<Item = MarkId>) {
        self.of_bindings.clear();
        let holders = changed.into_iter().filter_map(|mark| self.holders.get(&mark));
        let mut stale: BTreeSet<BindingId> = holders.flatten().copied().collect();
        while let Some(id) = stale.pop_first() {
            let dependence = self.dependence_of_binding(id);
            if dependence != self.dependences[id] {
                self.dependences[id] = dependence;
                stale.extend(self.dependents.get(&id).into_iter().flatten());
            }
        }
    }

    fn dependence_of_binding(&self, id: BindingId) -> Dependence {
        let binding = &self.body.bindings[id];
        let mut dependence = match &binding.definition {
            Definition::Counter { group, axis } => {
                let axes = axis.map_or(0..MOST_AXES, |axis| axis..axis + 1);
                Dependence { counters: axes.map(|axis| (*group, axis)).collect(), ..Dependence::default() }
            }
            Definition::Let { init, .. } => self.dependence(init),
            Definition::Inner { start, .. } => Dependence { inner: true, ..self.dependence(start) },
            _ => Dependence { unknown: true, ..Dependence::default() },
        };
        dependence.inner |= binding.change != Change::Never;
        dependence.chain += 1;
        dependence.unknown |= dependence.chain > LONGEST_CHAIN;
        dependence
    }

    pub fn dependence(&self, tokens: impl ToTokens) -> Dependence {
        let tokens = tokens.into_token_stream();
        let marks = self.body.marks_within(&tokens);
        let asked: HashSet<MarkId> = marks
            .iter()
            .filter(|id| self.written.queries.contains(id))
            .map(|&id| self.body.call(id).receiver)
            .collect();
        let unknown = self.body.flow.formats_variables
            && self.hidden_variable(self.without_variables(&tokens)).is_some();
        let mut dependence = Dependence { unknown, ..Dependence::default() };
        for id in marks {
            match &self.body.marks[id] {
                // A binding inside the expression itself comes later, and adds nothing from outside.
                Mark::Bound(binding, _) => {
                    self.dependences.get(*binding).into_iter().for_each(|of| dependence.include(of))
                }
                Mark::Use(_) => dependence.unknown |= self.written.uses.contains(&id) && !asked.contains(&id),
                Mark::Call(_) | Mark::Piece(_) => {}
                Mark::Assignment(_) | Mark::Exit(_) | Mark::Nested { .. } => dependence.unknown = true,
            }
        }
        dependence
    }

    pub fn dependence_of(&self, polynomial: &Polynomial) -> Dependence {
        let mut total = Dependence::default();
        for atom in polynomial.atoms() {
            match &self.atoms[atom] {
                Atom::Counter(counter) => drop(total.counters.insert(*counter)),
                Atom::Invariant(_) => {}
                Atom::Inner { start, .. } => {
                    total.include(&Dependence { inner: true, ..self.dependence_of(start) })
                }
                Atom::Opaque { dependence, .. } => total.include(dependence),
            }
        }
        total
    }

    pub fn is_invariant(&self, polynomial: &Polynomial) -> bool {
        polynomial.atoms().all(|atom| matches!(self.atoms[atom], Atom::Invariant(_)))
    }

    /// Whether an atom multiplies a counter by itself, as the rows of a packed triangle do: `i * (i + 1) / 2`.
    pub fn is_quadratic(&self, atom: AtomId) -> bool {
        let Atom::Opaque { expr, .. } = &self.atoms[atom] else { return false };
        let varies = |factor: &Expr| !self.dependence(factor).counters.is_empty();
        let mut expr = expr;
        while let Expr::Binary(binary) = self.body.through_lets(expr) {
            match binary.op {
                BinOp::Mul(_) => return varies(&binary.left) && varies(&binary.right),
                BinOp::Div(_) | BinOp::Shr(_) => expr = &binary.left,
                _ => break,
            }
        }
        false
    }

    fn intern(&mut self, key: Key, atom: impl FnOnce() -> Atom) -> Polynomial {
        let next = self.atoms.len();
        let id = *self.numbers.entry(key).or_insert(next);
        if id == next {
            self.atoms.push(atom());
        }
        Polynomial::atom(id)
    }

    pub fn counter(&mut self, counter: CounterId) -> Polynomial {
        self.intern(Key::Counter(counter), || Atom::Counter(counter))
    }
}
