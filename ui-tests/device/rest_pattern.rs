use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, table: [f32; 3]) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        let [.., last] = table;
        y[i] = last;
    })
}

fn main() {}
