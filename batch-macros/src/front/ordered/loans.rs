//! Which variables seem to borrow from something that ends with their iteration, so that they cannot be recorded.
//!
//! This is a guess from names. A wrong one orders more than it needs to, or does not compile.

use syn::Expr;

use super::tree::VariableId;
use crate::front::mentions::exit_named;
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{bare, lone_ident};

#[derive(Clone, Default)]
pub struct Loan {
    /// The loop's variables that it borrows from.
    pub lenders: Vec<VariableId>,
    pub is_fleeting: bool,
    /// Whether what borrows from it is fleeting.
    owns: bool,
}

impl Loan {
    pub const OWNER: Self = Self { lenders: Vec::new(), is_fleeting: false, owns: true };
}

type Find<'f, 'a> = dyn Fn(&Path) -> Option<(VariableId, &'a Loan)> + 'f;

/// That of a variable with this value. `changed` has the captured places that the loop changes.
pub fn of(value: &Expr, find: &Find<'_, '_>, changed: &[Path]) -> Loan {
    let Some((lender, is_exclusive)) = borrowed(value) else {
        return match (Path::of(value).and_then(|path| find(&path)), bare(value)) {
            (Some((_, alias)), Expr::Path(_)) => alias.clone(),
            (_, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) => Loan::default(),
            _ => Loan::OWNER,
        };
    };
    let root = root_of(lender);
    let (lenders, is_fleeting) = match (root.as_ref().and_then(find), &root) {
        (Some((variable, loan)), _) => {
            ([&loan.lenders[..], &[variable]].concat(), loan.owns || loan.is_fleeting)
        }
        (None, Some(root)) => (Vec::new(), changed.iter().any(|path| path.overlaps(root))),
        (None, None) => (Vec::new(), true),
    };
    Loan { lenders, is_fleeting: is_fleeting || is_exclusive, owns: false }
}

/// What a value seems to borrow from, and whether exclusively.
pub fn borrowed(value: &Expr) -> Option<(&Expr, bool)> {
    match bare(value) {
        Expr::Reference(reference) => Some((&reference.expr, reference.mutability.is_some())),
        Expr::MethodCall(call) if Role::Lends.has(&call.method) => {
            Some((&call.receiver, Role::Mutates.has(&call.method)))
        }
        Expr::MethodCall(call) if Role::Copies.has(&call.method) || Role::Light.has(&call.method) => None,
        Expr::MethodCall(call) => borrowed(&call.receiver),
        Expr::Call(call) if lone_ident(&call.func).and_then(exit_named).is_some() => {
            borrowed(call.args.first()?)
        }
        _ => None,
    }
}

/// The place that a chain of indices and borrowing methods starts from, unless it starts from a temporary.
pub fn root_of(expr: &Expr) -> Option<Path> {
    Path::of(expr).or_else(|| match bare(expr) {
        Expr::Field(field) => root_of(&field.base),
        Expr::Index(index) => root_of(&index.expr),
        Expr::Unary(unary) => root_of(&unary.expr),
        other => root_of(borrowed(other)?.0),
    })
}
