//! Compares expansions with those in `snapshots/`, so that a change to the macro shows what it does to them.
//!
//! `UPDATE_EXPECT=1 cargo test -p batch-loops-macros snapshots` writes them anew.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprBlock, ItemFn, Macro, Stmt};

use crate::front::{self, attribute};

fn expansion(call: &Macro) -> TokenStream {
    let input = &call.tokens;
    let expression = match call.path.require_ident().unwrap().to_string().as_str() {
        "attribute" => return attribute::expand(TokenStream::new(), input.clone()),
        "batch" => front::batch(quote!(::batch; #input)),
        "broadcast" => front::broadcast(quote!(::batch; #input)),
        "explain" => front::explain(quote!(::batch; #input)),
        other => panic!("there is no macro called {other}"),
    };
    quote!(fn expansion() { #expression })
}

#[test]
fn expansions_are_as_recorded() {
    let inputs: ItemFn = syn::parse_str(include_str!("../snapshots/inputs.rs")).unwrap();
    for case in &inputs.block.stmts {
        let Stmt::Expr(Expr::Block(ExprBlock { label: Some(label), block, .. }), _) = case else {
            panic!("each case is a labelled block")
        };
        let [Stmt::Expr(Expr::Macro(call), _)] = &block.stmts[..] else { panic!("each case is one call") };
        let text = prettyplease::unparse(&syn::parse2(expansion(&call.mac)).unwrap());
        expect_test::expect_file![format!("../snapshots/{}.expanded", label.name.ident)].assert_eq(&text);
    }
}
