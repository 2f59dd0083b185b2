use batch::device::function;

pub struct Rain(f32);

impl Rain {
    #[function]
    pub fn speed(self: Box<Self>) -> f32 {
        self.0
    }
}

fn main() {}
