use batch::batch;
use batch::device::{Array, Device, function};

#[function]
fn sign(x: f32) -> f32 {
    match x > 0.0 {
        true => 1.0,
        false => -1.0,
    }
}

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = sign(y[i]);
    })
}

fn main() {}
