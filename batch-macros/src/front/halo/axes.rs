//! The axes along which a nest is cut into boxes.

use syn::{Expr, Label, Pat};

use super::request::OPTION;
use crate::parse::perfect::{MOST_AXES, PerfectNest, axes_of, grid_axes};
use crate::syntax::{bare, refuse};

pub struct CutAxis {
    pub label: Option<Label>,
    pub pattern: Pat,
    pub header: Expr,
}

/// Each axis of a `batch::grid` is a loop of its own.
pub struct Axes {
    pub loops: Vec<CutAxis>,
    /// The path by which each grid was called.
    pub grids: Vec<Expr>,
    /// How many of the loops the outermost `for` stands for.
    pub outermost: usize,
}

impl Axes {
    pub fn new(nest: &PerfectNest<'_>) -> syn::Result<Self> {
        let (mut loops, mut grids) = (Vec::new(), Vec::new());
        for for_loop in &nest.loops {
            let (header, axes) = (bare(&for_loop.expr), axes_of(for_loop));
            let is_grid_point = axes.len() == 1 && grid_axes(header).is_some();
            let is_counter = |pattern: &Pat| match pattern {
                Pat::Ident(name) => {
                    name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
                }
                other => matches!(other, Pat::Wild(_)),
            };
            if is_grid_point
                || loops.len() + axes.len() > MOST_AXES
                || !axes.iter().all(|(name, _)| is_counter(name))
            {
                let message = format!(
                    "`{OPTION}` needs a counter for each axis, at most {MOST_AXES} in all; write `for i in a..b`, or \
                     `for (i, j) in batch::grid((a..b, c..d))`, and index the arrays"
                );
                return refuse(&for_loop.pat, message);
            }
            if let (Expr::Call(call), 2..) = (header, axes.len()) {
                grids.push((*call.func).clone());
            }
            for (at, &(pattern, header)) in axes.iter().enumerate() {
                // `continue` of a grid goes on to its next point.
                let label = for_loop.label.clone().filter(|_| at + 1 == axes.len());
                loops.push(CutAxis { label, pattern: pattern.clone(), header: bare(header).clone() });
            }
        }
        Ok(Self { loops, grids, outermost: axes_of(nest.loops[0]).len() })
    }
}
