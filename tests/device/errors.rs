use batch::ErrorKind::{Check, Conflict, Limit, OutOfMemory, Shape, Unsupported, WrongDevice};
use batch::batch;
use batch::device::{Device, Plain, Real, function};

use crate::mock::mock;
use crate::support::{Outcome, assert_fails, on_each_device, on_each_gpu};

#[test]
fn an_index_out_of_bounds_is_an_err_and_the_device_goes_on() {
    on_each_device(|device| {
        let (x, k) = (device.upload(&[1, 2, 3])?, device.upload(&[0_usize, 9, 1])?);
        let (mut y, grid, table) = (device.zeros::<i32, 1>([3])?, device.zeros::<i32, 2>([3, 2])?, [5, 6]);
        assert_fails(batch! { device = device, for i in 0..3 { y[i] = x[i + 1]; } }, Check, "index is 3");
        assert_fails(
            batch! { device = device, for i in 0..3 { y[i] = x[k[i]]; } },
            Check,
            "len is 3 but the index is 9",
        );
        assert_fails(batch! { device = device, for i in 0..3 { y[i] = grid[[0, i]]; } }, Check, "index is 2");
        assert_fails(batch! { device = device, for i in 0..3 { y[i] = table[i]; } }, Check, "index is 2");
        assert_fails(batch! { device = device, for i in 0..4 { y[i] = 1; } }, Check, "3");
        let search = batch!(
            device = device,
            for i in 0..3 {
                let mut j = i;
                while x[j] > 0 {
                    j += 1;
                }
                y[i] = j as i32;
            }
        );
        assert_fails(search, Check, "index is 3");
        batch!(
            device = device,
            for i in 0..3 {
                y[i] = x[i];
            }
        )?;
        assert_eq!(y.download()?, [1, 2, 3]);
        Ok(())
    });
}

#[test]
fn arithmetic_that_would_panic_is_an_err() {
    on_each_device(|device| {
        let (x, mut y) = (device.upload(&[0, -1])?, device.upload(&[1, i32::MIN])?);
        assert_fails(
            batch!(
                device = device,
                for i in 0..1 {
                    y[i] /= x[i];
                }
            ),
            Check,
            "divide by zero",
        );
        assert_fails(
            batch! { device = device, for i in 1..2 { y[i] /= x[i]; } },
            Check,
            "divide with overflow",
        );
        assert_fails(batch! { device = device, for i in 0..2 { y[i] = y[i].clamp(0, x[i]); } }, Check, "min");
        Ok(())
    });
}

#[test]
fn a_usize_never_wraps_at_32_bits() {
    on_each_gpu(|device| {
        let (mut y, big, huge, mut sum) =
            (device.zeros::<usize, 1>([3])?, 3_000_000_000, 1_usize << 32, 0_usize);
        assert_fails(batch! { device = device, for i in 0..3 { y[i] = i * big % 7; } }, Check, "32 bits");
        assert_fails(batch! { device = device, for i in 0..3 { y[i] = i + big + big; } }, Check, "32 bits");
        assert_fails(batch! { device = device, for i in 0..3 { y[i] = i << 31; } }, Check, "32 bits");
        assert_fails(
            batch! { device = device, for i in 0..3 { y[i] = (i as i32 - 1) as usize; } },
            Check,
            "32 bits",
        );
        assert_fails(
            batch! { device = device, for i in 0..3 { y[i] = (i as f32 * 3e9) as usize; } },
            Check,
            "32 bits",
        );
        let signed =
            batch! { device = device, for i in 0..3 { y[i] = (i as isize * -2_000_000_000).abs_diff(0); } };
        assert_fails(signed, Check, "32 bits");
        assert_fails(batch! { device = device, for _ in 0..3 { sum += big; } }, Check, "32 bits");
        assert_fails(
            batch! { device = device, for i in 0..3 { y[i] = huge; } },
            Limit,
            "`huge` holds 4294967296",
        );
        assert_fails(
            batch! { device = device, for i in 0..3 { y[i] = usize::MAX; } },
            Limit,
            "a constant holds",
        );
        assert_fails(batch! { device = device, for i in huge..huge + 1 { sum += i; } }, Limit, "32 bits");
        assert_fails(device.upload(&[huge]), Limit, "an uploaded element");
        assert_eq!(sum, 0);
        Ok(())
    });
}

