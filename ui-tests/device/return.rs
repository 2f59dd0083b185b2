use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        if y[i] > 0.0 { return Ok(()); }
    })
}

fn main() {}
