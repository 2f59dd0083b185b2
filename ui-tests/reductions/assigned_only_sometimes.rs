use batch::batch;

fn assigned_only_sometimes(x: &[f64], y: &mut [f64], mut latest: f64) -> f64 {
    batch!(for i in 0..8 { if x[i] > 0.0 { latest = x[i]; } y[i] = latest; });
    latest
}

fn main() {}
