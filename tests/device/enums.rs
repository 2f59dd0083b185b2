//! Enums, `Option` and patterns that may fail.

use batch::ErrorKind::Check;
use batch::device::{Plain, Real, function};
use batch::{batch, broadcast};

use crate::support::{assert_fails, assert_same, on_each_device};

#[derive(Clone, Copy, Debug, Plain)]
enum Water<T> {
    Vapour,
    Liquid(T),
    Ice(T),
    Mixed { liquid: T, ice: T },
}

#[derive(Clone, Copy, Debug, PartialEq, Plain)]
enum Surface {
    Sea = 3,
    Land,
    Glacier = -7,
}

const WATERS: [Water<f32>; 5] = [
    Water::Vapour,
    Water::Liquid(2.0),
    Water::Liquid(-1.0),
    Water::Ice(3.0),
    Water::Mixed { liquid: 1.0, ice: 4.0 },
];

#[function]
impl<T: Real> Water<T> {
    fn condensed(&self) -> Option<T> {
        match *self {
            Self::Liquid(q) | Self::Ice(q) if q > T::ZERO => Some(q),
            Self::Mixed { liquid, ice } => Some(liquid + ice),
            Self::Vapour | Self::Liquid(..) | Self::Ice(_) => None,
        }
    }

    fn frozen(self) -> Self {
        let Self::Liquid(q) = self else { return self };
        if q < T::ZERO { Self::Mixed { liquid: q, ice: -q } } else { Self::Ice(q) }
    }
}

#[test]
fn variants_are_matched_and_built() {
    on_each_device(|device| {
        assert_same!(
            device,
            [water = WATERS, q = [None; 5], next = WATERS],
            for i in 0..5 {
                q[i] = water[i].condensed();
                next[i] = water[i].frozen();
                if let Water::Mixed { ice, .. } = &mut next[i]
                    && *ice > 2.0
                {
                    *ice *= 10.0;
                } else if let None | Some(0.0..1.0) = q[i] {
                    q[i] = Some(-1.0);
                }
            }
        );
        Ok(())
    });
}

#[test]
fn literals_ranges_and_constants_are_patterns() {
    const FREEZING: i32 = 4;
    on_each_device(|device| {
        let surfaces = [Surface::Sea, Surface::Land, Surface::Glacier];
        assert_same!(
            device,
            [y = [0; 24]],
            for i in 0..24 {
                let surface = surfaces[i % 3];
                y[i] = match (i as i32 - 5, surface, [i % 2 == 0, true]) {
                    (-5 | -3, ..) => 1,
                    (..0, Surface::Land, _) => 2,
                    (FREEZING, ..) => 3,
                    (n @ 0..=8, _, [true, _]) => n * 100,
                    (9, ..) => continue,
                    _ if surface != Surface::Sea && Some(i) != Some(20) => surface as i32,
                    (n, ..) => -n,
                };
            }
        );
        Ok(())
    });
}

#[test]
#[allow(clippy::or_then_unwrap)]
fn the_methods_of_option() {
    on_each_device(|device| {
        assert_same!(
            device,
            [x = [None, Some(1), Some(6_u32)], y = [([0; 5], [None; 4], [false; 3]); 3]],
            for i in 0..3 {
                let (x, mut rest, mut turns) = (x[i], x[i], 0);
                while let Some(n) = rest {
                    rest = (n > 1).then_some(n / 2);
                    turns += 1;
                }
                y[i] = (
                    [
                        x.unwrap_or(9),
                        x.map_or(8, |n| n + 1),
                        x.unwrap_or_else(|| turns + 7),
                        x.or(Some(5)).unwrap(),
                        turns,
                    ],
                    [x.map(|n| 12 / n), x.filter(|&n| n > 2), x.and_then(|n| (n < 2).then_some(n * 3)), rest],
                    [x.is_none(), x.is_some_and(|n| n > 2), x.is_none_or(|n| n > 2)],
                );
            }
        );
        let (x, mut y) = (device.upload(&[None::<f32>])?, device.zeros::<f32, 1>([1])?);
        assert_fails(broadcast!(device = device, y = x.unwrap()), Check, "on a `None` value");
        Ok(())
    });
}

#[test]
fn a_new_array_holds_the_first_variant() {
    on_each_device(|device| {
        let (surface, mut seas) = (device.zeros::<Surface, 1>([3])?, 0);
        batch!(
            device = device,
            for i in 0..3 {
                seas += (surface[i] == Surface::Sea) as i32;
            }
        )?;
        assert_eq!((seas, surface.download()?[0]), (3, Surface::Sea));
        Ok(())
    });
}
