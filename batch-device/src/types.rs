//! The types of values on a device, and their layout in its memory.
//!
//! A scalar travels as 64 "bits": a float's own, or an integer's value with its sign extended.

use batch_runtime::{Error, ErrorKind};

/// A primitive type. On a device all take 32 bits, apart from `F64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    Isize,
    Usize,
    F32,
    F64,
}

impl Scalar {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I32 | Self::Isize)
    }

    /// Narrower than on the host, so a result that would wrap has to be reported.
    pub(crate) fn is_narrowed(self) -> bool {
        matches!(self, Self::Isize | Self::Usize)
    }

    pub(crate) fn size(self) -> usize {
        if self == Self::F64 { 8 } else { 4 }
    }

    /// The least and the greatest value of an integer type on a device.
    pub(crate) fn limits(self) -> (i128, i128) {
        match self {
            Self::Bool => (0, 1),
            Self::I32 | Self::Isize => (i32::MIN.into(), i32::MAX.into()),
            _ => (0, u32::MAX.into()),
        }
    }

    pub(crate) fn integer(self, bits: u64) -> i128 {
        if self.is_signed() { (bits as i64).into() } else { bits.into() }
    }

    pub(crate) fn float(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }

    /// The bits of the value of this type that is nearest to `value`.
    pub(crate) fn bits(self, value: f64) -> u64 {
        match self {
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            _ => value as i64 as u64,
        }
    }

    pub(crate) fn fits(self, bits: u64) -> bool {
        let (least, greatest) = self.limits();
        !(self.is_narrowed() || self == Self::Bool) || (least..=greatest).contains(&self.integer(bits))
    }

    pub(crate) fn too_wide(self, what: &str, bits: u64) -> Error {
        let value = self.integer(bits);
        let message = format!("{what} holds {value}, but `usize` and `isize` have 32 bits on a GPU");
        Error::new(ErrorKind::Limit, message)
    }

    #[inline]
    pub(crate) fn store(self, bits: u64, bytes: &mut [u8]) {
        match self {
            Self::F64 => bytes[..8].copy_from_slice(&bits.to_le_bytes()),
            _ => bytes[..4].copy_from_slice(&(bits as u32).to_le_bytes()),
        }
    }

    #[inline]
    pub(crate) fn load(self, bytes: &[u8]) -> u64 {
        let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        match self {
            Self::F64 => u64::from(word(0)) | u64::from(word(4)) << 32,
            Self::I32 | Self::Isize => word(0) as i32 as u64,
            _ => word(0).into(),
        }
    }
}

/// A type, told apart by structure alone. A tuple is a struct whose fields are numbered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    Array(Box<Type>, usize),
    Struct(Vec<(String, Type)>),
}

impl Type {
    pub fn tuple(items: impl IntoIterator<Item = Type>) -> Self {
        Self::Struct(items.into_iter().enumerate().map(|(k, ty)| (k.to_string(), ty)).collect())
    }

    pub fn record<const N: usize>(fields: [(&str, Type); N]) -> Self {
        Self::Struct(fields.map(|(name, ty)| (name.to_owned(), ty)).into())
    }

    pub(crate) fn is_unit(&self) -> bool {
        matches!(self, Self::Struct(fields) if fields.is_empty())
    }

    fn alignment(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, _) => item.alignment(),
            Self::Struct(fields) => fields.iter().map(|(_, ty)| ty.alignment()).max().unwrap_or(4),
        }
    }
}

/// Where the scalars of a type lie. With no vectors or matrices in it, WGSL's storage layout and C's agree:
/// fields in order, each at its natural alignment.
#[derive(Debug, Default)]
pub(crate) struct ScalarLayout {
    pub scalars: Vec<(usize, Scalar)>,
    pub size: usize,
}

impl ScalarLayout {
    pub fn of(ty: &Type) -> Self {
        let mut layout = Self::default();
        layout.append(ty);
        layout
    }

    fn append(&mut self, ty: &Type) {
        self.size = self.size.next_multiple_of(ty.alignment());
        match ty {
            Type::Scalar(scalar) => {
                self.scalars.push((self.size, *scalar));
                self.size += scalar.size();
            }
            Type::Array(item, len) => (0..*len).for_each(|_| self.append(item)),
            // WGSL has no empty struct, so the emitter gives it one word.
            Type::Struct(fields) if fields.is_empty() => self.size += 4,
            Type::Struct(fields) => fields.iter().for_each(|(_, ty)| self.append(ty)),
        }
        self.size = self.size.next_multiple_of(ty.alignment());
    }

    pub fn has_f64(&self) -> bool {
        self.scalars.iter().any(|&(_, scalar)| scalar == Scalar::F64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_struct_is_padded_as_in_c() {
        let [flag, single, double] = [Scalar::Bool, Scalar::F32, Scalar::F64].map(Type::Scalar);
        let inner = Type::tuple([double, single.clone()]);
        let layout = ScalarLayout::of(&Type::tuple([flag, Type::Array(Box::new(inner), 2), single]));
        let offsets: Vec<usize> = layout.scalars.iter().map(|&(offset, _)| offset).collect();
        assert_eq!((offsets, layout.size), (vec![0, 8, 16, 24, 32, 40], 48));
    }
}
