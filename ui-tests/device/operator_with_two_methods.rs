pub struct Mass(f32);

#[batch::device::function]
impl PartialEq for Mass {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn ne(&self, other: &Self) -> bool {
        self.0 != other.0
    }
}

fn main() {}
