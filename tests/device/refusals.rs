//! What a GPU refuses once it has lowered a loop.

use batch::ErrorKind::{Limit, OutOfMemory, Unsupported};
use batch::batch;
use batch::device::{Device, Plain, Real, function};

use crate::mock::mock;
use crate::support::{Outcome, assert_fails};

#[test]
fn the_limits_of_a_device() -> Outcome {
    let (device, _) = mock();
    assert_fails(device.zeros::<f32, 1>([1 << 23]), Limit, "over the limit of 16777216 on the mock");
    assert_fails(device.zeros::<f32, 1>([1 << 22]), OutOfMemory, "full");
    let [a, b, c, d, mut y] = [(); 5].map(|()| device.zeros::<f32, 1>([4]).unwrap());
    let (first, second) = ([1.0; 50], [2.0; 50]);
    assert_fails(
        batch! { device = &device, for i in 0..4 { y[i] = a[i] + b[i] + c[i] + d[i]; } },
        Limit,
        "5 buffers",
    );
    assert_fails(
        batch! { device = &device, for i in 0..4 { y[i] = first[i] + second[i]; } },
        Limit,
        "upload the tables",
    );
    Ok(())
}

#[test]
fn f64_is_refused_only_where_it_would_reach_a_device_without_it() -> Outcome {
    #[derive(Clone, Copy, Plain)]
    struct Params {
        dt: f64,
    }
    let ((device, _), params) = (mock(), Params { dt: 0.1 });
    let mut y = device.zeros::<f32, 1>([4])?;
    assert_fails(device.upload(&[params]), Unsupported, "uses `f64`, which the mock does not have");
    assert_fails(
        batch! { device = &device, for i in 0..4 { y[i] = (params.dt * 2.0) as f32; } },
        Unsupported,
        "`f64`",
    );
    batch!(
        device = &device,
        for i in 0..4 {
            y[i] = (params.dt as f32).powf(f32::from_f64(1.0 / 3.0));
        }
    )?;
    assert!(!device.kernels()[0].wgsl().contains("f64"));
    Ok(())
}

#[test]
fn what_only_types_or_callees_reveal() -> Outcome {
    #[function]
    fn factorial(n: u32) -> u32 {
        if n == 0 { 1 } else { n * factorial(n - 1) }
    }
    let (device, _) = mock();
    let (mut y, mut first) = (device.zeros::<u32, 1>([4])?, usize::MAX);
    assert_fails(
        batch!(
            device = &device,
            for i in 0..4 {
                y[i] = factorial(3);
            }
        ),
        Unsupported,
        "recursive",
    );
    assert_fails(
        batch! { device = &device, for i in 0..4 { y[i] = ([i] < [1]) as u32; } },
        Unsupported,
        "primitives",
    );
    assert_fails(batch! { device = &device, for i in 0..4 { first &= i; } }, Unsupported, "`first`");
    let chosen = batch!(
        device = &device,
        for i in 0..4 {
            let (mut a, mut b) = (0, 0);
            *(if i > 1 { &mut a } else { &mut b }) = 1;
            y[i] = a - b;
        }
    );
    assert_fails(chosen, Unsupported, "`&mut`");
    {
        fn factorial(n: u32) -> u32 {
            n
        }
        assert_fails(
            batch! { device = &device, for i in 0..4 { y[i] = factorial(3); } },
            Unsupported,
            "not marked",
        );
    }
    Ok(())
}

#[test]
fn a_change_to_a_value_on_the_host_is_refused_not_lost() {
    let ((device, _), mut table) = (mock(), [0.0_f32; 4]);
    let changed = batch!(
        device = &device,
        for i in 0..4 {
            let cell = &mut table[i];
            *cell = 1.0;
        }
    );
    assert_fails(changed, Unsupported, "cannot change `table`");
}

#[test]
#[expect(deprecated)]
fn what_gets_a_warning_runs_on_the_cpu_only() -> Outcome {
    #[derive(Clone, Copy, Plain, PartialEq, PartialOrd)]
    enum Phase {
        Ice,
        Water,
    }
    #[derive(Clone, Copy, Plain)]
    struct Mass(f32);
    impl std::ops::Mul<Mass> for f32 {
        type Output = f32;
        fn mul(self, mass: Mass) -> f32 {
            self * mass.0
        }
    }
    let attempts = |device: &Device| -> Result<_, batch::Error> {
        let (mut y, mut small, mut large) = (device.upload(&[1.0_f32, 2.0])?, [0.0; 2], [0.0; 2000]);
        let (mass, phase) = (Mass(3.0), Phase::Ice);
        let outcomes = [
            batch! { device = device, for i in 0..2 { y[i] = y[i] * mass; } },
            batch! { device = device, for i in 0..2 { if phase < Phase::Water { y[i] += 1.0; } } },
            batch! { device = device, for i in 0..2 { small[i] = y[i]; } },
            batch! { device = device, for i in 0..2 { large[i] += y[i]; } },
        ];
        Ok((outcomes, small, large[1]))
    };
    let (outcomes, small, large) = attempts(&Device::cpu())?;
    assert_eq!((outcomes.map(|it| it.is_ok()), small, large), ([true; 4], [4.0, 7.0], 7.0));
    let reasons = ["Mass` is not marked", "Phase` is not marked", "assigns only to", "assigns only to"];
    for (outcome, reason) in attempts(&mock().0)?.0.into_iter().zip(reasons) {
        assert_fails(outcome, Unsupported, reason);
    }
    Ok(())
}

#[test]
fn a_field_is_not_mistaken_for_its_namesake_behind_a_deref() -> Outcome {
    #[derive(Clone, Copy, Plain)]
    struct Dry {
        heat: f32,
    }
    #[derive(Clone, Copy, Plain)]
    struct Moist {
        heat: f32,
        dry: Dry,
    }
    impl std::ops::Deref for Moist {
        type Target = Dry;
        fn deref(&self) -> &Dry {
            &self.dry
        }
    }
    #[function]
    fn heat(air: &Dry) -> f32 {
        air.heat
    }
    let ((device, _), air) = (mock(), Moist { heat: 1.0, dry: Dry { heat: 2.0 } });
    let mut y = device.zeros::<f32, 1>([1])?;
    assert_fails(
        batch!(
            device = &device,
            for i in 0..1 {
                y[i] = heat(&air);
            }
        ),
        Unsupported,
        "`Deref`",
    );
    Ok(())
}
