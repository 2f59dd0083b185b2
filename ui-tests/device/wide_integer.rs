use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, seed: u128) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = seed as f32;
    })
}

fn main() {}
