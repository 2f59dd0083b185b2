//! Random guarded bodies, against running each of their iterations.

use super::*;
use crate::capture::Capture;
use crate::device::Device;
use crate::grid::Axis;
use crate::lower::lower;
use crate::syntax::BinaryOp::Mul;
use crate::syntax::{Body, Expr, ITERATION, Pattern};
use crate::types::Type;

const LEN: i128 = 5;
const COUNTS: [usize; 2] = [5, 2];

struct Generator {
    seed: u64,
    scalar: Scalar,
}

fn constant(scalar: Scalar, value: i64) -> Box<Expr> {
    Expr::Constant(Type::Scalar(scalar), vec![scalar.wrap(value as u64)]).into()
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.seed = self.seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(11);
        choices[(self.seed >> 40) as usize % choices.len()]
    }

    fn number(&mut self, depth: u32) -> Box<Expr> {
        Box::new(match self.pick(&[0, 0, 1, 2, 3, 3, 3, 3, 4, 5][..if depth == 0 { 4 } else { 10 }]) {
            counter @ (0 | 1) => Expr::Local(counter),
            2 => return constant(self.scalar, self.pick(&[0, 1, 2, 4, 5, i32::MAX.into()])),
            3 => Expr::Binary(self.pick(&[Add, Sub]), self.number(depth - 1), self.number(depth - 1)),
            4 => Expr::If(self.condition(0), self.number(depth - 1), self.number(depth - 1)),
            _ => Expr::Cast(self.resized().0, self.scalar),
        })
    }

    /// A short or a long integer, which may wrap or leave 32 bits.
    fn resized(&mut self) -> (Box<Expr>, Scalar) {
        let scalar = self.pick(&[Scalar::I8, Scalar::U8, Scalar::I64, Scalar::U64]);
        let (op, operand) = (self.pick(&[Add, Sub, Mul]), Expr::Cast(self.number(0), scalar));
        let other = constant(scalar, self.pick(&[1, 2, 126, 254, (1 << 32) - 2, 1 << 32, -1]));
        (Expr::Binary(op, operand.into(), other).into(), scalar)
    }

    fn condition(&mut self, depth: u32) -> Box<Expr> {
        Box::new(match if depth == 0 { 0 } else { self.pick(&[0, 0, 1, 2, 3, 4, 5]) } {
            0 => Expr::Binary(self.pick(&[Lt, Le, Gt, Ge, Eq, Ne]), self.number(1), self.number(0)),
            1 => Expr::Not(self.condition(depth - 1)),
            2 => Expr::If(self.condition(depth - 1), self.condition(depth - 1), constant(Scalar::Bool, 0)),
            3 => Expr::If(self.condition(depth - 1), constant(Scalar::Bool, 1), self.condition(depth - 1)),
            4 => {
                let ((left, scalar), limit) = (self.resized(), self.pick(&[0, 3, (1 << 32) - 1, 1 << 32]));
                Expr::Binary(self.pick(&[Lt, Le, Gt, Ge, Eq, Ne]), left, constant(scalar, limit))
            }
            _ => Expr::Binary(self.pick(&[BitAnd, BitOr, BitXor]), self.condition(0), self.condition(0)),
        })
    }

    fn statement(&mut self, depth: u32) -> Box<Expr> {
        Box::new(match self.pick(&[0, 1, 2, 3, 3, 3, 3, 4][..if depth == 0 { 3 } else { 8 }]) {
            0 => {
                let index = Expr::Cast(self.number(1), Scalar::Usize);
                let element = Expr::Index(Expr::Capture(0).into(), index.into(), "y");
                Expr::Assign(None, element.into(), constant(Scalar::I32, 0))
            }
            1 => Expr::Continue(ITERATION),
            2 => Expr::Block(Vec::new()),
            3 => Expr::If(self.condition(2), self.statement(depth - 1), self.statement(depth - 1)),
            _ => Expr::Block(vec![*self.statement(depth - 1), *self.statement(depth - 1)]),
        })
    }
}

#[derive(PartialEq)]
enum Exit {
    Continued,
    Failed,
}

fn run(expr: &Expr, counters: [i128; 2], scalar: Scalar) -> Result<(i128, Scalar), Exit> {
    let run = |expr| run(expr, counters, scalar);
    let within = |value, end| (0..end).contains(&value).then_some((value, Scalar::Usize)).ok_or(Exit::Failed);
    let fit = |value: i128, scalar: Scalar| match scalar {
        Scalar::Usize => within(value, 1 << 32),
        _ => Ok((scalar.integer(scalar.wrap(value as u64)), scalar)),
    };
    match expr {
        Expr::Local(counter) => Ok((counters[*counter], scalar)),
        Expr::Constant(Type::Scalar(scalar), bits) => Ok((scalar.integer(bits[0]), *scalar)),
        Expr::Not(operand) => fit(1 - run(operand)?.0, Scalar::Bool),
        Expr::Cast(operand, to) => fit(run(operand)?.0, *to),
        Expr::Assign(_, target, _) => run(target),
        Expr::Index(_, index, _) => within(run(index)?.0, LEN),
        Expr::If(condition, then, otherwise) => run(if run(condition)?.0 == 1 { then } else { otherwise }),
        Expr::Block(exprs) => exprs.iter().try_fold((0, scalar), |_, expr| run(expr)),
        Expr::Binary(op, left, right) => {
            let ((a, scalar), (b, _)) = (run(left)?, run(right)?);
            let numbers = [(Add, a + b), (Sub, a - b), (Mul, a.wrapping_mul(b))];
            let bits = [(BitAnd, a & b), (BitOr, a | b), (BitXor, a ^ b)];
            let truths = [(Lt, a < b), (Le, a <= b), (Gt, a > b), (Ge, a >= b), (Eq, a == b), (Ne, a != b)];
            let mut all = numbers.into_iter().chain(bits).chain(truths.map(|(op, truth)| (op, truth.into())));
            let value = all.find(|(known, _)| known == op).unwrap().1;
            fit(value, if op.compares() { Scalar::Bool } else { scalar })
        }
        _ => Err(Exit::Continued),
    }
}

#[test]
fn a_body_that_fails_keeps_a_check() {
    let (y, axes) = (Device::cpu().zeros::<i32, 1>([LEN as usize]).unwrap(), COUNTS.map(Axis::indices));
    let (mut failing, mut freed) = (0, 0);
    for seed in 0..20_000 {
        let scalar = [Scalar::I32, Scalar::Usize][seed as usize % 2];
        let counters = (0..2).map(|local| (Pattern::Bind { local, mutable: false }, scalar)).collect();
        let body = Body { counters, expr: *Generator { seed, scalar }.statement(2) };
        let program = lower(&body, &[y.argument()], &["y"], &[], &[]).unwrap();
        let params = vec![LEN as u64; program.params.len()];
        let ranges = Ranges::new(&program, &axes, &params);
        let needs_guards = program.checks.iter().any(|check| !ranges.proves(check.proof));
        let is_checked = ranges.unproved_checks().contains(&true);
        let mut iterations = (0..COUNTS[0] as i128).flat_map(|i| (0..COUNTS[1] as i128).map(move |j| [i, j]));
        let fails = iterations.any(|counters| run(&body.expr, counters, scalar) == Err(Exit::Failed));
        assert!(is_checked || !fails, "the seed {seed}");
        (failing, freed) = (failing + u32::from(fails), freed + u32::from(needs_guards && !is_checked));
    }
    assert!(failing > 2000 && freed > 500, "{failing} bodies failed, and guards freed {freed} of all checks");
}
