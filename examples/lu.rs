//! LU factorisation with partial pivoting. Every iteration reads the pivot row of the matrix that it writes.
//!
//!     cargo run --release --example lu

mod random;
mod timing;

use batch::batch;

/// `U` on and above the diagonal, `L` below it, and the original number of each row.
#[derive(PartialEq)]
struct Factors {
    lu: Vec<Vec<f64>>,
    order: Vec<usize>,
}

fn plain_factor(mut a: Vec<Vec<f64>>) -> Factors {
    let (n, mut order) = (a.len(), Vec::from_iter(0..a.len()));
    for k in 0..n {
        let (mut largest, mut pivot) = (0.0, k);
        for i in k..n {
            if a[i][k].abs() > largest {
                largest = a[i][k].abs();
                pivot = i;
            }
        }
        a.swap(k, pivot);
        order.swap(k, pivot);
        for i in k + 1..n {
            let factor = a[i][k] / a[k][k];
            a[i][k] = factor;
            for j in k + 1..n {
                a[i][j] -= factor * a[k][j];
            }
        }
    }
    Factors { lu: a, order }
}

fn batched_factor(mut a: Vec<Vec<f64>>) -> Factors {
    let (n, mut order) = (a.len(), Vec::from_iter(0..a.len()));
    for k in 0..n {
        let (mut largest, mut pivot) = (0.0, k);
        batch!(for i in k..n {
            if a[i][k].abs() > largest {
                largest = a[i][k].abs();
                pivot = i;
            }
        });
        a.swap(k, pivot);
        order.swap(k, pivot);
        batch!(for i in k + 1..n {
            let factor = a[i][k] / a[k][k];
            a[i][k] = factor;
            for j in k + 1..n {
                a[i][j] -= factor * a[k][j];
            }
        });
    }
    Factors { lu: a, order }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn solve(Factors { lu, order }: &Factors, b: &[f64]) -> Vec<f64> {
    let mut x = Vec::from_iter(order.iter().map(|&row| b[row]));
    for i in 0..x.len() {
        x[i] -= dot(&lu[i][..i], &x[..i]);
    }
    for i in (0..x.len()).rev() {
        x[i] = (x[i] - dot(&lu[i][i + 1..], &x[i + 1..])) / lu[i][i];
    }
    x
}

fn check(n: usize) {
    let mut uniform = random::uniform();
    let a: Vec<Vec<f64>> = (0..n).map(|_| (0..n).map(|_| uniform() - 0.5).collect()).collect();
    println!("{n} x {n} matrix");
    let (plain, batched) = timing::both(|| plain_factor(a.clone()), || batched_factor(a.clone()));
    assert!(plain == batched, "the factors differ");

    let row_sums = Vec::from_iter(a.iter().map(|row| row.iter().sum()));
    assert!(solve(&batched, &row_sums).iter().all(|x| (x - 1.0).abs() < 1e-8), "the system is not solved");
    println!("The factors are equal, and solve a system to within 1e-8.");
}

fn main() {
    check(1000);
}

#[test]
fn the_factors_are_the_plain_ones_and_solve_a_system() {
    check(60);
}
