//! Inherent methods that have the name of a marked trait's method.

use batch::device::{Device, Plain, function};
use batch::{ErrorKind, batch};

use crate::support::{Outcome, assert_fails, assert_same, on_each_device, on_each_gpu, quarters};

#[function]
trait Spring {
    fn pull(&self, stretch: f32) -> f32;
}

#[function]
trait Magnet {
    fn pull(&self, distance: f32) -> f32;
}

/// Its own `pull` is not marked.
#[derive(Clone, Copy, Plain)]
struct Coil(f32);

/// Its own `pull` is marked.
#[derive(Clone, Copy, Plain)]
struct Band(f32);

#[derive(Clone, Copy, Plain)]
struct Leaf<T>(T);

/// It has no `pull` of its own, and both traits.
#[derive(Clone, Copy, Plain)]
struct Steel(f32);

impl Coil {
    fn pull(&self, _: f32) -> f32 {
        -self.0
    }
}

#[function]
impl Band {
    fn pull(&self, _: f32) -> f32 {
        -self.0
    }
}

impl<T> Leaf<T> {
    fn pull(&self, _: f32) -> f32 {
        -1.0
    }
}

macro_rules! linear {
    ($($law:ident for $type:ty;)*) => {$(
        #[function]
        impl $law for $type {
            fn pull(&self, stretch: f32) -> f32 {
                self.0 * stretch
            }
        }
    )*};
}

linear!(Spring for Coil; Spring for Band; Spring for Steel; Magnet for Steel;);

#[function]
impl<T> Spring for Leaf<T> {
    fn pull(&self, stretch: f32) -> f32 {
        stretch
    }
}

#[test]
fn an_unmarked_method_is_not_replaced_by_the_one_that_it_hides() {
    on_each_gpu(|device| {
        let (coil, leaf, mut y) = (Coil(2.0), Leaf(2.0_f32), device.zeros::<f32, 1>([4])?);
        let results = [
            batch!(
                device = device,
                for i in 0..4 {
                    y[i] = coil.pull(1.0);
                }
            ),
            batch!(
                device = device,
                for i in 0..4 {
                    y[i] = Coil::pull(&coil, 1.0);
                }
            ),
            batch!(
                device = device,
                for i in 0..4 {
                    y[i] = leaf.pull(1.0);
                }
            ),
        ];
        for result in results {
            assert_fails(result, ErrorKind::Unsupported, "::pull` is not marked");
        }
        Ok(())
    });
}

#[test]
fn a_hidden_method_is_reached_by_its_path_or_a_bound() {
    fn by_bound(device: &Device, spring: impl Spring + Plain) -> Outcome {
        assert_same!(
            device,
            [y = quarters(4)],
            for i in 0..4 {
                y[i] = spring.pull(y[i]);
            }
        );
        Ok(())
    }

    on_each_device(|device| {
        let (coil, band, steel) = (Coil(2.0), Band(3.0), Steel(4.0));
        assert_same!(
            device,
            [y = quarters(4)],
            for i in 0..4 {
                y[i] = <Coil as Spring>::pull(&coil, y[i])
                    + band.pull(y[i])
                    + <Steel as Magnet>::pull(&steel, y[i]);
            }
        );
        by_bound(device, coil)?;
        by_bound(device, band)?;
        by_bound(device, steel)
    });
}

/// It has no `pull` of its own, and both traits.
#[derive(Clone, Copy, Plain)]
struct Bar<T: Copy>(T);

#[function]
impl<T: Copy> Spring for Bar<T> {
    fn pull(&self, stretch: f32) -> f32 {
        2.0 * stretch
    }
}

#[function]
impl<T: Copy> Magnet for Bar<T> {
    fn pull(&self, distance: f32) -> f32 {
        3.0 * distance
    }
}

#[test]
fn a_generic_impl_is_reached_by_a_bound() {
    fn by_bound(device: &Device, spring: impl Spring + Plain) -> Outcome {
        assert_same!(
            device,
            [y = quarters(4)],
            for i in 0..4 {
                y[i] = spring.pull(y[i]);
            }
        );
        Ok(())
    }

    on_each_device(|device| {
        by_bound(device, Leaf(2.0_f32))?;
        by_bound(device, Bar(2.0_f32))
    });
}
