use batch::batch;
use batch::device::{Array, Device};

#[batch::device::function]
fn first(_: &Vec<f32>) -> f32 {
    0.0
}

pub fn run(device: &Device, y: &mut Array<f32, 1>, x: Vec<f32>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = first(&x);
    })
}

fn main() {}
