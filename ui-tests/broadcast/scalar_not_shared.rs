use batch::broadcast;

fn main() {
    let (x, mut y) = (vec![1.0f64; 4], vec![0.0f64; 4]);
    let gain = std::cell::Cell::new(2.0f64);
    broadcast!(y = gain.get() * x);
}
