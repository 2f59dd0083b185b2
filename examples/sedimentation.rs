//! The terminal velocity of rain from nested parameters, in `f32` and `f64`, on the best device present.
//!
//! `cargo run --release --example sedimentation --features gpu`. Add `-- --source` to see the kernels.

use batch::device::{Device, Plain, Real, function};
use batch::{Error, batch, broadcast};

/// One term, `a * diameter^b * exp(-c * diameter)`, of a fit to the fall speed of a drop.
#[derive(Clone, Copy, Plain)]
struct Term<T> {
    a: T,
    b: T,
    c: T,
}

#[derive(Clone, Copy, Plain)]
struct Rain<T> {
    terms: [Term<T>; 2],
    /// Drops in a cubic metre.
    number: T,
    thin_air_is_faster: bool,
}

#[derive(Clone, Copy, Plain)]
struct Microphysics<T> {
    rain: Rain<T>,
    water_density: T,
}

/// Only the fields that a loop names go to the device, so this needs no `Plain`.
struct Model<T> {
    name: String,
    microphysics: Microphysics<T>,
}

impl<T: Real> Term<T> {
    #[function]
    fn at(&self, diameter: T) -> T {
        self.a * diameter.powf(self.b) * (-self.c * diameter).exp()
    }
}

/// In m/s, for air of this density with `q` kg of rain in each kg.
#[function]
fn terminal_velocity<T: Real>(params: &Microphysics<T>, density: T, q: T) -> T {
    if q <= T::ZERO {
        return T::ZERO;
    }
    let volume = density * q / (params.rain.number * params.water_density);
    let millimetres = T::from_f64(1e3) * (T::from_f64(6.0) * volume / T::PI).cbrt();
    let mut speed = T::ZERO;
    for k in 0..params.rain.terms.len() {
        speed += params.rain.terms[k].at(millimetres);
    }
    if params.rain.thin_air_is_faster { speed * (T::from_f64(1.2) / density).sqrt() } else { speed }
}

/// The numbers are made up, to give speeds of a plausible size.
fn model<T: Real>() -> Model<T> {
    let term = |numbers: [f64; 3]| {
        let [a, b, c] = numbers.map(T::from_f64);
        Term { a, b, c }
    };
    let terms = [term([4.6, 1.0, 0.2]), term([0.3, 0.5, 0.05])];
    let rain = Rain { terms, number: T::from_f64(2e3), thin_air_is_faster: true };
    Model {
        name: "warm rain".to_owned(),
        microphysics: Microphysics { rain, water_density: T::from_f64(1e3) },
    }
}

fn run<T: Real>(device: &Device, tolerance: f64) -> Result<(), Error> {
    let (model, columns, levels) = (model::<T>(), 4096, 64);
    let field = |value: fn(f64, f64) -> f64| -> Vec<T> {
        let at = |cell: usize| {
            value((cell / levels) as f64 / columns as f64, (cell % levels) as f64 / levels as f64)
        };
        (0..columns * levels).map(|cell| T::from_f64(at(cell))).collect()
    };
    let host_density = field(|_, height| 1.2 * (-height).exp());
    let host_q = field(|x, height| 2e-3 * (9.0 * x).sin() * (0.8 - height));

    let density = device.upload_shaped(&host_density, [columns, levels])?;
    let q = device.upload_shaped(&host_q, [columns, levels])?;
    let mut w = device.zeros::<T, 2>([columns, levels])?;
    broadcast!(device = device, w = terminal_velocity(&model.microphysics, density, q))?;
    let mut fastest = T::ZERO;
    batch!(
        device = device,
        for i in 0..columns {
            for k in 0..levels {
                fastest = fastest.max(w[[i, k]]);
            }
        }
    )?;

    let expected = broadcast!(terminal_velocity(&model.microphysics, host_density, host_q));
    let errors =
        w.download()?.into_iter().zip(expected).map(|(got, expected)| (got - expected).abs() / fastest);
    let worst = errors.map(T::to_f64).max_by(f64::total_cmp).unwrap_or(0.0);
    let precision = std::any::type_name::<T>();
    println!("{} in {precision}: at most {fastest:.3} m/s, within {worst:.0e} of the CPU", model.name);
    assert!(worst <= tolerance, "the device and the CPU disagree");
    Ok(())
}

fn main() -> Result<(), Error> {
    let device = Device::new().unwrap_or_else(|error| {
        eprintln!("{error}");
        Device::cpu()
    });
    println!("on {}", device.name());
    run::<f32>(&device, 1e-4)?;
    if device.supports_f64() {
        run::<f64>(&device, 1e-12)?;
    }
    if std::env::args().any(|arg| arg == "--source") {
        for kernel in device.kernels() {
            println!("\n// {}\n{}\n{}", kernel.location(), kernel.wgsl(), kernel.cuda());
        }
    }
    Ok(())
}
