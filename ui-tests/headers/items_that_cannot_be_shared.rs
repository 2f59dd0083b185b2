use batch::batch;

fn items_that_cannot_be_shared(cells: &[std::cell::Cell<u8>]) {
    batch!(for cell in cells { cell.set(0); });
}

fn main() {}
