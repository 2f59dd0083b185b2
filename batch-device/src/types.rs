//! The types of values on a device, and their layout in its memory.
//!
//! A scalar travels as 64 "bits": a float's own, or an integer's value with its sign extended.

use batch_runtime::{Error, ErrorKind};

/// A primitive type. On a device all take 32 bits, apart from those of 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    Isize,
    Usize,
    F32,
    F64,
}

impl Scalar {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    #[inline]
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Isize)
    }

    /// An integer that takes two words.
    pub(crate) fn is_long(self) -> bool {
        matches!(self, Self::I64 | Self::U64)
    }

    /// How many bits a value has on a device.
    #[inline]
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I64 | Self::U64 | Self::F64 => 64,
            _ => 32,
        }
    }

    /// The unsigned integer of the same width.
    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::I8 => Self::U8,
            Self::I16 => Self::U16,
            Self::I32 => Self::U32,
            Self::I64 => Self::U64,
            Self::Isize => Self::Usize,
            other => other,
        }
    }

    /// Drops the bits beyond its width.
    pub(crate) fn wrap(self, bits: u64) -> u64 {
        let spare = 64 - self.width();
        if self.is_signed() { ((bits << spare) as i64 >> spare) as u64 } else { bits << spare >> spare }
    }

    /// Narrower than on the host, so a result that would wrap has to be reported.
    #[inline]
    pub(crate) fn is_narrowed(self) -> bool {
        matches!(self, Self::Isize | Self::Usize)
    }

    #[inline]
    pub(crate) fn size(self) -> usize {
        if self.width() == 64 { 8 } else { 4 }
    }

    /// The least and the greatest value of an integer type on a device.
    #[inline]
    pub(crate) fn limits(self) -> (i128, i128) {
        let count = 1_i128 << self.width();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    #[inline]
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

    /// Whether the bits are one of its values on a device. A `Plain` impl may give any, and `ranges` relies on this.
    #[inline]
    pub(crate) fn fits(self, bits: u64) -> bool {
        let (least, greatest) = self.limits();
        !(self.is_narrowed() || self.width() < 32) || (least..=greatest).contains(&self.integer(bits))
    }

    pub(crate) fn too_wide(self, what: &str, bits: u64) -> Error {
        let value = self.integer(bits);
        let limit =
            if self.is_narrowed() { "`usize` and `isize` have 32 bits on a GPU" } else { "its type cannot" };
        let message = format!("{what} holds {value}, but {limit}");
        Error::new(ErrorKind::Limit, message)
    }

    #[inline]
    pub(crate) fn store(self, bits: u64, bytes: &mut [u8]) {
        match self {
            Self::F64 | Self::I64 | Self::U64 => bytes[..8].copy_from_slice(&bits.to_le_bytes()),
            _ => bytes[..4].copy_from_slice(&(bits as u32).to_le_bytes()),
        }
    }

    #[inline]
    pub(crate) fn load(self, bytes: &[u8]) -> u64 {
        let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        match self {
            Self::F64 | Self::I64 | Self::U64 => u64::from(word(0)) | u64::from(word(4)) << 32,
            _ if self.is_signed() => word(0) as i32 as u64,
            _ => word(0).into(),
        }
    }
}

/// A type, told apart by structure alone. A tuple is a struct whose fields are numbered.
///
/// An enum is a struct too. Its first field holds the number of the variant, and is named as `=Dry 0=Wet 1` is: with
/// each variant and its discriminant. Then each variant with fields has a struct of them, all zero unless it is chosen.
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

    /// From each variant's name, discriminant and fields.
    pub fn choice<const N: usize>(variants: [(&str, i128, Type); N]) -> Self {
        let list = variants.iter().map(|(name, discriminant, _)| format!("={name} {discriminant}")).collect();
        let contents = variants.into_iter().filter(|(.., ty)| !ty.is_unit());
        let contents = contents.map(|(name, _, ty)| (name.to_owned(), ty));
        Self::Struct([(list, Self::Scalar(Scalar::U32))].into_iter().chain(contents).collect())
    }

    pub(crate) fn option(content: Type) -> Self {
        Self::choice([("None", 0, Self::tuple([])), ("Some", 1, Self::tuple([content]))])
    }

    /// The name and the discriminant of each, if this is an enum.
    pub(crate) fn variants(&self) -> Option<Vec<(&str, i128)>> {
        let Self::Struct(fields) = self else { return None };
        let list = fields.first()?.0.strip_prefix('=')?.split('=');
        list.map(|each| each.split_once(' ').and_then(|(name, value)| Some((name, value.parse().ok()?))))
            .collect()
    }

    pub(crate) fn scalar_count(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array(item, len) => item.scalar_count() * len,
            Self::Struct(fields) => fields.iter().map(|(_, ty)| ty.scalar_count()).sum(),
        }
    }

    /// How many scalars come before a field of this struct.
    pub(crate) fn scalars_before(&self, member: usize) -> usize {
        let Self::Struct(fields) = self else { return 0 };
        fields[..member].iter().map(|(_, ty)| ty.scalar_count()).sum()
    }

    /// Where a field of this struct starts, in bytes.
    pub(crate) fn offset_of(&self, member: usize) -> usize {
        let Self::Struct(fields) = self else { return 0 };
        let mut before = ScalarLayout::default();
        fields[..member].iter().for_each(|(_, ty)| before.append(ty));
        before.size.next_multiple_of(fields[member].1.alignment())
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
#[derive(Debug, Default, PartialEq)]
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

    /// The bytes of `len` values, from their scalars.
    pub fn encode(&self, scalars: &[u64], len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len * self.size];
        self.places(len).zip(scalars).for_each(|((at, scalar), &bits)| scalar.store(bits, &mut bytes[at..]));
        bytes
    }

    /// Where each scalar of `len` values lies.
    pub fn places(&self, len: usize) -> impl Iterator<Item = (usize, Scalar)> {
        (0..len).flat_map(move |k| self.scalars.iter().map(move |&(at, scalar)| (k * self.size + at, scalar)))
    }

    /// Whether any bytes are a value of the type on a device.
    pub fn takes_any_bytes(&self) -> bool {
        self.scalars.iter().all(|&(_, scalar)| scalar.width() >= 32)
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
