//! Lowers a described body to a [`Program`], given the types of a launch's arguments.
//!
//! rustc has already checked the body's types and borrows. So a shared reference can be a copy, and a mutable
//! one the place that it points to.

mod accumulate;
mod arithmetic;
mod builtins;
mod calls;
mod contests;
mod control;
mod elements;
mod enums;
mod patterns;
mod places;
mod reductions;
mod saturation;
mod sharing;
mod tables;
mod verify;

use std::collections::HashMap;
use std::rc::Rc;

use batch_runtime::{Error, ErrorKind};

use crate::capture::{Argument, Content};
use crate::ir::{
    Binding, Check, HostField, Id, Op, Origin, Place, Program, Projection, Proof, Sharing, Statement, Value,
};
use crate::parts::Getter;
use crate::syntax::{Body, Directive, Expr};
use crate::types::{Scalar, Type};

type Result<T> = std::result::Result<T, Error>;

/// What an expression stands for.
#[derive(Clone)]
enum Term {
    Value(Id),
    Place(Place),
    /// A `&mut` to the place.
    Borrowed(Place),
    /// The device array that is this argument.
    Array(usize),
    /// The struct that is this argument, and stays on the host.
    Host(usize),
    Table(tables::Table),
    Closure(calls::Instance),
    Saturated(saturation::Saturated),
}

/// The names of one inlined call.
#[derive(Default)]
struct Frame {
    locals: HashMap<usize, Term>,
    loops: Vec<control::Scope>,
}

struct Lowering<'a> {
    arguments: &'a [Argument<'a>],
    names: &'a [&'a str],
    /// A part that is not among the arguments yet. Lowering starts again with it.
    missing: Option<(usize, Getter, String)>,
    /// Of the arguments that are not left to a proof.
    sharing: HashMap<usize, Sharing>,
    /// The argument behind each operand of a broadcast.
    operands: &'a [usize],
    captures: Vec<Term>,
    /// Which captures are read, other than as the accumulator of a reduction.
    read: Vec<bool>,
    program: Program,
    /// The statements of the innermost block so far.
    block: Vec<Statement>,
    frame: Frame,
    call_depth: usize,
}

pub fn lower(
    body: &Body,
    arguments: &[Argument],
    names: &[&str],
    operands: &[usize],
    claimed: &[usize],
) -> Result<Program> {
    let (mut arguments, mut parts) = (arguments.to_vec(), Vec::<HostField>::new());
    loop {
        let names: Vec<&str> = names.iter().copied().chain(parts.iter().map(|part| &*part.name)).collect();
        let mut lowering = Lowering {
            arguments: &arguments,
            names: &names,
            missing: None,
            sharing: claimed.iter().map(|&array| (array, Sharing::Claimed)).collect(),
            operands,
            captures: Vec::new(),
            read: vec![false; arguments.len()],
            program: Program { parts: parts.clone(), ..Program::default() },
            block: Vec::new(),
            frame: Frame::default(),
            call_depth: 0,
        };
        let outcome = lowering.whole(body);
        let Some((whole, getter, name)) = lowering.missing.take() else {
            outcome?;
            let program = lowering.finish();
            return verify::verify(&program).map(|()| program);
        };
        let part = getter.apply(&arguments[whole]).ok_or_else(|| places::behind_deref(&name))?;
        arguments.push(part.argument);
        parts.push(HostField { whole, getter, name, type_id: part.argument.type_id });
    }
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, what.to_string())
}

