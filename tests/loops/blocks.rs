//! An iteration writes an evenly spaced block of a flat array.

use test_support::{floats, keys, same};

#[test]
fn rows_in_each_order_of_terms() {
    same!({
        let (h, w) = (13, 7);
        let [mut a, mut b, mut c] = [(); 3].map(|()| vec![0; h * w]);
        batch!(for i in 0..h {
            for j in 0..w {
                a[i * w + j] = i;
                b[j + w * i] = j;
                c[(i + 1) * w - 1 - j] = i + j;
            }
        });
        (a, b, c)
    });
}

#[test]
fn interior_of_a_hotspot_grid() {
    same!({
        let (rows, cols, temp) = (12, 9, floats(108));
        let mut next = temp.clone();
        batch!(for r in 1..rows - 1 {
            for c in 1..cols - 1 {
                let at = r * cols + c;
                next[at] += temp[at - cols] + temp[at + cols] + temp[at - 1] + temp[at + 1] - 4.0 * next[at];
            }
        });
        next
    });
}

#[test]
fn rows_with_their_edges() {
    same!({
        let (h, w, mut u) = (12, 8, floats(96));
        batch!(for i in 0..h {
            u[i * w] = u[i * w + w - 2];
            u[(i + 1) * w - 1] = u[i * w + 1];
        });
        u
    });
}

#[test]
fn ghost_cells_and_interior_in_one_pass() {
    same!({
        let (ny, nx, hs) = (10, 6, 2);
        let mut u = floats((ny + 2 * hs) * (nx + 2 * hs));
        batch!(for k in 0..ny {
            let row = (k + hs) * (nx + 2 * hs);
            for i in 0..nx {
                u[row + hs + i] += k as f64;
            }
            for g in 0..hs {
                u[row + g] = u[row + nx + g];
                u[row + nx + hs + g] = u[row + hs + g];
            }
        });
        u
    });
}

#[test]
fn a_recurrence_along_each_row() {
    same!({
        let (h, w, mut y) = (12, 9, floats(108));
        batch!(for i in 0..h {
            for j in 1..w {
                y[i * w + j] += y[i * w + j - 1];
            }
            for j in (0..w - 1).rev() {
                y[i * w + j] -= y[i * w + j + 1];
            }
        });
        y
    });
}

#[test]
fn planes_of_a_volume() {
    same!({
        let (n1, n2, n3) = (4, 5, 11);
        let mut u = floats(n1 * n2 * n3);
        batch!(for i3 in 1..n3 - 1 {
            for i2 in 1..n2 - 1 {
                for i1 in 1..n1 - 1 {
                    u[i1 + n1 * i2 + n1 * n2 * i3] += (i1 + 10 * i2 + 100 * i3) as f64;
                }
            }
        });
        batch!(for k in 0..n3 {
            for j in 0..n2 {
                for i in 0..n1 {
                    u[i + n1 * (j + n2 * k)] *= j as f64;
                }
            }
        });
        u
    });
}

#[test]
fn planes_whose_size_is_a_variable_of_its_own() {
    same!({
        let (nx, ny, nz) = (4, 5, 9);
        let (plane, mut u) = (nx * ny, floats(nx * ny * nz));
        batch!(for z in 0..nz {
            for y in 0..ny {
                for x in 0..nx {
                    u[z * plane + y * nx + x] += (x * y + z) as f64;
                }
            }
        });
        u
    });
}

#[test]
fn pixels_with_u32_coordinates() {
    same!({
        let (width, height) = (7u32, 11u32);
        let mut rgba = vec![0u8; (width * height * 4) as usize];
        batch!(for y in 0..height {
            for x in 0..width {
                let at = ((y * width + x) * 4) as usize;
                rgba[at] = x as u8;
                rgba[at + 1] = y as u8;
                rgba[at + 2..at + 4].copy_from_slice(&[9, 255]);
            }
        });
        rgba
    });
}

