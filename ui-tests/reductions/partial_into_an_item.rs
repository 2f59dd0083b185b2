use batch::batch;

fn main() {
    let (mut y, mut sum) = ([1; 9], 0);
    batch!(reduce(sum, 0, |a, b| a + b), for each in y.iter_mut() {
        sum += *each;
        *each = sum;
    });
}
