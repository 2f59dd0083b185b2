//! `accumulate`: updates at any index, through private copies.

use test_support::{floats, keys, matrix, same};

#[test]
fn a_histogram_keeps_its_earlier_counts() {
    same!({
        let (pixels, mut histogram) = (keys(500, 256), [3u32; 256]);
        batch!(
            accumulate(histogram),
            for &level in &pixels {
                histogram[level] += 1;
            }
        );
        histogram
    });
}

#[test]
fn a_histogram_for_each_channel() {
    same!({
        let (rgb, mut histograms) = (keys(300, 16), vec![[0u64; 16]; 3]);
        batch!(
            accumulate(histograms),
            for pixel in rgb.chunks_exact(3) {
                for c in 0..3 {
                    histograms[c][pixel[c]] += 1;
                }
            }
        );
        histograms
    });
}

#[test]
fn a_bin_from_the_arrays_own_length() {
    same!({
        fn count(x: &[f64], bins: &mut [usize]) {
            batch!(
                accumulate(bins),
                for v in x {
                    let bin = ((v + 11.0) / 22.0 * bins.len() as f64) as usize;
                    bins[bin.min(bins.len() - 1)] += 1;
                }
            );
        }
        let mut bins = [0; 7];
        count(&floats(200), &mut bins);
        bins
    });
}

#[test]
fn forces_on_both_of_a_pair() {
    same!({
        let (n, x, mut force, mut energy) = (20, floats(20), vec![[0.0; 2]; 20], 0.0);
        batch!(
            accumulate(force),
            for i in 0..n {
                for j in i + 1..n {
                    for d in 0..2 {
                        let pull = x[i] - x[j] + d as f64;
                        force[i][d] += pull;
                        force[j][d] -= pull;
                        energy += pull * pull;
                    }
                }
            }
        );
        (force, energy)
    });
}

#[test]
fn a_transposed_product() {
    same!({
        let (a, x, mut y) = (matrix(20, 6), floats(20), floats(6));
        batch!(
            accumulate(y),
            for i in 0..20 {
                for j in 0..6 {
                    y[j] = y[j] + a[i][j] * x[i] - 1.0;
                }
            }
        );
        y
    });
}

#[test]
fn sums_and_counts_beside_an_owned_write() {
    same!({
        let (points, mut label) = (matrix(60, 2), [0; 60]);
        let (mut sums, mut counts) = (vec![vec![0.0; 2]; 4], [0; 4]);
        batch!(
            accumulate(sums, counts),
            for i in 0..60 {
                label[i] = points[i][0].abs() as usize % 4;
                counts[label[i]] += 1;
                for d in 0..2 {
                    sums[label[i]][d] += points[i][d];
                }
            }
        );
        (label, sums, counts)
    });
}

#[test]
fn each_operation() {
    same!({
        let (key, x) = (keys(60, 7), floats(60));
        let (mut top, mut low, mut product) = ([-5.0f64; 7], [99; 7], [1.0; 7]);
        let (mut any, mut all, mut parity) = ([0u64; 7], [u64::MAX; 7], [0; 7]);
        batch!(
            accumulate(top, low, product, any, all, parity),
            for i in 0..60 {
                let k = key[i];
                top[k] = top[k].max(x[i]);
                low[k] = std::cmp::min(low[k], i);
                product[k] *= if x[i] < 0.0 { -0.5 } else { 2.0 };
                any[k] |= 1 << i;
                all[k] &= !(1 << i);
                parity[k] ^= i;
            }
        );
        (top, low, product, any, all, parity)
    });
}

#[test]
fn members_of_a_struct() {
    same!({
        #[derive(Clone, Copy, Debug, Default)]
        struct Bin {
            count: u32,
            total: f64,
            peak: f64,
        }
        let (key, x, mut bins) = (keys(60, 5), floats(60), [Bin::default(); 5]);
        batch!(
            accumulate(bins),
            for i in 0..60 {
                let k = key[i];
                bins[k].count += 1;
                bins[k].total += x[i];
                bins[k].peak = bins[k].peak.max(x[i]);
            }
        );
        bins
    });
}

#[test]
fn fixed_indices() {
    same!({
        let (x, mut moments) = (floats(60), [0.0; 3]);
        batch!(
            accumulate(moments),
            for v in &x {
                moments[0] += 1.0;
                moments[1] += v;
                moments[2] += v * v;
            }
        );
        moments
    });
}

#[test]
fn elements_of_a_users_number_type() {
    same!({
        let (key, mut spent) = (keys(60, 5), [std::time::Duration::ZERO; 5]);
        batch!(
            accumulate(spent),
            for i in 0..60 {
                spent[key[i]] += std::time::Duration::from_millis(i as u64);
            }
        );
        spent
    });
}

#[test]
fn deposits_on_neighbours() {
    same!({
        let (x, mut density) = (floats(30), floats(31));
        batch!(
            accumulate(density),
            for i in 0..30 {
                density[i] += 0.25 * x[i];
                density[i + 1] += 0.75 * x[i];
            }
        );
        density
    });
}
