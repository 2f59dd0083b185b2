use batch::batch;

fn histogram_through_a_temporary(x: &[usize], shell: &mut [u32]) {
    let mut bin;
    batch!(for i in 0..40 { bin = x[i]; shell[bin] += 1; });
}

fn main() {}
