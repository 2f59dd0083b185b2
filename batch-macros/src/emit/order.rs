//! Running a loop in order, where types show that a split could change its result.
//!
//! ```text
//! if seen.insert(p.key) { p.mark(); }      becomes      if seen.insert(p.key) { if false { access.is(type of p) } p.mark(); }
//! ```

use proc_macro2::TokenStream;

use super::Emitter;
use crate::plan::order::Exposure;
use crate::syntax::code;

/// Code that rustc gives types to, and neither runs nor checks for borrows.
pub(super) fn typed_only(code: TokenStream) -> TokenStream {
    code!(#[allow(unreachable_code)] if false { __batch::diverge(); #code })
}

impl Emitter<'_> {
    /// Declares `__in_order`: whether a partial result could reach an element, through a variable that can write.
    pub(super) fn exposures(&mut self) {
        let mut conditions = Vec::new();
        for Exposure { through, is_of_items } in &self.plan.order.exposures {
            let mut condition = if *is_of_items {
                code!(__batch::TypeOf::of_items(&__space).__batch_may_write().value())
            } else {
                code!(true)
            };
            if let Some((statement, value)) = through {
                let access = self.kernel.name("access");
                self.kernel.before_borrows.extend(code!(let #access = __batch::Inferred::OPEN;));
                let probe = typed_only(code!(#access.is(__batch::TypeOf::of(&#value).__batch_may_write());));
                let written = self
                    .kernel
                    .rewrites
                    .remove(statement)
                    .unwrap_or_else(|| self.body.as_written(*statement));
                self.kernel.rewrites.insert(*statement, code!(#probe #written));
                condition.extend(code!(&& #access.value()));
            }
            conditions.push(condition);
        }
        if !conditions.is_empty() {
            self.kernel.before_borrows.extend(code!(let __in_order = #(#conditions)||*;));
            self.kernel.in_order.push(code!(__in_order));
        }
    }

    /// Whether a partial result must start from the variable itself.
    pub(super) fn starts_in_order(&self) -> TokenStream {
        if self.plan.order.exposures.is_empty() { code!(false) } else { code!(__in_order) }
    }
}
