use batch::device::{Array, Device};

pub struct Model {
    rate: f32,
}

impl Model {
    #[batch::attr::batch]
    pub fn run(mut self, device: &Device, y: &mut Array<f32, 1>) -> Result<(), batch::Error> {
        let first = move || self.rate;
        self.rate = 2.0;
        #[batch(device = device)]
        for i in 0..y.len() {
            y[i] = first() * self.rate;
        }
    }
}

fn main() {}