#[test]
fn pixels_with_a_pitch_and_channels() {
    same!({
        let (width, height, channels, pitch) = (5i32, 11i32, 3usize, 16usize);
        let mut bytes = vec![0; pitch * height as usize];
        batch!(for y in 0..height {
            for x in 0..width {
                for c in 0..channels {
                    bytes[y as usize * pitch + x as usize * channels + c] = x * y + c as i32;
                }
            }
        });
        bytes
    });
}

#[test]
fn an_image_flipped_upside_down() {
    same!({
        let (h, w, source) = (11, 6, keys(66, 256));
        let mut flipped = vec![0; h * w];
        batch!(for y in 0..h {
            for x in 0..w {
                flipped[(h - 1 - y) * w + x] = source[y * w + x];
            }
        });
        batch!(for y in (0..h).rev() {
            for x in (0..w).rev() {
                flipped[y * w + x] += y;
            }
        });
        flipped
    });
}

#[test]
fn an_image_pasted_into_another() {
    same!({
        let (left, top, w, canvas_width) = (3, 2, 4, 9);
        let (sprite, mut canvas) = (keys(40, 256), vec![0; 9 * 13]);
        batch!(for y in 0..10 {
            let start = (top + y) * canvas_width + left;
            canvas[start..start + w].copy_from_slice(&sprite[y * w..][..w]);
        });
        canvas
    });
}

#[test]
fn an_image_doubled_in_size() {
    same!({
        let (h, w, small) = (9, 4, keys(36, 256));
        let (mut a, mut b) = (vec![0; 4 * h * w], vec![0; 4 * h * w]);
        batch!(for y in 0..h {
            for x in 0..w {
                for dy in 0..2 {
                    for dx in 0..2 {
                        a[(2 * y + dy) * (2 * w) + 2 * x + dx] = small[y * w + x];
                    }
                }
                b[2 * y * 2 * w + 2 * x] = x;
                b[(2 * y + 1) * 2 * w + 2 * x + 1] = y;
            }
        });
        (a, b)
    });
}

#[test]
fn shifts_in_place_of_products() {
    same!({
        const LOG: usize = 3;
        let (bits, mut a, mut b, mut c) = (2, vec![0; 12 << LOG], vec![0; 48], vec![0; 48]);
        batch!(for i in 0..12 {
            for j in 0..4 {
                a[(i << LOG) + j] = i + j;
                b[(i << bits) + j] = i * j;
                c[i << 2 | j] = i ^ j;
            }
        });
        (a, b, c)
    });
}

#[test]
fn interleaved_components() {
    same!({
        let (n, mut xyz, mut corners) = (20, floats(60), vec![0; 160]);
        batch!(for i in 0..n {
            let (x, y) = (xyz[3 * i], xyz[3 * i + 1]);
            xyz[3 * i + 2] = x * y;
            xyz[i * 3] = y;
            for node in 0..8 {
                corners[8 * i + node] = i + node;
            }
        });
        (xyz, corners)
    });
}

#[test]
fn pairs_by_a_stepped_counter() {
    same!({
        let mut y = keys(41, 99);
        batch!(for i in (1..40).step_by(2) {
            if y[i] > y[i + 1] {
                (y[i], y[i + 1]) = (y[i + 1], y[i]);
            }
        });
        y
    });
}

#[test]
fn an_unrolled_loop() {
    same!({
        let (x, mut y) = (floats(40), floats(40));
        batch!(for i in (0..40).step_by(4) {
            y[i] += x[i];
            y[i + 1] += x[i];
            y[i + 2] += x[i];
            y[i + 3] += x[i];
        });
        y
    });
}

#[test]
fn butterflies_of_one_stage() {
    same!({
        let (n, mut y) = (64, floats(64));
        for half in [1, 2, 8] {
            batch!(for start in (0..n).step_by(2 * half) {
                for k in 0..half {
                    let (a, b) = (y[start + k], y[start + k + half]);
                    y[start + k] = a + b;
                    y[start + k + half] = a - b;
                }
            });
        }
        y
    });
}

