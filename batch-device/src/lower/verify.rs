//! Checks the types that the analyses take on trust.
//!
//! `ranges` takes a `u8` to be below 256, and a condition that holds to be 1. rustc has checked that of what the macros
//! describe, but safe code can write any description. So a kernel's memory safety rests on this file.

use super::{Result, unsupported};
use crate::ir::{Id, Op, Program, Projection, Statement, Value};
use crate::types::{Scalar, Type};

pub fn verify(program: &Program) -> Result<()> {
    if program.values.iter().all(|value| is_typed(program, value)) && tests_bools(program, &program.body) {
        return Ok(());
    }
    Err(unsupported("the types in the description of the loop do not agree"))
}

/// Each other operation has checked its operands as it was lowered.
fn is_typed(program: &Program, Value { op, ty, .. }: &Value) -> bool {
    // An expression that jumps away has the type `()`, wherever it stands.
    let has_type =
        |id: Id, wanted: &Type| program.values[id].ty == *wanted || program.values[id].ty.is_unit();
    match (op, ty) {
        (Op::Constant(bits), Type::Scalar(scalar)) => scalar.width() >= 32 || scalar.fits(*bits),
        (Op::Compose(parts), Type::Array(item, _)) => parts.iter().all(|&part| has_type(part, item)),
        (Op::Compose(parts), Type::Struct(fields)) => {
            parts.iter().zip(fields).all(|(&part, (_, field))| has_type(part, field))
        }
        (Op::Compose(_), Type::Scalar(_)) => false,
        (Op::Extract(base, step), _) => match (&program.values[*base].ty, step) {
            (Type::Struct(fields), Projection::Member(member)) => {
                fields.get(*member).is_some_and(|(_, field)| field == ty)
            }
            (Type::Array(item, _), Projection::Index(_)) => **item == *ty,
            _ => false,
        },
        _ => true,
    }
}

fn tests_bools(program: &Program, statements: &[Statement]) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::If(condition, then, otherwise) => {
            program.scalar(*condition).is_none_or(|scalar| scalar == Scalar::Bool)
                && tests_bools(program, then)
                && tests_bools(program, otherwise)
        }
        Statement::Loop(body) => tests_bools(program, body),
        _ => true,
    })
}
