use batch::batch;

fn record_that_cannot_be_sent(log: &mut Vec<std::rc::Rc<u64>>) {
    batch!(ordered(log), for i in 0..8 {
        let shared = std::rc::Rc::new(i);
        log.push(shared);
    });
}

fn main() {}
