//! A field of a written array that holds none of its elements, such as a width. The loop reads a copy.

use std::ops::Range;

use crate::raw::cells::Rectangular;

/// A field that owns no memory outside itself, where the elements could be.
#[diagnostic::on_unimplemented(
    message = "this field is a `{Self}`, which may hold the elements that the loop writes",
    label = "a field of a written array",
    note = "index the array itself; or read what the loop needs of the field into a variable before the loop"
)]
pub trait SelfContained: Copy {}

#[diagnostic::do_not_recommend]
impl<T: Copy> SelfContained for T {}

/// The value of a field, and the addresses of it and of the outermost field on the way to it.
pub struct OtherField<T>(T, [Range<usize>; 2]);

fn addresses<T: ?Sized>(field: &T) -> Range<usize> {
    let start = std::ptr::from_ref(field).addr();
    start..start + size_of_val(field)
}

/// Copies a field.
#[inline(always)]
pub fn other_field<O: ?Sized, T: SelfContained>(outermost: &O, field: &T) -> OtherField<T> {
    OtherField(*field, [addresses(outermost), addresses(field)])
}

impl<T> OtherField<T> {
    /// The copy. It panics if the field is where the elements lie.
    #[inline(always)]
    #[track_caller]
    pub fn apart_from(self, elements: impl Rectangular, field: &str, array: &str) -> T {
        let elements = elements.addresses();
        assert!(
            self.1.iter().all(|field| field.start.max(elements.start) >= field.end.min(elements.end)),
            "conflict on `{array}`: `{field}` lies among the elements that the loop writes. Index `{array}` itself, or \
             read the field into a variable before the loop"
        );
        self.0
    }
}
