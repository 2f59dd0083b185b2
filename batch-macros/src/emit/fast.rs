//! `math = fast`: a last pass over an expansion, which replaces maths methods and fuses products with sums.
//!
//! ```text
//! x.exp()        match fast::exp(fuses, &x) { Some(result) => result, None => x.exp() }
//! a * b + c      match (match (a, b) { (a, b) => (Factors::of(fuses, &a, &b), a * b) }, c) {
//!                    ((factors, p), c) => match factors.fused(&c) { Some(result) => result, None => p + c } }
//! ```
//!
//! Every copy of an expression is rewritten alike, so lanes and single iterations give the same bits. Products are
//! fused only after a `let __fuses`, which a kernel has. Operands stand in a scrutinee, where their temporaries last
//! as long as they would have.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, ExprBinary, ExprCall, ExprMatch, ExprMethodCall, Pat, Stmt, UnOp};

use crate::parse::Options;
use crate::syntax::methods::Role;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{
    Name, bare, code, expression_attributes, integer_literal, invented, lone_ident, on_behalf_of,
    parenthesised,
};

/// Statements, rewritten if the options ask for it. `__batch` must be in scope wherever they have maths.
pub fn rewritten(options: &Options, statements: TokenStream) -> TokenStream {
    let parse = || syn::parse2::<Block>(code!({ #statements })).ok();
    let Some(mut block) = options.is_fast_math().then(parse).flatten() else { return statements };
    Rewrite { fuses: false }.visit_block_mut(&mut block);
    block.into_token_stream()
}

/// The type of a place, which is not evaluated.
pub fn type_of(place: &impl ToTokens) -> TokenStream {
    code!(__batch::type_at(if false { __batch::Some(&raw const #place) } else { __batch::None }))
}

struct Rewrite {
    /// Whether `__fuses` is to be used.
    fuses: bool,
}

/// How an expression names a place.
enum Place {
    /// By a variable, its fields and what they point to. It may be written twice, and so be moved from or changed.
    Named,
    /// Through brackets or a temporary.
    Reached,
}

fn place(expr: &Expr) -> Option<Place> {
    match bare(expr) {
        Expr::Path(_) => Some(Place::Named),
        Expr::Field(field) => place(&field.base).or(Some(Place::Reached)),
        Expr::Index(_) => Some(Place::Reached),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
            place(&unary.expr).or(Some(Place::Reached))
        }
        _ => None,
    }
}

/// A product that may be of floats.
fn product(expr: &Expr) -> Option<&ExprBinary> {
    let Expr::Binary(product) = bare(expr) else { return None };
    let is_integer = integer_literal(&product.left).or(integer_literal(&product.right)).is_some();
    (matches!(product.op, BinOp::Mul(_)) && !is_integer).then_some(product)
}

/// The update that `match (value,) { (term,) => target += term }` stands for. An array's is written so if the value
/// reads that array, but not in lanes, which must round alike.
fn held_update(ExprMatch { expr, arms, .. }: &ExprMatch) -> Option<ExprBinary> {
    let (Expr::Tuple(values), [arm]) = (&**expr, &arms[..]) else { return None };
    let Expr::Binary(update) = &*arm.body else { return None };
    let is_held = Name::of(lone_ident(&update.right)?) == Name::of(&invented("__term"));
    let value = values.elems.first().filter(|_| is_held && values.elems.len() == 1)?;
    Some(ExprBinary { right: Box::new(value.clone()), ..update.clone() })
}

/// The number of operands of a function of `batch::math` that replaces a standard one.
fn operands_of(name: &Ident) -> Option<usize> {
    Role::Elementary.has(name).then(|| if name == "powf" || name == "atan2" { 2 } else { 1 })
}

impl Rewrite {
    fn flag(&self) -> TokenStream {
        if self.fuses { code!(__fuses) } else { code!(false) }
    }

    fn method(&self, call: &ExprMethodCall) -> Option<TokenStream> {
        let ExprMethodCall { receiver, method, args, turbofish: None, .. } = call else { return None };
        // The compiler makes a product or a root of these.
        let is_simple = |power: &Expr| ["2.0", "0.5"].contains(&&*bare(power).to_token_stream().to_string());
        let is_pair = method == "sin_cos";
        let operands = if is_pair { 1 } else { operands_of(method)? };
        if operands != 1 + args.len() || method == "powf" && args.iter().any(is_simple) {
            return None;
        }
        // A place stays borrowed while the argument is evaluated, which therefore cannot change it unnoticed.
        let (held, operand, receiver) = match place(receiver) {
            Some(Place::Named) => (code!(&#receiver), code!(__first), receiver.to_token_stream()),
            Some(Place::Reached) => (code!(&#receiver), code!(__first), code!((*__first))),
            None => (bare(receiver).to_token_stream(), code!(&__first), code!(__first)),
        };
        let (values, flag) = (args.iter().map(bare), self.flag());
        let second = &Vec::from_iter(args.first().map(|_| invented("__second")));
        let result = match is_pair {
            true => code!(__batch::fast::sin(#flag, #operand).zip(__batch::fast::cos(#flag, #operand))),
            false => code!(__batch::fast::#method(#flag, #operand, #(&#second),*)),
        };
        Some(code!(match (#held, #(#values,)*) {
            (mut __first, #(#second,)*) => match #result {
                __batch::Some(__result) => __result,
                __batch::None => #receiver.#method(#(#second),*),
            }
        }))
    }

    /// `f64::exp(x)`.
    fn function(&self, ExprCall { func, args, .. }: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(path) = &**func else { return None };
        let [owner, name] = Vec::from_iter(path.path.segments.iter().map(|segment| &segment.ident))[..]
        else {
            return None;
        };
        if owner != "f32" && owner != "f64" || operands_of(name)? != args.len() {
            return None;
        }
        let (names, flag) = (&["__first", "__second"].map(invented)[..args.len()], self.flag());
        let values = args.iter().map(bare);
        Some(code!(match (#(#values,)*) {
            (#(#names,)*) => match __batch::fast::#name(#flag, #(&#names),*) {
                __batch::Some(__result) => __result,
                __batch::None => #func(#(#names),*),
            }
        }))
    }

    fn fused(&self, ExprBinary { left, op, right, .. }: &ExprBinary, whole: &Expr) -> Option<TokenStream> {
        let subtracts = matches!(op, BinOp::Sub(_) | BinOp::SubAssign(_));
        let is_update = matches!(op, BinOp::AddAssign(_) | BinOp::SubAssign(_));
        if !self.fuses || !(subtracts || is_update || matches!(op, BinOp::Add(_))) {
            return None;
        }
        let (is_last, product, term) = match product(right) {
            Some(product) => (true, product, left),
            None => (false, product(left).filter(|_| !is_update)?, right),
        };
        if integer_literal(term).is_some() {
            return None;
        }
        // An overflow is reported where its expression starts.
        let (at, of_product) = (on_behalf_of(left.span()), on_behalf_of(product.left.span()));
        let (a, times, b) = (bare(&product.left), product.op, bare(&product.right));
        // A product of floats that is fused is left unused.
        let product = quote_spanned!(of_product=> match (#a, #b) {
            (__a, __b) => (__batch::fast::Factors::of(__fuses, &__a, &__b), __a #times __b)
        });
        if is_update {
            // Other types evaluate the target first. The dead branch gives literals their types.
            return Some(quote_spanned!(at=> match __batch::fast::Update::of_floats(__fuses) {
                __batch::Some(__update) => match #product {
                    (__factors, __p) => if true {
                        __update.apply::<#subtracts>(__factors, __p, &mut #left)
                    } else {
                        #left #op __p
                    }
                },
                __batch::None => #whole,
            }));
        }
        let c = bare(term);
        let (values, names, written) = match is_last {
            true => (code!(#c, #product), code!(__c, (__factors, __p)), quote_spanned!(at=> __c #op __p)),
            false => (code!(#product, #c), code!((__factors, __p), __c), quote_spanned!(at=> __p #op __c)),
        };
        let (subtracts_product, subtracts_term) = (subtracts && is_last, subtracts && !is_last);
        Some(code!(match (#values) {
            (#names) => match __factors.fused::<#subtracts_product, #subtracts_term, _>(&__c) {
                __batch::Some(__result) => __result,
                __batch::None => #written,
            }
        }))
    }

    fn unfused(&mut self, visit: impl FnOnce(&mut Self)) {
        let outside = std::mem::take(&mut self.fuses);
        visit(self);
        self.fuses = outside;
    }
}

impl VisitMut for Rewrite {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Index(index) => {
                self.visit_expr_mut(&mut index.expr);
                return self.unfused(|this| this.visit_expr_mut(&mut index.index));
            }
            // One that is not inlined is not compiled for the kernel's CPU.
            Expr::Closure(closure) if closure.attrs.iter().all(|it| !it.path().is_ident("inline")) => {
                return self.unfused(|this| this.visit_expr_mut(&mut closure.body));
            }
            Expr::Repeat(repeat) => return self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => return,
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let rewritten = match &*expr {
            Expr::Binary(binary) => self.fused(binary, expr),
            Expr::Match(held) => held_update(held).and_then(|update| self.fused(&update, expr)),
            Expr::MethodCall(call) => self.method(call),
            Expr::Call(call) => self.function(call),
            _ => None,
        };
        if let Some(rewritten) = rewritten {
            let attributes = expression_attributes(expr).map(std::mem::take).unwrap_or_default();
            let rewritten = parenthesised(rewritten, expr.span());
            *expr = Expr::Verbatim(code!(#(#attributes)* #rewritten));
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let outside = self.fuses;
        for statement in &mut block.stmts {
            self.visit_stmt_mut(statement);
            self.fuses |= matches!(statement, Stmt::Local(syn::Local { pat: Pat::Ident(name), .. }) if name.ident == "__fuses");
        }
        self.fuses = outside;
    }

    // These hold constants, which cannot call us.
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
