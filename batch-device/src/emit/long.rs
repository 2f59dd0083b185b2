//! 64-bit integers in WGSL, as calls of `integers.wgsl`.

use crate::syntax::BinaryOp;
use crate::types::Scalar;

/// `ty` is the name of the left operand's type.
pub fn binary(op: BinaryOp, ty: &str, left: &str, right: &str) -> String {
    let less = |first: &str, second: &str| format!("less_{ty}({first}, {second})");
    match op {
        BinaryOp::Add => format!("add_U64({left}, {right})"),
        BinaryOp::Sub => format!("sub_U64({left}, {right})"),
        BinaryOp::Mul => format!("mul_U64({left}, {right})"),
        BinaryOp::Div => format!("div_{ty}({left}, {right})"),
        BinaryOp::Rem => format!("rem_{ty}({left}, {right})"),
        BinaryOp::BitAnd => format!("{left} & {right}"),
        BinaryOp::BitOr => format!("{left} | {right}"),
        BinaryOp::BitXor => format!("{left} ^ {right}"),
        BinaryOp::Shl => format!("shl_U64({left}, u32({right}))"),
        BinaryOp::Shr => format!("shr_{ty}({left}, u32({right}))"),
        BinaryOp::Eq => format!("u32(all({left} == {right}))"),
        BinaryOp::Ne => format!("u32(any({left} != {right}))"),
        BinaryOp::Lt => format!("u32({})", less(left, right)),
        BinaryOp::Le => format!("u32(!{})", less(right, left)),
        BinaryOp::Gt => format!("u32({})", less(right, left)),
        BinaryOp::Ge => format!("u32(!{})", less(left, right)),
        BinaryOp::Min => format!("select({right}, {left}, {})", less(left, right)),
        BinaryOp::Max => format!("select({left}, {right}, {})", less(left, right)),
    }
}

/// From an integer, where either type is long. Each comes with its name.
pub fn cast(operand: &str, (from, source): (Scalar, &str), (to, target): (Scalar, &str)) -> String {
    match (from.is_long(), to.is_long()) {
        (true, true) => operand.to_owned(),
        (true, false) if to.is_float() => format!("from_{source}_{target}({operand})"),
        (true, false) => format!("{target}({operand}.x)"),
        _ if from.is_signed() => format!("{target}(u32({operand}), u32({operand} >> 31u))"),
        _ => format!("{target}({operand}, 0u)"),
    }
}
