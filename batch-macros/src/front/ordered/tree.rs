//! A body as statements, with the variables that each uses and binds, and the blocks inside those that only steer.

use proc_macro2::Ident;
use syn::{Block, Expr, Pat, Stmt};

use super::loans::{self, Loan};
use super::request::Request;
use crate::front::mentions::{How, Mention, Mentions};
use crate::syntax::path::Path;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{Name, bare, idents};

pub type VariableId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Counter,
    Item,
    Scratch,
    State,
    Body,
    /// A `let` without a value.
    Deferred,
}

/// A variable that the loop binds.
pub struct Variable {
    pub name: Ident,
    key: Name,
    pub origin: Origin,
    pub is_mut: bool,
    /// Whether the body seems to change it through `&`, so that a copy or a clone would not keep its state.
    is_signalled: bool,
    /// The inner loops around it.
    pub depth: usize,
    pub loan: Loan,
}

/// What some code mentions, with the loop's own variables resolved.
#[derive(Clone, Default)]
pub struct Uses {
    pub mentions: Mentions,
    pub own: Vec<(VariableId, How)>,
    pub captured: Vec<Mention>,
}

pub struct Statement {
    /// Statements are numbered as they are written. Those inside this one come before `end`.
    pub id: usize,
    pub end: usize,
    pub depth: usize,
    pub syntax: Stmt,
    pub uses: Uses,
    pub defines: Vec<VariableId>,
    pub inside: Option<Inside>,
}

/// A loop, `if`, `match` or block whose value is `()`.
pub struct Inside {
    /// It, with its blocks empty.
    pub shell: Expr,
    pub head: Uses,
    pub binds: Vec<VariableId>,
    pub is_loop: bool,
    pub blocks: Vec<Vec<Statement>>,
}

#[derive(Default)]
pub struct Tree {
    pub variables: Vec<Variable>,
    pub statements: Vec<Statement>,
    /// Whether a name may or may not mean a variable: it differs from one only in hygiene, or is among `variants`.
    pub has_namesakes: bool,
    /// The capitalised names in patterns that may fail, which are taken for variants.
    variants: Vec<Name>,
    changed: Vec<Path>,
    signalled: Vec<Path>,
    scope: Vec<VariableId>,
    count: usize,
}

impl Uses {
    pub fn overlaps(&self, path: &Path) -> bool {
        self.captured.iter().any(|mention| mention.path.overlaps(path))
    }

    pub fn has(&self, variable: VariableId) -> bool {
        self.own.iter().any(|&(each, _)| each == variable)
    }
}

impl Variable {
    /// Whether a use of it may change it, or what it refers to.
    pub fn may_change(&self, how: How) -> bool {
        how == How::Changed || self.is_signalled || (self.is_mut && !matches!(how, How::Value | How::Shared))
    }
}

impl Tree {
    pub fn new(request: &Request) -> Self {
        let changed = request.named.iter().chain(&request.scalars).chain(&request.arrays).cloned().collect();
        let mut tree = Self { changed, signalled: request.signalled.clone(), ..Self::default() };
        let Request { header, call, .. } = request;
        for (options, origin) in
            [(&call.options.locals, Origin::Scratch), (&call.options.states, Origin::State)]
        {
            options.iter().for_each(|option| _ = tree.bind(&option.name, origin, true, 0, Loan::OWNER));
        }
        let is_owned = idents(&call.for_loop.expr).iter().any(|word| word == "into_iter" || word == "drain");
        for (name, is_mut, _) in names_in(&header.pattern) {
            let counts = |counter: &crate::parse::header::Counter| {
                Name::of(&counter.name) == Name::of(&name) && !header.groups[counter.group].is_presumed
            };
            let origin =
                if !is_mut && header.counters.iter().any(counts) { Origin::Counter } else { Origin::Item };
            tree.bind(&name, origin, is_mut, 0, if is_owned { Loan::OWNER } else { Loan::default() });
        }
        tree.statements = tree.block(&request.movable, 0);
        tree
    }

    /// The uses of a part of a statement.
    pub fn uses_within(&self, statement: &Statement, mentions: Mentions) -> Uses {
        self.resolved(mentions, &Vec::from_iter(statement.uses.own.iter().map(|&(variable, _)| variable)))
    }

