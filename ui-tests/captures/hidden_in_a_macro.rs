use batch::batch;

macro_rules! set { ($array:ident at $index:expr) => { $array[$index] = 0.0 }; }

fn hidden_in_a_macro(y: &mut [f64]) {
    batch!(for i in 0..8 { y[i] = 1.0; set!(y at i); });
}

fn main() {}
