use batch::batch;
use batch::device::{Array, Device, Plain, Real, function};

use crate::support::{Outcome, assert_same, on_each_device, on_each_with_f64, quarters};

#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
struct Pair<T>(T, T);

#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
struct Particle<T> {
    position: Pair<T>,
    bounces: u32,
}

impl<T: Real> Particle<T> {
    #[function]
    fn new(x: T) -> Self {
        Self { bounces: 0, position: Pair(x, T::from_f64(1.0 / 4.0)) }
    }

    #[function]
    fn advance(&mut self, step: T) {
        self.position.0 += step;
        if self.position.0 < T::ZERO {
            return;
        }
        self.bounces += 1;
    }

    /// Named like a method of floats.
    #[function]
    fn abs(&self) -> T {
        let Pair(x, y) = self.position;
        x.abs() + y.abs()
    }
}

impl Pair<f32> {
    #[function]
    fn doubled(mut self) -> Self {
        self.0 *= 2.0;
        self
    }
}

mod helpers {
    use batch::device::function;

    pub const LIMIT: f32 = 3.0;

    #[function]
    pub fn first_above<const N: usize>(values: &[f32; N]) -> usize {
        const SLACK: f32 = 0.5;
        for k in 0..N {
            if values[k] > LIMIT + SLACK {
                return k;
            }
        }
        N
    }

    #[function]
    pub fn order(low: &mut f32, high: &mut f32) {
        if *low > *high {
            (*low, *high) = (*high, *low);
        }
    }
}

#[function]
trait Drag {
    fn force(&self, speed: f32) -> f32;

    fn power(&self, speed: f32) -> f32 {
        self.force(speed) * speed
    }
}

#[derive(Clone, Copy, Plain)]
struct Stokes;

#[derive(Clone, Copy, Plain)]
struct Newton(f32);

#[function]
impl Drag for Stokes {
    fn force(&self, speed: f32) -> f32 {
        speed
    }
}

#[function]
impl Drag for Newton {
    fn force(&self, speed: f32) -> f32 {
        self.0 * speed
    }

    fn power(&self, _: f32) -> f32 {
        -self.0
    }
}

#[function]
fn loss(drag: &impl Drag, speed: f32) -> f32 {
    drag.power(speed) + drag.force(2.0)
}

fn particles<T: Real>(device: &Device) -> Outcome {
    let host: Vec<T> = quarters(30).into_iter().map(T::from_f32).collect();
    assert_same!(
        device,
        [x = host, p = [Particle::<T>::default(); 30]],
        for i in 0..30 {
            let mut particle = Particle::new(x[i]);
            particle.advance(T::ONE);
            p[i] = Particle { position: Pair(particle.abs(), T::max(x[i], T::ZERO)), ..particle };
        }
    );
    Ok(())
}

#[test]
fn generic_methods_and_constructors() {
    on_each_device(particles::<f32>);
    on_each_with_f64(particles::<f64>);
}

#[test]
fn a_method_changes_an_element_in_place() {
    on_each_device(|device| {
        let mut p = device.upload(&[Particle::new(-3.0_f32), Particle::new(1.0)])?;
        batch!(
            device = device,
            mutate(p),
            for i in 0..2 {
                p[i].advance(2.0);
            }
        )?;
        assert_eq!(
            p.download()?.iter().map(|p| (p.position.0, p.bounces)).collect::<Vec<_>>(),
            [(-1.0, 0), (3.0, 1)]
        );
        Ok(())
    });
}

#[test]
fn functions_are_found_by_path_and_by_import() {
    use helpers::order as sort_two;
    on_each_device(|device| {
        assert_same!(
            device,
            [x = quarters(32), y = [(0, 0.0_f32, helpers::LIMIT); 30]],
            for i in 0..30 {
                let cell = &mut y[i];
                cell.0 = helpers::first_above::<3>(&[x[i], x[i + 1], x[i + 2]]);
                cell.1 = x[i] + helpers::LIMIT;
                sort_two(&mut cell.1, &mut cell.2);
            }
        );
        Ok(())
    });
}

#[test]
fn each_instance_of_a_generic_loop_has_its_own_kernel() {
    fn losses(device: &Device, drag: impl Drag + Plain) -> Outcome {
        assert_same!(
            device,
            [y = quarters(9)],
            for i in 0..9 {
                y[i] = loss(&drag, y[i]);
            }
        );
        Ok(())
    }
    fn halves<T: Real>(device: &Device) -> Outcome {
        assert_same!(
            device,
            [y = [0.0_f32; 2]],
            for i in 0..2 {
                y[i] = T::EPSILON.to_f32();
            }
        );
        Ok(())
    }
    on_each_device(|device| {
        losses(device, Stokes)?;
        losses(device, Newton(1.5))?;
        halves::<f32>(device)?;
        halves::<f64>(device)
    });
}

#[test]
fn a_function_reads_a_device_array() {
    #[function]
    fn wrapped(table: &Array<f32, 2>, row: usize) -> f32 {
        let [rows, columns] = table.shape();
        table[[row % rows, columns - 1]]
    }
    on_each_device(|device| {
        let table = device.upload_shaped(&[1.0, 2.0, 3.0, 4.0], [2, 2])?;
        let mut y = device.zeros::<f32, 1>([3])?;
        batch!(
            device = device,
            for i in 0..3 {
                y[i] = wrapped(&table, i);
            }
        )?;
        assert_eq!(y.download()?, [2.0, 4.0, 2.0]);
        Ok(())
    });
}

#[test]
fn a_method_that_takes_self_gets_a_copy_through_a_mutable_reference() {
    on_each_device(|device| {
        assert_same!(
            device,
            [y = [Pair(1.0_f32, 2.0), Pair(3.0, 4.0)]],
            for i in 0..2 {
                let cell = &mut y[i];
                let twice = cell.doubled();
                cell.0 += 1.0;
                cell.1 = twice.0;
            }
        );
        Ok(())
    });
}

#[test]
fn a_marked_function_reads_through_a_field_that_is_a_reference() {
    struct Settings<'a> {
        gain: &'a f32,
    }
    #[function]
    fn gain(settings: &Settings) -> f32 {
        *settings.gain
    }
    on_each_device(|device| {
        let settings = Settings { gain: &3.0 };
        assert_same!(
            device,
            [y = [1.0_f32, 2.0]],
            for i in 0..2 {
                y[i] *= gain(&settings);
            }
        );
        Ok(())
    });
}

#[test]
fn real_hides_no_name_of_another_bound() {
    trait Tagged {
        const BYTES: usize = 1;
        fn write(&self, out: &mut Vec<u8>) {
            out.push(7);
        }
    }
    impl Tagged for f32 {}
    fn encoded<T: batch::device::Real + Tagged>(value: T) -> (Vec<u8>, usize) {
        let mut out = Vec::new();
        value.write(&mut out);
        (out, T::BYTES)
    }
    assert_eq!(encoded(1.0_f32), (vec![7], 1));
}
