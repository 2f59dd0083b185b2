use batch::batch;
use batch::device::{Array, Device, function};

#[function]
fn sign(x: f32) -> f32 {
    assert!(x != 0.0);
    x.signum()
}

pub fn run(device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = sign(y[i]);
    })
}

fn main() {}
