use batch::batch;

struct Job(u64);

fn record_that_cannot_be_cloned(log: &mut Vec<u64>) {
    batch!(ordered(log), for i in 0..8 {
        let job = Job(i);
        for k in 0..4 { log.push(job.0 + k); }
    });
}

fn main() {}
