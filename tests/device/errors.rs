use batch::ErrorKind::{Check, Conflict, Limit, OutOfMemory, Shape, WrongDevice};
use batch::batch;
use batch::device::Device;

use crate::mock::mock;
use crate::support::{assert_fails, on_each_device, on_each_gpu};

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
