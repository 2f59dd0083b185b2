//! Variables, fields and assignment.

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{ElementUse, Id, Op, Place, Projection, Root, Sharing, Statement};
use crate::syntax::{BinaryOp, Expr};
use crate::types::{Scalar, Type};

impl Term {
    /// It has no place, so it needs a variable before it can change.
    pub(super) fn is_value(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Table(_) | Self::Saturated(_))
    }

    pub(super) fn dereferenced(self) -> Self {
        match self {
            Self::Borrowed(place) => Self::Place(place),
            other => other,
        }
    }
}

impl Lowering<'_> {
    /// A variable that takes its type from the first value stored in it.
    pub(super) fn variable(&mut self) -> Place {
        self.program.variables.push(None);
        Place::from(Root::Variable(self.program.variables.len() - 1))
    }

    pub(super) fn variable_holding(&mut self, value: Id) -> Result<Place> {
        let place = self.variable();
        self.store(&place, value).map(|()| place)
    }

    pub(super) fn type_at(&self, place: &Place) -> Option<Type> {
        let root = match place.root {
            Root::Variable(variable) => self.program.variables[variable].clone()?,
            Root::Total(total) => Type::Scalar(self.program.reductions[total].scalar),
            Root::Element { array, .. } => self.element_type(array),
        };
        place.steps.iter().try_fold(root, |ty, step| match (ty, step) {
            (Type::Struct(mut fields), Projection::Member(member)) => Some(fields.swap_remove(*member).1),
            (Type::Array(item, _), Projection::Index(_)) => Some(*item),
            _ => None,
        })
    }

    pub(super) fn type_of(&self, term: &Term) -> Option<Type> {
        match term {
            Term::Value(id) => Some(self.ty(*id)),
            Term::Place(place) | Term::Borrowed(place) => self.type_at(place),
            Term::Table(table) => Some(table.ty.clone()),
            Term::Saturated(saturated) => Some(self.ty(saturated.value)),
            Term::Array(_) | Term::Host(_) | Term::Closure(_) => None,
        }
    }

    pub(super) fn note_access(&mut self, place: &Place, writes: bool) {
        if let Root::Element { array, index, .. } = &place.root {
            self.program.accesses.push(ElementUse { array: *array, index: index.clone(), writes });
        }
    }

    /// Comes before each access that is not atomic.
    fn access(&mut self, place: &Place, writes: bool) -> Result<()> {
        self.note_access(place, writes);
        let Root::Element { array, offset, .. } = place.root else { return Ok(()) };
        match self.sharing(array) {
            Sharing::Proved => Ok(()),
            Sharing::Claimed => self.claim(array, offset, writes),
            Sharing::Atomic => Err(self.not_an_update(array)),
        }
    }

    pub(super) fn load(&mut self, term: Term) -> Result<Id> {
        match term {
            Term::Value(id) => Ok(id),
            Term::Place(place) | Term::Borrowed(place) => {
                self.access(&place, false)?;
                // A variable with no type was only ever given `()`.
                Ok(match self.type_at(&place) {
                    Some(ty) => self.op(Op::Load(place), ty),
                    None => self.tuple(Vec::new()),
                })
            }
            Term::Table(table) => self.copy_of(&table),
            Term::Saturated(saturated) => self.exactly(saturated),
            Term::Closure(_) => Err(unsupported(
                "a device cannot keep a closure in a value or choose it in a branch; call it there",
            )),
            Term::Host(host) => Err(self.stays_on_the_host(host)),
            Term::Array(array) => Err(unsupported(format!(
                "a device cannot keep `{}` in a value or choose it in a branch; index it there",
                self.names[array]
            ))),
        }
    }

    pub(super) fn stays_on_the_host(&self, argument: usize) -> batch_runtime::Error {
        unsupported(format!(
            "`{}` cannot go to a device; derive `Plain` for it, or pass it by reference and name its fields",
            self.names[argument]
        ))
    }

    pub(super) fn storable(&mut self, term: Term) -> Result<Id> {
        if matches!(term, Term::Borrowed(_)) {
            return Err(unsupported(
                "a device cannot keep a `&mut` in a value or choose it in a branch; assign through it there",
            ));
        }
        self.load(term)
    }

    /// What a binding or a call receives: a place is copied now, and a reference stays one.
    pub(super) fn moved(&mut self, term: Term) -> Result<Term> {
        if matches!(term, Term::Place(_)) { self.load(term).map(Term::Value) } else { Ok(term) }
    }

    pub(super) fn share(&mut self, expr: &Expr) -> Result<Term> {
        self.term(expr).and_then(|term| self.moved(term.dereferenced()))
    }

    pub(super) fn borrow_mut(&mut self, expr: &Expr) -> Result<Term> {
        let mut root = expr;
        while let Expr::Field(base, ..) | Expr::Index(base, ..) | Expr::Deref(base) | Expr::BorrowMut(base) =
            root
        {
            root = base;
        }
        // The kernel has only a copy, in which a change would be lost.
        if let Some(argument) = self.captured_value(root) {
            let name = self.names[argument];
            return Err(unsupported(format!(
                "a device cannot change `{name}`, which is on the host; upload it"
            )));
        }
        match self.term(expr)? {
            temporary if temporary.is_value() || self.is_in_a_table(&temporary) => {
                self.load(temporary).and_then(|value| self.variable_holding(value)).map(Term::Borrowed)
            }
            Term::Closure(mut closure) => {
                closure.is_borrowed = true;
                Ok(Term::Closure(closure))
            }
            Term::Place(place) => Ok(Term::Borrowed(place)),
            reference => Ok(reference),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: Id) -> Result<()> {
        let ty = self.ty(value);
        // Nothing to store. This is also the type of a branch that jumps away.
        if ty.is_unit() {
            return Ok(());
        }
        if let Root::Variable(variable) = place.root {
            self.program.variables[variable].get_or_insert_with(|| ty.clone());
        }
        if self.type_at(place) != Some(ty) {
            return Err(unsupported("a device does not follow a `Deref` of your own; name the field"));
        }
        self.access(place, true)?;
        self.block.push(Statement::Store(place.clone(), value));
        Ok(())
    }

    pub(super) fn capture(&mut self, argument: usize) -> Term {
        self.read[argument] = true;
        self.captures[argument].clone()
    }

    /// Looks through an aggregate that was just built, which keeps indices visible to the analysis.
    pub(super) fn extract(&mut self, base: Id, step: Projection, ty: &Type) -> Id {
        let position = match step {
            Projection::Member(member) => Some(member),
            Projection::Index(index) => self.constant_bits(index).map(|bits| bits as usize),
        };
        match (&self.program.values[base].op, position) {
            (Op::Compose(parts), Some(position)) if position < parts.len() => parts[position],
            _ => self.op(Op::Extract(base, step), ty.clone()),
        }
    }

    pub(super) fn scalars_of(&mut self, value: Id) -> Vec<Id> {
        let steps: Vec<(Projection, Type)> = match self.ty(value) {
            Type::Scalar(_) => return vec![value],
            Type::Array(item, len) => (0..len)
                .map(|k| (Projection::Index(self.number(k as f64, Scalar::Usize)), (*item).clone()))
                .collect(),
            Type::Struct(fields) => {
                fields.into_iter().enumerate().map(|(k, (_, ty))| (Projection::Member(k), ty)).collect()
            }
        };
        let scalars = |(step, ty)| {
            let part = self.extract(value, step, &ty);
            self.scalars_of(part)
        };
        steps.into_iter().flat_map(scalars).collect()
    }

    pub(super) fn project(&mut self, base: Term, step: Projection, ty: &Type) -> Result<Term> {
        match base {
            Term::Place(mut place) | Term::Borrowed(mut place) => {
                place.steps.push(step);
                Ok(Term::Place(place))
            }
            Term::Table(table) => self.look_up(table, step, ty),
            value => self.load(value).map(|id| Term::Value(self.extract(id, step, ty))),
        }
    }

    pub(super) fn field(&mut self, base: Term, name: &str) -> Result<Term> {
        if let Some(Type::Struct(fields)) = self.type_of(&base)
            && let Some(member) = fields.iter().position(|(field, _)| field == name)
        {
            return self.project(base, Projection::Member(member), &fields[member].1);
        }
        Err(behind_deref(name))
    }

    /// A coercion that the description does not show may have led to another struct with such a field.
    pub(super) fn checked_field(&mut self, base: &Expr, name: &str, owner: Option<&Type>) -> Result<Term> {
        let base = self.term(base)?;
        if let Term::Host(host) = base {
            return Err(self.stays_on_the_host(host));
        }
        if owner.is_some() && owner != self.type_of(&base).as_ref() {
            return Err(behind_deref(name));
        }
        self.field(base, name)
    }

    pub(super) fn assign(&mut self, op: Option<BinaryOp>, target: &Expr, value: &Expr) -> Result<()> {
        if let Some(accumulator) = self.captured_value(target) {
            return self.reduce(accumulator, op, value);
        }
        if let Some(array) = self.accumulated(target) {
            return self.accumulate(array, op, target, value);
        }
        // For primitives Rust evaluates the right side first, in a compound assignment too.
        let Some(op) = op else { return self.value(value).and_then(|value| self.distribute(target, value)) };
        let right = self.read(value)?;
        let place = self.target(target)?;
        let left = self.load(Term::Place(place.clone()))?;
        let result = self.binary(op, left, right)?;
        self.store(&place, result)
    }

    fn distribute(&mut self, target: &Expr, value: Id) -> Result<()> {
        let Expr::Tuple(targets) = target else {
            return self.target(target).and_then(|place| self.store(&place, value));
        };
        for (position, target) in targets.iter().enumerate() {
            let part = self.field(Term::Value(value), &position.to_string())?;
            let part = self.load(part)?;
            self.distribute(target, part)?;
        }
        Ok(())
    }

    pub(super) fn target(&mut self, target: &Expr) -> Result<Place> {
        match self.term(target)? {
            ref term @ Term::Place(ref place) if !self.is_in_a_table(term) => Ok(place.clone()),
            _ => Err(unsupported(
                "a device assigns only to its own variables, to elements of device arrays and to scalar reductions",
            )),
        }
    }
}

pub fn behind_deref(field: &str) -> batch_runtime::Error {
    unsupported(format!(
        "a device does not follow a `Deref` of your own to `{field}`; name each field on the way"
    ))
}