#[test]
fn butterflies_within_one_block() {
    same!({
        let (half, mut y) = (20, floats(40));
        batch!(for k in 0..half {
            let t = y[k + half];
            y[k + half] = y[k] - t;
            y[k] += t;
        });
        y
    });
}

#[test]
fn a_reversal_in_place() {
    same!({
        let (n, mut y) = (41, keys(41, 99));
        batch!(for i in 0..n / 2 {
            (y[i], y[n - 1 - i]) = (y[n - 1 - i], y[i]);
        });
        y
    });
}

#[test]
fn row_slices_in_each_spelling() {
    same!({
        fn scale(row: &mut [f64], by: usize) {
            row.iter_mut().for_each(|v| *v *= by as f64);
        }
        let (h, w, mut y) = (12, 5, floats(60));
        batch!(for i in 0..h {
            scale(&mut y[i * w..i * w + w], i);
        });
        batch!(for i in 0..h {
            let row = &mut y[i * w..][..w];
            row[i % w] = 1.0;
        });
        batch!(for i in 0..h {
            let (from, to) = (i * w + 1, (i + 1) * w - 1);
            y[from..=to].rotate_left(1);
        });
        batch!(for i in 0..h {
            let row = w * i..w * (i + 1);
            for (j, v) in y[row].iter_mut().enumerate() {
                *v += j as f64;
            }
        });
        y
    });
}

#[test]
fn a_row_is_read_whole_and_then_written() {
    same!({
        let (h, w, mut y) = (12, 5, floats(60));
        batch!(for i in 0..h {
            let top = y[i * w..(i + 1) * w].iter().copied().fold(f64::MIN, f64::max);
            for j in 0..w {
                y[i * w + j] -= top;
            }
        });
        y
    });
}

#[test]
fn a_running_index() {
    same!({
        let (h, w, mut y) = (12, 5, vec![0; 120]);
        batch!(for i in 0..h {
            let mut at = 2 * i * w;
            for j in 0..w {
                y[at] = i;
                y[at + 1] = j;
                at += 2;
            }
        });
        batch!(for i in 0..h {
            let mut j = 0;
            while j < 2 * w {
                y[i * 2 * w + j] += 1;
                j += 3;
            }
        });
        y
    });
}

#[test]
fn an_inner_loop_over_items() {
    same!({
        let (rows, mut flat) = (test_support::matrix(12, 5), vec![0.0; 60]);
        batch!(for (i, row) in rows.iter().enumerate() {
            for (j, v) in row.iter().enumerate() {
                flat[i * 5 + j] = *v;
            }
        });
        batch!(for i in 0..12 {
            (0..5).for_each(|j| flat[i * 5 + j] += j as f64);
        });
        flat
    });
}

#[test]
fn a_column_chosen_by_data() {
    same!({
        let (classes, label, mut one_hot) = (6, keys(20, 6), vec![0; 120]);
        batch!(for i in 0..20 {
            one_hot[i * classes + label[i]] = 1;
        });
        one_hot
    });
}

#[test]
fn triangles_of_a_square() {
    same!({
        let (n, mut lower, mut upper) = (12, floats(144), floats(144));
        batch!(for i in 0..n {
            for j in 0..=i {
                lower[i * n + j] = 1.0;
            }
            for j in i + 1..n {
                upper[i * n + j] = 2.0;
            }
        });
        batch!(for i in 0..n {
            lower[i * n + i] += 5.0;
            upper[i * (n + 1)] += 5.0;
        });
        (lower, upper)
    });
}

#[test]
fn a_band() {
    same!({
        let (n, mut a) = (14usize, floats(196));
        batch!(for i in 0..n {
            for j in i.saturating_sub(2)..(i + 3).min(n) {
                a[i * n + j] = 0.5;
            }
        });
        a
    });
}

#[test]
fn tiles_with_a_short_last_one() {
    same!({
        let (n, tile, mut y) = (53usize, 8, vec![0; 53]);
        batch!(for t in 0..n.div_ceil(tile) {
            let (lo, hi) = (t * tile, usize::min((t + 1) * tile, n));
            for i in lo..hi {
                y[i] = t;
            }
        });
        batch!(for lo in (0..n).step_by(tile) {
            let hi = if lo + tile < n { lo + tile } else { n };
            y[lo..hi].reverse();
            y[lo] += 100;
        });
        y
    });
}

