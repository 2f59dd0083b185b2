use batch::batch;

fn one_element_for_all(y: &mut [f64], work: &mut [f64]) {
    batch!(for i in 0..8 { for j in 0..4 { work[j] = y[i]; } y[i] = work[0]; });
}

fn main() {}
