//! Rain in a column of air: a phase partition that is built inside the expression, and a terminal velocity from
//! nested parameters, in `f32` and `f64`.

#![allow(non_snake_case, mixed_script_confusables)]

use batch::broadcast;
use num_traits::Float;

struct Thermodynamics<T> {
    freezing: T,
    /// Below this temperature all condensate is ice.
    nucleation: T,
    /// Saturation humidity at the freezing point, and how fast its logarithm rises with temperature.
    saturation: [T; 2],
}

struct Rain<T> {
    /// Metres a second, for one gram of rain in a kilogram of air of the reference density.
    speed: T,
    exponent: T,
}

struct Velocities<T> {
    rain: Rain<T>,
    reference_density: T,
}

struct Parameters<T> {
    thermodynamics: Thermodynamics<T>,
    velocities: Velocities<T>,
    /// Cloud water above this humidity turns into rain, over so many seconds.
    autoconversion: (T, u16),
}

#[derive(Clone, Copy)]
struct State<T> {
    temperature: T,
    humidity: T,
}

struct Partition<T> {
    liquid: T,
    ice: T,
}

fn real<T: Float>(value: f64) -> T {
    T::from(value).expect("the constants fit an f32")
}

impl<T: Float> Partition<T> {
    fn new(thermo: &Thermodynamics<T>, State { temperature, humidity }: State<T>) -> Self {
        let saturation =
            thermo.saturation[0] * (thermo.saturation[1] * (temperature - thermo.freezing)).exp();
        let condensate = (humidity - saturation).max(T::zero());
        let warmth = (temperature - thermo.nucleation) / (thermo.freezing - thermo.nucleation);
        let liquid = condensate * warmth.max(T::zero()).min(T::one());
        Self { liquid, ice: condensate - liquid }
    }
}

fn rain_rate<T: Float>(&(threshold, seconds): &(T, u16), partition: Partition<T>) -> T {
    (partition.liquid - threshold).max(T::zero()) / real(seconds.into())
}

fn terminal_velocity<T: Float>(rain: &Rain<T>, reference_density: T, ρ: T, q: T) -> T {
    rain.speed * (q * real(1000.0)).powf(rain.exponent) * (reference_density / ρ).sqrt()
}

struct Column<T> {
    ρ: Vec<T>,
    ρq_rain: Vec<T>,
    states: Vec<State<T>>,
}

/// Ten minutes of rain forming. Returns the fastest fall and the mean density of ice.
fn rain<T: Float + Send + Sync>(cells: usize) -> (T, T) {
    let params = Parameters::<T> {
        thermodynamics: Thermodynamics {
            freezing: real(273.15),
            nucleation: real(233.0),
            saturation: [0.0038, 0.07].map(real),
        },
        velocities: Velocities {
            rain: Rain { speed: real(5.0), exponent: real(0.125) },
            reference_density: real(1.2),
        },
        autoconversion: (real(5e-4), 1000),
    };
    let kilometres: Vec<f64> = (0..cells).map(|cell| 10.0 * cell as f64 / cells as f64).collect();
    let mut Y = Column {
        ρ: broadcast!(real::<T>(1.2 * (-kilometres / 8.0).exp())),
        ρq_rain: vec![T::zero(); cells],
        states: broadcast!(State {
            temperature: real(290.0 - 6.5 * kilometres),
            humidity: real(0.012 * (-kilometres / 4.0).exp())
        }),
    };

    let (thermo, dt) = (&params.thermodynamics, real::<T>(600.0));
    broadcast!(Y.ρq_rain = dt * Y.ρ * rain_rate(&params.autoconversion, Partition::new(thermo, Y.states)));
    let w = broadcast!(terminal_velocity(
        &params.velocities.rain,
        params.velocities.reference_density,
        Y.ρ,
        Y.ρq_rain / Y.ρ
    ));
    let (mut fastest, mut ice) = (T::zero(), T::zero());
    broadcast!(fastest = fastest.max(w));
    broadcast!(ice = ice + Y.ρ * Partition::new(thermo, Y.states).ice);

    for cell in 0..cells {
        let ρ = Y.ρ[cell];
        let ρq = dt * ρ * rain_rate(&params.autoconversion, Partition::new(thermo, Y.states[cell]));
        let plain =
            terminal_velocity(&params.velocities.rain, params.velocities.reference_density, ρ, ρq / ρ);
        assert!(w[cell] == plain, "cell {cell} differs from the plain loop");
    }
    (fastest, ice / real(cells as f64))
}

fn report(cells: usize) {
    let ((single, single_ice), (double, double_ice)) = (rain::<f32>(cells), rain::<f64>(cells));
    println!("{cells} cells, each equal to the plain loop's");
    println!("f32: rain falls at up to {single:.4} m/s, under {:.4} g/m³ of ice", 1000.0 * single_ice);
    println!("f64: rain falls at up to {double:.4} m/s, under {:.4} g/m³ of ice", 1000.0 * double_ice);
    assert!(double > 1.0 && (f64::from(single) - double).abs() < 1e-3, "the precisions disagree");
}

fn main() {
    report(1_000_000);
}

#[test]
fn both_precisions_agree_with_the_plain_loop() {
    report(2000);
}
