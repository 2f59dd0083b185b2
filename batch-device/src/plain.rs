//! Values that can be copied to a device.

use crate::capture::{Argument, Capture};
use crate::types::{Scalar, Type};

/// A value that can go to a device: integers of up to 64 bits, floats, `bool`, and arrays, tuples, `Option`s,
/// structs and enums of those.
///
/// Derive it for a struct or an enum. No `repr` and no padding is needed, since values are copied field by field.
///
/// ```
/// use batch::device::{Device, Plain};
///
/// #[derive(Clone, Copy, Debug, PartialEq, Plain)]
/// struct Droplet { frozen: bool, radius: f32, velocity: [f32; 3] }
///
/// let droplets = [Droplet { frozen: true, radius: 0.5, velocity: [0.0, 0.0, -1.0] }];
/// assert_eq!(Device::cpu().upload(&droplets)?.download()?, droplets);
/// # Ok::<(), batch::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot go to a device",
    label = "not `Plain`",
    note = "use numbers of up to 64 bits, `bool`, or an array, a tuple, an `Option` or a `#[derive(Plain)]` type of those"
)]
pub trait Plain: Copy + Send + Sync + 'static + Capture {
    #[doc(hidden)]
    fn device_type() -> Type;

    /// Gives the bits of each scalar, in the order of declaration.
    #[doc(hidden)]
    fn give_scalars(&self, sink: &mut impl FnMut(u64));

    #[doc(hidden)]
    fn take_scalars(source: &mut impl FnMut() -> u64) -> Self;

    /// Their memory, if a GPU holds them in just that form.
    #[doc(hidden)]
    fn device_bytes(values: &[Self]) -> Option<&[u8]> {
        crate::bytes::of(values)
    }

    #[doc(hidden)]
    fn device_bytes_mut(values: &mut [Self]) -> Option<&mut [u8]> {
        crate::bytes::of_mut(values)
    }
}

/// A primitive type that a device has.
#[diagnostic::on_unimplemented(
    message = "a device has no `{Self}`",
    note = "use a number of up to 64 bits, or `bool`"
)]
pub trait ScalarType: Plain {
    #[doc(hidden)]
    const SCALAR: Scalar;
}

/// Every number zero, every `bool` false, every enum its first variant.
pub fn zero<T: Plain>() -> T {
    T::take_scalars(&mut || 0)
}

macro_rules! captured_by_value {
    () => {
        fn placeholder() -> Self {
            zero()
        }

        fn argument(&self) -> Argument<'_> {
            Argument::value(self)
        }
    };
}

macro_rules! primitives {
    ($($ty:ty, $scalar:ident, $to_bits:expr, $from_bits:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ScalarType for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
        }

        impl Capture for $ty {
            captured_by_value!();
        }

        impl Plain for $ty {
            #[inline]
            fn device_type() -> Type {
                Type::Scalar(Scalar::$scalar)
            }

            #[inline]
            fn give_scalars(&self, sink: &mut impl FnMut(u64)) {
                sink($to_bits(*self));
            }

            #[inline]
            fn take_scalars(source: &mut impl FnMut() -> u64) -> Self {
                $from_bits(source())
            }
        }
    )*};
}

primitives! {
    bool, Bool, u64::from, |bits| bits != 0;
    i8, I8, |value| value as u64, |bits| bits as i8;
    u8, U8, u64::from, |bits| bits as u8;
    i16, I16, |value| value as u64, |bits| bits as i16;
    u16, U16, u64::from, |bits| bits as u16;
    i64, I64, |value| value as u64, |bits| bits as i64;
    u64, U64, std::convert::identity, std::convert::identity;
    i32, I32, |value| value as u64, |bits| bits as i32;
    u32, U32, u64::from, |bits| bits as u32;
    isize, Isize, |value| value as u64, |bits| bits as isize;
    usize, Usize, |value| value as u64, |bits| bits as usize;
    f32, F32, |value| f32::to_bits(value).into(), |bits| f32::from_bits(bits as u32);
    f64, F64, f64::to_bits, f64::from_bits;
}

impl<T: Plain, const N: usize> Capture for [T; N] {
    captured_by_value!();
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn device_type() -> Type {
        const { assert!(N > 0, "an array of length 0 cannot go to a device") };
        Type::Array(Box::new(T::device_type()), N)
    }

    fn give_scalars(&self, sink: &mut impl FnMut(u64)) {
        self.iter().for_each(|item| item.give_scalars(sink));
    }

    fn take_scalars(source: &mut impl FnMut() -> u64) -> Self {
        std::array::from_fn(|_| T::take_scalars(source))
    }

    fn device_bytes(values: &[Self]) -> Option<&[u8]> {
        T::device_bytes(values.as_flattened())
    }

    fn device_bytes_mut(values: &mut [Self]) -> Option<&mut [u8]> {
        T::device_bytes_mut(values.as_flattened_mut())
    }
}

impl<T: Plain> Capture for Option<T> {
    captured_by_value!();
}

impl<T: Plain> Plain for Option<T> {
    fn device_type() -> Type {
        Type::option(T::device_type())
    }

    fn give_scalars(&self, sink: &mut impl FnMut(u64)) {
        sink(self.is_some().into());
        self.unwrap_or_else(zero).give_scalars(sink);
    }

    fn take_scalars(source: &mut impl FnMut() -> u64) -> Self {
        (source() != 0).then_some(T::take_scalars(source))
    }
}

macro_rules! tuples {
    ($(($($item:ident $position:tt),*))*) => {$(
        impl<$($item: Plain),*> Capture for ($($item,)*) {
            captured_by_value!();
        }

        #[allow(unused_variables, clippy::unused_unit)] // For `()`.
        impl<$($item: Plain),*> Plain for ($($item,)*) {
            fn device_type() -> Type {
                Type::tuple([$($item::device_type()),*])
            }

            fn give_scalars(&self, sink: &mut impl FnMut(u64)) {
                $(self.$position.give_scalars(sink);)*
            }

            fn take_scalars(source: &mut impl FnMut() -> u64) -> Self {
                ($($item::take_scalars(source),)*)
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
