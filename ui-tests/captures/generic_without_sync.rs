use batch::batch;

fn generic_without_sync<T: Copy + Send>(y: &mut [T], value: T) {
    batch!(for i in 0..8 { y[i] = value; });
}

fn main() {}
