use batch::batch;

fn moved(y: &mut [String], name: String) {
    batch!(for i in 0..8 { y[i] = name; });
}

fn main() {}
