//! Arrays written in segments, with the closures that find an iteration's boundaries.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::outside::Position;
use crate::plan::arrays::{Access, Array};
use crate::plan::segments::{Boundary, Segments};
use crate::syntax::{code, on_behalf_of, parenthesised};

impl Emitter<'_> {
    pub(super) fn segments(&mut self, array: &Array, cells: TokenStream, segments: &Segments) {
        let (name, group, is_tight) = (&array.name, segments.group, segments.is_tight);
        let (elements, index_type) =
            (self.kernel.name(&format!("{name} cells")), self.kernel.name("index type"));
        self.kernel
            .borrows
            .extend(code!(let #elements = #cells; let #index_type = __batch::index_type(&#elements);));

        let ends = |is_last| segments.boundaries.iter().map(move |boundary| (boundary, is_last));
        let end = |(boundary, is_last)| self.end_of_segment(array, boundary, &index_type, is_last);
        let (firsts, lasts) = (ends(false).map(end), ends(true).map(end));
        // Only reads of what no iteration owns need to know where the last segment ends.
        let last_index = match array.accesses.iter().all(Access::varies_with_counter) {
            true => code!(__batch::None),
            false => code!(__batch::Some(&|__counters| __batch::greatest([#(#lasts),*]))),
        };
        let argument = quote_spanned! {on_behalf_of(array.span)=>
            __batch::segments::<#group, #is_tight, _, _, _>(#name, &__space, #elements, |__counters| __batch::least([#(#firsts),*]), #last_index)
        };
        let view = self.kernel.argument(argument);

        let [part, window, unowned] =
            ["", "window", "unowned"].map(|role| self.kernel.name(&format!("{name} {role}")));
        self.kernel.entry.extend(code!(let (#part, #window, #unowned) = #view.open();));
        for site in &array.accesses {
            if site.varies_with_counter() {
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
        &self,
        array: &Array,
        boundary: &Boundary,
        index_type: &Ident,
        is_last: bool,
    ) -> TokenStream {
        let (position, end) = match (is_last, boundary.needs_inner_iteration) {
            (true, _) => (Position::LastIteration, code!(highest)),
            (false, true) => (Position::FirstIteration, code!(lowest)),
            (false, false) => (Position::Start, code!(lowest)),
        };
        let key = &array.accesses[boundary.site].values[0];
        let index = self.outside.at(code!(__batch::Some(__batch::#end(#index_type, #key))), position);
        if boundary.is_guarded { code!(__batch::attempt(|| #index)) } else { code!(__batch::call(|| #index)) }
    }
}
