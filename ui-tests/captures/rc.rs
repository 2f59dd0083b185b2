use batch::batch;

fn rc(y: &mut [f64], gain: std::rc::Rc<f64>) {
    batch!(for i in 0..8 { let held = gain.clone(); y[i] = *held * *gain; });
}

fn main() {}