impl Lowering<'_> {
    fn whole(&mut self, body: &Body) -> Result<()> {
        self.grid(body)?;
        self.capture_arguments()?;
        self.term(&body.expr)?;
        self.refuse_reads_of_accumulators()
    }

    fn grid(&mut self, body: &Body) -> Result<()> {
        let ranks = self.operands.iter().filter_map(|&k| self.arguments[k].array()).map(|a| a.shape.len());
        self.program.counters = match ranks.max() {
            Some(rank) => vec![Scalar::Usize; rank],
            None => body.counters.iter().map(|&(_, scalar)| control::counted_as(scalar)).collect(),
        };
        for axis in 0..self.program.counters.len() {
            let origins = [Origin::Start, Origin::Step, Origin::Count, Origin::FirstThread];
            self.program.params.extend(origins.map(|origin| (origin(axis), Scalar::U32)));
        }
        self.program.params.push((Origin::FirstGroup, Scalar::U32));
        for (axis, (pattern, scalar)) in body.counters.iter().enumerate() {
            let counter = self.scalar_op(Op::Counter(axis), self.program.counters[axis]);
            let counter = self.cast(counter, *scalar)?;
            self.bind(pattern, Term::Value(counter))?;
        }
        Ok(())
    }

    /// Passes a value as its scalars, so that a kernel receives only those that it uses.
    fn capture_arguments(&mut self) -> Result<()> {
        for (argument, capture) in self.arguments.iter().enumerate() {
            let term = match capture.content {
                Content::Array(_) => Term::Array(argument),
                Content::Host(_) => Term::Host(argument),
                Content::Value(_) => {
                    self.host_value(tables::Origin::Argument(argument), 0, (capture.ty)())?
                }
            };
            self.captures.push(term);
        }
        Ok(())
    }

    fn part(&mut self, root: usize, getter: &Getter, fields: &Expr) -> Result<Term> {
        let Term::Host(whole) = self.frame.locals[&root] else { return self.term(fields) };
        let (name, parts) = (format!("{}{}", self.names[whole], getter.path), &self.program.parts);
        let Some(number) =
            parts.iter().position(|known| (known.whole, known.getter.path) == (whole, getter.path))
        else {
            self.missing = Some((whole, *getter, name));
            return Err(unsupported("a part is missing"));
        };
        Ok(self.capture(self.arguments.len() - parts.len() + number))
    }

    fn element_type(&self, array: usize) -> Type {
        match self.arguments.get(array) {
            Some(argument) => (argument.ty)(),
            None => self.program.extras[array - self.arguments.len()].element.clone(),
        }
    }

    fn direct(&mut self, directive: &Directive) -> Result<Term> {
        // An earlier access would be neither proved, atomic nor claimed.
        if !self.program.accesses.is_empty() {
            return Err(unsupported("the options of a loop come before its body"));
        }
        match *directive {
            Directive::FastMath => self.program.is_fast = true,
            Directive::Accumulate(array) => drop(self.sharing.insert(array, Sharing::Atomic)),
            Directive::Scatter(array) => drop(self.sharing.insert(array, Sharing::Claimed)),
        }
        Ok(self.unit())
    }

    fn assemble(&mut self, ty: &Type, next: &mut dyn FnMut(&mut Self, Scalar) -> Id) -> Id {
        let parts = match ty {
            Type::Scalar(scalar) => return next(self, *scalar),
            Type::Array(item, len) => (0..*len).map(|_| self.assemble(item, next)).collect(),
            Type::Struct(fields) => fields.iter().map(|(_, ty)| self.assemble(ty, next)).collect(),
        };
        self.op(Op::Compose(parts), ty.clone())
    }

    fn finish(mut self) -> Program {
        for argument in 0..self.arguments.len() + self.program.extras.len() {
            let accesses = || self.program.accesses.iter().filter(|access| access.array == argument);
            if accesses().next().is_some() {
                let written = accesses().any(|access| access.writes);
                let (element, sharing) = (self.element_type(argument), self.sharing(argument));
                self.program.bindings.push(Binding { argument, element, written, sharing });
            }
        }
        Program { body: self.block, ..self.program }
    }

    fn op(&mut self, op: Op, ty: Type) -> Id {
        let id = self.program.values.len();
        self.program.values.push(Value { op, ty, checked: false });
        self.block.push(Statement::Let(id));
        id
    }

    fn scalar_op(&mut self, op: Op, scalar: Scalar) -> Id {
        self.op(op, Type::Scalar(scalar))
    }

    fn number(&mut self, value: f64, scalar: Scalar) -> Id {
        self.scalar_op(Op::Constant(scalar.bits(value)), scalar)
    }

    fn param(&mut self, origin: Origin, scalar: Scalar) -> Id {
        let params = &mut self.program.params;
        let position = params.iter().position(|&(known, _)| known == origin).unwrap_or_else(|| {
            params.push((origin, scalar));
            params.len() - 1
        });
        self.scalar_op(Op::Param(position), scalar)
    }

    fn check(&mut self, holds: Id, proof: Proof, fault: impl Into<String>) {
        if let Proof::Exact(id) = proof {
            self.program.values[id].checked = true;
        }
        self.block.push(Statement::Check(self.program.checks.len()));
        self.program.checks.push(Check { holds, proof, fault: fault.into() });
    }

    fn ty(&self, id: Id) -> Type {
        self.program.values[id].ty.clone()
    }

    fn tuple(&mut self, items: Vec<Id>) -> Id {
        let ty = Type::tuple(items.iter().map(|&item| self.ty(item)));
        self.op(Op::Compose(items), ty)
    }

    fn array(&mut self, items: Vec<Id>) -> Result<Id> {
        let first = items.first().ok_or_else(|| unsupported("a device has no arrays of length 0"))?;
        let ty = Type::Array(Box::new(self.ty(*first)), items.len());
        Ok(self.op(Op::Compose(items), ty))
    }

    fn unit(&mut self) -> Term {
        Term::Value(self.tuple(Vec::new()))
    }

    /// The value of an operand, through any reference.
    fn read(&mut self, expr: &Expr) -> Result<Id> {
        let term = self.term(expr)?;
        self.load(term)
    }

    /// A value that is kept in a variable or in an aggregate.
    fn value(&mut self, expr: &Expr) -> Result<Id> {
        let term = self.term(expr)?;
        self.storable(term)
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Id>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn term(&mut self, expr: &Expr) -> Result<Term> {
        match expr {
            Expr::Local(local) => Ok(self.frame.locals[local].clone()),
            Expr::Capture(argument) => Ok(self.capture(*argument)),
            Expr::Operand(operand) => self.operand(*operand),
            Expr::Field(base, name, owner) => self.checked_field(base, name, owner.as_ref()),
            Expr::Index(base, index, text) => self.index(base, index, text),
            Expr::Share(inner) => self.share(inner),
            Expr::BorrowMut(inner) => self.borrow_mut(inner),
            Expr::Deref(inner) => self.term(inner).map(Term::dereferenced),
            Expr::Call(callee, args) => self.call(callee, args),
            Expr::Let(pattern, value) => self.declare(pattern, value.as_deref()).map(|()| self.unit()),
            Expr::Assign(op, target, value) => self.assign(*op, target, value).map(|()| self.unit()),
            Expr::Block(exprs) => self.sequence(exprs),
            Expr::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            Expr::Labelled(label, body) => self.labelled(*label, body),
            Expr::Loop(label, body) => self.repeat(*label, |this| this.term(body).map(drop)),
            Expr::For(label, pattern, range, body) => self.count(*label, range, |this, counter| {
                this.bind(pattern, Term::Value(counter)).and_then(|()| this.term(body))
            }),
            Expr::Each(label, pattern, array, body) => self.each(*label, pattern, array, body),
            Expr::Break(label, value) => self.leave(*label, value),
            Expr::Continue(label) => self.jump(*label, control::Jump::Continue).map(|()| self.unit()),
            Expr::Constant(ty, scalars) => {
                self.host_value(tables::Origin::Constant(Rc::from(&scalars[..])), 0, ty.clone())
            }
            Expr::Cast(operand, scalar) => self.convert(operand, *scalar),
            Expr::Arms(arms) => self.arms(arms),
            Expr::Alias(local, place) => {
                let term = self.term(place)?;
                self.frame.locals.insert(*local, term);
                Ok(self.unit())
            }
            Expr::LetElse(pattern, value, otherwise) => self.let_else(pattern, value, otherwise),
            Expr::Closure(closure) => self.instantiate(closure),
            Expr::Apply(callee, args) => self.apply_to(callee, args),
            Expr::Part(root, getter, fields) => self.part(*root, getter, fields),
            Expr::Best(best) => self.contest(best).map(|()| self.unit()),
            Expr::Directive(directive) => self.direct(directive),
            _ => self.computed(expr).map(Term::Value),
        }
    }

    fn computed(&mut self, expr: &Expr) -> Result<Id> {
        match expr {
            Expr::Neg(operand) => self.read(operand).and_then(|operand| self.neg(operand)),
            Expr::Not(operand) => self.read(operand).and_then(|operand| self.not(operand)),
            Expr::Binary(op, left, right) if op.compares() => self.compare(*op, left, right),
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                self.binary(*op, left, right)
            }
            Expr::Tuple(items) => self.values(items).map(|items| self.tuple(items)),
            Expr::Array(items) => self.values(items).and_then(|items| self.array(items)),
            Expr::Repeat(item, len) => self.value(item).and_then(|item| self.array(vec![item; *len])),
            Expr::Struct(ty, name, fields, _) if ty.variants().is_some() => {
                let content = self.record(&enums::content_type(ty, name), fields, None)?;
                self.variant(ty, name, content)
            }
            Expr::Struct(ty, _, fields, rest) => self.record(ty, fields, rest.as_deref()),
            _ => self.read(expr),
        }
    }

    fn record(&mut self, ty: &Type, given: &[(&str, Expr)], rest: Option<&Expr>) -> Result<Id> {
        let Type::Struct(fields) = ty else { return Err(unsupported("a device builds only structs")) };
        let mut values = HashMap::new();
        for (name, expr) in given {
            values.insert(*name, self.value(expr)?);
        }
        let rest = rest.map(|rest| self.value(rest)).transpose()?;
        let mut members = Vec::new();
        for (member, (name, ty)) in fields.iter().enumerate() {
            members.push(match (values.get(name.as_str()), rest) {
                (Some(&value), _) => value,
                (None, Some(rest)) => self.extract(rest, Projection::Member(member), ty),
                (None, None) => return Err(unsupported(format!("the field `{name}` has no value"))),
            });
        }
        Ok(self.op(Op::Compose(members), ty.clone()))
    }

    fn sequence(&mut self, exprs: &[Expr]) -> Result<Term> {
        let mut last = self.unit();
        for expr in exprs {
            last = self.term(expr)?;
        }
        self.moved(last)
    }
}
