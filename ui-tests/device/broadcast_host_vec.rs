use batch::broadcast;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, x: Vec<f32>) -> Result<(), batch::Error> {
    broadcast!(device = device, y = x)
}

fn main() {}
