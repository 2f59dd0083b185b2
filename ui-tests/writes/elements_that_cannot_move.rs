use batch::batch;

fn elements_that_cannot_move(y: &mut [std::rc::Rc<usize>]) {
    batch!(for i in 0..8 { y[i] = i.into(); });
}

fn main() {}
