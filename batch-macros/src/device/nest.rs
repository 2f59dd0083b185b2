//! Finds the loops that form the grid: a perfect nest whose inner ranges do not depend on the outer loops.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprForLoop, Label, Lifetime, Pat, Stmt};

use super::captures::is_named_like_a_constant;
use crate::syntax::bare;

/// The most axes that the runtime takes.
const MAX_RANK: usize = 6;

pub struct Nest {
    pub axes: Vec<(Pat, Expr)>,
    /// Of the innermost loop.
    pub label: Option<Label>,
    pub body: Block,
}

impl Nest {
    pub fn of(mut current: &ExprForLoop) -> Self {
        let (mut axes, mut labels) = (axes_of(current), Vec::new());
        while let [Stmt::Expr(Expr::ForLoop(inner), _)] = &current.body.stmts[..] {
            labels.extend(current.label.iter().map(|label| &label.name));
            let counters: Vec<String> =
                axes.iter().flat_map(|(pattern, _)| names(pattern.to_token_stream())).collect();
            let inner_axes = axes_of(inner);
            let independent = |(_, header): &(Pat, Expr)| {
                is_range(header)
                    && is_plain(header)
                    && !names(header.to_token_stream()).iter().any(|name| counters.contains(name))
            };
            if axes.len() + inner_axes.len() > MAX_RANK
                || !inner_axes.iter().all(independent)
                || exits(inner, &labels)
            {
                break;
            }
            axes.extend(inner_axes);
            current = inner;
        }
        Self { axes, label: current.label.clone(), body: current.body.clone() }
    }
}

/// One axis, or those of `for (i, j) in grid((0..n, 0..m))`.
fn axes_of(repeat: &ExprForLoop) -> Vec<(Pat, Expr)> {
    if let (Pat::Tuple(patterns), Expr::Call(call)) = (&*repeat.pat, bare(&repeat.expr))
        && let (Expr::Path(callee), Some(Expr::Tuple(ranges))) = (&*call.func, call.args.first())
        && callee.path.segments.last().is_some_and(|last| last.ident == "grid")
        && patterns.elems.len() == ranges.elems.len()
        && (1..=MAX_RANK).contains(&ranges.elems.len())
    {
        return patterns.elems.iter().cloned().zip(ranges.elems.iter().cloned()).collect();
    }
    vec![((*repeat.pat).clone(), (*repeat.expr).clone())]
}

/// The identifiers that could be variables: not fields, methods or the targets of casts.
fn names(tokens: TokenStream) -> Vec<String> {
    let (mut found, mut before) = (Vec::new(), [String::new(), String::new()]);
    for token in tokens {
        let selected = (before[1] == "." && before[0] != ".") || before[1] == "as";
        match &token {
            TokenTree::Group(group) => found.extend(names(group.stream())),
            TokenTree::Ident(name) if !selected && name != "as" => found.push(name.to_string()),
            _ => {}
        }
        before = [std::mem::take(&mut before[1]), token.to_string()];
    }
    found
}

pub fn is_range(header: &Expr) -> bool {
    match bare(header) {
        Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
            is_range(&call.receiver)
        }
        header => matches!(header, Expr::Range(_)),
    }
}

pub fn is_constant(header: &Expr) -> bool {
    names(header.to_token_stream()).iter().all(|name| is_named_like_a_constant(name)) && has_no_fields(header)
}

/// `Y.len()` may be a variable in a physicist's code.
fn has_no_fields(header: &Expr) -> bool {
    struct Fields(bool);
    impl Visit<'_> for Fields {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(expr, Expr::Field(_))
                || matches!(expr, Expr::MethodCall(call) if call.method == "len");
            visit::visit_expr(self, expr);
        }
    }
    let mut fields = Fields(false);
    fields.visit_expr(header);
    !fields.0
}

/// Whether the host can evaluate this once, for all the iterations of the loops around it.
fn is_plain(expr: &Expr) -> bool {
    const METHODS: [&str; 8] = ["len", "shape", "min", "max", "saturating_sub", "div_ceil", "rev", "step_by"];
    match bare(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_plain(&field.base),
        Expr::Unary(unary) => is_plain(&unary.expr),
        Expr::Cast(cast) => is_plain(&cast.expr),
        Expr::Binary(binary) => is_plain(&binary.left) && is_plain(&binary.right),
        Expr::Index(index) => is_plain(&index.expr) && matches!(*index.index, Expr::Lit(_)),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| is_plain(end)),
        Expr::MethodCall(call) => {
            METHODS.iter().any(|name| call.method == name)
                && is_plain(&call.receiver)
                && call.args.iter().all(is_plain)
        }
        _ => false,
    }
}

/// Whether anything ends this loop early: its own `break`, or a jump to one of the loops around it.
fn exits(repeat: &ExprForLoop, outer: &[&Lifetime]) -> bool {
    struct Exits<'a> {
        own: Option<&'a Lifetime>,
        outer: &'a [&'a Lifetime],
        depth: usize,
        found: bool,
    }
    impl Visit<'_> for Exits<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let is_outer =
                |label: &Option<Lifetime>| label.as_ref().is_some_and(|label| self.outer.contains(&label));
            self.found |= match expr {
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
    let mut exits =
        Exits { own: repeat.label.as_ref().map(|label| &label.name), outer, depth: 0, found: false };
    exits.visit_block(&repeat.body);
    exits.found
}
