use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, pair: (Option<f32>, Option<f32>)) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        if let (Some(x), _) | (_, Some(x)) = pair { y[i] = x; }
    })
}

fn main() {}
