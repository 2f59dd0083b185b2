//! Blocks, branches, loops and jumps.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprForLoop, ExprIf, ExprReturn, Label, Lifetime, RangeLimits, Result};

use super::describe::outside_the_subset;
use super::describer::{Describer, Subject};
use super::matching::has_let;
use crate::parse::perfect::is_range;
use crate::syntax::methods::Role;
use crate::syntax::{Name, refuse};

/// The label of the parallel loop's body. It has the same value in `batch-device`.
const ITERATION: usize = 0;
/// The label of a function's body.
pub const FUNCTION: usize = 1;

const INNER_HEADERS: &str = "an inner loop on a device runs over a fixed array, or over `a..b` with `.rev()` or \
                             `.step_by()`; use indices";

/// What a jump can name.
pub struct JumpTarget {
    name: Option<Name>,
    label: usize,
    is_loop: bool,
}

impl JumpTarget {
    pub fn iteration(label: Option<&Label>) -> Self {
        Self { name: label.map(|label| Name::of(&label.name.ident)), label: ITERATION, is_loop: true }
    }
}

impl Describer {
    pub fn control(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        match expr {
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block),
            Expr::Block(block) => {
                let (label, body) =
                    self.inside(block.label.as_ref(), false, |this| this.block(&mut block.block))?;
                Ok(self.node("Labelled", quote!(#label, #body)))
            }
            Expr::If(branch) => match self.as_best(branch)? {
                Some((description, twin)) => {
                    *expr = Expr::Verbatim(twin);
                    Ok(description)
                }
                None => self.branch(branch),
            },
            Expr::Loop(repeat) => {
                let (label, body) =
                    self.inside(repeat.label.as_ref(), true, |this| this.block(&mut repeat.body))?;
                Ok(self.node("Loop", quote!(#label, #body)))
            }
            Expr::While(repeat) => {
                let (label, body) = self.inside(repeat.label.as_ref(), true, |this| {
                    this.guarded(&mut repeat.cond, &mut repeat.body)
                })?;
                Ok(self.node("Loop", quote!(#label, #body)))
            }
            Expr::ForLoop(repeat) => self.inner_for(repeat),
            Expr::Break(jump) => match self.target(jump.label.as_ref()) {
                Some(label) if label != ITERATION => self.leave(label, jump.expr.as_deref_mut()),
                _ => refuse(
                    jump,
                    "a device cannot `break` out of the parallel loop; skip iterations with `continue`",
                ),
            },
            Expr::Continue(jump) => match self.target(jump.label.as_ref()) {
                Some(label) => Ok(self.node("Continue", quote!(#label))),
                None => refuse(
                    jump,
                    "a device cannot `continue` a loop outside its own; use a reduction to decide",
                ),
            },
            Expr::Return(jump) if self.closure_result.is_some() => {
                let (description, slot) =
                    (self.leave(FUNCTION, jump.expr.as_deref_mut())?, &self.closure_result);
                jump.expr.iter_mut().for_each(|value| **value = Expr::Verbatim(quote!(#slot.is(#value))));
                Ok(description)
            }
            Expr::Return(jump) if self.subject == Subject::Function => {
                let (description, twin) = self.early_return(jump)?;
                *expr = Expr::Verbatim(twin);
                Ok(description)
            }
            Expr::Return(jump) => {
                refuse(jump, "a device cannot `return` from the loop; skip iterations with `continue`")
            }
            _ => outside_the_subset(expr),
        }
    }

    /// Gives the label, and the body in a box.
    fn inside(
        &mut self,
        name: Option<&Label>,
        is_loop: bool,
        body: impl FnOnce(&mut Self) -> Result<TokenStream>,
    ) -> Result<(usize, TokenStream)> {
        self.labels += 1;
        let label = FUNCTION + self.labels;
        self.targets.push(JumpTarget { name: name.map(|name| Name::of(&name.name.ident)), label, is_loop });
        let body = body(self)?;
        self.targets.pop();
        Ok((label, self.in_box(body)))
    }

    fn target(&self, name: Option<&Lifetime>) -> Option<usize> {
        let name = name.map(|name| Name::of(&name.ident));
        let named = |target: &&JumpTarget| if name.is_some() { target.name == name } else { target.is_loop };
        self.targets.iter().rev().find(named).map(|target| target.label)
    }

    fn leave(&mut self, label: usize, value: Option<&mut Expr>) -> Result<TokenStream> {
        let value =
            value.map_or(Ok(self.unit()), |value| self.expr(value)).map(|value| self.in_box(value))?;
        Ok(self.node("Break", quote!(#label, #value)))
    }

    /// The twin stands in the companion, which returns something else.
    fn early_return(&mut self, jump: &mut ExprReturn) -> Result<(TokenStream, TokenStream)> {
        let description = self.leave(FUNCTION, jump.expr.as_deref_mut())?;
        let slot = self.returned.clone().unwrap_or_else(|| self.slot(jump.span()));
        let (runtime, value) = (&self.runtime, jump.expr.as_ref().map_or(quote!(()), |value| quote!(#value)));
        let twin = quote!({ #slot.is(#value); #runtime::unreachable() });
        self.returned = Some(slot);
        Ok((description, twin))
    }

    fn branch(&mut self, branch: &mut ExprIf) -> Result<TokenStream> {
        let ExprIf { cond, then_branch, else_branch, .. } = branch;
        self.conditional(cond, then_branch, |this| match else_branch {
            Some((_, otherwise)) => match &mut **otherwise {
                Expr::If(chained) => this.branch(chained),
                block => this.control(block),
            },
            None => Ok(this.unit()),
        })
    }

    fn conditional(
        &mut self,
        condition: &mut Expr,
        then: &mut Block,
        otherwise: impl FnOnce(&mut Self) -> Result<TokenStream>,
    ) -> Result<TokenStream> {
        if has_let(condition) {
            return self.if_let(condition, then, otherwise);
        }
        let parts =
            [self.expr(condition)?, self.block(then)?, otherwise(self)?].map(|part| self.in_box(part));
        Ok(self.node("If", quote!(#(#parts),*)))
    }

    /// The body of a `while`, as that of a `loop`.
    fn guarded(&mut self, condition: &mut Expr, body: &mut Block) -> Result<TokenStream> {
        let label = FUNCTION + self.labels;
        self.conditional(condition, body, |this| this.leave(label, None))
    }

    fn inner_for(&mut self, repeat: &mut ExprForLoop) -> Result<TokenStream> {
        let (variant, header) = match is_range(&repeat.expr) {
            true => ("For", self.range(&mut repeat.expr, Vec::new())?),
            false => ("Each", self.items(&mut repeat.expr)?),
        };
        let (header, outer_scope) = (self.in_box(header), self.scope.open());
        let first_local = self.locals;
        let pattern = self.pattern(&repeat.pat)?;
        self.counters.extend((first_local..self.locals).filter(|_| variant == "For"));
        let (label, body) = self.inside(repeat.label.as_ref(), true, |this| this.block(&mut repeat.body))?;
        self.scope.close(outer_scope);
        Ok(self.node(variant, quote!(#label, #pattern, #header, #body)))
    }

    /// A fixed array, or a reference to one.
    fn items(&mut self, header: &mut Expr) -> Result<TokenStream> {
        let Expr::MethodCall(call) = header else {
            self.is_borrowed = true;
            return self.expr(header);
        };
        let borrow = match call.method.to_string().as_str() {
            "iter" => "Share",
            "iter_mut" => "BorrowMut",
            _ => return refuse(header, INNER_HEADERS),
        };
        self.borrowed(&mut call.receiver).map(|array| self.node(borrow, array))
    }

    fn range(&mut self, header: &mut Expr, mut adapters: Vec<TokenStream>) -> Result<TokenStream> {
        let runtime = self.runtime.clone();
        match header {
            Expr::Paren(inner) => self.range(&mut inner.expr, adapters),
            Expr::Group(inner) => self.range(&mut inner.expr, adapters),
            Expr::MethodCall(call) if Role::AdaptsRange.has(&call.method) => {
                let step = call.args.first_mut().map(|step| self.expr(step)).transpose()?;
                let adapter = step.map_or(quote!(Rev), |step| quote!(StepBy(#step)));
                adapters.insert(0, quote!(#runtime::Adapter::#adapter));
                self.range(&mut call.receiver, adapters)
            }
            Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                let (start, end, adapters) = (self.expr(start)?, self.expr(end)?, self.list(&adapters));
                let inclusive = matches!(limits, RangeLimits::Closed(_));
                Ok(
                    quote!(#runtime::Range { start: #start, end: #end, inclusive: #inclusive, adapters: #adapters }),
                )
            }
            _ => refuse(header, INNER_HEADERS),
        }
    }
}
