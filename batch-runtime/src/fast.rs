//! What `math = fast` is written with. Each function gives `None` unless its operands and its result are floats of
//! one width, and the expansion then evaluates what the user wrote. All of that choice folds away.

use std::marker::PhantomData;

use batch_math::forms;

use crate::nest::point::IS_BUILT_FUSED;
use crate::raw::floats::{as_float, as_float_mut, from_float, is_float, refers_to_float};
use crate::types::TypeOf;

/// The number of partial sums of a regrouped inner loop: enough for 512-bit vectors, or for four of 256 bits.
pub const SUMS: usize = 16;

/// Evaluates `$result` with the operands as floats.
macro_rules! on_floats {
    (|$($operand:ident),*| $result:expr) => {{
        on_floats!(f64 |$($operand),*| $result);
        on_floats!(f32 |$($operand),*| $result);
        None
    }};
    ($float:ident |$($operand:ident),*| $result:expr) => {
        if let ($(Some($operand),)*) = ($(as_float::<$float, _>($operand),)*) {
            return from_float::<$float, _>($result);
        }
    };
}

macro_rules! functions {
    ($($name:ident($($operand:ident),*))*) => {$(
        /// That of `batch::math`.
        #[inline(always)]
        pub fn $name<R>(fuses: bool, $($operand: &impl Sized),*) -> Option<R> {
            on_floats!(|$($operand),*| match fuses || IS_BUILT_FUSED {
                true => forms::$name::<true, _>($($operand),*),
                false => forms::$name::<false, _>($($operand),*),
            })
        }
    )*};
}

functions! {
    exp(x) exp2(x) exp_m1(x) ln(x) ln_1p(x) log2(x) log10(x) powf(x, y) cbrt(x) sin(x) cos(x) tan(x) atan2(y, x) tanh(x)
}

/// The operands of a product, if it is to be fused.
#[derive(Clone, Copy)]
pub struct Factors {
    wide: Option<(f64, f64)>,
    narrow: Option<(f32, f32)>,
}

impl Factors {
    /// Copies them, if they are floats.
    #[inline(always)]
    pub fn of(fuses: bool, a: &impl Sized, b: &impl Sized) -> Self {
        match fuses {
            true => Self { wide: as_float(a).zip(as_float(b)), narrow: as_float(a).zip(as_float(b)) },
            false => Self { wide: None, narrow: None },
        }
    }

    /// `a * b + c`, rounded once, with the signs that the product and `c` have in the user's expression.
    #[inline(always)]
    pub fn fused<const SUBTRACTS_PRODUCT: bool, const SUBTRACTS_TERM: bool, R>(
        self,
        c: &impl Sized,
    ) -> Option<R> {
        macro_rules! fuse {
            ($($float:ident $factors:ident),*) => {$(
                if let (Some((a, b)), Some(c)) = (self.$factors, as_float::<$float, _>(c)) {
                    let (a, c) = (if SUBTRACTS_PRODUCT { -a } else { a }, if SUBTRACTS_TERM { -c } else { c });
                    return from_float(a.mul_add(b, c));
                }
            )*};
        }
        fuse!(f64 wide, f32 narrow);
        None
    }
}

/// The types of `target += product`. They are inferred from the code that it lets run.
pub struct Update<T: ?Sized, P>(PhantomData<(P, T)>);

impl<T: ?Sized, P> Update<T, P> {
    /// `None` unless both are floats.
    #[inline(always)]
    pub fn of_floats(fuses: bool) -> Option<Self> {
        (fuses && is_float::<T>() && is_float::<P>()).then_some(Self(PhantomData))
    }

    /// `target += product`, or `-=`. It is rounded once if the factors are floats too.
    #[inline(always)]
    pub fn apply<const SUBTRACTS: bool>(self, factors: Factors, product: P, target: &mut T) {
        macro_rules! update {
            ($($float:ident)*) => {$(
                if let (Some(target), Some(product)) = (as_float_mut::<$float, _>(target), as_float::<$float, _>(&product)) {
                    let plain = if SUBTRACTS { *target - product } else { *target + product };
                    *target = factors.fused::<SUBTRACTS, false, _>(target).unwrap_or(plain);
                }
            )*};
        }
        update!(f64 f32);
    }
}

/// What leaves every float as it is when it is added.
#[inline(always)]
fn zero<T>() -> Option<T> {
    from_float(-0.0_f64).or_else(|| from_float(-0.0_f32))
}

#[inline(always)]
fn sum<T>(a: &T, b: &impl Sized) -> Option<T> {
    on_floats!(|a, b| a + b)
}

/// `target += term`, for what [`TermType::sums`] has made.
#[inline(always)]
pub fn add<T>(target: &mut T, term: impl Sized) {
    *target = sum(target, &term).expect("`sums` has seen floats");
}

/// The type of a sum's terms, inferred from its loop. It is covariant, so a term may borrow from a single turn.
pub struct TermType<U>(PhantomData<U>);

impl<U> Clone for TermType<U> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<U> Copy for TermType<U> {}

impl<U> TermType<U> {
    /// Not yet inferred.
    pub const OPEN: Self = Self(PhantomData);

    /// Gives the type.
    #[inline(always)]
    pub fn tie(self, term: U) -> U {
        term
    }

    /// As the type of the sum.
    #[inline(always)]
    pub fn own_type(self) -> TypeOf<U> {
        TypeOf(PhantomData)
    }

    /// Empty partial sums, if floats are added to a float. With other terms, `+=` is the user's own.
    #[inline(always)]
    pub fn sums<T>(self, _: TypeOf<T>) -> Option<[T; SUMS]> {
        let are_floats = is_float::<T>() && (is_float::<U>() || refers_to_float::<U>());
        if are_floats { Some(std::array::from_fn(|_| zero().expect("it is a float"))) } else { None }
    }
}

/// The sum of partial sums, by halves.
#[inline(always)]
pub fn total<T>(mut sums: [T; SUMS]) -> T {
    for half in [8, 4, 2, 1] {
        for at in 0..half {
            sums[at] = sum(&sums[at], &sums[at + half]).expect("`sums` has seen floats");
        }
    }
    let [total, ..] = sums;
    total
}
