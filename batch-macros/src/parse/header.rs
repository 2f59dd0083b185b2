//! A loop's header, taken apart into a tree of sources and adaptors, and the counters that its pattern binds.

use proc_macro2::{Ident, Span};
use syn::{Block, Expr, ExprLit, ExprMethodCall, Lifetime, Lit, Pat, parse_quote};

use super::Call;
use super::perfect::{Inside, MOST_AXES, PerfectNest, grid_axes, label_of};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{Name, bare, bound_by, callee_name, integer_literal, refuse};

#[derive(Clone)]
pub enum Node {
    /// Any expression; its type says how it splits. `group` numbers its counters.
    Value {
        expr: Expr,
        group: usize,
    },
    /// A method with [`Role::Iterates`].
    StandIn {
        call: ExprMethodCall,
        group: usize,
    },
    /// A method with [`Role::Chunks`].
    Chunks(ExprMethodCall),
    /// The headers of collapsed loops.
    Collapsed(Vec<Expr>),
    Adapted {
        inner: Box<Node>,
        method: Ident,
        argument: Option<Expr>,
    },
    Zip(Box<Node>, Ident, Box<Node>),
    /// A whole header whose type must show that it is an `enumerate()`.
    Numbered(Expr),
    /// A variable that holds a space with the header's counters.
    Made(Ident),
}

/// The function in which a front end wraps a [`Node::Numbered`].
pub const NUMBERED: &str = "__batch_numbered";

impl Node {
    /// Whether any part of it runs backwards.
    pub fn is_reversed(&self) -> bool {
        match self {
            Self::Adapted { inner, method, .. } => method == "rev" || inner.is_reversed(),
            Self::Zip(left, _, right) => left.is_reversed() || right.is_reversed(),
            _ => false,
        }
    }

    /// Whether its items seem to be counters and shared references.
    pub fn only_shares(&self) -> bool {
        match self {
            Self::Value { expr, .. } => match bare(expr) {
                Expr::Reference(borrow) => borrow.mutability.is_none(),
                other => matches!(other, Expr::Range(_)),
            },
            Self::StandIn { call, .. } | Self::Chunks(call) => !Role::Mutates.has(&call.method),
            Self::Adapted { inner, .. } => inner.only_shares(),
            Self::Zip(left, _, right) => left.only_shares() && right.only_shares(),
            Self::Collapsed(_) => true,
            Self::Numbered(_) | Self::Made(_) => false,
        }
    }

    /// Whether only its type can tell that it is no mere iterator.
    pub fn may_stream(&self) -> bool {
        let is_letter = |end: &Expr| matches!(bare(end), Expr::Lit(ExprLit { lit: Lit::Char(_), .. }));
        match self {
            Self::Value { expr, .. } => match bare(expr) {
                Expr::Range(range) => range.start.iter().chain(&range.end).any(|end| is_letter(end)),
                other => grid_axes(other).is_none(),
            },
            Self::StandIn { .. } | Self::Numbered(_) => true,
            Self::Adapted { inner, .. } => inner.may_stream(),
            Self::Zip(left, _, right) => left.may_stream() || right.may_stream(),
            Self::Chunks(_) | Self::Collapsed(_) | Self::Made(_) => false,
        }
    }
}

/// Counters that together tell the iterations apart.
#[derive(Clone)]
pub struct Group {
    pub rank: usize,
    /// Whether the type must say that the items are counters, since syntax does not.
    pub is_presumed: bool,
    /// Whether a name such as `grid` or `indexed_iter` suggests that they are.
    pub is_named: bool,
    /// Whether it is `enumerate`'s.
    pub is_position: bool,
    /// Whether syntax shows that consecutive iterations have consecutive counters.
    pub is_dense: bool,
    /// The number of iterations, if literals bound it.
    pub most_iterations: Option<i64>,
}

/// A name that the pattern binds to a counter.
#[derive(Clone)]
pub struct Counter {
    pub name: Ident,
    pub group: usize,
    /// `None` if it is the whole tuple of a grid.
    pub axis: Option<usize>,
}

#[derive(Clone)]
pub struct Header {
    pub node: Node,
    pub pattern: Pat,
    pub groups: Vec<Group>,
    pub counters: Vec<Counter>,
    /// The loop's label, then those of the loops collapsed into it.
    pub labels: Vec<Option<Lifetime>>,
    pub span: Span,
}

impl Header {
    /// The header of code that stands in no loop.
    pub fn none() -> Self {
        let (node, pattern) = (Node::Collapsed(Vec::new()), parse_quote!(_));
        Self {
            node,
            pattern,
            groups: Vec::new(),
            counters: Vec::new(),
            labels: vec![None],
            span: Span::call_site(),
        }
    }

