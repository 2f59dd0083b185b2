use batch::batch;

fn with_scatter(y: &mut [f64], to: &[usize]) -> Option<()> {
    batch!(scatter(y), for i in 0..8 { y[*to.get(i)?] = 0.0; });
    Some(())
}

fn main() {}
