use batch::batch;

macro_rules! demand { ($test:expr) => { if !$test { return Err(String::new()); } }; }

fn return_in_a_macro(x: &[f64]) -> Result<(), String> {
    batch!(for v in x { demand!(*v >= 0.0); });
    Ok(())
}

fn main() {}
