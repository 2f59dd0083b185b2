use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, mut sum: f32) -> Result<(), batch::Error> {
    batch!(device = device, reduce(sum, 0.0, |a, b| a + b), for i in 0..y.len() {
        sum += y[i];
    })
}

fn main() {}
