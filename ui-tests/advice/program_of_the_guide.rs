use batch::batch;

/// The weighted mean and variance of the readings near each time.
fn smooth(time: &[f64], reading: &[f64], width: f64) -> Vec<(f64, f64)> {
    let n = time.len();
    let mut result = vec![(0.0, 0.0); n];
    let mut weight = vec![0.0; n];
    batch!(for i in 0..n {
        let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for j in 0..n {
            let distance = (time[j] - time[i]) / width;
            weight[j] = (-distance * distance).exp();
            total += weight[j];
            sum += weight[j] * reading[j];
        }
        let mean = sum / total;
        for j in 0..n {
            squares += weight[j] * (reading[j] - mean).powi(2);
        }
        result[i] = (mean, squares / total);
    });
    result
}

fn main() {}
