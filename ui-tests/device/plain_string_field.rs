use batch::device::Plain;

#[derive(Clone, Copy, Plain)]
pub struct Rain {
    a: f32,
    name: &'static str,
}

fn main() {}
