use batch::batch;

fn main() {
    let (x, mut best) = ([3, 1, 2], 0);
    batch!(for i in 0..3 {
        if x[i] - 1 * 3 > best * 3 {
            best = x[i] - 1;
        }
    });
}
