//! The loops that form a device's grid, whose ranges the host evaluates.

use syn::{Expr, ExprForLoop, Pat};

use super::captures::is_named_like_a_constant;
use crate::parse::perfect::{Inside, MOST_AXES, PerfectNest, axes_of, is_range};
use crate::syntax::calls::is_arithmetic;
use crate::syntax::visit::{self, Visit};

/// Takes in each inner loop that runs whole, over a range that the host can evaluate once.
pub fn grid_of(outer: &ExprForLoop) -> PerfectNest<'_> {
    let mut nest = PerfectNest::new(outer);
    while let Inside::Loop(inner) = nest.inside() {
        let (axes, is_plain) = (axes_of(inner), |(_, header): &(&Pat, &Expr)| {
            (is_range(header) && is_arithmetic(header)) || is_kept_range(header)
        });
        if nest.axes().len() + axes.len() > MOST_AXES
            || !axes.iter().all(is_plain)
            || nest.is_left_early(inner)
        {
            break;
        }
        nest.loops.push(inner);
    }
    nest
}

/// Whether a header is as `columns.clone()` or `owned[1].clone()`. Only a range can stand there on a device.
fn is_kept_range(header: &Expr) -> bool {
    matches!(header, Expr::MethodCall(call) if call.method == "clone" && is_arithmetic(&call.receiver))
}

/// Whether a header has only literals and constants. `Y.len()` may be a variable in a physicist's code.
pub fn is_constant(header: &Expr) -> bool {
    struct Constants(bool);

    impl Visit<'_> for Constants {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 &= match expr {
                Expr::Path(path) => {
                    path.path.segments.iter().all(|part| is_named_like_a_constant(&part.ident.to_string()))
                }
                Expr::MethodCall(call) => call.method != "len",
                Expr::Field(_) | Expr::Macro(_) => false,
                _ => true,
            };
            visit::visit_expr(self, expr);
        }
    }

    let mut constants = Constants(true);
    constants.visit_expr(header);
    constants.0
}
