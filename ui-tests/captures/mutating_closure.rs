use batch::batch;

fn mutating_closure(y: &mut [u32], mut count: u32) {
    let mut next = || { count += 1; count };
    batch!(for i in 0..8 { y[i] = next(); });
}

fn main() {}
