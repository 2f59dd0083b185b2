//! Reading the header of a loop in the lanes: ranges, the standard containers, and adaptors that call nothing.

use syn::{Expr, ExprRange};

use super::model::{Facts, Kind, Property, Refusal};
use super::statements::Reader;
use crate::syntax::bare;

impl Reader<'_> {
    /// What its items depend on, and what they are.
    pub fn sequence(&mut self, expr: &Expr) -> Result<(Facts, Kind), Refusal> {
        let of_data = |facts: Facts| (Facts { on_data: true, ..facts }, Kind::Borrowed);
        if self.is_place(expr) {
            self.container(expr)?;
            return Ok(of_data(self.read(expr, Property::Copy)?.facts));
        }
        match bare(&self.opened(expr)) {
            Expr::Range(ExprRange { start: Some(start), end: Some(end), .. }) => {
                Ok((self.stored_number(start)?.facts.and(self.stored_number(end)?.facts), Kind::Number))
            }
            Expr::Reference(reference) if reference.mutability.is_none() => {
                Ok(of_data(self.container(&reference.expr)?.facts))
            }
            Expr::MethodCall(call) => {
                let (name, argument) = (call.method.to_string(), call.args.first());
                let (facts, kind) = match (name.as_str(), call.args.len()) {
                    ("iter", 0) | ("chunks" | "chunks_exact" | "windows", 1) => {
                        of_data(self.container(&call.receiver)?.facts)
                    }
                    // A container has no such methods, so they would be the user's.
                    _ if self.is_place(&call.receiver) => return self.not_arithmetic(expr),
                    ("rev" | "copied" | "enumerate", 0) | ("skip" | "take" | "step_by" | "zip", 1) => {
                        self.sequence(&call.receiver)?
                    }
                    _ => return self.not_arithmetic(expr),
                };
                Ok(match argument {
                    Some(other) if name == "zip" => (facts.and(self.sequence(other)?.0), Kind::Borrowed),
                    Some(number) => (facts.and(self.number(number)?.facts), kind),
                    None => (facts, if name == "enumerate" { Kind::Borrowed } else { kind }),
                })
            }
            _ => self.not_arithmetic(expr),
        }
    }
}
