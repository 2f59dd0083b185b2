use batch::broadcast;

fn main() {
    broadcast!(scatter(y), y = x);
}
