#![deny(deprecated)]

use batch::batch;
use batch::device::{Array, Device};

#[derive(Clone, Copy, batch::device::Plain)]
pub struct Mass(f32);

impl std::ops::Mul<f32> for Mass {
    type Output = f32;

    fn mul(self, factor: f32) -> f32 {
        self.0 * factor
    }
}

pub fn run(device: &Device, y: &mut Array<f32, 1>, mass: Mass) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = mass * y[i];
    })
}

fn main() {}
