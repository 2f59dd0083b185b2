use batch::broadcast;

fn main() {
    broadcast!(for i in 0..4 {});
}
