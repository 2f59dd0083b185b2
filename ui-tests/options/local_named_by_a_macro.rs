use batch::batch;

fn local_named_by_a_macro(y: &mut [usize], work: &mut [usize]) {
    macro_rules! first { () => { work[0] }; }
    batch!(local(work), for i in 0..8 { work[0] = i; y[i] = first!(); });
}

fn main() {}
