use batch::batch;

fn chunks_that_cannot_be_shared(cells: &[std::cell::Cell<u8>]) {
    batch!(for pair in cells.chunks(2) { pair[0].set(0); });
}

fn main() {}
