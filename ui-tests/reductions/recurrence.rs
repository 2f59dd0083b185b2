use batch::batch;

fn recurrence(x: &[f64], mut level: f64) -> f64 {
    batch!(for v in x { level = 0.9 * level + v; });
    level
}

fn main() {}
