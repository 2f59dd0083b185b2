//! What the loop's body was given in place of method calls on written arrays, and of their other fields.

use proc_macro2::{Ident, Span, TokenStream};

use super::Plan;
use super::arrays::{Access, Array, Ownership};
use crate::scan::{Body, MarkId, Mode};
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
        // A concurrent map has a `get_mut` and an atomic a `swap`, and their keys need not be integers.
        let may_be_keys = header.groups[group].is_presumed
            && header.node.may_stream()
            && self.methods.iter().all(|method| ["get", "get_mut", "swap"].iter().any(|name| method == name));
        self.is_certain
            || (!may_be_keys && array.accesses.iter().all(|site| !site.writes || !site.counters().is_empty()))
    }
}
