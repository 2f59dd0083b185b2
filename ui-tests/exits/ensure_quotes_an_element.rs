use batch::batch;

macro_rules! ensure { ($test:expr) => { if !$test { return Err(stringify!($test)); } }; }

fn ensure_quotes_an_element(y: &mut [f64]) -> Result<(), &'static str> {
    batch!(for i in 0..8 { y[i] -= 1.0; ensure!(y[i] > 0.0); });
    Ok(())
}

fn main() {}
