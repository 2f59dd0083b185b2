use batch::device::{Array, Device};

#[batch::attr::batch]
pub fn run(device: &Device, y: &mut Array<f32, 1>, a: f32) -> Result<(), batch::Error> {
    let first = || a;
    let a = 2.0;
    #[batch(device = device)]
    for i in 0..y.len() {
        y[i] = first() * a;
    }
}

fn main() {}
