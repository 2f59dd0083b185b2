use batch::broadcast;

fn main() {
    broadcast!(_ = x);
}
