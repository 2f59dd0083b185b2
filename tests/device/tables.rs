//! Large captured tables, and structs that stay on the host.

use batch::ErrorKind::{Check, WrongDevice};
use batch::batch;
use batch::device::{Array, Device, Plain, Real, function};

use crate::support::{Outcome, assert_fails, assert_same, on_each_device, on_each_gpu};

#[derive(Clone, Copy, Plain)]
struct Scheme {
    scale: f32,
    rates: [[f32; 50]; 40],
}

#[function]
fn rate(scheme: &Scheme, k: usize) -> f32 {
    const SQUARES: [u16; 200] = {
        let (mut squares, mut k) = ([0; 200], 0);
        while k < 200 {
            squares[k] = (k * k) as u16;
            k += 1;
        }
        squares
    };
    scheme.scale * scheme.rates[k % 40][k % 50] + scheme.rates[3][4] + SQUARES[k % 200] as f32
}

#[test]
fn a_table_may_be_large_and_may_change() {
    on_each_device(|device| {
        for shift in [0, 0, 9] {
            let table: [f32; 4096] = std::array::from_fn(|k| (k + shift) as f32);
            let scheme = Scheme {
                scale: 2.0,
                rates: std::array::from_fn(|i| std::array::from_fn(|j| (i * j + shift) as f32)),
            };
            assert_same!(
                device,
                [at = [4095_usize, 5, 777], y = [0.0; 3]],
                for i in 0..3 {
                    y[i] = table[at[i]] + rate(&scheme, at[i]);
                }
            );
        }
        let (table, at, mut y) = ([1; 100], device.upload(&[100_usize])?, device.zeros::<i32, 1>([1])?);
        assert_fails(
            batch!(
                device = device,
                for i in 0..1 {
                    y[i] = table[at[i]];
                }
            ),
            Check,
            "the len is 100",
        );
        Ok(())
    });
}

#[test]
fn a_table_is_uploaded_only_when_it_has_changed() -> Outcome {
    let (device, log) = crate::mock::mock();
    let mut y = device.zeros::<i32, 1>([99])?;
    for (value, uploads) in [(1, 1), (1, 0), (2, 1)] {
        let table = [value; 1000];
        batch!(
            device = &device,
            for i in 0..99 {
                y[i] = table[i];
            }
        )?;
        assert_eq!(log.take().iter().filter(|command| *command == "write").count(), uploads);
    }
    Ok(())
}

struct Wind<T> {
    u: Array<T, 1>,
    v: Array<T, 1>,
}

struct Model {
    _name: String,
    wind: Wind<f32>,
    density: f32,
}

#[function]
fn speed_squared<T: Real>(wind: &Wind<T>, i: usize) -> T {
    wind.u[i] * wind.u[i] + wind.v[wind.v.len() - 1] * wind.v[i]
}

#[function]
fn energy(model: &Model, i: usize) -> f32 {
    model.density * speed_squared(&model.wind, i) + model.wind.u[0]
}

fn energies(device: &Device, model: &Model) -> Result<Vec<f32>, batch::Error> {
    let mut y = device.zeros::<f32, 1>([2])?;
    batch!(
        device = device,
        for i in 0..2 {
            y[i] = energy(model, i) - speed_squared(&model.wind, 0);
        }
    )?;
    y.download()
}

fn model(device: &Device, density: f32) -> Result<Model, batch::Error> {
    Ok(Model {
        _name: String::new(),
        wind: Wind { u: device.upload(&[density, 1.0])?, v: device.upload(&[4.0, 2.0])? },
        density,
    })
}

#[test]
fn a_struct_of_arrays_is_an_argument() {
    on_each_device(|device| {
        assert_eq!(energies(device, &model(device, 2.0)?)?, [14.0, 0.0]);
        assert_eq!(energies(device, &model(device, 3.0)?)?, [37.0, 1.0]);
        Ok(())
    });
    on_each_gpu(|device| {
        assert_fails(energies(device, &model(&Device::cpu(), 1.0)?), WrongDevice, "`model.wind.u`");
        Ok(())
    });
}

#[test]
#[allow(const_item_mutation)]
fn a_borrow_from_a_constant_table_changes_a_copy() {
    const SEEDS: [u32; 100] = [3; 100];
    #[function]
    fn advance(seed: &mut u32) -> u32 {
        *seed += 1;
        *seed
    }
    #[function]
    fn draw(k: usize) -> u32 {
        advance(&mut SEEDS[k]) + advance(&mut SEEDS[k])
    }
    on_each_device(|device| {
        assert_same! { device, [y = [0; 4]], for i in 0..4 { y[i] = draw(i / 2); } }
        Ok(())
    });
}
