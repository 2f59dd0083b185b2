//! `#[batch]` on functions and their loops.

use batch::attr::batch;
use test_support::{Meeting, floats, on_each_pool};

#[test]
fn marked_loops_are_split_and_others_are_not() {
    #[batch]
    fn smooth(u: &mut Vec<f64>, steps: usize, meeting: &Meeting) {
        let mut next = u.clone();
        for _ in 0..steps {
            #[batch(min_batch = 1)]
            for i in 1..u.len() - 1 {
                meeting.arrive();
                next[i] = u[i - 1] - u[i + 1];
            }
            std::mem::swap(u, &mut next);
        }
    }
    let mut expected = floats(40);
    for _ in 0..3 {
        let inner = Vec::from_iter(expected.windows(3).map(|near| near[0] - near[2]));
        expected[1..39].copy_from_slice(&inner);
    }
    on_each_pool(|| {
        let mut u = floats(40);
        smooth(&mut u, 3, &Meeting::of_pool());
        assert_eq!(u, expected);
    });
}

#[test]
fn a_generic_method_with_options_labels_and_exits() {
    struct Samples<T>(Vec<T>);
    impl<T: Copy + Sync> Samples<T> {
        #[batch]
        fn histogram(&self, bin_of: impl Fn(T) -> Option<usize> + Sync) -> Option<[u32; 3]> {
            let mut bins = [0; 3];
            #[batch(accumulate(bins), min_batch = 1, schedule = dynamic)]
            'samples: for &sample in &self.0 {
                let bin = bin_of(sample)?;
                if bin > 2 {
                    continue 'samples;
                }
                bins[bin] += 1;
            }
            Some(bins)
        }
    }
    on_each_pool(|| {
        let samples = Samples(Vec::from_iter(0..41usize));
        assert_eq!(samples.histogram(|v| Some(v % 4)), Some([11, 10, 10]));
        assert_eq!(samples.histogram(|v| 30usize.checked_sub(v)), None);
    });
}

#[test]
fn both_forms_nest_in_one_function() {
    #[batch]
    fn table(n: usize) -> (Vec<Vec<usize>>, usize) {
        let (mut rows, mut total) = (vec![vec![0; n]; n], 0);
        #[batch(min_batch = 1)]
        for i in 0..n {
            #[batch(min_batch = 1)]
            for j in 0..n {
                rows[i][j] = i * j;
            }
        }
        batch!(
            min_batch = 1,
            for row in &rows {
                batch!(for v in row {
                    total += v;
                });
            }
        );
        (rows, total)
    }
    on_each_pool(|| {
        let (rows, total) = table(10);
        assert_eq!((rows[7][9], total), (63, 45 * 45));
    });
}

#[test]
fn a_loop_in_a_closure_calls_local_closures() {
    #[batch]
    fn offsets() -> [i32; 30] {
        let a = 5;
        let get = || a;
        let fill = |y: &mut [i32; 30]| {
            #[batch(min_batch = 1)]
            for i in 0..30 {
                y[i] = get() + i as i32;
            }
        };
        let mut y = [0; 30];
        fill(&mut y);
        y
    }
    on_each_pool(|| assert!(offsets().into_iter().eq(5..35)));
}

#[test]
fn the_crate_may_have_another_name() {
    use ::batch as renamed;
    #[batch(crate = renamed)]
    fn total(x: &[u32]) -> u32 {
        let mut sum = 0;
        #[batch]
        for v in x {
            sum += v;
        }
        sum
    }
    assert_eq!(total(&[1, 2, 3]), 6);
}
