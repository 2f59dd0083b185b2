//! Index expressions as polynomials: what they depend on, and how.

use std::collections::{BTreeSet, HashMap, HashSet};

use quote::ToTokens;
use syn::{BinOp, Expr, Member, Type, UnOp};

use super::polynomial::{AtomId, Polynomial};
use crate::scan::{BindingId, Body, Change, Definition, Guard, LONGEST_CHAIN, Mark, MarkId};
use crate::syntax::{bare, callee_name, integer_literal};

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

/// What the algebra needs to know about the places that the loop writes.
#[derive(Default)]
pub struct Written {
    pub uses: HashSet<MarkId>,
    /// Calls such as `y.len()`, which writing elements does not change.
    pub queries: HashSet<MarkId>,
    /// The uses of whole rows beside a call such as `a[0].len()`, which may only read them.
    pub frozen: HashSet<MarkId>,
    /// For each read of a temporary that is only changed by `=`, the assignment before it.
    pub temporaries: HashMap<MarkId, MarkId>,
}

pub struct Algebra<'a> {
    pub body: &'a Body,
    pub written: Written,
    pub atoms: Vec<Atom>,
    numbers: HashMap<String, AtomId>,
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
                let axes = axis.map_or(0..6, |axis| axis..axis + 1);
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
        let marks = self.body.marks_within(tokens);
        let asked: HashSet<MarkId> = marks
            .iter()
            .filter(|id| self.written.queries.contains(id))
            .map(|&id| self.body.call(id).receiver)
            .collect();
        let mut dependence = Dependence::default();
        for id in marks {
            match &self.body.marks[id] {
                // A binding inside the expression itself comes later, and adds nothing from outside.
                Mark::Bound(binding, _) => {
                    self.dependences.get(*binding).into_iter().for_each(|of| dependence.include(of))
                }
                Mark::Use(_) => dependence.unknown |= self.written.uses.contains(&id) && !asked.contains(&id),
                Mark::Call(_) => {}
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

    fn intern(&mut self, key: String, atom: impl FnOnce() -> Atom) -> Polynomial {
        let next = self.atoms.len();
        let id = *self.numbers.entry(key).or_insert(next);
        if id == next {
            self.atoms.push(atom());
        }
        Polynomial::atom(id)
    }

    pub fn counter(&mut self, counter: CounterId) -> Polynomial {
        self.intern(format!("counter {counter:?}"), || Atom::Counter(counter))
    }

    /// A variable over the indices of `start..end`.
    pub fn range(
        &mut self,
        start: Option<&Expr>,
        end: Option<&Expr>,
        inclusive: bool,
        variable: Option<Expr>,
        guard: Guard,
    ) -> Polynomial {
        let start_expr = start.cloned();
        let start = start.map_or_else(Polynomial::default, |start| self.polynomial(start, guard));
        let mut ends = Vec::new();
        if let Some(end) = end {
            self.upper_bounds(end, guard, &mut ends);
        }
        let ends: Vec<_> = ends.iter().map(|end| end.plus(&Polynomial::constant(inclusive.into()))).collect();
        let key =
            format!("inner {:?} {start:?} {ends:?}", variable.as_ref().map(|name| self.body.identity(name)));
        self.intern(key, || Atom::Inner { start, ends, variable, start_expr })
    }

    /// The operands of `a.min(b)`, or else the expression itself.
    fn upper_bounds(&mut self, end: &Expr, guard: Guard, bounds: &mut Vec<Polynomial>) {
        let body = self.body;
        let mut shown = body.through_lets(end);
        let as_call;
        if let Some(Mark::Call(call)) = body.mark_in(shown).map(|id| &body.marks[id]) {
            as_call = Expr::MethodCall(call.call.clone());
            shown = &as_call;
        }
        let operands: Vec<&Expr> = match shown {
            Expr::MethodCall(call) if call.method == "min" => {
                [&*call.receiver].into_iter().chain(&call.args).collect()
            }
            Expr::Call(call) if callee_name(&call.func).is_some_and(|name| name == "min") => {
                call.args.iter().collect()
            }
            _ => Vec::new(),
        };
        if operands.len() == 2 && bounds.len() < 8 && self.chain < LONGEST_CHAIN {
            self.chain += 1;
            operands.into_iter().for_each(|operand| self.upper_bounds(operand, guard, bounds));
            self.chain -= 1;
        } else {
            bounds.push(self.polynomial(end, guard));
        }
    }

    pub fn polynomial(&mut self, expr: &Expr, guard: Guard) -> Polynomial {
        let understood = self.arithmetic(bare(expr), guard).filter(Polynomial::is_tame);
        understood.unwrap_or_else(|| self.whole(expr, expr, guard))
    }

    /// An expression as one atom, which is the same as any other with the tokens of `key`.
    fn whole(&mut self, expr: &Expr, key: &Expr, guard: Guard) -> Polynomial {
        let (dependence, expr) = (self.dependence(expr), expr.clone());
        let key = self.body.identity(bare(key));
        match dependence.is_invariant() {
            true => self.intern(key, || Atom::Invariant(expr)),
            false => self.intern(format!("{key} {}", guard.tests_counter), || Atom::Opaque {
                expr,
                dependence,
                guard,
            }),
        }
    }

    fn arithmetic(&mut self, expr: &Expr, guard: Guard) -> Option<Polynomial> {
        if let Some(value) = integer_literal(expr) {
            return Some(Polynomial::constant(value));
        }
        if let Some(id) = self.body.mark_in(expr) {
            return self.of_mark(id, expr, guard);
        }
        match expr {
            Expr::Binary(binary) => self.binary(&binary.left, binary.op, &binary.right, guard),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                Some(Polynomial::default().minus(&self.polynomial(&unary.expr, guard)))
            }
            Expr::Cast(cast) if is_integer(&cast.ty) => match self.dependence(&cast.expr).is_invariant() {
                // The operand may be a float, so the cast stays on it.
                true if integer_literal(&cast.expr).is_none() => Some(self.whole(expr, &cast.expr, guard)),
                _ => Some(self.polynomial(&cast.expr, guard)).filter(|operand| !self.is_fractional(operand)),
            },
            Expr::Field(field) => self.axis_of_point(&field.base, &field.member),
            Expr::Call(call) if call.args.len() == 1 && is_integer_conversion(&call.func) => {
                Some(self.polynomial(&call.args[0], guard))
            }
            Expr::MethodCall(call) => {
                let op = match call.method.to_string().as_str() {
                    "wrapping_add" | "wrapping_add_signed" => BinOp::Add(Default::default()),
                    "wrapping_sub" => BinOp::Sub(Default::default()),
                    "wrapping_mul" => BinOp::Mul(Default::default()),
                    _ => return None,
                };
                self.binary(&call.receiver, op, call.args.first()?, guard)
            }
            _ => None,
        }
    }

    /// `p.0`, in `for p in batch::grid(..)`.
    fn axis_of_point(&mut self, point: &Expr, member: &Member) -> Option<Polynomial> {
        let Mark::Bound(binding, _) = &self.body.marks[self.body.mark_in(point)?] else { return None };
        match (&self.body.bindings[*binding].definition, member) {
            (Definition::Counter { group, axis: None }, Member::Unnamed(axis)) if axis.index < 6 => {
                Some(self.counter((*group, axis.index as usize)))
            }
            _ => None,
        }
    }

    /// Whether an operand of a cast is no sum of integers: some part of it is not a counter or made of them.
    fn is_fractional(&self, operand: &Polynomial) -> bool {
        !operand.atoms().any(|atom| matches!(self.atoms[atom], Atom::Counter(_) | Atom::Inner { .. }))
    }

    fn binary(&mut self, left: &Expr, op: BinOp, right: &Expr, guard: Guard) -> Option<Polynomial> {
        if !matches!(op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Shl(_)) {
            return None;
        }
        let (a, b) = (self.polynomial(left, guard), self.polynomial(right, guard));
        match op {
            BinOp::Add(_) => Some(a.plus(&b)),
            BinOp::Sub(_) => Some(a.minus(&b)),
            BinOp::Mul(_) => (self.is_invariant(&a) || self.is_invariant(&b)).then(|| a.times(&b)),
            _ => match b.literal() {
                Some(bits) => (0..48).contains(&bits).then(|| a.times(&Polynomial::constant(1 << bits))),
                None if self.is_invariant(&b) && !self.is_invariant(&a) => {
                    let power = syn::parse2(quote::quote!(1i64 << (#right))).ok()?;
                    Some(a.times(&self.whole(&power, &power, guard)))
                }
                None => None,
            },
        }
    }

    fn of_mark(&mut self, id: MarkId, expr: &Expr, guard: Guard) -> Option<Polynomial> {
        let body = self.body;
        if self.chain >= LONGEST_CHAIN {
            return None;
        }
        self.chain += 1;
        let polynomial = match (&body.marks[id], self.written.temporaries.get(&id)) {
            (Mark::Bound(binding, _), _) => self.of_binding(*binding, expr),
            (_, Some(&assignment)) => Some(self.polynomial(&body.assignment(assignment).value, guard)),
            _ => None,
        };
        self.chain -= 1;
        polynomial
    }

    /// A variable that starts at `x` and moves by a row's length `w`, as `x + w * row`.
    fn down_a_column(&mut self, id: BindingId, name: &Expr) -> Option<Polynomial> {
        let (body, binding) = (self.body, &self.body.bindings[id]);
        let (Definition::Let { init: first, is_whole: true, .. } | Definition::Inner { start: first, .. }) =
            &binding.definition
        else {
            return None;
        };
        let (step, others) = binding.increments.split_first()?;
        if !self.dependence(step).is_invariant()
            || others.iter().any(|other| body.identity(other) != body.identity(step))
        {
            return None;
        }
        let (start, stride) = (self.polynomial(first, binding.guard), self.polynomial(step, binding.guard));
        let counter = start.atoms().find(|&atom| matches!(self.atoms[atom], Atom::Counter(_)))?;
        let (pitch, rest) = start.split(counter);
        let (pitch, size) = (pitch.literal()?.unsigned_abs(), stride.literal().map(i64::unsigned_abs));
        let has_length = matches!(&binding.definition, Definition::Inner { end: Some(end), .. } if !self.dependence(end).counters.is_empty());
        if has_length || self.dependence_of(&rest).unknown || size.is_some_and(|size| size <= pitch.max(4)) {
            return None;
        }
        let stride =
            if binding.change == Change::Falls { Polynomial::default().minus(&stride) } else { stride };
        let row = crate::syntax::code!(__batch::steps_between(&(#first), &#name, &(#step)));
        let rows = self.intern(format!("rows {id}"), || Atom::Inner {
            start: Polynomial::default(),
            ends: Vec::new(),
            variable: Some(Expr::Verbatim(row)),
            start_expr: None,
        });
        Some(start.plus(&stride.times(&rows)))
    }

    fn of_binding(&mut self, id: BindingId, name: &Expr) -> Option<Polynomial> {
        if let Some(known) = self.of_bindings.get(&id) {
            return Some(known.clone());
        }
        let binding = &self.body.bindings[id];
        if let Some(column) = self.down_a_column(id, name) {
            self.of_bindings.insert(id, column.clone());
            return Some(column);
        }
        let start = match &binding.definition {
            Definition::Counter { group, axis } => self.counter((*group, (*axis)?)),
            Definition::Let { init, is_whole: true, .. } => {
                let understood = self.arithmetic(bare(init), binding.guard).filter(Polynomial::is_tame);
                // An atom goes by the variable's name, which a step can pass along without computing it again.
                understood.unwrap_or_else(|| {
                    match self.dependence(init).is_invariant() || binding.change != Change::Never {
                        true => self.whole(init, init, binding.guard),
                        false => self.whole(name, init, binding.guard),
                    }
                })
            }
            Definition::Inner { start, end, inclusive } => {
                self.range(Some(start), end.as_ref(), *inclusive, Some(name.clone()), binding.guard)
            }
            _ => return None,
        };
        // A running index is taken to move one way from where it starts.
        let moved = self.intern(format!("moved {id}"), || Atom::Inner {
            start: Polynomial::default(),
            ends: Vec::new(),
            variable: None,
            start_expr: None,
        });
        let polynomial = match binding.change {
            Change::Never => start,
            Change::Falls => start.minus(&moved),
            Change::Otherwise => start.plus(&moved),
        };
        self.of_bindings.insert(id, polynomial.clone());
        Some(polynomial)
    }
}

const INTEGERS: &[&str] =
    &["usize", "isize", "u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128"];

fn is_integer(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_integer(&group.elem),
        Type::Infer(_) => true,
        Type::Path(path) => INTEGERS.iter().any(|name| path.path.is_ident(name)),
        _ => false,
    }
}

/// `usize::from`.
fn is_integer_conversion(callee: &Expr) -> bool {
    let Expr::Path(path) = bare(callee) else { return false };
    let segments = &path.path.segments;
    segments.len() == 2
        && segments[1].ident == "from"
        && INTEGERS.iter().any(|name| segments[0].ident == name)
}
