use batch::device::Plain;

#[derive(Clone, Copy, Plain)]
pub enum Phase {
    Ice,
    Water,
}

fn main() {}
