//! Names that only look like the standard ones, and operations that cannot be regrouped.

use std::collections::VecDeque;
use std::num::Saturating;

use batch::batch;
use test_support::same;

fn swings(count: i32) -> Vec<i32> {
    (0..count).map(|i| (i * 7919) % 201 - 100).collect()
}

/// The one that is further from zero, and the first of two that are as far.
fn max(a: i32, b: i32) -> i32 {
    if b.abs() > a.abs() { b } else { a }
}

#[test]
fn a_function_called_max_is_called() {
    same!({
        let (x, mut peak, mut latest, mut peaks) = (swings(300), 0, 0, [0; 3]);
        batch!(for i in 0..300 {
            peak = max(peak, -x[i].abs());
            latest = max(x[i], latest);
        });
        batch!(
            accumulate(peaks),
            for i in 0..300 {
                peaks[i % 3] = max(peaks[i % 3], -x[i].abs());
            }
        );
        (peak, latest, peaks)
    });
}

#[test]
fn a_method_called_min_is_called_on_a_type_that_is_also_ord() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Corner(i32, i32);

    impl Corner {
        fn min(self, other: Self) -> Self {
            Self(self.0.min(other.0), self.1.min(other.1))
        }
    }

    same!({
        let (x, mut low, mut lows) = (swings(300), Corner(0, 0), [Corner(0, 0); 2]);
        batch!(for v in &x {
            low = low.min(Corner(*v, -v));
        });
        batch!(
            accumulate(lows),
            for i in 0..300 {
                lows[i % 2] = lows[i % 2].min(Corner(x[i], -x[i]));
            }
        );
        (low, lows)
    });
}

#[test]
fn a_push_of_ones_own_sees_the_whole_sequence() {
    trait Window {
        fn push(&mut self, value: i32);
    }

    impl Window for VecDeque<i32> {
        fn push(&mut self, value: i32) {
            self.push_front(value + self.back().unwrap());
            self.truncate(5);
        }
    }

    same!({
        #[allow(unused, reason = "the plain loop has no state")]
        let (mut window, mut shares) = (VecDeque::from([1]), [(); 7]);
        anywhere::batch!(for v in swings(100) {
            window.push(v);
        });
        batch::batch!(
            state(_share = &mut shares),
            for v in swings(5) {
                window.push(v);
            }
        );
        window
    });
}

#[test]
#[should_panic(expected = "conflict on `marks.len()`")]
fn a_len_that_counts_elements_is_a_conflict() {
    struct Marks(Vec<bool>);

    impl Marks {
        fn len(&self) -> usize {
            self.0.iter().filter(|mark| **mark).count()
        }
    }

    impl std::ops::Deref for Marks {
        type Target = [bool];

        fn deref(&self) -> &[bool] {
            &self.0
        }
    }

    impl std::ops::DerefMut for Marks {
        fn deref_mut(&mut self) -> &mut [bool] {
            &mut self.0
        }
    }

    let mut marks = Marks(vec![false; 9]);
    batch!(for i in 0..9 {
        marks[i] = marks.len() < 3;
    });
}

#[test]
fn saturating_integers_saturate_where_the_plain_loop_does() {
    same!({
        let x = swings(500);
        let (mut level, mut stock, mut scale) = (Saturating(5i8), Saturating(0u8), Saturating(-3i16));
        let (mut bits, mut levels) = (Saturating(0u128), [Saturating(0i8); 2]);
        batch!(for &v in &x {
            level += Saturating(v as i8);
            stock += Saturating(v.max(0) as u8);
            stock -= Saturating(-v.min(0) as u8);
            scale *= Saturating(if v % 9 == 0 { 2 } else { -1 });
            bits ^= Saturating(v as u128);
        });
        batch!(
            accumulate(levels),
            for i in 0..500 {
                levels[i % 2] += Saturating(x[i] as i8);
            }
        );
        (level, stock, scale, bits, levels)
    });
}

#[test]
fn a_partial_order_keeps_what_the_plain_loop_keeps() {
    /// Ordered by inclusion.
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Set(u32);

    impl PartialOrd for Set {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            let (common, order) = (self.0 & other.0, self.0.cmp(&other.0));
            (common == self.0 || common == other.0).then_some(order)
        }
    }

    for seed in [3u32, 11, 29, 101] {
        same!({
            let x = Vec::from_iter((1..200u32).map(|i| Set((i * seed).wrapping_mul(2_654_435_761) >> 26)));
            let (mut least, mut most, mut at, mut kept) = (Set(63), Set(0), 0, Set(63));
            batch!(for i in 0..x.len() {
                if x[i] < least {
                    least = x[i];
                }
                if x[i] >= most {
                    most = x[i];
                    at = i;
                }
                kept = if kept > x[i] { kept } else { x[i] };
            });
            (least, most, at, kept)
        });
    }
    same!({
        let second = |i| if i % 50 == 0 { f64::from(200 - i) } else { f64::NAN };
        let (mut best, mut kept) = ((2.0, 0.0), (0.0, 0.0));
        batch!(for i in 0..200 {
            let pair = (1.0, second(i));
            kept = if kept < pair { kept } else { pair };
        });
        batch!(for i in 0..200 {
            let pair = (1.0, second(i));
            if pair < best {
                best = pair;
            }
        });
        (best, kept)
    });
}

#[test]
fn a_chunks_of_your_own_is_called() {
    struct Samples(Vec<usize>);

    impl std::ops::Deref for Samples {
        type Target = [usize];

        fn deref(&self) -> &[usize] {
            &self.0
        }
    }

    impl Samples {
        fn chunks(&self, size: usize) -> std::slice::Chunks<'_, usize> {
            self.0.chunks(size)
        }

        fn chunks_mut(&mut self, frames: u8) -> impl Iterator<Item = &mut [usize]> {
            self.0.chunks_mut(2 * usize::from(frames))
        }
    }

    trait Backwards {
        fn windows(&self, size: usize) -> Vec<&[u8]>;
    }

    impl Backwards for Vec<u8> {
        fn windows(&self, size: usize) -> Vec<&[u8]> {
            self[..].windows(size).rev().collect()
        }
    }

    same!({
        let (mut samples, bytes, mut seen) =
            (Box::new(Samples((0..200).collect())), Vec::from_iter(0..90u8), Vec::new());
        batch!(for (i, frame) in samples.chunks_mut(2).enumerate() {
            frame[0] += i;
        });
        batch!(for frame in samples.chunks(3) {
            seen.push(frame[0]);
        });
        batch!(for pair in bytes.windows(2) {
            seen.push(pair[0].into());
        });
        seen
    });
}

#[test]
fn a_method_called_into_iter_is_called() {
    struct Stack(Vec<i32>);

    impl Stack {
        fn iter(&self) -> Self {
            self.copy()
        }

        fn copy(&self) -> Self {
            Self(self.0.clone())
        }

        #[allow(clippy::should_implement_trait)]
        fn into_iter(mut self) -> std::vec::IntoIter<i32> {
            self.0.reverse();
            self.0.into_iter()
        }
    }

    impl IntoIterator for Stack {
        type Item = i32;
        type IntoIter = std::vec::IntoIter<i32>;

        fn into_iter(self) -> Self::IntoIter {
            self.0.into_iter()
        }
    }

    same!({
        let (stack, mut seen) = (Stack(swings(50)), Vec::new());
        batch!(for x in stack.copy().into_iter() {
            seen.push(x);
        });
        batch!(for x in stack.iter().into_iter().skip(3) {
            seen.push(x);
        });
        seen
    });
}
