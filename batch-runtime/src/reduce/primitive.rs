//! The identities and operations of the primitive types. Integers wrap, since a partial sum may leave the
//! range that the plain loop's running sum stays in.

/// An integer, a float or `bool`.
pub trait Primitive: Copy {
    /// Whether regrouping leaves every bit of a result as it is.
    const EXACT: bool;
}

/// A commutative operation on a primitive type.
pub trait Operation<T> {
    /// The value that changes nothing.
    const IDENTITY: T;
    /// Applies the operation.
    fn apply(a: T, b: T) -> T;
    /// Applies its inverse, where it has one.
    #[inline(always)]
    fn undo(_: T, _: T) -> T {
        unreachable!("only sums are undone")
    }
}

macro_rules! markers {
    ($($name:ident $doc:literal)*) => {$(
        #[doc = $doc]
        pub struct $name;
    )*};
}
pub(super) use markers;

markers!(Sum "`+` and `-`" Product "`*`" And "`&`" Or "`|`" Xor "`^`" Min "`min`" Max "`max`");

macro_rules! operation {
    ($name:ident, $type:ty, $identity:expr, |$a:ident, $b:ident| $apply:expr $(, $undo:expr)?) => {
        impl Operation<$type> for $name {
            const IDENTITY: $type = $identity;

            #[inline(always)]
            fn apply($a: $type, $b: $type) -> $type {
                $apply
            }

            $(#[inline(always)]
            fn undo($a: $type, $b: $type) -> $type {
                $undo
            })?
        }
    };
}

macro_rules! bitwise {
    ($type:ty, $zero:expr) => {
        impl Primitive for $type {
            const EXACT: bool = true;
        }
        operation!(And, $type, !$zero, |a, b| a & b);
        operation!(Or, $type, $zero, |a, b| a | b);
        operation!(Xor, $type, $zero, |a, b| a ^ b);
    };
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        bitwise!($type, 0);
        operation!(Sum, $type, 0, |a, b| a.wrapping_add(b), a.wrapping_sub(b));
        operation!(Product, $type, 1, |a, b| a.wrapping_mul(b));
        operation!(Min, $type, <$type>::MAX, |a, b| a.min(b));
        operation!(Max, $type, <$type>::MIN, |a, b| a.max(b));
    )*};
}

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Primitive for $type {
            const EXACT: bool = false;
        }
        // Adding 0.0 would turn -0.0 into 0.0.
        operation!(Sum, $type, -0.0, |a, b| a + b, a - b);
        operation!(Product, $type, 1.0, |a, b| a * b);
        // `min` and `max` pass over a NaN.
        operation!(Min, $type, <$type>::NAN, |a, b| a.min(b));
        operation!(Max, $type, <$type>::NAN, |a, b| a.max(b));
    )*};
}

bitwise!(bool, false);
operation!(Min, bool, true, |a, b| a & b);
operation!(Max, bool, false, |a, b| a | b);
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
floats!(f32 f64);
