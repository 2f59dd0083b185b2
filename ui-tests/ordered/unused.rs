use batch::batch;

fn unused(y: &mut [u64], _log: &mut Vec<u64>) {
    batch!(ordered(_log), for i in 0..8 { y[i] = 0; });
}

fn main() {}
