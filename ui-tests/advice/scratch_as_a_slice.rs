use batch::batch;

fn fill(out: &mut [usize], at: usize) { out.fill(at); }

fn scratch_as_a_slice(y: &mut [usize], mut corner: [usize; 4]) {
    batch!(for i in 0..40 { fill(&mut corner[..], i); y[i] = corner[0] * corner[3]; });
}

fn main() {}
