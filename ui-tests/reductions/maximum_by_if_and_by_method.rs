use batch::batch;

fn main() {
    let (x, mut most) = ([3.0, 1.0, 2.0], f64::NAN);
    batch!(for i in 0..3 {
        most = if x[i] > most { x[i] } else { most };
        most = most.max(x[i] - 1.0);
    });
}
