//! What a launch asks of the driver.

use batch::halo::{Domain, InProcess, Layout, Transport};
use batch::{Error, batch, broadcast};

use crate::halos::shift;
use crate::mock::{Log, mock};
use crate::support::{Outcome, assert_fails};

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

/// Logs each message that is sent.
struct Logged(InProcess, Log);

impl Transport for Logged {
    fn rank(&self) -> usize {
        self.0.rank()
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn send(&mut self, to: usize, message: &[u8]) -> Outcome {
        self.1.push("send").and_then(|()| self.0.send(to, message))
    }

    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        self.0.receive(from, message)
    }

    fn progress(&mut self) -> Result<bool, Error> {
        self.0.progress()
    }
}

#[test]
fn the_interior_is_queued_after_the_send_and_never_waited_for() -> Outcome {
    let steps = InProcess::run(2, |transport| {
        let (device, log) = mock();
        let mut domain = Domain::new(Logged(transport, log.clone()), Layout::local([2000]))?;
        let (mut next, u) = (device.zeros([2000])?, device.zeros([2000])?);
        shift(&device, &mut domain, &mut next, &u)?;
        log.take();
        shift(&device, &mut domain, &mut next, &u)?;
        let (one_cell, interior) = ("[1, 1, 1] of [256, 1, 1]", "[8, 1, 1] of [256, 1, 1]");
        let [boundary, pack, unpack] = [one_cell; 3];
        assert_eq!(log.take(), [boundary, pack, "wait", "send", interior, "write", unpack]);
        Ok(())
    });
    steps.into_iter().collect()
}

#[test]
fn a_warm_launch_allocates_nothing_and_a_large_sum_has_few_groups() -> Outcome {
    let (device, log) = mock();
    let (k, mut sum) = (device.zeros::<usize, 1>([8])?, 0.0_f32);
    let allocations = [(); 2].map(|()| {
        batch! { device = &device, for i in 0..1 << 28 { sum += k[k[i % 8]] as f32; } }.unwrap();
        log.allocations()
    });
    assert_eq!(allocations, [3, 3]);
    assert_eq!(log.take()[..2], ["compile", "[4096, 1, 1] of [256, 1, 1]"]);
    Ok(())
}

#[test]
fn reductions_must_fit_the_memory_of_a_group() {
    let ((device, _), [mut a, mut b, mut c, mut d, mut e]) = (mock(), [0; 5]);
    let five = batch! { device = &device, for i in 0..9 { a += i; b += i; c += i; d += i; e += i; } };
    assert_fails(five, batch::ErrorKind::Limit, "takes 4096, but the loop needs 5120 bytes in a group");
}
