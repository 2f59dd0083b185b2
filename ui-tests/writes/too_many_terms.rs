use batch::batch;

fn too_many_terms(y: &mut [f64], [a, b, c, d, e, f, g]: [usize; 7], k: &[usize]) {
    batch!(for i in 0..8 {
        for &[p, q, r, s, t, u, v] in k.as_chunks().0 {
            y[i + a * p + b * q + c * r + d * s + e * t + f * u + g * v] = 0.0;
        }
    });
}

fn main() {}
