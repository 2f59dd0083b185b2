use batch::device::function;

fn half(x: f32) -> f32 {
    x / 2.0
}

#[function]
pub fn quarter(x: f32) -> f32 {
    half(x) / 2.0
}

fn main() {}
