use batch::broadcast;

fn main() {
    broadcast!(y.view_mut() = x);
}