#[test]
fn a_conflict_is_refused_before_the_launch() -> Outcome {
    let (device, log) = mock();
    let (mut y, mut grid, w) = (device.zeros::<i32, 1>([99])?, device.zeros::<i32, 2>([9, 9])?, 3);
    let words = "one element of `y`";
    assert_fails(batch! { device = &device, for i in w..9 { y[i] = y[i - w]; } }, Conflict, words);
    assert_fails(batch! { device = &device, for i in 0..9 { y[i] = y[4]; } }, Conflict, words);
    assert_fails(
        batch! { device = &device, for i in 0..9 { for j in 0..4 { y[i * w + j] = 1; } } },
        Conflict,
        words,
    );
    assert_fails(batch! { device = &device, for i in 0..9 { y[i * (w - 3)] = 1; } }, Conflict, words);
    let transpose =
        batch! { device = &device, for i in 0..9 { for j in 0..9 { grid[[i, j]] = grid[[j, i]]; } } };
    assert_fails(transpose, Conflict, "one element of `grid`");
    assert!(log.take().is_empty());
    Ok(())
}

#[test]
fn an_array_of_another_device() {
    on_each_device(|device| {
        let (x, mut y) = (mock().0.zeros::<i32, 1>([2])?, device.zeros::<i32, 1>([2])?);
        assert_fails(
            batch! { device = device, for i in 0..2 { y[i] = x[i]; } },
            WrongDevice,
            "`x` is on another device",
        );
        assert_fails(y.copy_from(&x), WrongDevice, "another device");
        Ok(())
    });
}

#[test]
fn sizes_that_do_not_fit() {
    on_each_device(|device| {
        assert_fails(device.zeros::<f32, 2>([usize::MAX / 2, 3]), Limit, "over the limit");
        assert_fails(device.upload_shaped(&[1, 2, 3], [2, 2]), Shape, "3 elements");
        assert_fails(device.upload(&[1, 2])?.download_into(&mut [0]), Shape, "1 elements");
        assert_fails(device.upload(&[1, 2])?.copy_from(&device.upload(&[1])?), Shape, "[1]");
        let kind = device.zeros::<[[f32; 64]; 64], 1>([4_000_000_000]).unwrap_err().kind();
        assert!(matches!(kind, Limit | OutOfMemory));
        Ok(())
    });
    assert_fails(Device::cpu().zeros::<f32, 1>([1 << 60]), OutOfMemory, "no memory");
}

#[test]
fn the_limits_of_a_device() -> Outcome {
    let (device, _) = mock();
    assert_fails(device.zeros::<f32, 1>([1 << 23]), Limit, "over the limit of 16777216 on the mock");
    assert_fails(device.zeros::<f32, 1>([1 << 22]), OutOfMemory, "full");
    let ([a, b, c, d, mut y], table) = ([(); 5].map(|()| device.zeros::<f32, 1>([4]).unwrap()), [1.0; 100]);
    assert_fails(
        batch! { device = &device, for i in 0..4 { y[i] = a[i] + b[i] + c[i] + d[i]; } },
        Limit,
        "5 buffers",
    );
    assert_fails(batch! { device = &device, for i in 0..4 { y[i] = table[i]; } }, Limit, "upload the tables");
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
        batch! { device = &device, for i in 0..4 { y[i] = ([i] == [1]) as u32; } },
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
fn a_loop_that_the_driver_cuts_short_is_an_err() {
    on_each_device(|device| {
        let (mut y, n) = (device.zeros::<u32, 1>([1])?, 100_000_u32);
        match batch! { device = device, for i in 0..1 { for k in 0..n { y[i] = y[i] / 2 + k; } } } {
            Ok(()) => assert_eq!(y.download()?, [(0..n).fold(0, |y, k| y / 2 + k)]),
            error => assert_fails(error, Limit, "llvmpipe"),
        }
        Ok(())
    });
}

#[test]
#[should_panic(expected = "download it")]
fn the_host_cannot_index_an_array_on_a_gpu() {
    let _ = mock().0.zeros::<f32, 1>([1]).unwrap()[0];
}

#[test]
#[cfg(all(target_os = "linux", feature = "gpu"))]
fn no_driver() {
    const HIDDEN: [(&str, &str); 3] =
        [("VK_ICD_FILENAMES", "none"), ("VK_DRIVER_FILES", "none"), ("CUDA_VISIBLE_DEVICES", "")];
    if std::env::var(HIDDEN[0].0).as_deref() == Ok(HIDDEN[0].1) {
        assert_fails(Device::new(), batch::ErrorKind::NoDevice, "install a driver");
        return assert_eq!(Device::all(), [Device::cpu()]);
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.args(["--exact", "errors::no_driver"]).envs(HIDDEN).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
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

#[test]
fn a_conflict_has_one_kind_on_every_device() {
    on_each_device(|device| {
        let (mut y, w) = (device.zeros::<i32, 1>([99])?, 3);
        let overlapping = batch!(
            device = device,
            for i in 0..9 {
                for j in 0..4 {
                    y[i * w + j] = 1;
                }
            }
        );
        assert_fails(overlapping, Conflict, "`y`");
        Ok(())
    });
}
