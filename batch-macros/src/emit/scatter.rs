//! `scatter`: each access is a call that checks it.
//!
//! ```text
//! y[to[i]] = y[to[i]] * 2      (*y_.get_mut([], to[i])) = (*y_.get([], to[i])) * 2
//! y[to[i]] = x[i]              { (*y_.get_mut::<false, _>([], to[i])) = x[i]; }     if all are assignments
//! ```

use proc_macro2::TokenStream;
use quote::quote_spanned;

use super::Emitter;
use super::kernel::placed;
use crate::plan::arrays::{Access, Array};
use crate::scan::{MarkId, Mode};
use crate::syntax::{code, on_behalf_of};

impl Emitter<'_> {
    pub(super) fn scatter(&mut self, array: &Array, cells: TokenStream) {
        let Array { name, accesses, .. } = array;
        let (rank, count, view) = (array.ranks.iter().sum::<usize>(), accesses.len(), self.kernel.name(name));
        let assignments: Option<Vec<MarkId>> = accesses.iter().map(|site| self.assignment_of(site)).collect();
        let assignments = assignments.filter(|all| !all.is_empty());
        let only_assigned = assignments.as_ref().map(|_| {
            let place = self.body.place(accesses[0].occurrence.id);
            let is_once = count == 1 && place.within.is_none() && place.is_transparent;
            code!(.assigned::<#is_once>())
        });
        self.kernel.borrows.extend(quote_spanned! {on_behalf_of(array.span)=>
            let mut #view = __batch::scatter::<#rank, _>(#name, #cells, #count) #only_assigned;
        });
        self.lend_whole(&view, code!(&mut #view));
        let Some(assignments) = assignments else {
            for site in accesses {
                if self.answered_by_view(site, &view, code!(), code!()) {
                    continue;
                }
                let mode = self.body.place(site.occurrence.id).mode;
                let may_write = matches!(mode, Mode::Receiver(call) if self.body.call(call).is_statement);
                self.through_call(site, &view, site.writes || may_write, code!(), code!());
            }
            return;
        };
        for (site, id) in accesses.iter().zip(assignments) {
            let reads = self.body.assignment(id).op.is_some();
            self.through_call(site, &view, true, code!(::<#reads, _>), code!());
            // The element is stored when its temporary is dropped, at the end of this statement.
            let assignment = self.kernel.rewrites.remove(&id).unwrap_or_else(|| self.body.as_written(id));
            self.kernel.rewrites.insert(id, code!({ #assignment; }));
        }
        // The user's span makes a conflict name the line of an access.
        let (span, view) = (accesses[0].span, placed(&view, accesses[0].span));
        self.release(quote_spanned!(span=> #view.finish();));
    }

    /// Adds a statement that ends the borrow of an array. It goes before those that ask for the array's size again.
    pub(super) fn release(&mut self, statement: TokenStream) {
        let others = &self.kernel.finish;
        self.kernel.finish = code!(#statement #others);
    }

    /// The assignment whose target is just this element.
    fn assignment_of(&self, site: &Access) -> Option<MarkId> {
        let place = self.body.place(site.occurrence.id);
        let Mode::Assigned(id) = place.mode else { return None };
        let is_whole = site.end == place.steps.len() && !site.is_range;
        (is_whole && self.body.assignment(id).target == site.occurrence.id).then_some(id)
    }
}
