//! Operators of the user's own types, and the fields of elements in a broadcast.

use std::ops::{AddAssign, Mul, Neg};

use batch::broadcast;
use batch::device::{Array, Plain, Real, function};

use crate::support::{assert_same, on_each_device};

#[derive(Clone, Copy, Debug, Plain)]
struct V2<T> {
    x: T,
    y: T,
}

#[function]
impl<T: Real> std::ops::Add for V2<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        V2 { x: self.x + other.x, y: self.y + other.y }
    }
}

#[function]
impl Mul<V2<f32>> for f32 {
    type Output = V2<f32>;

    fn mul(self, v: V2<f32>) -> V2<f32> {
        V2 { x: self * v.x, y: self * v.y }
    }
}

#[function]
impl<T: Real> Mul for &V2<T> {
    type Output = T;

    fn mul(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }
}

#[function]
impl<T: Real> Neg for V2<T> {
    type Output = Self;

    fn neg(self) -> Self {
        V2 { x: -self.x, y: -self.y }
    }
}

#[function]
impl<T: Real> AddAssign for V2<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Not the derived one, which a device must not assume.
#[function]
impl<T: Real> PartialEq for V2<T> {
    fn eq(&self, other: &Self) -> bool {
        self.x == other.x
    }
}

const POINTS: [V2<f32>; 2] = [V2 { x: 1.0, y: 2.0 }, V2 { x: 3.0, y: -4.0 }];

#[test]
fn marked_operators_are_called() {
    on_each_device(|device| {
        assert_same!(
            device,
            [a = POINTS, b = POINTS, c = [(0.0, false, false); 2]],
            for i in 0..2 {
                b[i] += 0.5 * -a[i] + a[1 - i];
                let (probe, own) = (V2 { x: 1.0, y: 9.0 }, &a[i]);
                c[i] = (own * &probe, a[i] == probe, a[i] != probe);
            }
        );
        Ok(())
    });
}

#[test]
fn a_broadcast_names_the_fields_of_elements() {
    struct State {
        wind: Array<(V2<f32>, u32), 1>,
        origin: V2<f32>,
    }
    on_each_device(|device| {
        let state = State { wind: device.upload(&POINTS.map(|point| (point, 7)))?, origin: POINTS[1] };
        let (mut b, mut area) = (device.upload(&POINTS)?, device.zeros::<f32, 1>([2])?);
        broadcast!(device = device, b = V2 { x: b.y, y: b.x } + state.wind.0)?;
        broadcast!(device = device, area = b.x * state.wind.0.y.abs() + state.origin.x)?;
        assert_eq!(area.download()?, [9.0, -1.0]);
        let before = b.download()?;
        broadcast!(device = device, b[..].x += area * b[..].y)?;
        let moved = |k: usize| V2 { x: before[k].x + [9.0, -1.0][k] * before[k].y, ..before[k] };
        assert_eq!(b.download()?, [0, 1].map(moved));
        Ok(())
    });
}

#[test]
fn a_trait_of_the_users_may_have_an_operators_name() {
    #[function]
    trait Add {
        fn add(self, other: Self) -> Self;
    }
    #[function]
    impl Add for f32 {
        fn add(self, other: f32) -> f32 {
            self + 2.0 * other
        }
    }
    on_each_device(|device| {
        assert_same!(
            device,
            [y = [1.0_f32, 2.0]],
            for i in 0..2 {
                y[i] = y[i].add(3.0);
            }
        );
        Ok(())
    });
}
