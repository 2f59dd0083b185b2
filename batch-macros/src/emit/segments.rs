//! Arrays written in segments, with the closures that find an iteration's boundaries.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::checked::checked_index;
use super::outside::Position;
use crate::plan::arrays::{Access, Array};
use crate::plan::segments::{Boundary, Segments};
use crate::scan::{ExitKind, Mark};
use crate::syntax::{code, on_behalf_of, parenthesised};

impl Emitter<'_> {
    pub(super) fn segments(&mut self, array: &Array, cells: TokenStream, segments: &Segments) {
        let outside = self.outside.rewrites.clone();
        self.outside.rewrites.extend(self.outside.shared.clone());
        let (name, group, is_tight) = (&array.name, segments.group, segments.is_tight);
        let (elements, index_type) =
            (self.kernel.name(&format!("{name} cells")), self.kernel.name("index type"));
        self.kernel
            .borrows
            .extend(code!(let #elements = #cells; let #index_type = __batch::index_type(&#elements);));

        let is_reversed = self.plan.nest.header.node.is_reversed();
        let mut ends = |is_last| -> Vec<TokenStream> {
            let boundaries = segments.boundaries.iter();
            boundaries
                .map(|boundary| self.end_of_segment(array, group, boundary, &index_type, is_last))
                .collect()
        };
        let firsts = ends(false);
        // Only reads of what no iteration owns need to know where the last segment ends.
        let last_index = match array.accesses.iter().all(Access::is_in_segment) {
            true => code!(__batch::None),
            false => {
                let lasts = ends(true);
                code!(__batch::Some(&|__counters| __batch::greatest([#(#lasts),*])))
            }
        };
        let reversed = is_reversed.then(|| {
            let lasts = ends(true);
            code!(.reversed(&__space, &|__counters| __batch::greatest([#(#lasts),*])))
        });
        let leaves =
            |mark: &Mark| matches!(mark, Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue));
        let returns = match self.returns(group) {
            Some(test) => code!(__batch::Some(&|__counters| __batch::attempt(|| #test))),
            None if self.body.marks.iter().any(leaves) => code!(__batch::Some(&|_| false)),
            None => code!(__batch::None),
        };
        let argument = quote_spanned! {on_behalf_of(array.span)=>
            __batch::segments::<#group, #is_tight, _, _, _>(#name, &__space, #elements, |__counters| __batch::least([#(#firsts),*]), #last_index, #returns) #reversed
        };
        let view = self.kernel.argument(argument);
        self.outside.rewrites = outside;

        let [part, window, unowned] =
            ["", "window", "unowned"].map(|role| self.kernel.name(&format!("{name} {role}")));
        self.kernel.entry.extend(code!(let (#part, #window, #unowned) = #view.open();));
        for site in &array.accesses {
            if site.is_in_segment() {
                self.through_window(site, &part, &window);
            } else {
                let key = &site.values[0];
                self.rewrite_site(
                    site,
                    parenthesised(quote_spanned!(site.span=> *#unowned.get(#key)), site.span),
                );
            }
        }
    }

    /// The lowest or highest index of one access in the iteration with `__counters`, if it has any.
    fn end_of_segment(
        &mut self,
        array: &Array,
        group: usize,
        boundary: &Boundary,
        index_type: &Ident,
        is_last: bool,
    ) -> TokenStream {
        let (position, end) = match (is_last, boundary.needs_inner_iteration) {
            (true, _) => (Position::LastIteration, code!(highest)),
            (false, true) => (Position::FirstIteration, code!(lowest)),
            (false, false) => (Position::Start, code!(lowest)),
        };
        let key = &array.accesses[boundary.site].first_index;
        let index = self.outside.at(code!(__batch::#end(#index_type, #key)), position);
        let provided = self.provided(boundary.guards.iter().copied(), Some(group));
        match boundary.is_guarded || boundary.follows_exit || !provided.is_empty() {
            true => {
                // A start that can be read counts though its iteration rests, since it ends the segment before it.
                let index = checked_index(index, || provided.clone());
                let provided = self.plan.nest.algebra.calls_helper(key).then_some(provided);
                code!(__batch::attempt(|| { #provided #index }))
            }
            false => code!(__batch::call(|| #index)),
        }
    }
}
