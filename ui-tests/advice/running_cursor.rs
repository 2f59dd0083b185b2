use batch::batch;

fn running_cursor(key: &[usize], cursor: &mut [usize], sorted: &mut [usize]) {
    batch!(for i in 0..40 { sorted[cursor[key[i]]] = i; cursor[key[i]] += 1; });
}

fn main() {}
