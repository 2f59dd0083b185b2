//! `scatter`: writes at any index, checked as they happen.

use test_support::{floats, keys, matrix, permutation, same};

#[test]
fn a_permutation() {
    same!({
        let (to, x, mut y) = (permutation(200), floats(200), floats(200));
        batch!(
            scatter(y),
            for i in 0..200 {
                y[to[i]] = 2.0 * y[to[i]] + x[i];
            }
        );
        y
    });
}

#[test]
fn a_list_of_indices_as_the_header() {
    same!({
        let (region, mut energy, mut pressure) = (permutation(60), floats(60), floats(60));
        batch!(
            scatter(energy, pressure),
            for &zone in &region[..40] {
                energy[zone] += 1.0;
                pressure[zone] = energy[zone] * 0.5;
            }
        );
        (energy, pressure)
    });
}

#[test]
fn computed_indices() {
    same!({
        let (n, x) = (64, floats(64));
        let (mut reversed, mut rotated) = (floats(n), floats(n));
        batch!(
            scatter(reversed, rotated),
            for i in 0..n {
                reversed[i.reverse_bits() >> (usize::BITS - 6)] = x[i];
                rotated[(i + 5) % n] = x[i];
            }
        );
        (reversed, rotated)
    });
}

#[test]
fn edges_of_one_colour() {
    same!({
        let (nodes, mut force) = (permutation(60), floats(60));
        batch!(
            scatter(force),
            for edge in nodes.chunks(2) {
                let pull = force[edge[0]] - force[edge[1]];
                force[edge[0]] -= pull;
                force[edge[1]] += 2.0 * pull;
            }
        );
        force
    });
}

#[test]
fn whole_rows() {
    same!({
        let (to, w, source) = (permutation(20), 3, matrix(20, 3));
        let (mut nested, mut flat) = (matrix(20, 3), floats(60));
        batch!(
            scatter(nested, flat),
            for i in 0..20 {
                for j in 0..w {
                    nested[to[i]][j] += source[i][j];
                }
                flat[to[i] * w..(to[i] + 1) * w].copy_from_slice(&source[i]);
            }
        );
        (nested, flat)
    });
}

#[test]
fn a_compaction() {
    same!({
        let keep = keys(60, 2);
        let (slot, mut packed) = (Vec::from_iter((0..60).map(|i| keep[..i].iter().sum::<usize>())), [0; 60]);
        batch!(
            scatter(packed),
            for i in 0..60 {
                if keep[i] == 1 {
                    packed[slot[i]] = i;
                }
            }
        );
        packed
    });
}

#[test]
fn a_symmetric_fill() {
    same!({
        let (n, mut a) = (12, floats(144));
        batch!(
            scatter(a),
            for i in 0..n {
                for j in i..n {
                    a[i * n + j] += 1.0;
                    a[j * n + i] = a[i * n + j];
                }
            }
        );
        a
    });
}

#[test]
fn red_black_by_rows() {
    same!({
        let (n, mut u) = (12, floats(144));
        for colour in 0..2 {
            batch!(
                scatter(u),
                for i in 1..n - 1 {
                    for j in (1 + (i + colour) % 2..n - 1).step_by(2) {
                        u[i * n + j] =
                            u[(i - 1) * n + j] + u[(i + 1) * n + j] - u[i * n + j - 1] - u[i * n + j + 1];
                    }
                }
            );
        }
        u
    });
}

#[test]
fn owned_values_in_a_field() {
    same!({
        struct Table {
            names: Vec<String>,
        }
        let (to, mut table) = (permutation(30), Table { names: vec![String::from("n"); 30] });
        batch!(
            scatter(table.names),
            for (i, &slot) in to.iter().enumerate() {
                table.names[slot].push_str(&i.to_string());
            }
        );
        table.names
    });
}
