//! Every point against every other, or against every centre.

use crate::data::values;
use crate::report::Nests;
use crate::twin::twin;

pub fn time(table: &mut Nests) {
    twin!(table, "n-body", "{n}", for n in [32, 800],
    (acceleration: &mut [[f64; 3]] = vec![[0.0; 3]; n], x: &[f64] = &values(n), y: &[f64] = &values(2 * n)[n..],
        z: &[f64] = &values(3 * n)[2 * n..], mass: &[f64] = &values(4 * n)[3 * n..], n: usize = n) {
        batch!(for i in 0..n {
            let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
            for j in 0..n {
                let (dx, dy, dz) = (x[j] - x[i], y[j] - y[i], z[j] - z[i]);
                let squared = dx * dx + dy * dy + dz * dz + 1e-3;
                let pull = mass[j] / (squared * squared.sqrt());
                ax += pull * dx;
                ay += pull * dy;
                az += pull * dz;
            }
            acceleration[i] = [ax, ay, az];
        });
    });

    twin!(table, "kernel density", "{n}", for n in [32, 500],
    (density: &mut [f64] = vec![0.0; n], x: &[f64] = &values(n), n: usize = n) {
        batch!(for i in 0..n {
            let mut sum = 0.0;
            for j in 0..n {
                sum += (-8.0 * (x[i] - x[j]) * (x[i] - x[j])).exp();
            }
            density[i] = sum;
        });
    });

    twin!(table, "k-means", "{n}x{d}, k={k}", for (n, d, k) in [(128, 4, 4), (20_000, 8, 16)],
    (labels: &mut [usize] = vec![0; n], points: &[f64] = &values(n * d), centres: &[f64] = &values(k * d),
        n: usize = n, d: usize = d, k: usize = k) {
        batch!(for i in 0..n {
            let (mut least, mut nearest) = (f64::INFINITY, 0);
            for c in 0..k {
                let mut distance = 0.0;
                for axis in 0..d {
                    let step = points[i * d + axis] - centres[c * d + axis];
                    distance += step * step;
                }
                if distance < least {
                    least = distance;
                    nearest = c;
                }
            }
            labels[i] = nearest;
        });
    });
}
