//! Argmin and its kin.

use batch::ErrorKind::Conflict;
use batch::batch;

use crate::support::{assert_fails, on_each_device, quarters};

/// Runs one loop on the device and as a plain loop, and compares the variables.
macro_rules! assert_same_best {
    ($device:expr, $x:ident = $host:expr, [$($name:ident = $start:expr),*], $($code:tt)*) => {{
        let expected = {
            let ($x, $(mut $name),*) = (&$host, $($start),*);
            $($code)*
            ($($name,)*)
        };
        let ($x, $(mut $name),*) = ($device.upload(&$host)?, $($start),*);
        batch!(device = $device, $($code)*)?;
        assert_eq!(format!("{:?}", ($($name,)*)), format!("{expected:?}"));
    }};
}

#[test]
fn ties_go_to_the_iteration_that_the_plain_loop_picks() {
    let mut host = quarters(3000);
    (host[0], host[2999]) = (f32::NAN, f32::NAN);
    on_each_device(|device| {
        for start in [0.0, 13.0, 99.0, f32::NAN] {
            assert_same_best!(
                device,
                x = host,
                [top = start, at = usize::MAX, low = -start, last = 0, sum = 0],
                for i in (0..3000).rev() {
                    if x[i] > top {
                        top = x[i];
                        at = i;
                    }
                    if low >= x[i] {
                        last = i as i32;
                        low = x[i];
                    }
                    sum += i as u32;
                }
            );
        }
        Ok(())
    });
}

#[test]
fn a_nest_has_guards_and_tuples_for_companions() {
    let host = Vec::from_iter((0..1200_u64).map(|k| (k * 37 % 101) << 33));
    on_each_device(|device| {
        assert_same_best!(
            device,
            x = host,
            [least = u64::MAX, at = (0, 0)],
            for i in 0..30 {
                for j in (0..40).step_by(3) {
                    let value = x[i * 40 + j];
                    if j > 4 && value < least {
                        least = value;
                        at = (i, j);
                    }
                }
            }
        );
        Ok(())
    });
}

/// On a large grid each thread of a reduction takes several iterations.
#[test]
fn a_large_grid_keeps_ranks_claims_and_atomics() {
    on_each_device(|device| {
        // Only these two have few enough groups for that at this size.
        let n = if ["llvmpipe", "NVRTC"].iter().any(|name| device.name().contains(name)) {
            70_001_usize
        } else {
            701
        };
        let host = quarters(n);
        assert_same_best!(
            device,
            x = host,
            [top = 0.0, first = 0, low = 0.0, last = 0, sum = 0_u64, bits = 0_u8],
            for i in 0..n {
                if x[i] > top {
                    top = x[i];
                    first = i;
                }
                if x[i] <= low {
                    low = x[i];
                    last = i;
                }
                sum += (i as u64) << 20;
                bits ^= i as u8;
            }
        );
        let (mut y, mut bins, mut count) = (device.zeros::<u32, 1>([n])?, device.zeros::<u32, 1>([2])?, 0);
        batch! { device = device, scatter(y), accumulate(bins), for i in 0..n {
            y[i * 2 % n] += 1;
            bins[i % 2] += 1;
            count += 1_u32;
        } }?;
        assert_eq!((y.download()?, bins.download()?), (vec![1; n], vec![count / 2 + 1, count / 2]));
        let clash = batch! { device = device, scatter(y), for i in 0..n { y[if i == 256 { 0 } else { i }] = 1; count += 1; } };
        assert_fails(clash, Conflict, "`y`");
        Ok(())
    });
}