    pub fn is_namesake(&self, one: VariableId, other: VariableId) -> bool {
        self.variables[one].key.text == self.variables[other].key.text
    }

    fn resolved(&self, mentions: Mentions, scope: &[VariableId]) -> Uses {
        let (mut own, mut captured) = (Vec::new(), Vec::new());
        for mention in &mentions.variables {
            match scope.iter().rfind(|&&variable| self.variables[variable].key == mention.path.name) {
                Some(&variable) => own.push((variable, mention.how)),
                // What looks like a field there may be a method, which can reach any.
                None if mention.how == How::Hidden => {
                    captured.extend(mention.path.prefixes().take(1).map(|path| Mention { path, ..*mention }));
                }
                None => captured.push(mention.clone()),
            }
        }
        Uses { mentions, own, captured }
    }

    fn uses(&mut self, mentions: Mentions) -> Uses {
        self.has_namesakes |= mentions.variables.iter().any(|Mention { path, .. }| {
            let mut keys = self.scope.iter().map(|&variable| &self.variables[variable].key);
            keys.rfind(|key| key.text == path.name.text).is_some_and(|key| *key != path.name)
                || (path.name.text != "None" && self.variants.contains(&path.name))
        });
        self.resolved(mentions, &self.scope)
    }

    fn bind(&mut self, name: &Ident, origin: Origin, is_mut: bool, depth: usize, loan: Loan) -> VariableId {
        self.variables.push(Variable {
            name: name.clone(),
            key: Name::of(name),
            origin,
            is_mut,
            is_signalled: !is_mut && self.signalled.iter().any(|path| path.name == Name::of(name)),
            depth,
            loan,
        });
        self.scope.push(self.variables.len() - 1);
        self.variables.len() - 1
    }

    fn bind_pattern(
        &mut self,
        pattern: &Pat,
        value: Option<&Expr>,
        may_fail: bool,
        depth: usize,
    ) -> Vec<VariableId> {
        let find = |path: &Path| {
            let variable = self.scope.iter().rfind(|&&variable| self.variables[variable].key == path.name)?;
            Some((*variable, &self.variables[*variable].loan))
        };
        let loan = value.map(|value| loans::of(value, &find, &self.changed));
        let origin = if value.is_some() { Origin::Body } else { Origin::Deferred };
        let (variants, names): (Vec<_>, Vec<_>) = names_in(pattern).into_iter().partition(|(name, ..)| {
            let text = name.to_string();
            may_fail && text.len() > 1 && text.starts_with(char::is_uppercase)
        });
        self.variants.extend(variants.iter().map(|(name, ..)| Name::of(name)));
        let bind = |(name, is_mut, is_copied): (Ident, bool, bool)| {
            let loan = loan.clone().filter(|_| !is_copied).unwrap_or(Loan::OWNER);
            self.bind(&name, origin, is_mut, depth, loan)
        };
        names.into_iter().map(bind).collect()
    }

    fn block(&mut self, block: &Block, depth: usize) -> Vec<Statement> {
        let opened = self.scope.len();
        let statements = block.stmts.iter().map(|statement| self.statement(statement, depth)).collect();
        self.scope.truncate(opened);
        statements
    }

    fn statement(&mut self, syntax: &Stmt, depth: usize) -> Statement {
        let (id, uses) = (self.count, self.uses(Mentions::of_statement(syntax)));
        self.count += 1;
        let (mut defines, mut inside) = (Vec::new(), None);
        match syntax {
            Stmt::Local(local) => {
                let (value, may_fail) =
                    (local.init.as_ref(), local.init.iter().any(|init| init.diverge.is_some()));
                defines = self.bind_pattern(&local.pat, value.map(|init| &*init.expr), may_fail, depth);
            }
            Stmt::Expr(expr @ (Expr::ForLoop(_) | Expr::While(_)), _) | Stmt::Expr(expr, None) => {
                inside = self.inside(expr.clone(), depth);
            }
            _ => {}
        }
        Statement { id, end: self.count, depth, syntax: syntax.clone(), uses, defines, inside }
    }

