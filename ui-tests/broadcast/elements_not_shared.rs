use batch::broadcast;

fn main() {
    let (x, mut y) = (vec![std::cell::Cell::new(1.0f64); 4], vec![0.0f64; 4]);
    broadcast!(y = x.get());
}
