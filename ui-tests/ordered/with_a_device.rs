use batch::batch;

fn with_a_device(log: &mut Vec<u64>, _gpu: &batch::device::Device) {
    batch!(ordered(log), device = _gpu, for i in 0..8 { log.push(i); });
}

fn main() {}
