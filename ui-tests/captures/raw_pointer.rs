use batch::batch;

fn raw_pointer(pointer: *mut f64) {
    batch!(for i in 0..8 { unsafe { *pointer.add(i) = 0.0 }; });
}

fn main() {}
