use batch::batch;

fn state_that_cannot_move(shares: &mut [std::rc::Rc<u8>]) {
    batch!(state(share = shares), for i in 0..8 { *share = i.into(); });
}

fn main() {}
