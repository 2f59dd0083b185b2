#![deny(deprecated)]

use batch::batch;
use batch::device::{Array, Device};

pub fn run(device: &Device, y: &mut Array<f32, 1>, table: &mut [f32; 4]) -> Result<(), batch::Error> {
    batch!(device = device, for i in 0..y.len() {
        table[i] = y[i];
    })
}

fn main() {}
