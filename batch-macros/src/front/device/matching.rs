//! `match`, and conditions with a `let` in them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Arm, BinOp, Block, Expr, ExprMatch, Pat, Result};

use super::describer::Describer;
use super::patterns::binds;

pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => has_let(&both.left) || has_let(&both.right),
        other => matches!(other, Expr::Let(_)),
    }
}

/// An arm for each alternative, if they bind names: `Liquid(q) | Ice(q) => ..`.
fn alternatives(arm: Arm) -> Vec<Arm> {
    let (pattern, guard) = match &arm.pat {
        Pat::Guard(guarded) => (&*guarded.pat, Some(guarded)),
        pattern => (pattern, None),
    };
    let with = |case: &Pat| {
        let pat = guard.map_or_else(
            || case.clone(),
            |guard| Pat::Guard(syn::PatGuard { pat: Box::new(case.clone()), ..guard.clone() }),
        );
        Arm { pat, comma: Some(Default::default()), ..arm.clone() }
    };
    match pattern {
        Pat::Or(any) if binds(pattern) => any.cases.iter().map(with).collect(),
        _ => vec![with(pattern)],
    }
}

impl Describer {
    fn arm(&self, conditions: &[TokenStream], body: TokenStream) -> TokenStream {
        let (runtime, conditions) = (&self.runtime, self.list(conditions));
        quote!(#runtime::Arm { conditions: #conditions, body: #body })
    }

    /// Brings the names that they bind into scope.
    fn conditions(&mut self, condition: &mut Expr, found: &mut Vec<TokenStream>) -> Result<()> {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                return self
                    .conditions(&mut both.left, found)
                    .and_then(|()| self.conditions(&mut both.right, found));
            }
            Expr::Let(test) => {
                let (value, pattern) = (self.expr(&mut test.expr)?, self.refutable(&mut test.pat)?);
                found.push(quote!((::core::option::Option::Some(#pattern), #value)));
            }
            _ => {
                found.push(self.expr(condition).map(|value| quote!((::core::option::Option::None, #value)))?)
            }
        }
        Ok(())
    }

    pub fn if_let(
        &mut self,
        condition: &mut Expr,
        then: &mut Block,
        otherwise: impl FnOnce(&mut Self) -> Result<TokenStream>,
    ) -> Result<TokenStream> {
        let (outer_scope, mut conditions) = (self.scope.open(), Vec::new());
        self.conditions(condition, &mut conditions)?;
        let then = self.block(then)?;
        self.scope.close(outer_scope);
        let otherwise = otherwise(self)?;
        Ok(self.node("Arms", self.list(&[self.arm(&conditions, then), self.arm(&[], otherwise)])))
    }

    pub fn choice(&mut self, choice: &mut ExprMatch) -> Result<TokenStream> {
        let (subject, local) = (self.boxed(&mut choice.expr)?, self.locals);
        self.locals += 1;
        choice.arms = std::mem::take(&mut choice.arms).into_iter().flat_map(alternatives).collect();
        let mut arms = Vec::new();
        for arm in &mut choice.arms {
            let (pattern, guard) = match &mut arm.pat {
                Pat::Guard(guarded) => (&mut *guarded.pat, Some(&mut *guarded.guard)),
                pattern => (pattern, None),
            };
            let (outer_scope, value) = (self.scope.open(), self.node("Local", quote!(#local)));
            let mut conditions = vec![
                self.refutable(pattern)
                    .map(|pattern| quote!((::core::option::Option::Some(#pattern), #value)))?,
            ];
            guard.map_or(Ok(()), |guard| self.conditions(guard, &mut conditions))?;
            let body = self.expr(&mut arm.body)?;
            arms.push(self.arm(&conditions, body));
            self.scope.close(outer_scope);
        }
        Ok(self.node(
            "Block",
            self.list(&[self.node("Alias", quote!(#local, #subject)), self.node("Arms", self.list(&arms))]),
        ))
    }
}
