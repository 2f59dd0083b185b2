use batch::broadcast;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    broadcast!(device = device, 2.0 * y)
}

fn main() {}
