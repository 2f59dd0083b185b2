use batch::batch;

struct Watch(u32);

impl Watch {
    fn start(&mut self) { self.0 += 1; }
    fn stop(&mut self) { self.0 *= 2; }
}

fn two_methods_of_one_variable(y: &mut [u32], watch: &mut Watch) {
    batch!(for i in 0..40 { watch.start(); y[i] *= 2; watch.stop(); });
}

fn main() {}
