//! Sine, cosine and tangent, from |x| = k π/2 + r.
//!
//! All three take the same steps up to the last, so the compiler shares them between calls with one argument.

use super::arithmetic::{ROUNDER, flip_sign, mul_add, polynomial, select};
use super::constants::{COS, QUARTER_TURN_PARTS, SIN};
use super::consts::FRAC_2_PI;
use super::{Bits, F, MODERATE_LIMIT, reduce};

/// Moves the bit for half a turn to the sign's place.
const TO_SIGN: u32 = Bits::BITS - 2;

/// An angle, as the sine and cosine of r.
struct Angle {
    sin: F,
    cos: F,
    /// It ends in the low bits of k.
    quadrant: Bits,
    /// It starts with the sign of x.
    sign: Bits,
}

impl Angle {
    #[inline(always)]
    fn new<const FUSED: bool>(x: F, (r, quadrant): (F, Bits)) -> Self {
        let z = r * r;
        let sin = mul_add::<FUSED>(r * z, polynomial::<FUSED, _>(z, &SIN), r);
        let cos = mul_add::<FUSED>(z, polynomial::<FUSED, _>(z, &COS), 1.0);
        Self { sin, cos, quadrant, sign: x.to_bits() }
    }

    #[inline(always)]
    fn is_odd(&self) -> bool {
        self.quadrant & 1 != 0
    }

    #[inline(always)]
    fn sin(self) -> F {
        flip_sign(select(self.is_odd(), self.cos, self.sin), self.quadrant << TO_SIGN ^ self.sign)
    }

    #[inline(always)]
    fn cos(self) -> F {
        flip_sign(select(self.is_odd(), self.sin, self.cos), self.quadrant.wrapping_add(1) << TO_SIGN)
    }

    #[inline(always)]
    fn tan(self) -> F {
        let ratio = select(self.is_odd(), self.cos, self.sin) / select(self.is_odd(), self.sin, self.cos);
        flip_sign(ratio, self.quadrant << (TO_SIGN + 1) ^ self.sign)
    }
}

#[inline(always)]
pub fn is_moderate(x: F) -> bool {
    x.abs() < MODERATE_LIMIT
}

/// r and the quadrant, by Cody and Waite's method.
#[inline(always)]
fn reduce_moderate<const FUSED: bool>(x: F) -> (F, Bits) {
    let rounded = mul_add::<FUSED>(x.abs(), FRAC_2_PI, ROUNDER);
    let k = rounded - ROUNDER;
    let [a, b, c] = QUARTER_TURN_PARTS;
    let r = if FUSED {
        k.mul_add(-c, k.mul_add(-b, k.mul_add(-a, x.abs())))
    } else {
        reduce::subtract_unfused(x.abs(), k)
    };
    (r, rounded.to_bits())
}

/// Both reductions always run, since a branch around a table's loads would stop the vectoriser.
#[inline(always)]
fn reduce_any<const FUSED: bool>(x: F) -> (F, Bits) {
    let (moderate, huge) = (reduce_moderate::<FUSED>(x), reduce::huge::<FUSED>(x.abs()));
    (select(is_moderate(x), moderate.0, huge.0), select(is_moderate(x), moderate.1, huge.1))
}

macro_rules! functions {
    ($($name:ident = $reduce:ident, $last:ident;)*) => {$(
        #[inline(always)]
        pub fn $name<const FUSED: bool>(x: F) -> F {
            Angle::new::<FUSED>(x, $reduce::<FUSED>(x)).$last()
        }
    )*};
}

functions! {
    sin = reduce_any, sin;
    cos = reduce_any, cos;
    tan = reduce_any, tan;
    sin_moderate = reduce_moderate, sin;
    cos_moderate = reduce_moderate, cos;
    tan_moderate = reduce_moderate, tan;
}
