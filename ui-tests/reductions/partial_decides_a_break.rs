use batch::batch;

fn main() {
    let mut sum = 0;
    batch!(reduce(sum, 0, |a, b| a + b), for i in 0..9 {
        sum += i;
        if sum > 10 {
            break;
        }
    });
}
