//! The two widths, and the arguments that the functions are tried on.

use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};

use crate::turns::hardest_angles;
use crate::wide::scale;

pub trait Width: batch_math::Float {
    const DIGITS: i32;
    /// Finite numbers are below 2 to this power.
    const MAX_EXP: i32;
    /// The least number is 2 to this power.
    const LEAST_EXP: i32 = 3 - Self::MAX_EXP - Self::DIGITS;
    /// Its column in the manual's table.
    const COLUMN: usize;

    fn new(x: f64) -> Self;
    fn get(self) -> f64;
    /// The number this many further from zero.
    fn step(self, steps: i32) -> Self;
}

macro_rules! width {
    ($($float:ident $column:literal)*) => {$(
        impl Width for $float {
            const DIGITS: i32 = $float::MANTISSA_DIGITS as i32;
            const MAX_EXP: i32 = $float::MAX_EXP;
            const COLUMN: usize = $column;

            fn new(x: f64) -> Self {
                x as $float
            }

            fn get(self) -> f64 {
                self.into()
            }

            fn step(self, steps: i32) -> Self {
                Self::from_bits(self.to_bits().wrapping_add_signed(steps.into()))
            }
        }
    )*};
}

width!(f32 2 f64 3);

/// How many random arguments each range gets. `BATCH_MATH_SAMPLES` sets it for a longer search.
fn samples() -> usize {
    std::env::var("BATCH_MATH_SAMPLES").map_or(1500, |text| text.parse().expect("a number of samples"))
}

struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.0 >> 32
    }

    /// It has more digits than a float, so that results near zero have all of theirs.
    fn between(&mut self, low: f64, high: f64) -> f64 {
        let signed = (self.bits() << 32 | self.bits()) as i64;
        (low + high) / 2.0 + (high - low) * scale(signed as f64, -64)
    }

    /// A number of either sign, with any of these exponents.
    fn sized(&mut self, low: i32, high: i32) -> f64 {
        let sign = if self.bits() & 1 == 0 { 1.0 } else { -1.0 };
        scale(sign * self.between(1.0, 2.0), low + (self.bits() % (high - low) as u64) as i32)
    }

    fn any<T: Width>(&mut self) -> f64 {
        self.sized(T::LEAST_EXP, T::MAX_EXP)
    }
}

/// Each number with its neighbours, in both signs.
fn around<T: Width>(reach: i32, centres: impl IntoIterator<Item = f64>) -> impl Iterator<Item = T> {
    let signed = centres.into_iter().flat_map(|x| [x, -x]);
    signed.flat_map(move |x| (-reach..=reach).map(move |steps| T::new(x).step(steps)))
}

/// Where any function may change its ways.
pub fn special<T: Width>() -> Vec<T> {
    let powers = [T::LEAST_EXP, 2 - T::MAX_EXP, -T::DIGITS - 1, T::DIGITS - 1, T::DIGITS, T::MAX_EXP - 1];
    let finite = around(1, powers.map(|power| scale(1.0, power)).into_iter().chain([0.5, 1.0, 2.0, 3.0]));
    let largest = T::new(f64::INFINITY).step(-1).get();
    finite.chain(around(0, [largest, f64::INFINITY, f64::NAN, T::new(f64::NAN).step(12345).get()])).collect()
}

/// Special values, ends of ranges, numbers of every size, and more of them in the given ranges.
pub fn singles<T: Width>(ranges: &[(f64, f64)]) -> impl Iterator<Item = [T; 1]> {
    let ends = [T::LEAST_EXP - 1, T::LEAST_EXP, 2 - T::MAX_EXP, T::DIGITS, T::MAX_EXP].map(f64::from);
    let seams = [SQRT_2, SQRT_2 / 2.0, SQRT_2 - 1.0, LN_2 / 2.0, FRAC_PI_4, 131_072.0, 8_388_608.0];
    let integers = (1..=190).map(f64::from);
    let fixed =
        around(3, ends.into_iter().flat_map(|end| [end, end * LN_2]).chain(seams)).chain(around(1, integers));
    let mut random = Random(1);
    let random = (0..samples()).flat_map(move |_| {
        let mut round = vec![random.any::<T>(), random.sized(-30, 30), 1.0 + random.sized(-T::DIGITS, 0)];
        round.extend(ranges.iter().map(|&(low, high)| random.between(low, high)));
        round
    });
    special().into_iter().chain(fixed).chain(random.map(T::new)).map(|x| [x])
}

/// Those, and for every exponent the angles that lose most digits in their reduction.
pub fn angles<T: Width>() -> impl Iterator<Item = [T; 1]> {
    let hardest =
        (1 - T::DIGITS..=T::MAX_EXP - T::DIGITS).flat_map(|ulp| hardest_angles(ulp, T::DIGITS as u32));
    // Multiples of a hard angle have remainders of every size.
    let mut random = Random(2);
    let near = (0..samples()).map(move |_| {
        let bits = 1 + random.bits() as u32 % (T::DIGITS as u32 - 1);
        let ulp = (random.bits() % T::MAX_EXP as u64) as i32 - T::DIGITS;
        hardest_angles(ulp, bits)[0] * random.between(1.0, scale(1.0, T::DIGITS - bits as i32)).floor()
    });
    singles(&[(-7.0, 7.0), (0.0, 2e5), (0.0, 1e7)]).chain(hardest.chain(near).map(|x| [T::new(x)]))
}

fn pairs<T: Width>(round: fn(&mut Random) -> Vec<[f64; 2]>) -> impl Iterator<Item = [T; 2]> {
    let mut random = Random(3);
    let special = special().into_iter().flat_map(|x| special().into_iter().map(move |y| [x, y]));
    special.chain((0..samples()).flat_map(move |_| round(&mut random)).map(|pair| pair.map(T::new)))
}

pub fn points<T: Width>() -> impl Iterator<Item = [T; 2]> {
    pairs(|random| {
        let x = random.any::<T>();
        let square = [random.between(-1.0, 1.0), random.between(-1.0, 1.0)];
        vec![[random.any::<T>(), x], [x * random.sized(-4, 4), x], square]
    })
}

pub fn powers<T: Width>() -> impl Iterator<Item = [T; 2]> {
    pairs(|random| {
        let mut round =
            vec![[random.any::<T>(), random.any::<T>()], [random.sized(-3, 3), random.sized(-3, 3)]];
        // Results of every size, as the largest magnify the logarithm's error most.
        for x in [random.any::<T>().abs(), random.between(0.5, 2.0), 1.0 + random.sized(-T::DIGITS, 0)] {
            let y =
                random.between((T::LEAST_EXP - 3).into(), (T::MAX_EXP + 3).into()) / T::new(x).get().log2();
            round.extend([[x, y], [-x, y.round()]]);
        }
        round
    })
}
