//! Accesses to an array that all threads update. WGSL sees such an array as words, whatever its elements are.

use batch_runtime::{Error, ErrorKind};

use super::{Printer, operations};
use crate::backend::{Language, Properties};
use crate::ir::{Op, Place, Program, Projection, Root, Sharing};
use crate::syntax::BinaryOp;
use crate::types::{Scalar, ScalarLayout, Type};

/// WGSL cannot replace two words at once.
pub fn require_atomics(program: &Program, device: &Properties) -> Result<(), Error> {
    let is_double = |op: &Op| matches!(op, Op::Replace { old, .. } if program.scalar(*old).is_some_and(|scalar| scalar.size() == 8));
    if device.language == Language::Cuda || !program.values.iter().any(|value| is_double(&value.op)) {
        return Ok(());
    }
    let message = format!(
        "{} has no 64-bit atomics for this `accumulate`; use `f32`s, or sums of integers",
        device.name
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}

impl Printer<'_> {
    pub(super) fn is_atomic(&self, place: &Place) -> bool {
        matches!(place.root, Root::Element { array, .. } if self.program.binding(array).sharing == Sharing::Atomic)
    }

    /// A pointer to a scalar, or in WGSL to its word of this number.
    fn address(&self, place: &Place, word: usize) -> String {
        let (true, Root::Element { array, offset, .. }) = (self.is_wgsl(), &place.root) else {
            return format!("&{}", operations::place(place));
        };
        let (mut ty, words) = (&self.program.binding(*array).element, |ty| ScalarLayout::of(ty).size / 4);
        let mut position = format!("v{offset} * {}u + {word}u", words(ty));
        for step in &place.steps {
            (ty, position) = match (ty, step) {
                (Type::Struct(fields), Projection::Member(member)) => {
                    (&fields[*member].1, format!("{position} + {}u", ty.offset_of(*member) / 4))
                }
                (Type::Array(item, _), Projection::Index(index)) => {
                    (&**item, format!("{position} + v{index} * {}u", words(item)))
                }
                _ => unreachable!("a place follows its type"),
            };
        }
        format!("&a{array}[{position}]")
    }

    pub(super) fn atomic_load(&mut self, place: &Place, scalar: Scalar) -> String {
        let (ty, address) = (self.scalar_name(scalar), self.address(place, 0));
        if self.is_wgsl() {
            format!("bitcast<{ty}>(atomicLoad({address}))")
        } else {
            format!("*(volatile {ty}*){address}")
        }
    }

    pub(super) fn atomic_update(
        &mut self,
        op: BinaryOp,
        place: &Place,
        scalar: Scalar,
        value: &str,
    ) -> String {
        let function = format!("atomic{}", format!("{op:?}").trim_start_matches("Bit"));
        let (ty, unsigned) = (self.scalar_name(scalar), self.scalar_name(scalar.unsigned()));
        let address = self.address(place, 0);
        if !self.is_wgsl() {
            return format!("{ty}({function}(({unsigned}*){address}, {unsigned}({value})))");
        }
        if !scalar.is_long() {
            return format!("{ty}({function}({address}, u32({value})))");
        }
        let (low, high) = (format!("{function}({address}, {value}.x)"), self.address(place, 1));
        match op {
            BinaryOp::Add => format!("{ty}(0u, {function}({high}, carry_U64({low}, {value})))"),
            _ => format!("{ty}({low}, {function}({high}, {value}.y))"),
        }
    }

    pub(super) fn atomic_replace(
        &mut self,
        place: &Place,
        scalar: Scalar,
        [old, new]: [String; 2],
    ) -> String {
        let address = self.address(place, 0);
        if self.is_wgsl() {
            return format!(
                "u32(atomicCompareExchangeWeak({address}, bitcast<u32>({old}), bitcast<u32>({new})).exchanged)"
            );
        }
        format!("u32(replace<{}>({address}, {old}, {new}))", if scalar.size() == 8 { "U64" } else { "u32" })
    }
}
