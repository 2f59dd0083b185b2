//! The perfectly nested loops at the top of a `for`, and the body inside them.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::{Block, Expr, ExprForLoop, Label, Pat, Stmt};

use super::exact::Rebound;
use super::request::OPTION;
use crate::header::grid_axes;
use crate::scan::bound_by;
use crate::syntax::{Name, bare, each_ident, refuse};

/// The most counters that the analysis follows.
const DEEPEST: usize = 6;

#[derive(Clone)]
pub struct Loop {
    pub label: Option<Label>,
    pub pattern: Pat,
    pub header: Expr,
}

/// Loops that form a rectangle. Each axis of a `batch::grid` is a loop of its own.
#[derive(Clone)]
pub struct Nest {
    pub loops: Vec<Loop>,
    /// The path by which each grid was called.
    pub grids: Vec<Expr>,
    /// How many of the loops the outermost `for` stands for.
    pub outermost: usize,
    pub body: Block,
    pub rebound: Rebound,
}

/// Why a nest goes no deeper.
pub enum End {
    /// The body is not one loop.
    Body,
    /// The next loop's header uses this counter.
    NotRectangular(Ident),
}

impl Nest {
    /// The outermost `for` alone.
    pub fn new(outer: &ExprForLoop) -> syn::Result<Self> {
        let (body, rebound) = (outer.body.clone(), Rebound::default());
        let mut nest = Self { loops: Vec::new(), grids: Vec::new(), outermost: 0, body, rebound };
        nest.add(outer)?;
        nest.outermost = nest.loops.len();
        Ok(nest)
    }

    /// Takes in the loop that the body consists of, or says why there is none to take.
    pub fn deepen(&mut self) -> syn::Result<Option<End>> {
        let [Stmt::Expr(Expr::ForLoop(inner), _)] = &self.body.stmts[..] else { return Ok(Some(End::Body)) };
        let counters: Vec<Name> =
            self.loops.iter().flat_map(|each| bound_by(&each.pattern)).map(|name| Name::of(&name)).collect();
        let mut used = None;
        each_ident(inner.expr.to_token_stream(), &mut |name| {
            if counters.contains(&Name::of(name)) {
                used.get_or_insert(name.clone());
            }
        });
        if let Some(counter) = used {
            return Ok(Some(End::NotRectangular(counter)));
        }
        if !inner.attrs.is_empty() || self.loops.len() >= DEEPEST {
            return Ok(Some(End::Body));
        }
        self.add(&inner.clone()).map(|()| None)
    }

    fn add(&mut self, for_loop: &ExprForLoop) -> syn::Result<()> {
        let (header, label) = (bare(&for_loop.expr), for_loop.label.clone());
        let axes: Vec<(&Pat, &Expr)> = match (header, grid_axes(header), &*for_loop.pat) {
            (Expr::Call(call), Some(axes), Pat::Tuple(names)) if names.elems.len() == axes.len() => {
                self.grids.push((*call.func).clone());
                names.elems.iter().zip(axes).collect()
            }
            (_, _, pattern) => vec![(pattern, header)],
        };
        let is_grid_point = axes.len() == 1 && grid_axes(header).is_some();
        let is_counter = |pattern: &Pat| match pattern {
            Pat::Ident(name) => name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none(),
            other => matches!(other, Pat::Wild(_)),
        };
        if is_grid_point
            || self.loops.len() + axes.len() > DEEPEST
            || !axes.iter().all(|(name, _)| is_counter(name))
        {
            let message = format!(
                "`{OPTION}` needs a counter for each axis, at most {DEEPEST} in all; write `for i in a..b`, or \
                 `for (i, j) in batch::grid((a..b, c..d))`, and index the arrays"
            );
            return refuse(&for_loop.pat, message);
        }
        for (at, &(pattern, header)) in axes.iter().enumerate() {
            // `continue` of a grid goes on to its next point.
            let label = label.clone().filter(|_| at + 1 == axes.len());
            self.loops.push(Loop { label, pattern: pattern.clone(), header: header.clone() });
        }
        self.body = for_loop.body.clone();
        self.rebound = Rebound::of(&self.body);
        Ok(())
    }

    /// The nest as one loop over a grid, in which the analysis sees every counter as its own.
    pub fn as_one_loop(&self) -> syn::Result<ExprForLoop> {
        let (label, body) = (self.loops.last().and_then(|innermost| innermost.label.as_ref()), &self.body);
        let patterns = self.loops.iter().map(|each| &each.pattern);
        let axes = self.loops.iter().map(|_| quote!(0..0));
        let mut one: ExprForLoop = syn::parse2(match self.loops.len() {
            1 => quote!(#label for #(#patterns)* in 0..0 {}),
            _ => quote!(#label for (#(#patterns),*) in grid((#(#axes),*)) {}),
        })?;
        one.body = body.clone();
        Ok(one)
    }
}
