//! What the loop's body was given in place of method calls on written arrays, and of their other fields.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

use super::Plan;
use super::arrays::{Access, Array, Ownership};
use crate::scan::{Body, MarkId, Mode};
use crate::syntax::code;
use crate::syntax::path::Path;

/// The calls that stand on an access, and that its view answers.
pub const SWAP: &str = "__batch_swap_mut";
pub const TO_SWAP: &str = "__batch_to_swap_mut";
pub const PART: &str = "__batch_part";
pub const PART_MUT: &str = "__batch_part_mut";
/// The end of the name under which a handle stands for the call that the user wrote.
pub const AS_WRITTEN: &str = "_as_written";

#[derive(Clone, Default)]
pub struct Adaptations {
    pub arrays: Vec<Adapted>,
    pub fields: Vec<CopiedField>,
}

/// A place whose methods stand for accesses, if its type has them.
#[derive(Clone)]
pub struct Adapted {
    pub path: Path,
    pub place: TokenStream,
    /// The variable through which the body asks which reading runs.
    pub handle: Ident,
    pub methods: Vec<Ident>,
    /// Whether the loop is seen to write it in other ways too, so that no other reading is possible.
    pub is_certain: bool,
    /// Whether no access shows its number of axes.
    pub is_padded: bool,
}

/// A field of a written array, which the body reads as `copy`.
#[derive(Clone)]
pub struct CopiedField {
    pub array: Path,
    /// The array, the outermost field on the way, and the field.
    pub places: [TokenStream; 3],
    pub copy: Ident,
    pub span: Span,
}

impl Array {
    pub fn is_at(&self, body: &Body, path: &Path) -> bool {
        self.accesses.first().is_some_and(|site| {
            let place = body.place(site.occurrence.id);
            place.path(..) == *path && place.next_index(0) == site.occurrence.taken
        })
    }
}

impl Access {
    /// The call that stands on it, if its view is to answer that.
    pub fn answered_call(&self, body: &Body) -> Option<MarkId> {
        let Mode::Receiver(call) = body.place(self.occurrence.id).mode else { return None };
        [SWAP, TO_SWAP, PART, PART_MUT].contains(&body.call(call).name().as_str()).then_some(call)
    }
}

impl Adaptations {
    /// Passes each index through its handle, since a receiver that is no array takes arguments of any type.
    pub fn loosen_keys(&self, plan: &mut Plan<'_>) {
        let body = plan.nest.body;
        for adapted in self.arrays.iter().filter(|each| !each.is_certain) {
            let array = plan.arrays.iter_mut().find(|array| array.is_at(body, &adapted.path));
            let Some((array, handle)) = array.zip(adapted.handle_in(body)) else { continue };
            for value in array.accesses.iter_mut().flat_map(|site| &mut site.values) {
                *value = code!(#handle.key(#value));
            }
        }
    }

    /// Whether a plan has each place as an array that its views can serve.
    pub fn suit(&self, plan: &Plan<'_>) -> bool {
        let array_at = |path: &Path| plan.arrays.iter().find(|array| array.is_at(plan.nest.body, path));
        self.fields.iter().all(|field| array_at(&field.array).is_some())
            && self
                .arrays
                .iter()
                .all(|each| array_at(&each.path).is_some_and(|array| each.suits(plan, array)))
    }
}

impl Adapted {
    /// The mark of a use of its handle.
    fn handle_in(&self, body: &Body) -> Option<TokenStream> {
        body.uses()
            .find(|(_, place)| place.root == self.handle)
            .map(|(id, _)| Body::token(id).into_token_stream())
    }

    fn suits(&self, plan: &Plan<'_>, array: &Array) -> bool {
        let (body, header) = (plan.nest.body, plan.nest.header);
        let mut answered = array.accesses.iter().filter(|site| site.answered_call(body).is_some());
        let group = match &array.ownership {
            Ownership::Scatter => return true,
            Ownership::Segments(_) => return self.is_certain && answered.all(Access::varies_with_counter),
            Ownership::Footprints { fields: Some(_), .. } => {
                return self.is_certain && answered.next().is_none();
            }
            Ownership::Blocks { group, .. } | Ownership::Footprints { group, .. } => *group,
        };
        // A receiver whose own methods take `&self` may be given any items, and an array would require counters.
        let may_be_keys = header.groups[group].is_presumed && !header.groups[group].is_named;
        self.is_certain
            || (!may_be_keys && array.accesses.iter().all(|site| !site.writes || !site.counters().is_empty()))
    }
}
