use batch::batch;

struct Solver {
    log: std::cell::RefCell<Vec<u32>>,
}

fn ref_cell(solver: &Solver) {
    batch!(for i in 0..8 { solver.log.borrow_mut().push(i); });
}

fn main() {}
