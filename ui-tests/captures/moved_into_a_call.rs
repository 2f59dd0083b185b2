use batch::batch;

fn store(_: String) {}

fn moved_into_a_call(name: String) {
    batch!(for _ in 0..8 { store(name); });
}

fn main() {}
