use batch::batch;

fn main() {
    let (mut x, mut best) = ([3, 1, 2], 0);
    batch!(for i in 0..3 {
        let old = x[i];
        x[i] = 9 - old;
        if old > best {
            best = x[i];
        }
    });
}
