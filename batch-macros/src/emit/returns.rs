//! Catching the `return` of a macro such as `bail!`.
//!
//! ```text
//! { .. bail!(..) .. }      becomes      match split(returns.call(|| finished({ .. bail!(..) .. }))) {
//!                                           Ok(flow) => flow,
//!                                           Err(failure) => Flow::Exit(failure),
//!                                       }
//! ```
//!
//! The macro stays as it is, so its name is only a hint: one that panics, or jumps within the body, does just that.

use std::mem;

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use crate::plan::arrays::Array;
use crate::scan::{Exit, Mark};
use crate::syntax::{code, on_behalf_of};

/// What a body is wrapped in.
pub(super) struct Catcher {
    span: Span,
    /// Refuses a `__caught` that may be a failure, where the loop cannot have one.
    check: Option<TokenStream>,
    /// Takes the exit with `__failure`.
    leave: TokenStream,
    witnesses: (TokenStream, TokenStream),
}

impl Emitter<'_> {
    /// Adds one exit for all the macros that may return. Every other mark has its rewrite by now.
    pub(super) fn catcher(&mut self) -> Option<Catcher> {
        let (mut first, mut check) = (None, None);
        for (id, mark) in self.body.marks.iter().enumerate() {
            let Mark::Exit(Exit { hidden: Some(call), span, .. }) = mark else { continue };
            let span = on_behalf_of(*span);
            first.get_or_insert(span);
            let marks = self.body.marks_within(self.body.as_written(id));
            if !marks.iter().any(|inner| self.kernel.rewrites.contains_key(inner)) {
                // Tokens that were taken apart are quoted with other spaces.
                self.kernel.rewrites.insert(id, call.written.clone());
            } else if call.may_quote {
                check = Some(quote_spanned!(span=> __batch::AllowedToQuote::check(&__caught);));
            }
        }
        let span = first?;
        if self.plan.arrays.iter().any(Array::is_scattered) {
            check = Some(quote_spanned!(span=> __batch::AllowedWithScatter::check(&__caught);));
        }
        let action = quote_spanned!(span=> return __batch::Failure::returned(__carried));
        let leave = self.leave(code!(__failure), action, span);
        Some(Catcher { span, check, leave, witnesses: mem::take(&mut self.kernel.witnesses) })
    }
}

impl Catcher {
    pub(super) fn around(self, block: &TokenStream) -> TokenStream {
        let Self { span, check, leave, witnesses: (declared, used) } = self;
        quote_spanned!(span=> {
            let __returns = __batch::Returns::OPEN;
            let __caught = __returns.call(#[inline(always)] || {
                #declared
                let __flow = '__iteration: {
                    if true #block
                    __batch::Flow::Next
                };
                #used
                __returns.__batch_settle();
                __batch::Caught::finished(__flow)
            });
            #check
            match __batch::Caught::split(__caught) {
                __batch::Ok(__flow) => break '__iteration __flow,
                __batch::Err(__failure) => #leave,
            }
        })
    }
}
