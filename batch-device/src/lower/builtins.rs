//! The methods of primitives and arrays, in terms of the few that the back ends have.

use std::f64::consts::PI;

use BinaryOp::{Add, BitOr, Div, Eq, Gt, Le, Lt, Max, Min, Mul, Rem, Shl, Shr, Sub};

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Id, Op, Origin, Proof, Statement};
use crate::syntax::{BinaryOp, Expr};
use crate::types::{Scalar, Type};

/// The float methods that the emitter prints by name. No other text of a description reaches a kernel's source.
const NATIVE: &[&str] = &[
    "abs",
    "acos",
    "asin",
    "atan",
    "atan2",
    "cbrt",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "exp",
    "exp2",
    "exp_m1",
    "floor",
    "gamma",
    "hypot",
    "is_finite",
    "is_nan",
    "ln",
    "ln_1p",
    "log10",
    "log2",
    "mul_add",
    "powf",
    "round",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
];

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, name: &'static str, args: &[Expr]) -> Result<Term> {
        if let ("len" | "shape", [array]) = (name, args) {
            return self.term(array).and_then(|array| self.measure(name, &array)).map(Term::Value);
        }
        let terms = args.iter().map(|arg| self.share(arg)).collect::<Result<Vec<Term>>>()?;
        match (name, &terms[..]) {
            ("min" | "max", [x, y]) => {
                return self.extreme(if name == "min" { Min } else { Max }, x.clone(), y.clone());
            }
            ("then_some", [condition, value]) => {
                let condition = self.load(condition.clone())?;
                return self.some_if(condition, |this| this.load(value.clone()));
            }
            (_, [option, rest @ ..])
                if name != "eq" && self.type_of(option).is_some_and(|ty| ty.variants().is_some()) =>
            {
                let option = self.load(option.clone())?;
                return self.option_method(name, option, rest);
            }
            _ => {}
        }
        let value = |(position, term)| match (name, position) {
            ("clamp", 0) => self.roughly(term).map(|(value, _)| value),
            _ => self.load(term),
        };
        let args = terms.into_iter().enumerate().map(value).collect::<Result<Vec<Id>>>()?;
        self.primitive_method(name, args).map(Term::Value)
    }

    fn primitive_method(&mut self, name: &'static str, args: Vec<Id>) -> Result<Id> {
        if let ("eq", &[left, right]) = (name, &args[..]) {
            return self.equal(left, right);
        }
        let scalar = self.scalar(args[0])?;
        if !matches!(name, "powi" | "pow" | "rotate_left" | "rotate_right") {
            args.iter().try_for_each(|&arg| self.require_same_type(args[0], arg))?;
        }
        match (name, &args[..]) {
            ("clamp", &[x, low, high]) => Ok(self.clamp(x, low, high, scalar)),
            ("to_f32", &[x]) => self.cast(x, Scalar::F32),
            ("to_f64", &[x]) => self.cast(x, Scalar::F64),
            ("rem_euclid", &[x, y]) => {
                let remainder = self.binary(Rem, x, y)?;
                let negative = self.raw_with(Lt, remainder, 0.0);
                let size = self.magnitude(y, scalar);
                let raised = self.raw(Add, remainder, size);
                Ok(if scalar.is_signed() || scalar.is_float() {
                    self.select(negative, raised, remainder)
                } else {
                    remainder
                })
            }
            _ if scalar.is_float() => self.float_method(name, &args, scalar),
            _ => self.integer_method(name, &args, scalar),
        }
    }

    fn measure(&mut self, name: &str, array: &Term) -> Result<Id> {
        let &Term::Array(argument) = array else {
            let Some(Type::Array(_, len)) = self.type_of(array) else { return Err(no_method(name)) };
            return Ok(self.number(len as f64, Scalar::Usize));
        };
        let extents: Vec<Id> = (0..self.rank(argument))
            .map(|axis| self.param(Origin::Extent { argument, axis }, Scalar::Usize))
            .collect();
        if name == "shape" {
            return self.array(extents);
        }
        extents.into_iter().reduce(|len, extent| self.raw(Mul, len, extent)).ok_or_else(|| no_method(name))
    }

    fn clamp(&mut self, x: Id, low: Id, high: Id, scalar: Scalar) -> Id {
        let constants = self.constant_number(low).zip(self.constant_number(high));
        if !constants.is_some_and(|(low, high)| low <= high) {
            let holds = self.raw(Le, low, high);
            let proof = if scalar.is_float() { Proof::None } else { Proof::Ordered(low, high) };
            self.check(holds, proof, "`clamp` was given a minimum above its maximum");
        }
        if !scalar.is_float() {
            let raised = self.raw(Max, x, low);
            return self.raw(Min, raised, high);
        }
        // Not `min` and `max`, since a NaN has to stay one.
        let (below, above) = (self.raw(Lt, x, low), self.raw(Gt, x, high));
        let lowered = self.select(above, high, x);
        self.select(below, low, lowered)
    }

    fn magnitude(&mut self, x: Id, scalar: Scalar) -> Id {
        if scalar.is_float() {
            return self.math("abs", &[x]);
        }
        let zero = self.number(0.0, scalar);
        let negated = self.raw(Sub, zero, x);
        self.raw(Max, x, negated)
    }

    fn math(&mut self, name: &'static str, args: &[Id]) -> Id {
        let ty = if name.starts_with("is_") { Type::Scalar(Scalar::Bool) } else { self.ty(args[0]) };
        self.op(Op::Math(name, args.to_vec()), ty)
    }

    fn float_method(&mut self, name: &'static str, args: &[Id], scalar: Scalar) -> Result<Id> {
        let one = self.number(1.0, scalar);
        Ok(match (name, args) {
            ("recip", &[x]) => self.raw(Div, one, x),
            ("to_degrees", &[x]) => self.raw_with(Mul, x, 180.0 / PI),
            ("to_radians", &[x]) => self.raw_with(Mul, x, PI / 180.0),
            ("fract", &[x]) => {
                let whole = self.math("trunc", &[x]);
                self.raw(Sub, x, whole)
            }
            ("signum", &[x]) => {
                let (nan, sign) = (self.math("is_nan", &[x]), self.math("copysign", &[one, x]));
                self.select(nan, x, sign)
            }
            ("log", &[x, base]) => {
                let (x, base) = (self.math("ln", &[x]), self.math("ln", &[base]));
                self.raw(Div, x, base)
            }
            ("sin_cos", _) => {
                let both = vec![self.math("sin", args), self.math("cos", args)];
                self.tuple(both)
            }
            ("is_infinite", _) => {
                let (is_finite, is_nan) = (self.math("is_finite", args), self.math("is_nan", args));
                let is_either = self.raw(BitOr, is_finite, is_nan);
                self.not(is_either)?
            }
            ("powi", &[x, exponent]) => match self.constant_number(exponent) {
                Some(exponent) => {
                    let power = self.power(x, exponent.abs() as u32, scalar)?;
                    if exponent < 0.0 { self.raw(Div, one, power) } else { power }
                }
                None => self.math("powi", args),
            },
            _ if NATIVE.contains(&name) => self.math(name, args),
            _ => return Err(no_method(name)),
        })
    }

    fn power(&mut self, base: Id, exponent: u32, scalar: Scalar) -> Result<Id> {
        match exponent {
            0 => Ok(self.number(1.0, scalar)),
            1 => Ok(base),
            _ => {
                let square = self.binary(Mul, base, base)?;
                let even = self.power(square, exponent / 2, scalar)?;
                if exponent % 2 == 1 { self.binary(Mul, base, even) } else { Ok(even) }
            }
        }
    }

    /// By squaring. The last square is left out, since it could overflow where the result does not.
    fn variable_power(&mut self, base: Id, exponent: Id, scalar: Scalar) -> Result<Id> {
        let one = self.number(1.0, scalar);
        let [result, square, rest] = [one, base, exponent].map(|start| self.variable_holding(start));
        let (result, square, rest) = (result?, square?, rest?);
        let turn = self.nested(|this| {
            let [so_far, factor, bits] =
                [&result, &square, &rest].map(|place| this.load(Term::Place(place.clone())));
            let (so_far, factor, bits) = (so_far?, factor?, bits?);
            let (lowest, higher) =
                (this.raw_with(BinaryOp::BitAnd, bits, 1.0), this.raw_with(Shr, bits, 1.0));
            let (is_odd, is_done) = (this.raw_with(Eq, lowest, 1.0), this.raw_with(Eq, higher, 0.0));
            this.only_if(is_odd, |this| {
                this.binary(Mul, so_far, factor).and_then(|product| this.store(&result, product))
            })?;
            this.block.push(Statement::If(is_done, vec![Statement::Break], Vec::new()));
            this.store(&rest, higher)?;
            this.binary(Mul, factor, factor).and_then(|next| this.store(&square, next))
        })?;
        self.block.push(Statement::Loop(turn));
        self.load(Term::Place(result))
    }

    fn integer_method(&mut self, name: &str, args: &[Id], scalar: Scalar) -> Result<Id> {
        match (name, args) {
            ("wrapping_add", &[x, y]) => self.binary(Add, x, y),
            ("wrapping_sub", &[x, y]) => self.binary(Sub, x, y),
            ("wrapping_mul", &[x, y]) => self.binary(Mul, x, y),
            ("abs", &[x]) if scalar.is_signed() => self.neg(x).map(|negated| self.raw(Max, x, negated)),
            ("signum", &[x]) if scalar.is_signed() => {
                let raised = self.raw_with(Max, x, -1.0);
                Ok(self.raw_with(Min, raised, 1.0))
            }
            ("unsigned_abs", &[x]) => {
                let zero = self.number(0.0, scalar);
                self.integer_method("abs_diff", &[x, zero], scalar)
            }
            ("abs_diff", &[x, y]) => {
                let (high, low) = (self.raw(Max, x, y), self.raw(Min, x, y));
                // The subtraction is unsigned, so that it may reach the greatest value.
                let [high, low] = [high, low].map(|end| self.scalar_op(Op::Cast(end), scalar.unsigned()));
                Ok(self.raw(Sub, high, low))
            }
            ("saturating_sub", &[x, y]) if !scalar.is_signed() => {
                let raised = self.raw(Max, x, y);
                self.binary(Sub, raised, y)
            }
            ("is_multiple_of", &[x, y]) if !scalar.is_signed() => {
                let (is_zero, divisor) = (self.raw_with(Eq, y, 0.0), self.raw_with(Max, y, 1.0));
                let remainder = self.raw(Rem, x, divisor);
                let left_over = self.select(is_zero, x, remainder);
                Ok(self.raw_with(Eq, left_over, 0.0))
            }
            ("saturating_add", &[x, y]) if scalar.is_narrowed() => self.binary(Add, x, y),
            ("saturating_add" | "saturating_sub", &[x, y]) => {
                let (least, greatest) = scalar.limits();
                let [least, greatest] =
                    [least, greatest].map(|end| self.scalar_op(Op::Constant(end as u64), scalar));
                let (op, order) = if name == "saturating_add" { (Add, Lt) } else { (Sub, Gt) };
                let (result, is_negative) = (self.binary(op, x, y)?, self.raw_with(Lt, y, 0.0));
                let went_back = self.raw(order, result, x);
                let [forward, backward] = if op == Add { [greatest, least] } else { [least, greatest] };
                let (is_exact, end) =
                    (self.raw(Eq, went_back, is_negative), self.select(is_negative, backward, forward));
                Ok(self.select(is_exact, result, end))
            }
            ("rotate_left" | "rotate_right", &[x, amount]) if !scalar.is_narrowed() => {
                let (bits, zero) = (self.cast(x, scalar.unsigned())?, self.number(0.0, Scalar::U32));
                let rest = self.raw(Sub, zero, amount);
                let [up, down] = if name == "rotate_left" { [amount, rest] } else { [rest, amount] };
                let (high, low) = (self.binary(Shl, bits, up)?, self.binary(Shr, bits, down)?);
                let rotated = self.raw(BitOr, high, low);
                self.cast(rotated, scalar)
            }
            ("pow", &[x, exponent]) => match self.constant_bits(exponent) {
                Some(exponent) => self.power(x, exponent as u32, scalar),
                None => self.variable_power(x, exponent, scalar),
            },
            _ => Err(no_method(name)),
        }
    }
}

pub fn no_method(name: &str) -> batch_runtime::Error {
    unsupported(format!("a device has no `{name}` for this type; write it as a `#[function]`"))
}
