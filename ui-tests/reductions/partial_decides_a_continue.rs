use batch::batch;

fn main() {
    let (mut count, mut sum) = (0, 0);
    batch!(reduce(sum, 0, |a, b| a + b), for i in 0..9 {
        sum += i;
        if sum > 10 {
            continue;
        }
        count += 1;
    });
}
