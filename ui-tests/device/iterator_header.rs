use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, rows: &[usize]) -> Result<(), batch::Error> {
    batch!(device = device, for i in rows {
        let _ = y[*i];
    })
}

fn main() {}
