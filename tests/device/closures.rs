use batch::batch;
use batch::device::{Array, Device, Real, function};

use crate::support::{Outcome, assert_same, on_each_device};

#[function]
fn bisect<T: Real>(f: impl Fn(T) -> T, mut low: T, mut high: T) -> T {
    for _ in 0..12 {
        let middle = (low + high) * T::from_f64(0.5);
        if f(middle) > T::ZERO { high = middle } else { low = middle }
    }
    low
}

#[function]
fn solve<F>(f: &F, target: f32) -> f32
where
    F: Fn(&f32) -> f32,
{
    bisect(|x| f(&x) - target, 0.0, 4.0)
}

#[function]
fn twice(mut step: impl FnMut(i32)) {
    step(1);
    step(2);
}

#[function]
fn four_times(mut step: impl FnMut(i32)) {
    twice(&mut step);
    twice(step);
}

#[test]
fn closures_are_arguments() {
    on_each_device(|device| {
        assert_same!(
            device,
            [c = [2.0_f32, 9.0], y = [[0.0; 3]; 2]],
            for i in 0..2 {
                let excess = |t: f32| t * t - c[i];
                y[i] = [
                    bisect(excess, 0.0, 4.0),
                    bisect(|t| t.abs() - 1.0, -c[i].recip(), 4.0),
                    solve(&|x| x * 3.0, c[i]),
                ];
            }
        );
        Ok(())
    });
}

#[test]
fn closures_borrow_or_copy_as_in_rust() {
    on_each_device(|device| {
        assert_same!(
            device,
            [y = [[0; 5]; 3]],
            for i in 0..3 {
                let mut total = i as i32;
                let before = move || total;
                four_times(|n| total += n);
                let mut count = move || {
                    total += 1;
                    total
                };
                count();
                let mut copy = count;
                let sign = |n: i32| {
                    if n < 7 {
                        return -1;
                    }
                    1
                };
                y[i] = [before(), total, count() + count(), copy(), sign(total)];
            }
        );
        Ok(())
    });
}

#[test]
fn the_closures_of_a_marked_function_are_hoisted() {
    #[batch::attr::batch]
    fn fill(device: &Device, x: &Array<i32, 1>, y: &mut Array<i32, 1>) -> Outcome {
        let i = 100;
        // No device could run this one, whose name the loop has for something else.
        let other = || "text";
        assert_eq!(other(), "text");
        let offset = move || i;
        let shifted = |k| x[k] + offset();
        #[batch(device = device)]
        for i in 0..2_usize {
            let other = 1 - i;
            y[i] = shifted(other) + i as i32;
        }
    }
    on_each_device(|device| {
        let mut y = device.zeros([2])?;
        fill(device, &device.upload(&[10, 20])?, &mut y)?;
        assert_eq!(y.download()?, [120, 111]);
        Ok(())
    });
}

#[test]
fn a_local_is_scratch_for_a_whole_iteration() {
    on_each_device(|device| {
        let (mut y, mut window, k) = (device.zeros::<i32, 2>([2, 3])?, [0; 3], 5);
        batch!(
            device = device,
            local(window, last = k),
            for k in 0..2 {
                for j in 0..3 {
                    window[j] = j as i32 + 1;
                    last = if j == 0 { k as i32 } else { last + window[j - 1] };
                    y[[k, j]] = last;
                }
            }
        )?;
        assert_eq!((y.download()?, window), (vec![0, 1, 3, 1, 2, 4], [0; 3]));
        Ok(())
    });
}
