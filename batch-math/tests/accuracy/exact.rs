//! Results that must be exact, or stay in a range, although the stated error would allow otherwise.

use batch_math::forms::*;

use crate::inputs::{Width, angles, singles};
use crate::is_same;
use crate::wide::scale;

macro_rules! in_every_form {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        fn $name() {
            fn form<const FUSED: bool, T: Width>() $body
            form::<false, f32>();
            form::<true, f32>();
            form::<false, f64>();
            form::<true, f64>();
        }
    )*};
}

/// Each power of the base that has no more digits than `T`, with its exponent.
fn exact_powers<T: Width>(base: u128) -> impl Iterator<Item = (f64, f64)> {
    let powers = (0..60).map_while(move |n| Some((n, base.checked_pow(n)?)));
    let exact = powers.take_while(|(_, power)| power >> power.trailing_zeros() >> T::DIGITS == 0);
    exact.map(|(n, power)| (n.into(), power as f64))
}

in_every_form! {
    fn powers_of_two_and_ten() {
        for n in T::LEAST_EXP..T::MAX_EXP {
            let (n, power) = (f64::from(n), scale(1.0, n));
            assert_eq!(exp2::<FUSED, T>(T::new(n)).get(), power);
            assert_eq!(powf::<FUSED, T>(T::new(2.0), T::new(n)).get(), power);
            assert_eq!(log2::<FUSED, T>(T::new(power)).get(), n);
        }
        for (n, power) in exact_powers::<T>(10) {
            assert_eq!(log10::<FUSED, T>(T::new(power)).get(), n);
        }
    }

    fn powers_and_roots_of_integers() {
        for base in 1..3000 {
            for (n, power) in exact_powers::<T>(base) {
                assert_eq!(powf::<FUSED, T>(T::new(base as f64), T::new(n)).get(), power, "{base}^{n}");
                assert!(n != 3.0 || cbrt::<FUSED, T>(T::new(power)).get() == base as f64, "the root of {base}³");
            }
        }
    }

    fn first_powers() {
        for [x] in singles::<T>(&[(-4.0, 4.0)]) {
            assert!(is_same(powf::<FUSED, T>(x, T::new(1.0)).get(), x.get()), "{:?}", x.get());
        }
    }

    fn factorials() {
        let mut factorial = 1.0;
        for n in 1..=if T::DIGITS == 24 { 10 } else { 18 } {
            assert_eq!(gamma::<FUSED, T>(T::new(n.into())).get(), factorial);
            factorial *= f64::from(n);
        }
    }

    fn bounded_functions_never_pass_one() {
        for [x] in singles::<T>(&[(3.0, 7.0), (7.0, 22.0)]).filter(|[x]| x.get().is_finite()) {
            for function in [sin::<FUSED, T>, cos::<FUSED, T>, tanh::<FUSED, T>, erf::<FUSED, T>] {
                assert!(function(x).get().abs() <= 1.0, "{:?}", x.get());
            }
        }
    }

    fn moderate_forms_give_the_same_bits() {
        let moderate: Vec<T> = angles().map(|[x]| x).filter(|x| is_moderate(*x)).collect();
        assert!(moderate.iter().any(|x| x.get() > 1e5) && moderate.iter().all(|x| x.get().is_finite()));
        for x in moderate {
            let quick = [sin_moderate::<FUSED, T>(x), cos_moderate::<FUSED, T>(x), tan_moderate::<FUSED, T>(x)];
            let full = [sin::<FUSED, T>(x), cos::<FUSED, T>(x), tan::<FUSED, T>(x)];
            assert_eq!(quick.map(|y| y.get().to_bits()), full.map(|y| y.get().to_bits()), "{:?}", x.get());
        }
    }
}

#[test]
fn the_bound_leaves_other_traits_names_alone() {
    trait Real: Copy {
        fn exp(self) -> Self;
    }
    impl Real for f32 {
        fn exp(self) -> Self {
            7.0
        }
    }
    fn all<T: Real + batch_math::Float>(x: T) -> [T; 3] {
        [x.exp(), T::exp(x), batch_math::exp(x)]
    }
    assert_eq!(all(0.0_f32), [7.0, 7.0, 1.0]);
    assert_eq!(batch_math::powf(2.0, 10.0), 1024.0);
}
