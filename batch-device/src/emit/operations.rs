//! The expression that computes one value.

use super::{Printer, library, long, name};
use crate::ir::{Id, Op, Place, Projection, Root};
use crate::syntax::BinaryOp;
use crate::types::{Scalar, Type};
use crate::variant::Supply;

pub fn place(place: &Place) -> String {
    let root = match place.root {
        Root::Variable(variable) => format!("x{variable}"),
        Root::Total(total) => format!("(*totals).m{total}"),
        Root::Element { array, offset, .. } => format!("a{array}[v{offset}]"),
    };
    place.steps.iter().fold(root, |base, &step| project(&base, step))
}

fn project(base: &str, step: Projection) -> String {
    match step {
        Projection::Member(member) => format!("{base}.m{member}"),
        Projection::Index(index) => format!("{base}[v{index}]"),
    }
}

/// Drops the bits that a short integer does not have.
fn wrapped(scalar: Scalar, text: String) -> String {
    match (32_u32.saturating_sub(scalar.width()), scalar.is_signed()) {
        (0 | 31, _) => text,
        (spare, true) => format!("i32(u32({text}) << {spare}u) >> {spare}u"),
        (spare, false) => format!("({text}) & {}u", u32::MAX >> spare),
    }
}

fn names(ids: &[Id]) -> String {
    ids.iter().map(|&id| name(id)).collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    pub(super) fn operation(&mut self, id: Id) -> String {
        let (text, float) = (self.unguarded(id), self.program.scalar(id).filter(|scalar| scalar.is_float()));
        match (&self.program.values[id].op, float) {
            // Even where floats may be regrouped, a NaN times zero is a NaN.
            (Op::Constant(bits), Some(float)) if self.is_wgsl() && float.float(*bits) == 0.0 => {
                self.math("keep", float, &text)
            }
            (Op::Constant(_) | Op::Neg(_) | Op::Binary(..) | Op::Cast(_) | Op::Math(..), Some(float)) => {
                self.guarded("keep", float, text)
            }
            _ => text,
        }
    }

    /// Passes a float through a function that stops a WGSL driver from regrouping. NVRTC never does.
    fn guarded(&mut self, guard: &str, scalar: Scalar, text: String) -> String {
        let is_needed = self.is_wgsl() && scalar.is_float() && !self.program.is_fast;
        if is_needed { self.math(guard, scalar, &text) } else { text }
    }

    fn unguarded(&mut self, id: Id) -> String {
        let program = self.program;
        let scalar = |id| program.scalar(id).unwrap_or(Scalar::U32);
        match &program.values[id].op {
            Op::Constant(bits) => self.literal(scalar(id), *bits),
            Op::Param(param) => self.param(*param),
            Op::Counter(axis) => format!("{}(i{axis})", self.scalar_name(scalar(id))),
            Op::Within { value, .. } => name(*value),
            Op::Load(from) if self.is_atomic(from) => self.atomic_load(from, scalar(id)),
            Op::Load(from) => place(from),
            Op::Update(op, place, value) => self.atomic_update(*op, place, scalar(*value), &name(*value)),
            Op::Replace { place, old, new } => {
                self.atomic_replace(place, scalar(*old), [*old, *new].map(name))
            }
            Op::Compose(parts) => self.compose(&program.values[id].ty, &names(parts)),
            Op::Extract(base, step) => project(&name(*base), *step),
            Op::Neg(operand) => format!("-v{operand}"),
            // The check before it never passes, but WGSL would refuse the whole kernel.
            Op::Binary(BinaryOp::Div | BinaryOp::Rem, left, right) if self.is_integer_zero(*right) => {
                name(*left)
            }
            Op::Binary(op @ (BinaryOp::Sub | BinaryOp::Div | BinaryOp::Eq | BinaryOp::Ne), left, right) => {
                let right = self.guarded("apart", scalar(*right), name(*right));
                self.binary(*op, scalar(*left), &name(*left), &right)
            }
            Op::Binary(op, left, right) => self.binary(*op, scalar(*left), &name(*left), &name(*right)),
            Op::Cast(operand) => self.cast(&name(*operand), scalar(*operand), scalar(id)),
            Op::Select { condition, then, otherwise } if self.is_wgsl() => {
                format!("select(v{otherwise}, v{then}, v{condition} != 0u)")
            }
            Op::Select { condition, then, otherwise } => {
                format!("v{condition} != 0u ? v{then} : v{otherwise}")
            }
            Op::Math(test @ ("is_nan" | "is_finite"), args) => {
                format!("u32({})", self.math(test, scalar(args[0]), &names(args)))
            }
            Op::Math(function, args) => self.math(function, scalar(args[0]), &names(args)),
        }
    }

    fn cast(&mut self, operand: &str, from: Scalar, to: Scalar) -> String {
        let (source, target) = (self.scalar_name(from), self.scalar_name(to));
        match from {
            _ if from.is_float() && !to.is_float() => format!("to_{target}_{source}({operand})"),
            _ if self.is_wgsl() && (from.is_long() || to.is_long()) => {
                wrapped(to, long::cast(operand, (from, source), (to, target)))
            }
            Scalar::Bool => format!("{target}({operand} & 1u)"),
            _ => wrapped(to, format!("{target}({operand})")),
        }
    }

    fn is_integer_zero(&self, id: Id) -> bool {
        let is_zero = match self.program.values[id].op {
            Op::Constant(bits) => bits == 0,
            Op::Param(param) => self.variant.supplies[param] == Supply::Constant(0),
            _ => false,
        };
        is_zero && self.program.scalar(id).is_some_and(|scalar| !scalar.is_float())
    }

    pub(super) fn compose(&mut self, ty: &Type, parts: &str) -> String {
        let (name, parts) = (self.type_name(ty), if parts.is_empty() { "0u" } else { parts });
        match ty {
            _ if self.is_wgsl() => format!("{name}({parts})"),
            Type::Array(..) => format!("{name}{{{{{parts}}}}}"),
            _ => format!("{name}{{{parts}}}"),
        }
    }

    pub(super) fn param(&mut self, param: usize) -> String {
        match self.variant.supplies[param] {
            Supply::Constant(bits) => self.literal(self.program.params[param].1, bits),
            Supply::SameAs(earlier) => self.param(earlier),
            Supply::Passed => format!("params.p{param}"),
        }
    }

    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64) -> String {
        let (ty, value) = (self.scalar_name(scalar), scalar.float(bits));
        match scalar {
            _ if scalar.is_long() && self.is_wgsl() => format!("{ty}({}u, {}u)", bits as u32, bits >> 32),
            _ if scalar.is_long() => format!("{ty}({bits}ull)"),
            _ if scalar.is_signed() => format!("i32({})", bits as i32),
            _ if !scalar.is_float() => format!("{}u", bits as u32),
            _ if value.is_nan() => format!("nan_{ty}()"),
            _ if value.is_infinite() => format!("{}infinity_{ty}()", if value < 0.0 { "-" } else { "" }),
            Scalar::F32 => format!("{:e}f", value as f32),
            _ => format!("f64({value:e})"),
        }
    }

    fn math(&mut self, function: &str, scalar: Scalar, args: &str) -> String {
        format!("{}({args})", library::function(self.language, function, self.scalar_name(scalar)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, scalar: Scalar, left: &str, right: &str) -> String {
        if scalar.is_long() && self.is_wgsl() {
            return long::binary(op, self.scalar_name(scalar), left, right);
        }
        let text = self.native_binary(op, scalar, left, right);
        if op.compares() { text } else { wrapped(scalar, text) }
    }

    fn native_binary(&mut self, op: BinaryOp, scalar: Scalar, left: &str, right: &str) -> String {
        use BinaryOp::*;
        let symbol = match op {
            Min | Max => {
                let function = if op == Min { "min" } else { "max" };
                let args = format!("{left}, {right}");
                return if scalar.is_float() {
                    self.math(function, scalar, &args)
                } else {
                    format!("{function}({args})")
                };
            }
            Rem if scalar.is_float() => return self.math("rem", scalar, &format!("{left}, {right}")),
            Add => "+",
            Sub => "-",
            Mul => "*",
            Div => "/",
            Rem => "%",
            BitAnd => "&",
            BitOr => "|",
            BitXor => "^",
            Shl => "<<",
            Shr => ">>",
            Eq => "==",
            Ne => "!=",
            Lt => "<",
            Le => "<=",
            Gt => ">",
            Ge => ">=",
        };
        let (ty, unsigned, mask) =
            (self.scalar_name(scalar), self.scalar_name(scalar.unsigned()), scalar.width() - 1);
        let right =
            if matches!(op, Shl | Shr) { format!("(u32({right}) & {mask}u)") } else { right.to_owned() };
        match op {
            // On Vulkan, WGSL's own is false for a NaN.
            Ne if scalar.is_float() => format!("u32(!({left} == {right}))"),
            _ if op.compares() => format!("u32({left} {symbol} {right})"),
            // Signed overflow is undefined in C.
            Add | Sub | Mul | Shl if scalar.is_signed() => {
                format!("{ty}({unsigned}({left}) {symbol} {unsigned}({right}))")
            }
            _ => format!("{left} {symbol} {right}"),
        }
    }
}