#[test]
fn a_blocked_matrix_product() {
    same!({
        let (n, block, a) = (14, 4, floats(196));
        let mut c = vec![0.0; n * n];
        batch!(for ii in (0..n).step_by(block) {
            for jj in (0..n).step_by(block) {
                for i in ii..n.min(ii + block) {
                    for j in jj..n.min(jj + block) {
                        for k in 0..n {
                            c[i * n + j] += a[i * n + k] * a[k * n + j];
                        }
                    }
                }
            }
        });
        c
    });
}

#[test]
fn square_tiles_by_number() {
    same!({
        let (across, side, mut y) = (3, 4, vec![0; 12 * 20]);
        batch!(for by in 0..5 {
            for bx in 0..across {
                for r in 0..side {
                    for c in 0..side {
                        y[(by * side + r) * across * side + bx * side + c] = 10 * by + bx;
                    }
                }
            }
        });
        y
    });
}

#[test]
fn a_width_held_in_a_field() {
    same!({
        struct Image {
            width: usize,
            pixels: Vec<usize>,
        }
        impl Image {
            fn shade(&mut self) {
                batch!(for y in 0..self.pixels.len() / self.width {
                    for x in 0..self.width {
                        self.pixels[y * self.width + x] += x * y;
                    }
                });
            }
        }
        let mut image = Image { width: 5, pixels: keys(60, 256) };
        image.shade();
        image.pixels
    });
}

#[test]
fn rows_of_no_width() {
    same!({
        let (w, mut y) = (std::hint::black_box(0), Vec::<u8>::new());
        batch!(for i in 0..12 {
            for j in 0..w {
                y[i * w + j] = 1;
            }
            y[i * w..(i + 1) * w].fill(2);
        });
        y
    });
}

#[test]
fn a_cursor_that_looks_at_its_neighbours() {
    same!({
        let (h, w, mut y) = (12, 6, keys(72, 99));
        batch!(for i in 0..h {
            let mut j = 1;
            while j < w {
                y[i * w + j] += y[i * w + j - 1] % 7;
                j += 1;
            }
        });
        batch!(for i in 0..h {
            for next in 1..w {
                let mut j = next;
                while j > 0 && y[i * w + j - 1] < y[i * w + j] {
                    (y[i * w + j - 1], y[i * w + j]) = (y[i * w + j], y[i * w + j - 1]);
                    j -= 1;
                }
            }
        });
        let columns = [5, 1, 3];
        batch!(for i in 0..h {
            for &j in &columns {
                y[i * w + j] -= y[i * w + j - 1] % 2;
            }
        });
        y
    });
}

#[test]
fn tiles_are_proved_up_to_the_last_that_starts() {
    // The last tile fits its row, or ends in the next, or ends outside the array.
    for (end, step) in [(24, 8), (17, 8), (24, 5), (25, 8), (0, 8), (24, 30)] {
        same!({
            let (x, mut y) = (Vec::from_iter(0..20 * 24), [0; 20]);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                anywhere::batch!(for i in 0..20 {
                    for first in (0..end).step_by(step).rev() {
                        for k in 0..8 {
                            y[i] += x[i * 24 + first + k];
                        }
                    }
                    for first in (2..=end).step_by(step) {
                        y[i] = y[i] * 3 % 1009 + x[i * 24 + first - 2];
                    }
                })
            }));
            outcome.map(|()| y).map_err(|panic| panic.downcast::<String>().unwrap())
        });
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn a_block_may_be_empty() {
    same!({
        let mut y = [1; 80];
        batch!(for i in 0..40 {
            y[2 * i..2 * i].fill(0);
        });
        batch!(for i in 0..40 {
            for j in 0..0 {
                y[2 * i + j] = 0;
            }
        });
        y
    });
}
