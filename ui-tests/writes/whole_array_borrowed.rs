use batch::batch;

fn whole_array_borrowed(mut y: Vec<f64>, update: fn(&mut [f64], usize)) {
    batch!(for i in 0..8 { update(&mut y, i); });
}

fn main() {}
