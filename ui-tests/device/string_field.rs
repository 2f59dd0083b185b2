use batch::batch;
use batch::device::{Array, Device};

pub struct Rain {
    a: f32,
    name: String,
}

pub struct Params {
    rain: Rain,
}

pub fn run(device: &Device, y: &mut Array<f32, 1>, params: &Params) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = params.rain.a * params.rain.name.len() as f32;
    })
}

fn main() {}
