use batch::batch;

struct Chain { level: Vec<usize> }

impl Chain {
    fn before(&self, i: usize) -> usize { self.level[i - 1] }
}

fn helper_reads_the_written_field(chain: &mut Chain) {
    batch!(for i in 1..40 { chain.level[i] += chain.before(i); });
}

fn main() {}
