use batch::batch;

fn rc_indexed(y: &mut [f64], table: std::rc::Rc<Vec<std::cell::Cell<f64>>>) {
    batch!(for i in 0..8 { y[i] = table[i].get() + table.len() as f64; });
}

fn main() {}
