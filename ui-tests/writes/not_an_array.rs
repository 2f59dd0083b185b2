use batch::batch;

fn not_an_array(queue: &mut std::collections::VecDeque<f64>) {
    batch!(for i in 0..8 { queue[i] = 0.0; });
}

fn main() {}
