use batch::batch;

fn alternates(y: &mut [u64], draw: &mut impl FnMut() -> u64, slow: fn(u64) -> u64) {
    batch!(ordered(draw), for i in 0..8 {
        let first = draw();
        let value = slow(first);
        y[i] = value + draw();
    });
}

fn main() {}
