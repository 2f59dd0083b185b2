use batch::batch;

fn scratch_filled_by_a_method(x: &[usize], y: &mut [usize], window: &mut [usize]) {
    batch!(for i in 0..40 { window.copy_from_slice(&x[i..i + 3]); window.sort(); y[i] = window[1]; });
}

fn main() {}
