use batch::broadcast;

fn main() {
    broadcast!();
}
