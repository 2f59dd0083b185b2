use batch::batch;

fn closure_over_an_rc(y: &mut [f64], gain: std::rc::Rc<f64>) {
    let get = || *gain;
    batch!(for i in 0..8 { y[i] = get(); });
}

fn main() {}
