use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..9_u128 {
        let _ = y[i as usize];
    })
}

fn main() {}
