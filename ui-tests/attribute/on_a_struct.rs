#[batch::attr::batch]
struct Grid(Vec<f64>);

fn main() {}
