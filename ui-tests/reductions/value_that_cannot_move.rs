use batch::batch;

fn value_that_cannot_move(names: &mut Vec<std::rc::Rc<u32>>) {
    batch!(for i in 0..8 { names.push(i.into()); });
}

fn main() {}
