//! Filters over signals and images, and a fractal.

use crate::data::{pixels, singles, values};
use crate::report::Nests;
use crate::twin::twin;

pub fn time(table: &mut Nests) {
    twin!(table, "correlation 1-D", "{n}, {taps} taps", for (n, taps) in [(256, 9), (50_000, 33)],
    (y: &mut [f64] = vec![0.0; n], x: &[f64] = &values(n + taps - 1), weights: &[f64] = &values(taps)) {
        batch!(for i in 0..y.len() {
            let mut sum = 0.0;
            for k in 0..weights.len() {
                sum += weights[k] * x[i + k];
            }
            y[i] = sum;
        });
    });

    twin!(table, "convolution 2-D", "{n}x{n}, {m}x{m}", for (n, m) in [(24, 3), (300, 5)],
    (out: &mut [f32] = vec![0.0; n * n], h: usize = n, w: usize = n, m: usize = m,
        image: &[f32] = &singles((h + m - 1) * (w + m - 1)), weights: &[f32] = &singles(m * m)) {
        let stride = w + m - 1;
        batch!(for i in 0..h {
            for j in 0..w {
                let mut sum = 0.0;
                for p in 0..m {
                    for q in 0..m {
                        sum += weights[p * m + q] * image[(i + p) * stride + j + q];
                    }
                }
                out[i * w + j] = sum;
            }
        });
    });

    twin!(table, "blur u8", "{h}x{w}", for (h, w) in [(48, 64), (600, 800)],
    (out: &mut [u8] = vec![0; h * w], image: &[u8] = &pixels(h * w), h: usize = h, w: usize = w) {
        batch!(for y in 1..h - 1 {
            for x in 1..w - 1 {
                let mut sum = 0u16;
                for dy in 0..3 {
                    for dx in 0..3 {
                        sum += u16::from(image[(y + dy - 1) * w + x + dx - 1]);
                    }
                }
                out[y * w + x] = (sum / 9) as u8;
            }
        });
    });

    twin!(table, "blur u8 with casts", "{h}x{w}", for (h, w) in [(48, 64), (600, 800)],
    (out: &mut [u8] = vec![0; h * w], image: &[u8] = &pixels(h * w), height: u32 = h as u32, width: u32 = w as u32) {
        batch!(for y in 1..height - 1 {
            for x in 1..width - 1 {
                let mut sum = 0u32;
                for dy in -1..=1 {
                    for dx in -1..=1 {
                        let (row, column) = ((y as i32 + dy) as u32, (x as i32 + dx) as u32);
                        sum += image[(row * width + column) as usize] as u32;
                    }
                }
                out[(y * width + x) as usize] = (sum / 9) as u8;
            }
        });
    });

    twin!(table, "escape time", "{n}x{n}", for n in [24, 200], (counts: &mut [u32] = vec![0; n * n], n: usize = n) {
        batch!(for row in 0..n {
            for column in 0..n {
                let (re, im) = (3.0 * (column as f64 + 0.5) / n as f64 - 2.0, 2.5 * (row as f64 + 0.5) / n as f64 - 1.25);
                let (mut x, mut y, mut count) = (0.0, 0.0, 0);
                while count < 64 && x * x + y * y <= 4.0 {
                    let next = x * x - y * y + re;
                    y = 2.0 * x * y + im;
                    x = next;
                    count += 1;
                }
                counts[row * n + column] = count;
            }
        });
    });
}
