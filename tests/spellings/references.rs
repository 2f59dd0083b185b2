//! `&mut` of a `state`, an index after an array of numbers in a broadcast, and a nested array at pieces of the counter.

use batch::{batch, broadcast};
use num_traits::Float;
use test_support::{Meeting, floats, on_each_pool, same};

#[test]
fn a_state_is_passed_on_with_or_without_a_borrow() {
    trait Source {
        fn draw(&mut self) -> u32;
    }
    impl Source for u32 {
        fn draw(&mut self) -> u32 {
            *self += 1;
            *self
        }
    }
    fn sample(source: &mut impl Source) -> u32 {
        source.draw()
    }
    on_each_pool(|| {
        let (mut seeds, mut y) = ([0u32, 100], [(0, 0); 4]);
        batch!(
            state(seed = &mut seeds),
            for i in 0..4 {
                y[i] = (sample(&mut seed), sample(seed));
            }
        );
        assert_eq!((y, seeds), ([(1, 2), (3, 4), (101, 102), (103, 104)], [4, 104]));
    });
}

#[test]
fn an_array_of_numbers_is_indexed_whole() {
    fn blend<T: Float + Send + Sync>(weight: &[T], u: &[T]) -> Vec<T> {
        broadcast!(weight[0] * u + weight[1])
    }
    struct Model {
        weight: Vec<f64>,
    }
    on_each_pool(|| {
        let (u, model, at, mut y) =
            (floats(50), Model { weight: vec![0.5, 0.25] }, vec![1; 50], vec![0.0; 50]);
        let meeting = Meeting::of_pool();
        broadcast!(
            min_batch = 1,
            y = ({ &meeting }.arrive(), model.weight[0] * u + model.weight[at] + u[7]).1
        );
        assert_eq!(y, Vec::from_iter(u.iter().map(|v| 0.5 * v + 0.25 + u[7])));
        assert_eq!(blend(&[2.0, 1.0], &[1.0, 2.0, 3.0]), [3.0, 5.0, 7.0]);
    });
}

#[test]
fn an_element_that_takes_an_index_keeps_it() {
    let (pairs, rows) = (vec![[1, 2], [3, 4]], vec![vec![10, 20], vec![30, 40]]);
    let slices = Vec::from_iter(rows.iter().map(Vec::as_slice));
    assert_eq!(broadcast!(pairs[0] + rows[1] + slices[0]), [31, 73]);
}

#[test]
fn a_nested_array_at_quotient_and_remainder() {
    same!({
        let (w, h) = (7, 5);
        let (mut grid, mut turned) = (vec![vec![0; w]; h], [[0; 5]; 7]);
        batch!(for i in 0..w * h {
            grid[i / w][i % w] += i;
            turned[i % w][i / w] = grid[i / w][i % w] + 1;
        });
        (grid, turned)
    });
}
