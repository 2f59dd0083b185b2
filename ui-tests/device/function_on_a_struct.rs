use batch::device::function;

#[function]
pub struct Rain;

fn main() {}
