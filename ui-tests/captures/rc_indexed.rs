use batch::batch;

fn rc_indexed(y: &mut [f64], table: std::rc::Rc<Vec<f64>>) {
    batch!(for i in 0..8 { y[i] = table[i] + table.len() as f64; });
}

fn main() {}
