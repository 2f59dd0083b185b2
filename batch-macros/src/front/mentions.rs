//! The variables that some code takes from around it, and how, and the jumps that leave it.
//!
//! The scan marks uses for rewriting, and so leaves out what it cannot rewrite. Moving code needs every name.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{BinOp, Block, Expr, Lifetime, Lit, Macro, Pat, Stmt, Token, UnOp};

use crate::scan::{MacroArguments, MarkId, Scopes, evaluated_arguments, may_bind_names};
use crate::syntax::methods::Role;
use crate::syntax::path::{Path, captured_by_format};
use crate::syntax::visit::{self, Visit};
use crate::syntax::visit_mut::VisitMut;
use crate::syntax::{Name, ShowGroups, bare, bound_by, callee_name, is_compound_assignment, lone_ident};

/// What an exit is called while statements are moved about: `__batch_exit_7(value)`, after its mark.
pub const EXIT: &str = "__batch_exit_";

pub fn exit_named(name: &Ident) -> Option<MarkId> {
    name.to_string().strip_prefix(EXIT)?.parse().ok()
}

#[derive(Clone, Copy, PartialEq)]
pub enum How {
    /// The whole variable is moved or copied.
    Value,
    /// It is read in place, or a part of it is taken.
    Shared,
    /// It is called.
    Called,
    /// A method or a macro gets it, and may change it if its binding allows.
    Unknown,
    /// The same, where that is a method whose result is thrown away or whose name suggests an effect.
    Suspect,
    /// It stands in tokens that cannot be parsed, and may be no variable at all.
    Hidden,
    /// It is assigned, under `&mut`, or the receiver of a method that is known to change it.
    Changed,
}

#[derive(Clone)]
pub struct Mention {
    pub path: Path,
    pub how: How,
}

#[derive(Clone, Default)]
pub struct Mentions {
    pub variables: Vec<Mention>,
    pub exits: Vec<MarkId>,
    /// Whether a `break` or `continue` of an inner loop or block around the code leaves it.
    pub has_inner_jump: bool,
    /// Whether it has a macro that may exit, or use a variable that it is not given.
    pub has_opaque_macro: bool,
    /// Whether it declares an item, or has a macro that may bind a variable.
    pub declares: bool,
    /// Its calls, those of them that may be slow, and its loops.
    pub calls: usize,
    pub slow_calls: usize,
    pub loops: usize,
}

impl Mentions {
    pub fn of_statement(statement: &Stmt) -> Self {
        let mut finder = Finder::default();
        finder.visit_stmt(statement);
        finder.found
    }

    pub fn of_expression(expr: &Expr) -> Self {
        let mut finder = Finder::default();
        finder.visit_expr(expr);
        finder.found
    }
}

