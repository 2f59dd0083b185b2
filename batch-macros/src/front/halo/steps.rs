//! A hidden block, flattened: its nests and assignments in order, each with the branch that it stands in.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Expr, ExprForLoop, ExprLet, Stmt, parse_quote};

use super::request::OPTION;
use crate::syntax::calls::{calls_only, is_pure};
use crate::syntax::path::Path;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{bare, is_compound_assignment, refuse};

/// The number of a test, and the outcome that leads here.
pub type Branch = Option<(usize, bool)>;

pub struct Step {
    /// An assignment stands in a loop of one iteration.
    pub for_loop: ExprForLoop,
    pub assignment: Option<Expr>,
    pub branch: Branch,
}

/// The condition of an `if`.
pub struct Test {
    pub condition: Expr,
    pub branch: Branch,
    /// How many steps come before it.
    pub after: usize,
}

#[derive(Default)]
pub struct Steps {
    pub steps: Vec<Step>,
    pub tests: Vec<Test>,
}

impl Steps {
    pub fn new(subject: Option<&Expr>) -> syn::Result<Self> {
        let mut steps = Self::default();
        match subject.map(bare) {
            Some(Expr::ForLoop(for_loop)) => {
                steps.steps.push(Step { for_loop: for_loop.clone(), assignment: None, branch: None });
            }
            Some(Expr::Block(block)) if block.label.is_none() => steps.add_all(&block.block.stmts, None)?,
            other => return misplaced(other),
        }
        if steps.steps.is_empty() { misplaced(subject) } else { Ok(steps) }
    }

    /// Whether there is more than one nest, so that something may be hidden even if a step cannot be cut.
    pub fn is_block(&self) -> bool {
        self.steps.len() > 1 || self.steps[0].assignment.is_some()
    }

    fn add(&mut self, expr: &Expr, branch: Branch) -> syn::Result<()> {
        match bare(expr) {
            Expr::ForLoop(for_loop) if for_loop.attrs.is_empty() => {
                self.steps.push(Step { for_loop: for_loop.clone(), assignment: None, branch });
            }
            Expr::Block(block) if block.label.is_none() && block.attrs.is_empty() => {
                self.add_all(&block.block.stmts, branch)?;
            }
            Expr::If(choice) if choice.attrs.is_empty() && !binds(&choice.cond) => {
                let test = self.tests.len();
                self.tests.push(Test { condition: (*choice.cond).clone(), branch, after: self.steps.len() });
                self.add_all(&choice.then_branch.stmts, Some((test, true)))?;
                choice.else_branch.iter().try_for_each(|(_, other)| self.add(other, Some((test, false))))?;
            }
            assignment if sides(assignment).is_some_and(|(target, _)| is_element(target)) => {
                let for_loop = parse_quote!(for _ in 0..1_usize { #assignment; });
                self.steps.push(Step { for_loop, assignment: Some(assignment.clone()), branch });
            }
            other => return misplaced(other),
        }
        Ok(())
    }

    fn add_all(&mut self, statements: &[Stmt], branch: Branch) -> syn::Result<()> {
        statements.iter().try_for_each(|statement| match statement {
            Stmt::Expr(expr, _) => self.add(expr, branch),
            other => misplaced(other),
        })
    }
}

/// The target and the value of an assignment.
pub fn sides(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr {
        Expr::Assign(assign) if assign.attrs.is_empty() => Some((&assign.left, &assign.right)),
        Expr::Binary(binary) if binary.attrs.is_empty() && is_compound_assignment(&binary.op) => {
            Some((&binary.left, &binary.right))
        }
        _ => None,
    }
}

/// Whether a place lies in an array that has a name, at indices that call nothing.
fn is_element(place: &Expr) -> bool {
    let array = Path::through(place, &|inner| match inner {
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(unary) => Some(&unary.expr),
        _ => None,
    });
    array.is_some() && Path::of(place).is_none() && calls_only(place.to_token_stream(), &is_pure)
}

fn binds(condition: &Expr) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_expr_let(&mut self, found: &ExprLet) {
            self.0 = true;
            visit::visit_expr_let(self, found);
        }
    }

    let mut finder = Finder(false);
    finder.visit_expr(condition);
    finder.0
}

/// Moving it behind the block is no remedy: there it would overwrite halos, or change cells that were sent.
fn misplaced<T>(tokens: impl ToTokens) -> syn::Result<T> {
    let message = format!(
        "`{OPTION}` takes a nest of `for` loops, or a block of nests, assignments to elements and `if`s around those; \
         move this, with all that has to come before it, in front of the `batch!`"
    );
    refuse(first_token(tokens), message)
}

pub fn first_token(tokens: impl ToTokens) -> Option<TokenTree> {
    tokens.into_token_stream().into_iter().next()
}
