use batch::batch;

fn main() {
    batch!();
}