pub fn macro_name(mac: &Macro) -> String {
    mac.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

#[derive(Default)]
struct Finder {
    found: Mentions,
    scopes: Scopes,
    /// The loops and labelled blocks that it is in.
    loops: usize,
    labels: Vec<Name>,
}

impl Finder {
    fn note(&mut self, path: Path, how: How) {
        if self.scopes.variable(path.root()).is_none() {
            self.found.variables.push(Mention { path, how });
        }
    }

    fn note_call(&mut self, name: &str) {
        if !name.starts_with(char::is_uppercase) {
            self.found.calls += 1;
            self.found.slow_calls += usize::from(!(Role::Light.has(name) || Role::Inlined.has(name)));
        }
    }

    fn bind(&mut self, pattern: &Pat) {
        bound_by(pattern).iter().for_each(|name| self.scopes.bind(name, 0));
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (opened, loops, labels) = (self.scopes.open(), self.loops, self.labels.len());
        walk(self);
        self.scopes.close(opened);
        self.loops = loops;
        self.labels.truncate(labels);
    }

    fn enter(&mut self, label: Option<&syn::Label>, is_loop: bool) {
        self.loops += usize::from(is_loop);
        self.found.loops += usize::from(is_loop);
        self.labels.extend(label.map(|label| Name::of(&label.name.ident)));
    }

    fn jump(&mut self, label: Option<&Lifetime>) {
        let stays = label.map_or(self.loops > 0, |label| self.labels.contains(&Name::of(&label.ident)));
        self.found.has_inner_jump |= !stays;
    }

    /// Visits an expression that is used in this way if it is a place.
    fn place(&mut self, expr: &Expr, how: How) {
        let of_part = if how == How::Value { How::Shared } else { how };
        match (bare(expr), Path::of(expr)) {
            (Expr::Path(_), Some(path)) => self.note(path, how),
            (_, Some(path)) => self.note(path, of_part),
            (Expr::Field(field), _) => self.place(&field.base, of_part),
            (Expr::Unary(unary), _) if matches!(unary.op, UnOp::Deref(_)) => self.place(&unary.expr, of_part),
            (Expr::Index(index), _) => {
                self.place(&index.expr, of_part);
                self.visit_expr(&index.index);
            }
            (other, _) => self.visit_expr(other),
        }
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall, is_statement: bool) {
        let name = call.method.to_string();
        let is_any = |roles: &[Role]| roles.iter().any(|role| role.has(&name));
        let how = if is_any(&[Role::Mutates]) || (is_statement && is_any(&[Role::MutatesAsStatement])) {
            How::Changed
        } else if is_statement || is_any(&[Role::MayMutate, Role::MutatesAsStatement, Role::Signals]) {
            How::Suspect
        } else if is_any(&[Role::AsksShape, Role::Light, Role::Inlined, Role::Lends, Role::Copies]) {
            How::Shared
        } else {
            How::Unknown
        };
        self.note_call(&name);
        self.place(&call.receiver, how);
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    fn unparsed(&mut self, tokens: &TokenStream) {
        Path::all_in(tokens).into_iter().for_each(|path| self.note(path, How::Hidden));
    }

    fn arguments(&mut self, name: &str, arguments: &[Expr], how: How) {
        let key = |argument: &Expr| match argument {
            Expr::Assign(named) if how != How::Unknown => lone_ident(&named.left).cloned(),
            _ => None,
        };
        let keys: Vec<Ident> = arguments.iter().filter_map(key).collect();
        for (at, argument) in arguments.iter().enumerate() {
            match argument {
                Expr::Assign(named) if key(argument).is_some() => self.place(&named.right, how),
                Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) if how != How::Value => {
                    let names = captured_by_format(format).into_iter().filter(|name| !keys.contains(name));
                    names.for_each(|name| self.note(Path::new(&name, Name::of(&name), []), How::Shared));
                }
                _ if at == 0 && name.starts_with("write") => self.place(argument, How::Changed),
                _ => self.place(argument, how),
            }
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(_) if lone_ident(expr).is_none() => {}
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.place(expr, How::Value),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.place(expr, How::Value),
            Expr::Reference(reference) => {
                self.place(
                    &reference.expr,
                    if reference.mutability.is_some() { How::Changed } else { How::Shared },
                );
            }
            Expr::RawAddr(address) => self.place(&address.expr, How::Changed),
            Expr::Assign(assign) => {
                self.visit_expr(&assign.right);
                self.place(&assign.left, How::Changed);
            }
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
                self.visit_expr(&binary.right);
                self.place(&binary.left, How::Changed);
            }
            Expr::Binary(binary) if is_comparison(&binary.op) => {
                [&binary.left, &binary.right].into_iter().for_each(|side| self.place(side, How::Shared));
            }
            Expr::MethodCall(call) => self.method_call(call, false),
            Expr::Call(call) => {
                match lone_ident(&call.func).and_then(exit_named) {
                    Some(exit) => self.found.exits.push(exit),
                    None => {
                        self.note_call(&callee_name(&call.func).unwrap_or_default());
                        self.place(&call.func, How::Called);
                    }
                }
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Let(test) => {
                self.place(&test.expr, How::Unknown);
                self.bind(&test.pat);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr(&branch.cond);
                    this.visit_block(&branch.then_branch);
                });
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::Match(choice) => {
                self.place(&choice.expr, How::Unknown);
                for arm in &choice.arms {
                    self.scoped(|this| {
                        this.bind(&arm.pat);
                        if let Pat::Guard(guarded) = &arm.pat {
                            this.visit_expr(&guarded.guard);
                        }
                        this.visit_expr(&arm.body);
                    });
                }
            }
            Expr::ForLoop(inner) => {
                self.visit_expr(&inner.expr);
                self.scoped(|this| {
                    this.bind(&inner.pat);
                    this.enter(inner.label.as_ref(), true);
                    this.visit_block(&inner.body);
                });
            }
            Expr::While(syn::ExprWhile { label, .. })
            | Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::Block(syn::ExprBlock { label, .. }) => self.scoped(|this| {
                this.enter(label.as_ref(), !matches!(expr, Expr::Block(_)));
                visit::visit_expr(this, expr);
            }),
            Expr::Closure(closure) => self.scoped(|this| {
                closure.inputs.iter().for_each(|input| this.bind(input));
                this.visit_expr(&closure.body);
            }),
            Expr::Break(syn::ExprBreak { label, .. }) | Expr::Continue(syn::ExprContinue { label, .. }) => {
                self.jump(label.as_ref());
                visit::visit_expr(self, expr);
            }
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            Expr::Const(_) => {}
            Expr::Verbatim(tokens) => self.unparsed(tokens),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.scoped(|this| visit::visit_block(this, block));
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => {
                if let Some(init) = &local.init {
                    let untyped = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
                    let is_name = matches!(untyped, Pat::Ident(name) if name.by_ref.is_none());
                    self.place(&init.expr, if is_name { How::Value } else { How::Unknown });
                    init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
                }
                self.bind(&local.pat);
            }
            Stmt::Expr(Expr::MethodCall(call), semicolon) => self.method_call(call, semicolon.is_some()),
            Stmt::Expr(expr, _) => self.visit_expr(expr),
            Stmt::Macro(call) => {
                let is_given_a_name = match evaluated_arguments(&call.mac) {
                    Some(MacroArguments::List(list)) => list.iter().any(|(argument, _)| {
                        lone_ident(argument).is_some() || matches!(argument, Expr::Assign(_))
                    }),
                    _ => true,
                };
                let name = macro_name(&call.mac);
                self.found.declares |= is_given_a_name
                    && may_bind_names(&call.mac)
                    && !is_familiar(&name)
                    && !Role::Prints.has(&name);
                self.visit_macro(&call.mac);
            }
            Stmt::Item(_) => self.found.declares = true,
        }
    }

    fn visit_macro(&mut self, mac: &Macro) {
        let (name, is_unknown) = (macro_name(mac), may_bind_names(mac));
        // Only a macro without a path can be defined where it sees the function's variables.
        let is_opaque = is_familiar(&name) || (mac.path.get_ident().is_some() && !Role::Prints.has(&name));
        self.found.has_opaque_macro |= is_unknown && is_opaque;
        self.note_call(&name);
        match evaluated_arguments(mac) {
            Some(MacroArguments::List(list)) => {
                let how = match name.as_str() {
                    "vec" | "dbg" => How::Value,
                    _ if is_unknown && !is_familiar(&name) && !Role::Prints.has(&name) => How::Unknown,
                    _ => How::Shared,
                };
                self.arguments(&name, &Vec::from_iter(list.into_iter().map(|(argument, _)| argument)), how);
            }
            Some(MacroArguments::Matches(value, pattern, guard)) => self.scoped(|this| {
                this.place(&value, How::Shared);
                this.bind(&pattern);
                guard.iter().for_each(|guard| this.visit_expr(guard));
            }),
            None => match Punctuated::<Expr, Token![,]>::parse_terminated.parse2(mac.tokens.clone()) {
                Ok(mut list) if name == "batch" && !list.is_empty() => {
                    list.iter_mut().for_each(|each| ShowGroups.visit_expr_mut(each));
                    let options = list.iter().take(list.len() - 1);
                    options.for_each(|option| match option {
                        Expr::Assign(setting) => self.visit_expr(&setting.right),
                        other => self.unparsed(&other.to_token_stream()),
                    });
                    list.last().into_iter().for_each(|inner| self.visit_expr(inner));
                }
                _ => self.unparsed(&mac.tokens),
            },
        }
    }

    fn visit_pat(&mut self, _: &Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}

/// The macros of error libraries, which format their arguments and return.
fn is_familiar(name: &str) -> bool {
    matches!(name, "bail" | "ensure")
}

pub fn is_comparison(op: &BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}