    fn inside(&mut self, mut shell: Expr, depth: usize) -> Option<Inside> {
        let empty = || Block { brace_token: Default::default(), stmts: Vec::new() };
        let bodies: Vec<Block> =
            blocks_of(&mut shell)?.into_iter().map(|block| std::mem::replace(block, empty())).collect();
        let is_loop = matches!(shell, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        let (head, depth) = (self.uses(Mentions::of_expression(&shell)), depth + usize::from(is_loop));
        let (mut binds, mut blocks) = (Vec::new(), Vec::new());
        for (at, body) in bodies.iter().enumerate() {
            let (opened, mut patterns) = (self.scope.len(), Vec::new());
            match &shell {
                Expr::ForLoop(inner) => patterns.push((&*inner.pat, &*inner.expr)),
                Expr::While(inner) => tests_in(&inner.cond, &mut patterns),
                Expr::If(branch) if at == 0 => tests_in(&branch.cond, &mut patterns),
                Expr::Match(choice) => {
                    patterns.push((&choice.arms[at].pat, &*choice.expr));
                    if let Pat::Guard(guarded) = &choice.arms[at].pat {
                        tests_in(&guarded.guard, &mut patterns);
                    }
                }
                _ => {}
            }
            for (pattern, value) in patterns {
                binds.extend(self.bind_pattern(
                    pattern,
                    Some(value),
                    !matches!(shell, Expr::ForLoop(_)),
                    depth,
                ));
            }
            blocks.push(self.block(body, depth));
            self.scope.truncate(opened);
        }
        Some(Inside { shell, head, binds, is_loop, blocks })
    }
}

/// The blocks of an expression that only steers. An arm or an `else if` is put in one.
pub fn blocks_of(expr: &mut Expr) -> Option<Vec<&mut Block>> {
    fn as_block(expr: &mut Expr) -> Option<&mut Block> {
        if !matches!(expr, Expr::Block(inner) if inner.label.is_none()) {
            let stmts = vec![Stmt::Expr(std::mem::replace(expr, Expr::PLACEHOLDER), None)];
            let block = Block { brace_token: Default::default(), stmts };
            *expr = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block });
        }
        if let Expr::Block(inner) = expr { Some(&mut inner.block) } else { None }
    }

    Some(match expr {
        Expr::ForLoop(inner) => vec![&mut inner.body],
        Expr::While(inner) => vec![&mut inner.body],
        Expr::Loop(inner) => vec![&mut inner.body],
        Expr::Block(inner) => vec![&mut inner.block],
        Expr::If(branch) => {
            let otherwise = branch.else_branch.as_mut().and_then(|(_, otherwise)| as_block(otherwise));
            [&mut branch.then_branch].into_iter().chain(otherwise).collect()
        }
        Expr::Match(choice) => choice.arms.iter_mut().filter_map(|arm| as_block(&mut arm.body)).collect(),
        _ => return None,
    })
}

/// The `let`s of a condition.
fn tests_in<'e>(condition: &'e Expr, found: &mut Vec<(&'e Pat, &'e Expr)>) {
    match bare(condition) {
        Expr::Let(test) => found.push((&test.pat, &test.expr)),
        Expr::Binary(both) => [&both.left, &both.right].into_iter().for_each(|side| tests_in(side, found)),
        _ => {}
    }
}

/// Each name that a pattern binds, whether it is `mut`, and whether it is copied out of a reference.
fn names_in(pattern: &Pat) -> Vec<(Ident, bool, bool)> {
    #[derive(Default)]
    struct Names(Vec<(Ident, bool, bool)>, bool);

    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.push((
                pattern.ident.clone(),
                pattern.mutability.is_some() && pattern.by_ref.is_none(),
                self.1,
            ));
            visit::visit_pat_ident(self, pattern);
        }

        fn visit_pat_reference(&mut self, pattern: &syn::PatReference) {
            let outside = std::mem::replace(&mut self.1, true);
            self.visit_pat(&pattern.pat);
            self.1 = outside;
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }

    let mut names = Names::default();
    names.visit_pat(pattern);
    names.0
}
