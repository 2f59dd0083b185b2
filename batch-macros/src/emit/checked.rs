//! An expression in a form that gives `None` where it would panic.
//!
//! ```text
//! a - b         match (a, b) { (l, r) => { Pair(&l, &r).allows(Sub)?; l - r } }
//! t[k]          t[match k { k => { Lookup(&t, &k).finds()?; k } }]
//! o.unwrap()    match o { o => { Wrapped(&o).is_full()?; o } }.unwrap()
//! ```
//!
//! The operation is still the user's. Types decide whether there is anything to test before it.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{BinOp, Expr, Item, Type};

use crate::syntax::calls::calls_only;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{bare, code};

/// Rewrites an expression without marks, for a closure that returns an `Option`.
pub fn checked(tokens: TokenStream) -> TokenStream {
    Checks { may_wrap: false, has_wrapped: false }.rewrite(tokens)
}

/// The same for an index, which may count on wrapping around as it does in a release build. There it goes ahead,
/// unless `provided` finds that the body never gets to it.
pub fn checked_index(tokens: TokenStream, provided: impl FnOnce() -> TokenStream) -> TokenStream {
    let mut checks = Checks { may_wrap: true, has_wrapped: false };
    let index = checks.rewrite(tokens);
    if !checks.has_wrapped {
        return index;
    }
    let provided = provided();
    code!({
        let __wraps = || { __batch::provided(!::core::cfg!(debug_assertions))?; #provided __batch::Some(()) };
        #index
    })
}

/// An index, once it is known to be within a table.
pub fn found_in(table: impl ToTokens, index: impl ToTokens) -> TokenStream {
    code!(match (#index,) { (__key,) => { __batch::Lookup(&#table, &__key).__batch_finds()?; __key } })
}

struct Checks {
    may_wrap: bool,
    has_wrapped: bool,
}

impl Checks {
    fn rewrite(&mut self, tokens: TokenStream) -> TokenStream {
        let Ok(mut expr) = syn::parse2::<Expr>(tokens.clone()) else { return tokens };
        self.visit_expr_mut(&mut expr);
        expr.into_token_stream()
    }
}

impl VisitMut for Checks {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let table = match expr {
            // A `?` would not leave these.
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => return,
            Expr::Repeat(repeat) => return self.visit_expr_mut(&mut repeat.expr),
            Expr::Index(index) => Some(index.expr.to_token_stream()),
            _ => None,
        };
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::Index(index) => {
                // The table is named twice, so it must call nothing.
                if let Some(table) = table.filter(|table| calls_only(table.clone(), &|_| false)) {
                    *index.index = Expr::Verbatim(found_in(table, &index.index));
                }
            }
            Expr::Binary(binary) => {
                let (left, op, right) = (&binary.left, &binary.op, &binary.right);
                let is_literal = |operand: &Expr| matches!(bare(operand), Expr::Lit(_));
                if let Some(operation) = operation(op).filter(|_| !(is_literal(left) && is_literal(right))) {
                    let (left, right) = (bare(left), bare(right));
                    let wraps = self.may_wrap && !matches!(op, BinOp::Div(_) | BinOp::Rem(_));
                    let otherwise = wraps.then(|| code!(.or_else(&__wraps)));
                    self.has_wrapped |= wraps;
                    *expr = Expr::Verbatim(code!((match (#left, #right) {
                        (__left, __right) => {
                            __batch::Pair(&__left, &__right).__batch_allow(__batch::Arithmetic::#operation) #otherwise?;
                            __left #op __right
                        }
                    })));
                }
            }
            Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
                let receiver = bare(&call.receiver);
                // A place may be a pointer, which must not be moved.
                if matches!(receiver, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) {
                    *expr =
                        Expr::Verbatim(code!(({ __batch::Wrapped(&#receiver).__batch_is_full()?; #call })));
                    return;
                }
                *call.receiver = Expr::Verbatim(code!((match (#receiver,) {
                    (__held,) => { __batch::Wrapped(&__held).__batch_is_full()?; __held }
                })));
            }
            _ => {}
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_type_mut(&mut self, _: &mut Type) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

fn operation(op: &BinOp) -> Option<TokenStream> {
    Some(match op {
        BinOp::Add(_) => code!(Add),
        BinOp::Sub(_) => code!(Sub),
        BinOp::Mul(_) => code!(Mul),
        BinOp::Div(_) | BinOp::Rem(_) => code!(Divide),
        BinOp::Shl(_) | BinOp::Shr(_) => code!(Shift),
        _ => return None,
    })
}
