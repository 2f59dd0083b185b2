//! Syntax that must mean in a loop what it means outside.

use std::sync::LazyLock;

use test_support::same;

#[test]
fn code_under_a_false_cfg_does_not_exist() {
    same!({
        let (mut y, mut sum) = (vec![0; 100], 0);
        batch!(for i in 0..100 {
            #[cfg(any())]
            absent.report(y[0]);
            #[cfg_attr(all(), cfg(any()))]
            let i = 0;
            for term in [
                i,
                #[cfg(any())]
                1000,
                #[cfg(all())]
                7,
            ] {
                y[i] += term;
            }
            #[cfg(all())]
            {
                sum += i;
            }
            #[cfg(not(all()))]
            {
                sum *= 2;
            }
        });
        (y, sum)
    });
}

#[test]
fn a_key_in_another_macro_is_no_assignment() {
    macro_rules! fields {
        ($($key:ident = $value:expr),+ $(, $text:literal)?) => { [$((stringify!($key), $value)),+] };
    }
    macro_rules! quietly {
        ($label:literal, $statement:expr) => {
            $statement
        };
    }
    same!({
        let (mut notes, mut last) = (vec![String::new(); 100], 0);
        batch!(for i in 0..100 {
            fields!(row = i, "begun");
            fields!(row = i, notes = 2);
            notes[i] = format!("{:?} {row}", fields!(last = i, "kept"), row = i);
            quietly!("keep", last = i);
        });
        (notes, last)
    });
}

#[test]
#[allow(clippy::assign_op_pattern)]
fn an_assignment_in_another_macro_is_no_key() {
    macro_rules! when {
        ($statement:expr, $condition:expr) => {
            if $condition {
                $statement
            }
        };
    }
    macro_rules! trace {
        ($($statement:expr),*) => {{ $($statement;)* }};
    }
    macro_rules! both {
        ($first:expr, $second:expr) => {{
            $first;
            $second
        }};
    }
    same!({
        let (mut last, mut sum, mut count, mut y) = (0, 0, 0, vec![0; 100]);
        #[allow(non_snake_case)]
        let mut N = 0;
        batch!(for i in 0..100 {
            when!(last = i, i < 70);
            both!(sum = sum + i, y[i] = i);
            trace!(count = count + 2);
            when!(N = i, true);
        });
        (last, sum, count, y, N)
    });
}

#[test]
fn a_macros_expression_keeps_its_precedence() {
    same!({
        let (mut y, mut count, a) = (vec![0; 100], 0, 20);
        macro_rules! with {
            ($limit:expr) => {
                batch!(for i in 0..100 {
                    y[i] = vec![3 * $limit; 1 + i % 2].len() + $limit * i;
                    if matches!(i, v if v > $limit * 2) { count += 1; }
                })
            };
        }
        with!(a + 5);
        (y, count)
    });
}

#[test]
fn a_lazy_value_is_forced_only_where_the_plain_loop_forces_it() {
    struct Settings {
        gain: usize,
    }

    same!({
        let broken: LazyLock<Settings> = LazyLock::new(|| panic!("it is never used"));
        let (sound, mut y) = (LazyLock::new(|| Settings { gain: 3 }), vec![1; 100]);
        batch!(for i in 0..100 {
            if i > 100 {
                y[i] *= broken.gain;
            }
            if i > 50 {
                y[i] *= sound.gain;
            }
        });
        y
    });
}

#[test]
fn a_proved_index_is_the_one_that_was_written() {
    trait Ring {
        fn wrapping_add(self, steps: usize) -> usize;
    }

    impl Ring for &usize {
        fn wrapping_add(self, steps: usize) -> usize {
            (self + steps) % 8
        }
    }

    macro_rules! declare {
        ($name:ident) => {
            const $name: usize = 3;
        };
    }
    const SHIFT: usize = 1;
    same!({
        let (x, start, mut y) = (Vec::from_iter(0..400), &5usize, vec![0; 100]);
        batch!(for i in 0..100 {
            y[i] = x[start.wrapping_add(i)] + x[i + SHIFT];
        });
        batch!(for i in 0..100 {
            y[i] += x[i + SHIFT];
            declare!(SHIFT);
        });
        y
    });
}

#[test]
#[allow(clippy::assign_op_pattern, reason = "it is the form under test")]
fn an_assignment_in_another_macro_assigns() {
    macro_rules! counted {
        ($($statement:expr),+) => { [$($statement),+].len() };
    }
    same!({
        let (mut y, mut last, mut low, mut sum) = (vec![0; 100], 0, 50, 0);
        batch!(for i in 0..100 {
            y[i] = counted!(last = i);
            y[i] += counted!(low = low.min(i), sum = sum + 2 * i);
        });
        (y, last, low, sum)
    });
}
