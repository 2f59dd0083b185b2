//! What a launch asks of the driver.

use batch::device::{Array, Device};
use batch::{batch, broadcast};

use crate::mock::mock;
use crate::support::{Outcome, on_each_device};

#[test]
fn a_kernel_is_compiled_once_and_not_waited_for() -> Outcome {
    let (device, log) = mock();
    let (x, mut y) = (device.zeros::<f32, 1>([600])?, device.zeros::<f32, 1>([600])?);
    for (n, a) in [(600, 1.0), (200, 2.0)] {
        batch!(
            device = &device,
            for i in 1..n - 1 {
                y[i] = a * x[i - 1] + x[(i + 2) % n];
            }
        )?;
    }
    assert_eq!(log.take(), ["compile", "[3, 1, 1] of [256, 1, 1]", "[1, 1, 1] of [256, 1, 1]"]);
    Ok(())
}

#[test]
fn a_check_that_cannot_be_proved_is_waited_for() -> Outcome {
    let (device, log) = mock();
    let (k, mut y) = (device.zeros::<usize, 1>([8])?, device.zeros::<usize, 1>([8])?);
    batch!(
        device = &device,
        for i in 0..8 {
            y[i] = k[k[i]];
        }
    )?;
    assert_eq!(log.take(), ["compile", "[1, 1, 1] of [256, 1, 1]", "wait"]);
    Ok(())
}

#[test]
fn nests_and_broadcasts_are_grids_with_no_division() -> Outcome {
    let (device, log) = mock();
    let (x, mut y) = (device.zeros::<f32, 3>([5, 8, 128])?, device.zeros::<f32, 3>([5, 8, 128])?);
    batch!(
        device = &device,
        for i in 0..5 {
            for j in 0..x.shape()[1] {
                for k in 0..128 {
                    y[[i, j, k]] = x[[i, j, k]];
                }
            }
        }
    )?;
    batch!(
        device = &device,
        for (i, j, k) in batch::grid((0..5, 0..8, 0..128)) {
            y[[i, j, k]] = x[[i, j, k]];
        }
    )?;
    broadcast!(device = &device, y = x)?;
    assert_eq!(log.take(), ["compile", "[2, 2, 5] of [64, 4, 1]"].repeat(3));
    for kernel in device.kernels() {
        let cuda = kernel.cuda();
        let source = kernel.wgsl() + &cuda[cuda.find("iteration(").unwrap()..];
        assert!(!source.contains(['/', '%']) && !source.contains("fail("), "{source}");
    }
    Ok(())
}

#[test]
fn sizes_known_at_compile_time_are_constants() -> Outcome {
    const ROWS: usize = 123;
    const COLUMNS: usize = 457;
    let (device, _) = mock();
    let (mut y, rows, columns) = (device.zeros::<f32, 1>([ROWS * COLUMNS])?, ROWS, COLUMNS);
    batch!(
        device = &device,
        for i in 0..ROWS {
            for j in 0..COLUMNS {
                y[i * COLUMNS + j] = 1.0;
            }
        }
    )?;
    batch!(
        device = &device,
        for i in 0..rows {
            for j in 0..columns {
                y[i * columns + j] = 1.0;
            }
        }
    )?;
    let counts = |source: String| (source.matches("123u").count(), source.matches("457u").count());
    assert_eq!(
        device.kernels().iter().map(|kernel| counts(kernel.wgsl())).collect::<Vec<_>>(),
        [(1, 2), (0, 0)]
    );
    Ok(())
}

#[test]
fn a_marked_loop_takes_a_device() {
    #[batch::attr::batch]
    fn double(device: &Device, x: &Array<f32, 1>, y: &mut Array<f32, 1>) -> Outcome {
        #[batch(device = device, min_batch = 1)]
        for i in 0..y.len() {
            y[i] = x[i];
        }
        #[batch(device = device)]
        for i in 0..y.len() {
            y[i] += x[[i]];
        }
    }
    on_each_device(|device| {
        let mut y = device.zeros([2])?;
        double(device, &device.upload(&[1.0, 2.0])?, &mut y)?;
        assert_eq!(y.download()?, [2.0, 4.0]);
        Ok(())
    });
}

#[test]
fn an_array_may_be_dropped_on_a_thread_that_never_used_its_device() {
    crate::support::on_each_device(|device| {
        let array = device.upload(&[1.0_f32, 2.0][..])?;
        std::thread::spawn(move || drop(array)).join().unwrap();
        assert_eq!(device.upload(&[3.0_f32][..])?.download()?, [3.0]);
        Ok(())
    });
}
