//! The outermost operation of an integer expression. Guesses and proofs both read indices through this.

use proc_macro2::Ident;
use syn::{BinOp, Expr, ExprMethodCall, Type, UnOp};

use crate::scan::{Body, Mark};
use crate::syntax::methods::{self, Operator};
use crate::syntax::{bare, integer_literal};

pub const INTEGERS: &[&str] =
    &["usize", "isize", "u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128"];

pub enum Arithmetic<'e> {
    Literal(i64),
    Binary {
        operator: Operator,
        operands: [&'e Expr; 2],
        /// Whether the standard operation is meant if the operands are integers. A function called `min` may be any.
        is_standard: bool,
    },
    Negation(&'e Expr),
    /// `operand as to`, where `to` is `None` for `_`.
    Cast {
        operand: &'e Expr,
        to: Option<&'e Ident>,
    },
    /// `to::from(operand)`.
    Conversion {
        operand: &'e Expr,
        to: &'e Ident,
    },
    /// `operand.clamp(low, high)`.
    Clamp([&'e Expr; 3]),
}

impl<'e> Arithmetic<'e> {
    pub fn of(body: &'e Body, expr: &'e Expr) -> Option<Self> {
        if let Some(value) = integer_literal(expr) {
            return Some(Self::Literal(value));
        }
        match (bare(expr), body.mark_in(expr).map(|id| &body.marks[id])) {
            (_, Some(Mark::Call(call))) => Self::of_method(&call.call),
            (Expr::MethodCall(call), _) => Self::of_method(call),
            (Expr::Binary(binary), _) => Some(Self::Binary {
                operator: operator(binary.op)?,
                operands: [&binary.left, &binary.right],
                is_standard: true,
            }),
            (Expr::Unary(unary), _) if matches!(unary.op, UnOp::Neg(_)) => Some(Self::Negation(&unary.expr)),
            (Expr::Cast(cast), _) => Some(Self::Cast { operand: &cast.expr, to: integer_type(&cast.ty)? }),
            (Expr::Call(call), _) => {
                let Expr::Path(callee) = bare(&call.func) else { return None };
                let names: Vec<&Ident> = callee.path.segments.iter().map(|segment| &segment.ident).collect();
                match (&names[..], &call.args.iter().collect::<Vec<_>>()[..]) {
                    (&[to, name], &[operand]) if name == "from" && is_integer(to) => {
                        Some(Self::Conversion { operand, to })
                    }
                    ([owners @ .., name], &[left, right]) => Some(Self::Binary {
                        operator: methods::operator(&name.to_string())?,
                        operands: [left, right],
                        is_standard: matches!(owners, [owner] if is_integer(owner)),
                    }),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn of_method(call: &'e ExprMethodCall) -> Option<Self> {
        match call.args.iter().collect::<Vec<_>>()[..] {
            [low, high] if call.method == "clamp" => Some(Self::Clamp([&call.receiver, low, high])),
            [right] => Some(Self::Binary {
                operator: methods::operator(&call.method.to_string())?,
                operands: [&call.receiver, right],
                // Its operands have two types.
                is_standard: call.method != "wrapping_add_signed",
            }),
            _ => None,
        }
    }
}

fn operator(op: BinOp) -> Option<Operator> {
    Some(match op {
        BinOp::Add(_) => Operator::Add,
        BinOp::Sub(_) => Operator::Sub,
        BinOp::Mul(_) => Operator::Mul,
        BinOp::Div(_) => Operator::Div,
        BinOp::Rem(_) => Operator::Rem,
        BinOp::Shl(_) => Operator::Shl,
        BinOp::Shr(_) => Operator::Shr,
        _ => return None,
    })
}

fn is_integer(name: &Ident) -> bool {
    INTEGERS.iter().any(|integer| name == integer)
}

/// The name of a primitive integer type, or `Some(None)` for `_`.
fn integer_type(ty: &Type) -> Option<Option<&Ident>> {
    match ty {
        Type::Group(group) => integer_type(&group.elem),
        Type::Infer(_) => Some(None),
        Type::Path(path) => path.path.get_ident().filter(|name| is_integer(name)).map(Some),
        _ => None,
    }
}
