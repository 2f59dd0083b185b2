use batch::batch;

fn main() {
    let (mut sums, mut sum) = (Vec::new(), 0);
    batch!(reduce(sum, 0, |a, b| a + b), for i in 0..9 {
        sum += i;
        let so_far = sum;
        sums.push(so_far);
    });
}
