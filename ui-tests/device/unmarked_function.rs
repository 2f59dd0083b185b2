use batch::batch;
use batch::device::{Array, Device};

fn half(x: f32) -> f32 {
    x / 2.0
}

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = half(y[i]);
    })
}

fn main() {}
