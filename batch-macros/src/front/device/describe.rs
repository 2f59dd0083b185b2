//! Walks an expression, returns its description, and leaves its twin in its place.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Block, Expr, ExprBinary, ExprStruct, Ident, Lit, Result, Stmt, UnOp};

use super::describer::{Describer, Subject};
use super::operators::operator;
use crate::syntax::path::member_name;
use crate::syntax::{bare, refuse, spelling};

impl Describer {
    pub fn boxed(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        self.expr(expr).map(|description| self.in_box(description))
    }

    pub fn optional(&mut self, expr: Option<&mut Expr>) -> Result<TokenStream> {
        let Some(expr) = expr else { return Ok(quote!(::core::option::Option::None)) };
        self.boxed(expr).map(|description| quote!(::core::option::Option::Some(#description)))
    }

    fn each<'a>(&mut self, variant: &str, exprs: impl Iterator<Item = &'a mut Expr>) -> Result<TokenStream> {
        let items = exprs.map(|expr| self.expr(expr)).collect::<Result<Vec<_>>>()?;
        Ok(self.node(variant, self.list(&items)))
    }

    pub fn around(&mut self, variant: &str, inner: &mut Expr, more: TokenStream) -> Result<TokenStream> {
        self.boxed(inner).map(|inner| self.node(variant, quote!(#inner, #more)))
    }

    pub fn expr(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let is_borrowed = std::mem::take(&mut self.is_borrowed);
        if let Some(description) = self.outer_name(expr) {
            return Ok(description);
        }
        match self.getter(expr, is_borrowed) {
            Some(getter) => self.fields(expr).map(|fields| self.node("Part", quote!(#getter, #fields))),
            None => self.inner(expr, is_borrowed),
        }
    }

    /// A variable and its fields, in a box.
    fn fields(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let referents = std::mem::take(&mut self.referents);
        let description = self.boxed(expr);
        self.referents = referents;
        description
    }

    pub fn borrowed(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        self.is_borrowed = true;
        self.boxed(expr)
    }

    fn inner(&mut self, expr: &mut Expr, is_borrowed: bool) -> Result<TokenStream> {
        self.is_borrowed = is_borrowed && matches!(expr, Expr::Paren(_) | Expr::Group(_));
        let runtime = self.runtime.clone();
        match expr {
            Expr::Paren(inner) => self.expr(&mut inner.expr),
            Expr::Group(inner) => self.expr(&mut inner.expr),
            _ if is_literal(expr) => Ok(self.constant(expr)),
            Expr::Path(path) => Ok(match path.path.get_ident().and_then(|name| self.local(name)) {
                Some(local) => {
                    self.uses.push(local);
                    self.node("Local", quote!(#local))
                }
                None => self.constant(expr),
            }),
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => self.unary("Neg", &mut unary.expr),
                UnOp::Not(_) => self.unary("Not", &mut unary.expr),
                _ => self.borrowed(&mut unary.expr).map(|inner| self.node("Deref", inner)),
            },
            Expr::Reference(reference) => {
                let variant = if reference.mutability.is_some() { "BorrowMut" } else { "Share" };
                self.borrowed(&mut reference.expr).map(|inner| self.node(variant, inner))
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(None, &mut assign.left, &mut assign.right),
            Expr::Cast(cast) => {
                let operand = self.boxed(&mut cast.expr)?;
                let slot = self.observe(expr);
                let scalar = self.ask("scalar_in", &slot, quote!());
                Ok(self.node("Cast", quote!(#operand, #scalar)))
            }
            Expr::Field(field) => {
                let (base, name) = (self.boxed(&mut field.base)?, member_name(&field.member));
                let owner = self.observe_place(&mut field.base);
                Ok(self.node("Field", quote!(#base, #name, #runtime::Probe(#owner).pointee())))
            }
            Expr::Index(index) => {
                let text = spelling(&*index);
                let (base, position) = (self.borrowed(&mut index.expr)?, self.boxed(&mut index.index)?);
                Ok(self.node("Index", quote!(#base, #position, #text)))
            }
            Expr::Tuple(tuple) => self.each("Tuple", tuple.elems.iter_mut()),
            Expr::Array(array) => self.each("Array", array.elems.iter_mut()),
            Expr::Repeat(repeat) => self.around("Repeat", &mut repeat.expr, repeat.len.to_token_stream()),
            Expr::Struct(literal) => {
                let (name, fields) = (last_name(&literal.path), self.struct_fields(literal)?);
                let slot = self.observe(expr);
                let ty = self.ask("type_in", &slot, quote!());
                Ok(self.node("Struct", quote!(#ty, #name, #fields)))
            }
            Expr::Call(_) | Expr::MethodCall(_) => self.call(expr),
            Expr::Closure(closure) => self.closure(closure).map(|(description, _)| description),
            Expr::Match(choice) => self.choice(choice),
            _ => self.control(expr),
        }
    }

    fn constant(&mut self, expr: &mut Expr) -> TokenStream {
        let value = expr.clone();
        let slot = self.observe(expr);
        self.ask("constant", &slot, quote!(#value))
    }

    fn struct_fields(&mut self, literal: &mut ExprStruct) -> Result<TokenStream> {
        let mut fields = Vec::new();
        for field in &mut literal.fields {
            let (name, value) = (member_name(&field.member), self.expr(&mut field.expr)?);
            field.colon_token.get_or_insert_default();
            fields.push(quote!((#name, #value)));
        }
        let (fields, rest) = (self.list(&fields), self.optional(literal.rest.as_deref_mut())?);
        Ok(quote!(#fields, #rest))
    }

    pub fn primitive_binary(&mut self, binary: &mut ExprBinary) -> Result<TokenStream> {
        let (op, assigns) = operator(&binary.op);
        if assigns {
            return self.assign(Some(op), &mut binary.left, &mut binary.right);
        }
        let (left, right, runtime) =
            (self.boxed(&mut binary.left)?, self.boxed(&mut binary.right)?, &self.runtime);
        let decided = |value: bool| self.in_box(quote!(#runtime::constant(#runtime::Slot::NEW, #value)));
        Ok(match (op, decided(false), decided(true)) {
            ("And", no, _) => self.node("If", quote!(#left, #right, #no)),
            ("Or", _, yes) => self.node("If", quote!(#left, #yes, #right)),
            _ => {
                let op = Ident::new(op, Span::call_site());
                self.node("Binary", quote!(#runtime::BinaryOp::#op, #left, #right))
            }
        })
    }

    pub fn assign(&mut self, op: Option<&str>, target: &mut Expr, value: &mut Expr) -> Result<TokenStream> {
        let (written, first_operand) = (target.clone(), self.operands.len());
        let target = self.boxed(target)?;
        self.note_element_written(&written);
        let accumulators = self.note_assignment(&written, first_operand);
        let uses = |this: &Self| accumulators.iter().map(|&k| this.captures[k].uses).collect::<Vec<_>>();
        let (uses_before, value) = (uses(self), self.boxed(value)?);
        if self.subject == Subject::Loop
            && op.is_none()
            && uses(self).iter().zip(&uses_before).any(|(a, b)| a == b)
        {
            let message = "a device loop can only reduce into a variable from outside; use `+=`, `*=`, `&=`, `|=`, \
                           `^=`, `min` or `max`, or declare the variable inside the loop";
            return refuse(&written, message);
        }
        let (runtime, op) = (&self.runtime, op.map(|op| Ident::new(op, Span::call_site())));
        let op = op.map_or(quote!(None), |op| quote!(Some(#runtime::BinaryOp::#op)));
        Ok(self.node("Assign", quote!(::core::option::Option::#op, #target, #value)))
    }

    pub fn block(&mut self, block: &mut Block) -> Result<TokenStream> {
        let (outer_scope, mut exprs) = (self.scope.open(), Vec::new());
        for statement in &mut block.stmts {
            exprs.push(self.statement(statement)?);
        }
        if !matches!(block.stmts.last(), Some(Stmt::Expr(_, None))) {
            exprs.push(self.unit());
        }
        self.scope.close(outer_scope);
        Ok(self.node("Block", self.list(&exprs)))
    }

    pub fn declaration(&mut self, local: &mut syn::Local) -> Result<TokenStream> {
        let Some(init) = &mut local.init else {
            let pattern = self.pattern(&local.pat)?;
            return Ok(self.node("Let", quote!(#pattern, ::core::option::Option::None)));
        };
        let (value, stand_in) = self.maybe_closure(&mut init.expr)?;
        let value = self.in_box(value);
        if let Some((_, otherwise)) = &mut init.diverge {
            let (otherwise, pattern) = (self.boxed(otherwise)?, self.refutable(&mut local.pat)?);
            return Ok(self.node("LetElse", quote!(#pattern, #value, #otherwise)));
        }
        if matches!(local.pat, syn::Pat::Ident(_)) {
            self.closures.extend(stand_in.map(|stand_in| (self.locals, stand_in)));
        }
        let pattern = self.pattern(&local.pat)?;
        Ok(self.node("Let", quote!(#pattern, ::core::option::Option::Some(#value))))
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<TokenStream> {
        match statement {
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Local(local) => self.declaration(local),
            Stmt::Item(item) => {
                refuse(item, "an item cannot be declared here in device code; move it outside")
            }
            Stmt::Macro(call) => {
                outside_the_subset(&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() }))
            }
        }
    }
}

/// A number or a `bool`, with the sign and the cast that decide its type.
pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)),
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        _ => false,
    }
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

pub fn outside_the_subset(expr: &Expr) -> Result<TokenStream> {
    let (what, remedy) = match expr {
        Expr::Macro(_) => ("a macro", "write out what it stands for"),
        Expr::Range(_) => ("a range outside a `for` header", "index one element at a time"),
        Expr::Try(_) => ("`?`", "record the failure in an array or a reduction"),
        Expr::Lit(_) => ("a string or a character", "use a number"),
        _ => ("this kind of expression", "compute its value before the loop"),
    };
    refuse(expr, format!("{what} cannot run on a device; {remedy}"))
}
