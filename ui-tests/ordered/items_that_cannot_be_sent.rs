use batch::batch;

fn items_that_cannot_be_sent(log: &mut Vec<u8>, nodes: Vec<std::rc::Rc<u8>>) {
    batch!(ordered(log), for node in nodes { log.push(*node); });
}

fn main() {}
