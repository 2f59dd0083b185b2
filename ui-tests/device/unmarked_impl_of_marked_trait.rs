use batch::device::function;

#[function]
pub trait Drag {
    fn force(&self) -> f32 {
        0.0
    }
}

impl Drag for f32 {
    fn force(&self) -> f32 {
        *self
    }
}

fn main() {}