    /// The header of a perfect nest as one space, in which `continue` means the innermost loop.
    pub fn of_axes(nest: &PerfectNest<'_>) -> Self {
        let (patterns, axes): (Vec<&Pat>, Vec<&Expr>) = nest.axes().into_iter().unzip();
        let mut header = Self { labels: vec![label_of(nest.innermost()).cloned()], ..Self::none() };
        header.take_axes(&patterns, axes.into_iter().cloned().collect());
        header
    }

    fn take_axes(&mut self, patterns: &[&Pat], axes: Vec<Expr>) {
        self.pattern = if let [only] = patterns { (*only).clone() } else { parse_quote!((#(#patterns),*)) };
        let is_dense = axes.iter().all(|axis| matches!(bare(axis), Expr::Range(_)));
        self.add_group(Some(&self.pattern.clone()), Group { rank: axes.len(), is_dense, ..Group::SCALAR });
        self.node = Node::Collapsed(axes);
    }

    /// Returns the header, and the body inside it.
    pub fn new(call: &Call) -> syn::Result<(Self, Block)> {
        let outer = &call.for_loop;
        let (pattern, labels) = ((*outer.pat).clone(), vec![label_of(outer).cloned()]);
        let mut header = Self { pattern, labels, span: outer.for_token.span, ..Self::none() };
        let body = match &call.options.collapse {
            Some((depth @ 2.., option)) => header.collapse(call, *depth, option)?,
            _ => {
                header.node = header.node(&outer.expr, Some(&outer.pat), true);
                outer.body.clone()
            }
        };
        Ok((header, body))
    }

    fn collapse(&mut self, call: &Call, depth: usize, option: &Expr) -> syn::Result<Block> {
        let mut nest = PerfectNest::new(&call.for_loop);
        let bound = call.options.locals.iter().chain(&call.options.states);
        let is_scratch = |path: &Path| bound.clone().any(|each| Name::of(&each.name) == path.name);
        while nest.loops.len() < depth && !nest.has_mutable_counter() {
            let counter = match nest.inside() {
                // A `local` or a `state` has no value before the loop.
                Inside::Loop(inner) if Path::all_in(&inner.expr).iter().any(is_scratch) => break,
                // One pattern binds them all, so no name may stand twice.
                Inside::Loop(inner) => {
                    match bound_by(&inner.pat).into_iter().find(|name| nest.binds(&Name::of(name))) {
                        Some(name) => name,
                        None => {
                            nest.loops.push(inner);
                            continue;
                        }
                    }
                }
                Inside::NotRectangular(counter) => counter,
                Inside::Statements => {
                    let message = format!(
                        "`collapse = {depth}` needs {depth} `for` loops with nothing between them, and there are {}; \
                         move other statements into the innermost loop, or collapse fewer",
                        nest.loops.len()
                    );
                    return refuse(option, message);
                }
            };
            let message = format!(
                "collapsed loops must form a rectangle, and this one uses `{counter}`; leave out `collapse`"
            );
            return refuse(counter, message);
        }
        if let [only] = nest.loops[..] {
            self.node = self.node(&only.expr, Some(&only.pat), true);
            return Ok(only.body.clone());
        }
        let (patterns, axes): (Vec<&Pat>, Vec<Expr>) =
            nest.loops.iter().map(|each| (&*each.pat, (*each.expr).clone())).unzip();
        self.take_axes(&patterns, axes);
        self.labels = nest.loops.iter().map(|each| label_of(each).cloned()).collect();
        Ok(nest.body().clone())
    }

    fn node(&mut self, expr: &Expr, pattern: Option<&Pat>, is_dense: bool) -> Node {
        let Expr::MethodCall(call) = bare(expr) else { return self.value(expr, pattern, is_dense) };
        let (name, argument) = (call.method.to_string(), call.args.first());
        let adapted = |inner| Node::Adapted {
            inner: Box::new(inner),
            method: call.method.clone(),
            argument: argument.cloned(),
        };
        let (left, right) = halves(pattern);
        match (name.as_str(), call.args.len(), argument) {
            ("rev" | "copied" | "cloned", 0, _) | ("skip" | "take", 1, _) => {
                adapted(self.node(&call.receiver, pattern, is_dense))
            }
            ("step_by", 1, _) => adapted(self.node(&call.receiver, pattern, false)),
            ("enumerate", 0, _) => {
                self.add_group(left, Group { is_position: true, is_dense, ..Group::SCALAR });
                adapted(self.node(&call.receiver, right, is_dense))
            }
            ("zip", 1, Some(other)) => Node::Zip(
                self.node(&call.receiver, left, is_dense).into(),
                call.method.clone(),
                self.node(other, right, is_dense).into(),
            ),
            ("into_iter", 0, _) if matches!(bare(&call.receiver), Expr::MethodCall(_) | Expr::Range(_)) => {
                match self.node(&call.receiver, pattern, is_dense) {
                    // What a call returns may have a method of its own with this name.
                    inner @ (Node::Value { expr: Expr::MethodCall(_), .. } | Node::StandIn { .. }) => {
                        adapted(inner)
                    }
                    inner => inner,
                }
            }
            // A slice is cut by one number, and an array of several axes by a shape.
            (name, 1, Some(size))
                if Role::Chunks.has(name) && !matches!(bare(size), Expr::Tuple(_) | Expr::Array(_)) =>
            {
                self.add_group(None, Group::SCALAR);
                Node::Chunks(call.clone())
            }
            // `x` moves along a row, so it is the second counter.
            ("enumerate_pixels" | "enumerate_pixels_mut", 0, _) => {
                let point: Option<Pat> = match pattern {
                    Some(Pat::Tuple(item)) if item.elems.len() == 3 => {
                        let elems = [1, 0].map(|at| item.elems[at].clone()).into_iter().collect();
                        Some(Pat::Tuple(syn::PatTuple { elems, ..item.clone() }))
                    }
                    _ => None,
                };
                let group = self.add_group(
                    point.as_ref(),
                    Group { rank: 2, is_presumed: true, is_named: true, is_dense, ..Group::SCALAR },
                );
                Node::Value { expr: expr.clone(), group }
            }
            // nalgebra's `rows(first, count)` is a view.
            (name, 0 | 1, _) if Role::Iterates.has(name) => {
                let index = left.filter(|_| name.starts_with("indexed"));
                let group = self.add_group(
                    index,
                    Group {
                        rank: rank_of(index),
                        is_presumed: true,
                        is_named: index.is_some(),
                        is_dense,
                        ..Group::SCALAR
                    },
                );
                Node::StandIn { call: call.clone(), group }
            }
            _ => self.value(expr, pattern, is_dense),
        }
    }

    fn value(&mut self, expr: &Expr, pattern: Option<&Pat>, is_dense: bool) -> Node {
        let group = match bare(expr) {
            Expr::Range(range) => {
                let [start, end] =
                    [&range.start, &range.end].map(|end| end.as_deref().and_then(integer_literal));
                let inclusive = i64::from(matches!(range.limits, syn::RangeLimits::Closed(_)));
                let most_iterations =
                    start.zip(end).map(|(start, end)| end.saturating_sub(start).saturating_add(inclusive));
                self.add_group(pattern, Group { is_dense, most_iterations, ..Group::SCALAR })
            }
            Expr::Call(call)
                if call.args.len() == 1 && callee_name(&call.func).is_some_and(|name| name == NUMBERED) =>
            {
                self.add_group(halves(pattern).0, Group { is_position: true, is_dense, ..Group::SCALAR });
                self.add_group(None, Group::SCALAR);
                return Node::Numbered(call.args[0].clone());
            }
            Expr::Reference(_) | Expr::Array(_) => self.add_group(None, Group::SCALAR),
            other => {
                let axes = grid_axes(other);
                let (rank, is_named) = (axes.as_ref().map_or(rank_of(pattern), Vec::len), axes.is_some());
                let is_dense =
                    is_dense && axes.into_iter().flatten().all(|axis| matches!(bare(axis), Expr::Range(_)));
                self.add_group(
                    pattern,
                    Group { rank, is_presumed: true, is_named, is_dense, ..Group::SCALAR },
                )
            }
        };
        Node::Value { expr: expr.clone(), group }
    }

    fn add_group(&mut self, pattern: Option<&Pat>, properties: Group) -> usize {
        let group = self.groups.len();
        let mut bind = |pattern: &Pat, axis| {
            if let Pat::Ident(name) = pattern
                && name.by_ref.is_none()
            {
                self.counters.push(Counter { name: name.ident.clone(), group, axis });
            }
        };
        match pattern {
            Some(Pat::Tuple(tuple)) if properties.rank > 1 && tuple.elems.len() == properties.rank => {
                tuple.elems.iter().enumerate().for_each(|(axis, pattern)| bind(pattern, Some(axis)));
            }
            Some(pattern) => bind(pattern, (properties.rank == 1).then_some(0)),
            None => {}
        }
        self.groups.push(properties);
        group
    }
}

impl Group {
    const SCALAR: Self = Self {
        rank: 1,
        is_presumed: false,
        is_named: false,
        is_position: false,
        is_dense: false,
        most_iterations: None,
    };
}

fn halves(pattern: Option<&Pat>) -> (Option<&Pat>, Option<&Pat>) {
    match pattern {
        Some(Pat::Tuple(pair)) if pair.elems.len() == 2 => (Some(&pair.elems[0]), Some(&pair.elems[1])),
        _ => (None, None),
    }
}

fn rank_of(pattern: Option<&Pat>) -> usize {
    match pattern {
        Some(Pat::Tuple(tuple)) if (2..=MOST_AXES).contains(&tuple.elems.len()) => tuple.elems.len(),
        _ => 1,
    }
}
