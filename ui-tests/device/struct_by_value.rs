use batch::batch;
use batch::device::{Array, Device};

#[derive(Clone, Copy)]
pub struct Mass(f32);

#[batch::device::function]
fn weight(mass: Mass) -> f32 {
    mass.0
}

pub fn run(device: &Device, y: &mut Array<f32, 1>, mass: Mass) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = weight(mass);
    })
}

fn main() {}
