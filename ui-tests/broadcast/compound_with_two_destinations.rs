use batch::broadcast;

fn main() {
    broadcast!((a, b) += both(x));
}
