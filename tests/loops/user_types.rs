//! A user's own headers and arrays.

use std::convert::Infallible;
use std::ops::{Index, IndexMut};

use test_support::{assert_panics, floats, on_each_pool, panic_message, same};

struct Squares(usize);

impl batch::Source for Squares {
    type Item = usize;
    fn len(&self) -> usize {
        self.0
    }
    fn item(&self, index: usize) -> usize {
        index * index
    }
}

/// A matrix whose indices start at one, with any distance between rows and between columns.
#[derive(Debug)]
struct Matrix {
    shape: [usize; 2],
    steps: [usize; 2],
    data: Vec<f64>,
}

impl Matrix {
    fn column_major(rows: usize, columns: usize) -> Self {
        Self { shape: [rows, columns], steps: [1, rows + 2], data: floats((rows + 2) * columns) }
    }
    fn offset(&self, (i, j): (usize, usize)) -> usize {
        (i - 1) * self.steps[0] + (j - 1) * self.steps[1]
    }
    fn nrows(&self) -> usize {
        self.shape[0]
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;
    fn index(&self, at: (usize, usize)) -> &f64 {
        &self.data[self.offset(at)]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut f64 {
        let offset = self.offset(at);
        &mut self.data[offset]
    }
}

impl batch::Array for Matrix {
    type Index = (usize, usize);
    type Element = f64;
    fn shape(&self) -> [usize; 2] {
        self.shape
    }
    fn first_index(&self) -> (usize, usize) {
        (1, 1)
    }
    fn data(&self) -> &[f64] {
        &self.data
    }
    fn data_mut(&mut self) -> &mut [f64] {
        &mut self.data
    }
}

#[test]
fn a_source_takes_adaptors() {
    on_each_pool(|| {
        let (squares, mut y, mut order) = (Squares(30), [0; 30], Vec::new());
        batch::batch!(
            min_batch = 1,
            for (i, square) in (&squares).enumerate() {
                y[i] = square;
            }
        );
        batch::batch!(
            min_batch = 1,
            for (square, old) in squares.rev().step_by(7).zip(&y) {
                order.push(square + old);
            }
        );
        assert_eq!(y, std::array::from_fn(|i| i * i));
        assert_eq!(order, [841, 485, 229, 73, 17]);
    });
}

#[test]
fn run_takes_a_source() {
    on_each_pool(|| {
        let total = std::sync::Mutex::new(0);
        batch::run(&Squares(100), &total, |total, share| *total.lock().unwrap() += share.sum::<usize>());
        assert_eq!(total.into_inner().unwrap(), 328_350);
    });
}

#[test]
fn an_array_along_either_axis() {
    same!({
        let mut a = Matrix::column_major(9, 11);
        batch!(for j in 1..=11 {
            for i in 2..=a.nrows() {
                a[(i, j)] += a[(i - 1, j)];
            }
        });
        batch!(for i in 2..=9 {
            for j in 1..=11 {
                a[(i, j)] -= a[(1, j)];
            }
        });
        batch!(
            collapse = 2,
            for i in 1..=9 {
                for j in 1..=11 {
                    a[(i, j)] *= (i + j) as f64;
                }
            }
        );
        batch!(
            scatter(a),
            for k in 0..99 {
                a[(k % 9 + 1, k % 11 + 1)] += k as f64;
            }
        );
        a.data
    });
}

#[test]
fn an_array_that_runs_backwards() {
    same!({
        struct Reversed(Vec<usize>);
        impl Index<i32> for Reversed {
            type Output = usize;
            fn index(&self, i: i32) -> &usize {
                &self.0[self.0.len() - 1 - i as usize]
            }
        }
        impl IndexMut<i32> for Reversed {
            fn index_mut(&mut self, i: i32) -> &mut usize {
                self.0.iter_mut().nth_back(i as usize).unwrap()
            }
        }
        impl batch::Array for Reversed {
            type Index = i32;
            type Element = usize;
            fn shape(&self) -> [usize; 1] {
                [self.0.len()]
            }
            fn data(&self) -> &[usize] {
                &self.0
            }
            fn data_mut(&mut self) -> &mut [usize] {
                &mut self.0
            }
        }
        let mut y = Reversed(vec![0; 30]);
        batch!(for i in 2..25 {
            y[i] = i as usize;
        });
        y.0
    });
}

#[test]
fn an_array_whose_indices_share_elements_is_rejected() {
    let mut a = Matrix { steps: [1, 3], ..Matrix::column_major(4, 4) };
    let message = panic_message(|| {
        batch::batch!(for j in 1..=4 {
            a[(1, j)] = 0.0;
        })
    });
    assert!(message.contains("Matrix` maps two indices to one element"), "{message}");
}

#[test]
fn an_index_below_the_first_is_out_of_bounds() {
    let mut a = Matrix::column_major(4, 4);
    let message = panic_message(|| {
        batch::batch!(for j in 1..=4 {
            a[(0, j)] = 0.0;
        })
    });
    assert!(message.contains("the indices are 1..5 but the index is 0"), "{message}");
}

/// Claims to hold values of a type that has none.
struct Hollow;

impl Index<usize> for Hollow {
    type Output = Infallible;

    fn index(&self, _: usize) -> &Infallible {
        unimplemented!()
    }
}

impl batch::Array for Hollow {
    type Index = usize;
    type Element = Infallible;

    fn shape(&self) -> [usize; 1] {
        [4]
    }

    fn data(&self) -> &[Infallible] {
        &[]
    }

    fn data_mut(&mut self) -> &mut [Infallible] {
        &mut []
    }
}

#[test]
fn elements_of_no_size_are_not_conjured() {
    assert_panics("has elements outside its `data`", || {
        let mut hollow = Hollow;
        batch::batch!(for i in 0..4 {
            std::hint::black_box(&mut hollow[i]);
        });
    });
}

#[test]
fn a_generic_type_that_saturates_keeps_its_order() {
    use std::num::Saturating;
    use std::ops::{Add, AddAssign, SubAssign};

    fn agrees<T>(x: &[T])
    where
        T: Copy + Default + Send + Sync + std::fmt::Debug + Add<Output = T> + AddAssign + SubAssign,
    {
        same!({
            let (mut sum, mut level, mut bins) = (T::default(), T::default(), [T::default(); 2]);
            batch!(for i in 1..x.len() {
                sum += x[i];
                level += x[i];
                level -= x[i - 1];
            });
            batch!(
                accumulate(bins),
                for i in 0..x.len() {
                    bins[i / 3 % 2] += x[i];
                }
            );
            (sum, level, bins)
        });
        let mut sum = T::default();
        batch::broadcast!(min_batch = 1, sum = sum + x);
        assert_eq!(format!("{sum:?}"), format!("{:?}", x.iter().fold(T::default(), |sum, &v| sum + v)));
    }

    agrees(&Vec::from_iter((0..300).map(|i| Saturating((i * i * 37 % 251) as i8))));
    agrees(&Vec::from_iter((0..300).map(|i| Saturating((i * i * 37 % 251) as u8))));
}

#[test]
fn what_iterates_only_forwards_is_still_reversed() {
    struct Countdown(usize);

    impl Iterator for Countdown {
        type Item = usize;
        fn next(&mut self) -> Option<usize> {
            self.0 = self.0.checked_sub(1)?;
            Some(self.0)
        }
    }

    impl batch::Source for Countdown {
        type Item = usize;
        fn len(&self) -> usize {
            self.0
        }
        fn item(&self, index: usize) -> usize {
            self.0 - 1 - index
        }
    }

    let (mut points, mut numbers) = (Vec::new(), Vec::new());
    batch::batch!(for point in batch::grid((0..2, 0..2)).rev() {
        points.push(point);
    });
    batch::batch!(for number in Countdown(3).rev() {
        numbers.push(number);
    });
    assert_eq!((points, numbers), (vec![(1, 1), (1, 0), (0, 1), (0, 0)], vec![0, 1, 2]));
}
