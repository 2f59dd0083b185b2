use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, to: &Array<usize, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[to[i]] = 1.0;
    })
}

fn main() {}
