//! Finds the values that a variant uses, so that an unused `f64` field or a proved check costs nothing.

use crate::ir::{Id, Op, Origin, Place, Program, Projection, Root, Statement};
use crate::variant::{Supply, Variant};

pub struct Live {
    pub values: Vec<bool>,
    pub params: Vec<bool>,
}

impl Live {
    pub fn of(program: &Program, variant: &Variant) -> Self {
        let for_the_grid = |(origin, _): &(Origin, _)| {
            use Origin::{Count, FirstGroup, FirstThread, Start, Step};
            matches!(origin, Start(_) | Step(_) | Count(_) | FirstThread(_) | FirstGroup)
        };
        let params = program.params.iter().map(for_the_grid).collect();
        let mut live = Self { values: vec![false; program.values.len()], params };
        live.statements(&program.body, program, variant);
        for (id, value) in program.values.iter().enumerate().rev() {
            if live.values[id] {
                live.operands(&value.op);
            }
        }
        for (param, supply) in variant.supplies.iter().enumerate().rev() {
            if let Supply::SameAs(earlier) = *supply {
                live.params[earlier] |= live.params[param];
            }
        }
        live
    }

    fn mark(&mut self, ids: &[Id]) {
        ids.iter().for_each(|&id| self.values[id] = true);
    }

    fn statements(&mut self, statements: &[Statement], program: &Program, variant: &Variant) {
        for statement in statements {
            match statement {
                Statement::Let(id) if matches!(program.values[*id].op, Op::Update(..)) => self.mark(&[*id]),
                Statement::Store(place, value) => {
                    self.place(place);
                    self.mark(&[*value]);
                }
                Statement::Check(check) if variant.checks[*check] => {
                    self.mark(&[program.checks[*check].holds]);
                    self.mark(&program.checks[*check].shown());
                }
                Statement::If(condition, then, otherwise) => {
                    self.mark(&[*condition]);
                    self.statements(then, program, variant);
                    self.statements(otherwise, program, variant);
                }
                Statement::Loop(body) => self.statements(body, program, variant),
                _ => {}
            }
        }
    }

    fn place(&mut self, place: &Place) {
        if let Root::Element { offset, .. } = place.root {
            self.mark(&[offset]);
        }
        place.steps.iter().for_each(|&step| self.step(step));
    }

    fn step(&mut self, step: Projection) {
        if let Projection::Index(index) = step {
            self.mark(&[index]);
        }
    }

    fn operands(&mut self, op: &Op) {
        match op {
            Op::Constant(_) | Op::Counter(_) => {}
            Op::Param(param) => self.params[*param] = true,
            Op::Load(place) => self.place(place),
            Op::Extract(base, step) => {
                self.mark(&[*base]);
                self.step(*step);
            }
            Op::Within { value, .. } | Op::Neg(value) | Op::Cast(value) => self.mark(&[*value]),
            Op::Binary(_, left, right) => self.mark(&[*left, *right]),
            Op::Select { condition, then, otherwise } => self.mark(&[*condition, *then, *otherwise]),
            Op::Update(_, place, value) => {
                self.place(place);
                self.mark(&[*value]);
            }
            Op::Replace { place, old, new } => {
                self.place(place);
                self.mark(&[*old, *new]);
            }
            Op::Compose(ids) | Op::Math(_, ids) => self.mark(ids),
        }
    }
}
