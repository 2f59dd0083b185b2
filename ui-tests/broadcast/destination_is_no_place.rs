use batch::broadcast;

fn main() {
    broadcast!(y.first() = x);
}
