use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        let _ = async || y[i];
    })
}

fn main() {}
