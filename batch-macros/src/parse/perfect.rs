//! Perfectly nested loops: what `collapse` makes one space of, halos cut into boxes, and a device makes its grid.

use proc_macro2::Ident;
use syn::{Block, Expr, ExprForLoop, Lifetime, Pat, Stmt};

use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{Name, bare, bound_by, callee_name, idents};

/// The most axes that the runtime takes, of a space or of an array.
pub const MOST_AXES: usize = 6;

/// Loops with nothing between them, outermost first, whose headers use none of their counters.
#[derive(Clone)]
pub struct PerfectNest<'a> {
    pub loops: Vec<&'a ExprForLoop>,
}

/// What the innermost loop's body is.
pub enum Inside<'a> {
    /// One loop, which would keep the nest a rectangle.
    Loop(&'a ExprForLoop),
    /// One loop, whose header uses this counter.
    NotRectangular(Ident),
    Statements,
}

impl<'a> PerfectNest<'a> {
    /// The outermost loop alone. Each user takes in as many more as it can use.
    pub fn new(outer: &'a ExprForLoop) -> Self {
        Self { loops: vec![outer] }
    }

    pub fn innermost(&self) -> &'a ExprForLoop {
        self.loops[self.loops.len() - 1]
    }

    pub fn body(&self) -> &'a Block {
        &self.innermost().body
    }

    pub fn inside(&self) -> Inside<'a> {
        let [Stmt::Expr(Expr::ForLoop(inner), _)] = &self.body().stmts[..] else { return Inside::Statements };
        if self.has_mutable_counter() {
            return Inside::Statements;
        }
        match Path::all_in(&inner.expr).iter().find(|path| self.binds(&path.name)) {
            Some(counter) => Inside::NotRectangular(counter.root().clone()),
            None => Inside::Loop(inner),
        }
    }

    /// Whether the innermost pattern has a `mut`. Its variable lasts through any loop inside, and one space would reset it.
    pub fn has_mutable_counter(&self) -> bool {
        idents(&self.innermost().pat).iter().any(|word| word == "mut")
    }

    pub fn binds(&self, name: &Name) -> bool {
        self.loops.iter().flat_map(|each| bound_by(&each.pat)).any(|bound| Name::of(&bound) == *name)
    }

    /// The pattern and the header of each axis.
    pub fn axes(&self) -> Vec<(&'a Pat, &'a Expr)> {
        self.loops.iter().flat_map(|each| axes_of(each)).collect()
    }

    /// Whether anything ends the next loop early: its own `break`, or a jump to one of ours.
    pub fn is_left_early(&self, inner: &ExprForLoop) -> bool {
        let outer = self.loops.iter().filter_map(|each| label_of(each)).collect();
        let mut jumps = Jumps { own: label_of(inner), outer, depth: 0, leaves: false };
        jumps.visit_block(&inner.body);
        jumps.leaves
    }
}

/// One axis, or those of `for (i, j) in grid((0..n, 0..m))`.
pub fn axes_of(for_loop: &ExprForLoop) -> Vec<(&Pat, &Expr)> {
    match (&*for_loop.pat, grid_axes(bare(&for_loop.expr))) {
        (Pat::Tuple(names), Some(axes)) if names.elems.len() == axes.len() => {
            names.elems.iter().zip(axes).collect()
        }
        (pattern, _) => vec![(pattern, &for_loop.expr)],
    }
}

/// The ranges of `batch::grid((a, b))`.
pub fn grid_axes(expr: &Expr) -> Option<Vec<&Expr>> {
    let Expr::Call(call) = expr else { return None };
    match call.args.first().map(bare) {
        Some(Expr::Tuple(axes))
            if callee_name(&call.func)? == "grid" && (2..=MOST_AXES).contains(&axes.elems.len()) =>
        {
            Some(axes.elems.iter().collect())
        }
        _ => None,
    }
}

/// Whether a header is a range, which may be reversed or stepped.
pub fn is_range(header: &Expr) -> bool {
    match bare(header) {
        Expr::MethodCall(call) if Role::AdaptsRange.has(&call.method) => is_range(&call.receiver),
        header => matches!(header, Expr::Range(_)),
    }
}

pub fn label_of(for_loop: &ExprForLoop) -> Option<&Lifetime> {
    for_loop.label.as_ref().map(|label| &label.name)
}

struct Jumps<'a> {
    own: Option<&'a Lifetime>,
    outer: Vec<&'a Lifetime>,
    depth: usize,
    leaves: bool,
}

impl Visit<'_> for Jumps<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let is_outer =
            |label: &Option<Lifetime>| label.as_ref().is_some_and(|label| self.outer.contains(&label));
        self.leaves |= match expr {
            Expr::Break(jump) if jump.label.is_none() => self.depth == 0,
            Expr::Break(jump) => jump.label.as_ref() == self.own || is_outer(&jump.label),
            Expr::Continue(jump) => is_outer(&jump.label),
            _ => false,
        };
        let nested = usize::from(matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)));
        self.depth += nested;
        visit::visit_expr(self, expr);
        self.depth -= nested;
    }
}
