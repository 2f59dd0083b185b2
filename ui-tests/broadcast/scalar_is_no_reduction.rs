use batch::broadcast;

fn main() {
    let (x, mut last) = (vec![1.0f64; 4], 0.0f64);
    broadcast!(last = 2.0 * x);
}
