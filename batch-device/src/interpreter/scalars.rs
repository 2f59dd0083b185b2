//! What each operation on scalars means.

use crate::syntax::BinaryOp::{self, *};
use crate::types::Scalar;

fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> u64 {
    u64::from(match op {
        Eq => left == right,
        Ne => left != right,
        Lt => left < right,
        Le => left <= right,
        Gt => left > right,
        _ => left >= right,
    })
}

pub fn binary(op: BinaryOp, scalar: Scalar, left: u64, right: u64) -> u64 {
    if scalar.is_float() {
        // For `f32`, rounding twice is exact.
        let (x, y) = (scalar.float(left), scalar.float(right));
        return scalar.bits(match op {
            Add => x + y,
            Sub => x - y,
            Mul => x * y,
            Div => x / y,
            Rem => x % y,
            Min => x.min(y),
            Max => x.max(y),
            _ => return compare(op, x, y),
        });
    }
    let (x, y, amount) = (scalar.integer(left), scalar.integer(right), right as u32 % scalar.width());
    let result = match op {
        Add => x + y,
        Sub => x - y,
        Mul => x.wrapping_mul(y),
        Div => x.checked_div(y).unwrap_or(x),
        Rem => x.checked_rem(y).unwrap_or(x),
        BitAnd => x & y,
        BitOr => x | y,
        BitXor => x ^ y,
        Shl => x << amount,
        Shr => x >> amount,
        Min => x.min(y),
        Max => x.max(y),
        _ => return compare(op, x, y),
    };
    scalar.wrap(result as u64)
}

pub fn cast(from: Scalar, to: Scalar, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (false, Scalar::F32) => (from.integer(bits) as f32).to_bits().into(),
        (_, Scalar::F32 | Scalar::F64) => to.bits(from.float(bits)),
        (true, _) => (from.float(bits) as i128).clamp(to.limits().0, to.limits().1) as u64,
        (false, _) => to.wrap(bits),
    }
}

/// Operands that the function does not take are ignored.
pub fn math(name: &str, scalar: Scalar, operands: [u64; 3]) -> u64 {
    macro_rules! evaluate {
        ($float:ident) => {
            evaluate!($float: abs acos asin atan cbrt ceil cos cosh exp exp2 exp_m1 floor ln ln_1p log10 log2 round
                sin sinh sqrt tan tanh trunc; atan2 copysign hypot powf)
        };
        ($float:ident: $($unary:ident)*; $($binary:ident)*) => {{
            let [x, y, z] = operands.map(|bits| $float::from_bits(bits as _));
            let result = match name {
                "is_nan" => return x.is_nan().into(),
                "is_finite" => return x.is_finite().into(),
                "mul_add" => x.mul_add(y, z),
                "powi" => x.powi(operands[1] as i32),
                "erf" => batch_math::erf(x),
                "gamma" => batch_math::gamma(x),
                $(stringify!($unary) => x.$unary(),)*
                $(stringify!($binary) => x.$binary(y),)*
                _ => unreachable!("lowering calls no `{name}`"),
            };
            result.to_bits().into()
        }};
    }
    if scalar == Scalar::F32 { evaluate!(f32) } else { evaluate!(f64) }
}
