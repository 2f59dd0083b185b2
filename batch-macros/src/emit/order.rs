//! Running a loop in order, where types show that a split could change its result.
//!
//! ```text
//! if seen.insert(p.key) { p.mark(); }      becomes      if seen.insert(p.key) { if false { access.is(type of p) } p.mark(); }
//! ```

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};

use super::Emitter;
use crate::plan::order::{Position, Probe};
use crate::scan::{Body, Mark, MarkId};
use crate::syntax::code;

/// Code that rustc gives types to, and neither runs nor checks for borrows.
pub(super) fn typed_only(code: TokenStream) -> TokenStream {
    code!(#[allow(unreachable_code)] if false { __batch::diverge(); #code })
}

impl Emitter<'_> {
    /// Declares `__in_order`: whether a partial result could reach an element, through a variable that can write.
    pub(super) fn exposures(&mut self) {
        let order = &self.plan.order;
        let mut conditions = Vec::from_iter(order.is_certain.then(|| code!(true)));
        for Probe { statement, value, position } in &order.probes {
            let access = self.kernel.name("access");
            self.kernel.before_borrows.extend(code!(let #access = __batch::Inferred::OPEN;));
            // A raw borrow neither moves a place nor needs it aligned.
            let answer = match position {
                Position::Moved | Position::Receiver => code!(at(&raw const #value).__batch_may_reach()),
                Position::Target => code!(at(&raw const #value).__batch_may_write()),
                Position::Shared => code!(of(&&#value).__batch_may_reach()),
                Position::Returned => code!(of(&#value).__batch_may_reach()),
                Position::Chained => code!(of(&#value).__batch_may_write()),
            };
            let probe = typed_only(code!(#access.is(__batch::TypeOf::#answer);));
            self.kernel.rewrites.entry(*statement).or_default().extend(probe);
            conditions.push(code!(#access.value()));
        }
        for &id in &order.constructors {
            let callee = self.callee(id);
            conditions.push(code!(!#callee.is_constructor()));
        }
        if !conditions.is_empty() {
            self.kernel.before_borrows.extend(code!(let __in_order = #(#conditions)||*;));
            self.kernel.in_order.push(code!(__in_order));
        }
    }

    /// A variable, ahead of the loop, with the type of a callee in the body.
    pub(super) fn callee(&mut self, id: MarkId) -> Ident {
        if !self.kernel.callees.contains_key(&id) {
            let (callee, written) = (self.kernel.name("callee"), self.body.as_written(id));
            self.kernel.before_borrows.extend(code!(let #callee = __batch::Callee::OPEN;));
            let probe = typed_only(code!(#callee.is(__callee);));
            self.kernel.rewrites.insert(id, code!((*{ let __callee = &#written; #probe __callee })));
            self.kernel.callees.insert(id, callee);
        }
        self.kernel.callees[&id].clone()
    }

    /// Puts the probes that stood in a part of an assignment that its rewrite has dropped before that rewrite.
    pub(super) fn keep_probes(&mut self) {
        let probes = BTreeSet::from_iter(self.plan.order.probes.iter().map(|probe| probe.statement));
        for (id, mark) in self.body.marks.iter().enumerate().filter(|_| !probes.is_empty()) {
            if let (Mark::Assignment(assignment), Some(rewrite)) = (mark, self.kernel.rewrites.get_mut(&id)) {
                let (mut dropped, kept) =
                    (self.body.marks_within(&assignment.value), self.body.marks_within(&*rewrite));
                dropped.retain(|mark| probes.contains(mark) && !kept.contains(mark));
                if !dropped.is_empty() {
                    let dropped = dropped.into_iter().map(Body::token);
                    *rewrite = code!({ #(#dropped)* #rewrite });
                }
            }
        }
    }

    /// Whether a partial result must start from the variable itself.
    pub(super) fn starts_in_order(&self) -> TokenStream {
        if self.plan.order.is_possible() { code!(__in_order) } else { code!(false) }
    }
}
