use batch::batch;

trait Tail: Sized {
    fn take(self, last: usize) -> Self;
}

impl Tail for Vec<u8> {
    fn take(mut self, last: usize) -> Self { self.split_off(self.len() - last) }
}

fn own_adaptor(bytes: Vec<u8>, mut parity: u8) -> u8 {
    batch!(for byte in bytes.take(4) { parity ^= byte; });
    parity
}

fn main() {}
