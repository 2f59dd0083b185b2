//! Values that can travel between ranks.

/// A value that can travel between ranks as a fixed number of bytes.
///
/// Numbers, `bool`, and arrays and pairs of elements implement it. For a type of your own:
///
/// ```
/// use batch::halo::Element;
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Wind { u: f32, v: f32 }
///
/// impl Element for Wind {
///     const BYTES: usize = 8;
///     fn write(self, bytes: &mut [u8]) {
///         [self.u, self.v].write(bytes);
///     }
///     fn read(bytes: &[u8]) -> Self {
///         let [u, v] = Element::read(bytes);
///         Wind { u, v }
///     }
/// }
///
/// let mut bytes = [0; Wind::BYTES];
/// Wind { u: 1.0, v: 2.0 }.write(&mut bytes);
/// assert_eq!(Wind::read(&bytes), Wind { u: 1.0, v: 2.0 });
/// ```
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot travel between ranks",
    note = "use numbers, or arrays and pairs of them, or implement `batch::halo::Element` for a type of your own"
)]
pub trait Element: Copy {
    /// How many bytes one value takes; at least one.
    const BYTES: usize;

    /// Stores the value in `bytes`, whose length is [`Self::BYTES`].
    fn write(self, bytes: &mut [u8]);

    /// The value that [`Self::write`] stored in `bytes`.
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Element for $number {
            const BYTES: usize = size_of::<Self>();

            #[inline]
            fn write(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                let mut raw = [0; size_of::<Self>()];
                raw.copy_from_slice(bytes);
                Self::from_le_bytes(raw)
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// `f32` or `f64`. As a bound it implies [`Element`], but brings none of its names into scope.
pub trait Float: Copy {
    /// The integer of its size.
    type __BatchBits: Element;

    /// `to_bits`.
    fn __batch_to_bits(self) -> Self::__BatchBits;

    /// `from_bits`.
    fn __batch_from_bits(bits: Self::__BatchBits) -> Self;
}

macro_rules! floats {
    ($($float:ident $bits:ty),*) => {$(
        impl Float for $float {
            type __BatchBits = $bits;

            #[inline]
            fn __batch_to_bits(self) -> $bits {
                self.to_bits()
            }

            #[inline]
            fn __batch_from_bits(bits: $bits) -> Self {
                Self::from_bits(bits)
            }
        }
    )*};
}

floats!(f32 u32, f64 u64);

#[diagnostic::do_not_recommend]
impl<T: Float> Element for T {
    const BYTES: usize = size_of::<Self>();

    #[inline]
    fn write(self, bytes: &mut [u8]) {
        self.__batch_to_bits().write(bytes);
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        Self::__batch_from_bits(Element::read(bytes))
    }
}

impl Element for bool {
    const BYTES: usize = 1;

    #[inline]
    fn write(self, bytes: &mut [u8]) {
        u8::from(self).write(bytes);
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        u8::read(bytes) != 0
    }
}

impl<T: Element, const K: usize> Element for [T; K] {
    const BYTES: usize = K * T::BYTES;

    #[inline]
    fn write(self, bytes: &mut [u8]) {
        write_all(&self, bytes);
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|k| T::read(&bytes[k * T::BYTES..][..T::BYTES]))
    }
}

impl<A: Element, B: Element> Element for (A, B) {
    const BYTES: usize = A::BYTES + B::BYTES;

    #[inline]
    fn write(self, bytes: &mut [u8]) {
        let (first, second) = bytes.split_at_mut(A::BYTES);
        self.0.write(first);
        self.1.write(second);
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        let (first, second) = bytes.split_at(A::BYTES);
        (A::read(first), B::read(second))
    }
}

/// Stores `values` one after another.
#[inline]
pub(super) fn write_all<'a, T: Element + 'a>(values: impl IntoIterator<Item = &'a T>, bytes: &mut [u8]) {
    const { assert!(T::BYTES > 0, "an element takes at least one byte") };
    values.into_iter().zip(bytes.chunks_exact_mut(T::BYTES)).for_each(|(value, bytes)| value.write(bytes));
}

/// The inverse of [`write_all`].
#[inline]
pub(super) fn read_all<'a, T: Element + 'a>(values: impl IntoIterator<Item = &'a mut T>, bytes: &[u8]) {
    values.into_iter().zip(bytes.chunks_exact(T::BYTES)).for_each(|(value, bytes)| *value = T::read(bytes));
}
