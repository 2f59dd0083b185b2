//! The angle of a point, from that of its reflection into the first eighth of a turn.

use super::F;
use super::arithmetic::{at_most, flip_sign, mul_add, polynomial, select};
use super::constants::ATAN;
use super::consts::{FRAC_PI_2, PI};

#[inline(always)]
pub fn atan2<const FUSED: bool>(y: F, x: F) -> F {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise > run;
    let t = at_most(rise, run) / select(is_steep, rise, run);
    // Two zeros or two infinities have no quotient.
    let t = select(rise == run, select(run == 0.0, 0.0, 1.0), t);
    let z = t * t;
    let angle = mul_add::<FUSED>(t * z, polynomial::<FUSED, _>(z, &ATAN), t);
    let axis = select(is_steep, FRAC_PI_2, select(x.is_sign_negative(), PI, 0.0));
    (axis + flip_sign(select(is_steep, -angle, angle), x.to_bits())).copysign(y)
}
