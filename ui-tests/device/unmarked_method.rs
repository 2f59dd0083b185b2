use batch::batch;
use batch::device::{Array, Device, Plain};

#[derive(Clone, Copy, Plain)]
pub struct Rain(f32);

impl Rain {
    fn speed(&self) -> f32 {
        self.0
    }
}

pub fn run(device: &Device, y: &mut Array<f32, 1>, rain: Rain) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        y[i] = rain.speed();
    })
}

fn main() {}
