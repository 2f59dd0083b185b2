//! Walks an expression, returns its description, and leaves its twin in its place.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, BinOp, Block, Expr, ExprBinary, ExprStruct, Ident, Lit, Result, Stmt, UnOp};

use super::captures::{Capture, Operand};
use super::control::JumpTarget;
use crate::front::broadcast::escapes::Escape;
use crate::scan::Scopes;
use crate::syntax::path::{Path, member_name};
use crate::syntax::{bare, invented, refuse, spelling};

const RUNTIME: &str = "__batch_device";

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// A name from outside is a constant.
    Function,
    /// A name from outside is a capture.
    Loop,
    /// A name from outside is an operand.
    Broadcast,
}

pub struct Describer {
    /// The path of the hidden module, and the alias that `imports` gives it.
    path: TokenStream,
    pub runtime: TokenStream,
    pub mode: Subject,
    pub slots: Vec<Ident>,
    pub scope: Scopes,
    pub locals: usize,
    pub targets: Vec<JumpTarget>,
    pub labels: usize,
    pub captures: Vec<Capture>,
    pub capture_numbers: HashMap<Path, usize>,
    pub operands: Vec<Operand>,
    /// What stood in braces in a broadcast.
    pub escapes: Vec<Escape>,
    /// The slot of a function's result, once a `return` has needed it.
    pub returned: Option<Ident>,
    /// Inside a closure, the slot of its result.
    pub closure_result: Option<Ident>,
    /// What stands for each local that is a closure, in a call of a companion.
    pub closures: HashMap<usize, TokenStream>,
    /// Each use of a local so far.
    pub uses: Vec<usize>,
    /// The locals that count through a range, and so are integers.
    pub counters: HashSet<usize>,
    /// The type behind each parameter that is a reference to a named type.
    pub referents: HashMap<usize, syn::Type>,
    /// The expression that is described next is borrowed, not copied.
    pub is_borrowed: bool,
}

/// A description would keep what `cfg` removes from the twin.
pub fn refuse_cfg(visit: impl FnOnce(&mut FindCfg)) -> Result<()> {
    let mut finder = FindCfg(Ok(()));
    visit(&mut finder);
    finder.0
}

pub struct FindCfg(Result<()>);

impl Visit<'_> for FindCfg {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
            self.0 = refuse(
                attribute,
                "`cfg` cannot be used inside device code; put it on a whole function or loop",
            );
        }
    }
}

impl Describer {
    pub fn new(path: TokenStream, mode: Subject) -> Self {
        Self {
            path,
            runtime: invented(RUNTIME).into_token_stream(),
            mode,
            slots: Vec::new(),
            scope: Scopes::default(),
            locals: 0,
            targets: Vec::new(),
            labels: 0,
            captures: Vec::new(),
            capture_numbers: HashMap::new(),
            operands: Vec::new(),
            escapes: Vec::new(),
            returned: None,
            closure_result: None,
            closures: HashMap::new(),
            uses: Vec::new(),
            counters: HashSet::new(),
            referents: HashMap::new(),
            is_borrowed: false,
        }
    }

    pub fn slot(&mut self, at: Span) -> Ident {
        let slot = format_ident!("slot{}", self.slots.len(), span = Span::mixed_site().located_at(at));
        self.slots.push(slot.clone());
        slot
    }

    /// Puts a slot around a twin.
    pub fn observe(&mut self, expr: &mut Expr) -> Ident {
        let slot = self.slot(expr.span());
        *expr = Expr::Verbatim(quote_spanned!(slot.span()=> #slot.is(#expr)));
        slot
    }

    /// The same for an expression that must not be moved out of.
    pub fn observe_place(&mut self, expr: &mut Expr) -> Ident {
        let slot = self.slot(expr.span());
        *expr = Expr::Verbatim(quote_spanned!(slot.span()=> #slot.like(&(#expr))));
        slot
    }

    /// Passes a slot to a function of the runtime, so that an unmet bound points at the slot's expression.
    pub fn ask(&self, function: &str, slot: &Ident, more: TokenStream) -> TokenStream {
        let [runtime, function] = [RUNTIME, function].map(|name| Ident::new(name, slot.span()));
        quote_spanned!(slot.span()=> #runtime::#function(#slot, #more))
    }

    pub fn declare_slots(&self) -> TokenStream {
        let (runtime, slots) = (&self.runtime, &self.slots);
        quote!(#(let #slots = #runtime::Slot::NEW;)*)
    }

    pub fn twin(&self, code: TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        quote! {
            #[allow(unused, non_snake_case, clippy::all, clippy::pedantic)]
            let () = if false {
                #runtime::unreachable();
                #code
            };
        }
    }

    /// Brings the runtime and the companions of built-in methods into scope.
    pub fn imports(&self) -> TokenStream {
        let Self { path, runtime, .. } = self;
        quote! {
            use #path as #runtime;
            #[allow(unused_imports)]
            use #path::prelude::*;
        }
    }

    pub fn node(&self, variant: &str, fields: TokenStream) -> TokenStream {
        let (runtime, variant) = (&self.runtime, Ident::new(variant, Span::call_site()));
        quote!(#runtime::Expr::#variant(#fields))
    }

    pub fn in_box(&self, description: TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::Box::new(#description))
    }

    pub fn list(&self, items: &[TokenStream]) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::vec![#(#items),*])
    }

    pub fn unit(&self) -> TokenStream {
        self.node("Tuple", self.list(&[]))
    }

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
                _ => self.around("Deref", &mut unary.expr, quote!()),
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
        if self.mode == Subject::Loop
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

/// The operation's name, and whether it also assigns.
pub fn operator(op: &BinOp) -> (&'static str, bool) {
    const OPERATORS: [(&str, &str); 18] = [
        ("==", "Eq"),
        ("!=", "Ne"),
        ("<=", "Le"),
        (">=", "Ge"),
        ("<", "Lt"),
        (">", "Gt"),
        ("&&", "And"),
        ("||", "Or"),
        ("+", "Add"),
        ("-", "Sub"),
        ("*", "Mul"),
        ("/", "Div"),
        ("%", "Rem"),
        ("&", "BitAnd"),
        ("|", "BitOr"),
        ("^", "BitXor"),
        ("<<", "Shl"),
        (">>", "Shr"),
    ];
    let symbol = op.to_token_stream().to_string();
    let named = |symbol: &str| OPERATORS.iter().find(|(known, _)| *known == symbol).map(|(_, name)| *name);
    match named(&symbol) {
        Some(name) => (name, false),
        None => (named(symbol.trim_end_matches('=')).unwrap_or("Unknown"), true),
    }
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
