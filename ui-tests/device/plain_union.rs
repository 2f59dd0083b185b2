use batch::device::Plain;

#[derive(Clone, Copy, Plain)]
pub union Word {
    float: f32,
    bits: u32,
}

fn main() {}
