use batch::broadcast;

fn main() {
    broadcast!(y = if x > 0.0 { count += 1; x } else { 0.0 });
}
