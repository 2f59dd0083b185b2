use batch::batch;

fn several_scratch_arrays(y: &mut [usize], lower: &mut [usize], diag: &mut [usize], upper: &mut [usize]) {
    batch!(for k in 0..40 {
        for i in 0..4 { lower[i] = k; diag[i] = i; upper[i] = 1; }
        y[k] = lower[1] + diag[2] + upper[3];
    });
}

fn main() {}
