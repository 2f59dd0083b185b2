use batch::batch;

fn neighbouring_row(u: &mut [f64], w: usize) {
    batch!(for i in 1..8 {
        for j in 0..w {
            let below = u[(i + 1) * w + j];
            u[i * w + j] = below;
        }
    });
}

fn main() {}
