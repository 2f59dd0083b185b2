use batch::batch;

macro_rules! ensure { ($test:expr) => { if !$test { return Err(String::new()); } }; }

fn return_in_a_macro(x: &[f64]) -> Result<(), String> {
    batch!(for v in x { ensure!(*v >= 0.0); });
    Ok(())
}

fn main() {}
