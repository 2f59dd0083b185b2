//! Launches from a marked loop, and arrays on other threads.

use batch::device::{Array, Device};

use crate::support::{Outcome, on_each_device};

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
