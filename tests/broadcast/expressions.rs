use batch::broadcast;
use test_support::{floats, keys, on_each_pool};

use crate::each;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Wind(f32, f64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Moisture {
    liquid: f64,
    ice: f64,
}

impl Moisture {
    fn new(freezing: &f64, temperature: f64) -> Self {
        let warm = f64::from(u8::from(temperature > *freezing));
        Self { liquid: warm * temperature, ice: 1.0 - warm }
    }
}

#[test]
fn operators_methods_functions_and_closures() {
    on_each_pool(|| {
        let (u, v, gain) = (floats(300), each(300, |i| i as f64), 0.5);
        let damp = |speed: f64| speed * gain;
        let mut w = vec![0.0; 300];
        broadcast!(min_batch = 1, w = damp(u.hypot(v)) - f64::max(-u, gain) * std::f64::consts::PI);
        assert_eq!(w, each(300, |i| damp(u[i].hypot(v[i])) - f64::max(-u[i], gain) * std::f64::consts::PI));
    });
}

#[test]
fn constructors_casts_and_fields_of_results() {
    let (T, freezing) = (floats(90), 2.0);
    let winds = broadcast!(Wind(T as f32, -T));
    let by_literal = broadcast!(Moisture { liquid: T, ice: freezing });
    let ice = broadcast!(Moisture::new(&freezing, T).ice + winds.1);
    assert_eq!(winds, each(90, |i| Wind(T[i] as f32, -T[i])));
    assert_eq!(by_literal, each(90, |i| Moisture { liquid: T[i], ice: freezing }));
    assert_eq!(ice, each(90, |i| Moisture::new(&freezing, T[i]).ice - T[i]));
}

#[test]
fn shorthand_fields_and_format_strings_name_elements() {
    let (liquid, ice) = (floats(20), 3.0);
    assert_eq!(broadcast!(Moisture { liquid, ice }), each(20, |i| Moisture { liquid: liquid[i], ice }));
    assert_eq!(broadcast!(format!("{liquid}/{}", ice)), each(20, |i| format!("{}/3", liquid[i])));
}

#[test]
fn the_braces_of_if_match_and_closures_are_no_escapes() {
    let (x, kind) = (floats(120), keys(120, 3));
    let y = broadcast!(if x > 0.0 {
        x
    } else if kind == 0 {
        -x
    } else {
        x * x
    });
    assert_eq!(
        y,
        each(120, |i| if x[i] > 0.0 {
            x[i]
        } else if kind[i] == 0 {
            -x[i]
        } else {
            x[i] * x[i]
        })
    );
    #[rustfmt::skip]
    let z = broadcast!(match kind {
        0 => { None }
        // This `x` is the arm's own.
        x if x == 1 => Some(x as f64),
        _ => Some((1..3).map(|power| { x.powi(power) }).sum()),
    });
    assert_eq!(z, each(120, |i| [None, Some(1.0), Some(x[i] + x[i] * x[i])][kind[i]]));
}

#[test]
fn an_operand_in_braces_is_evaluated_once_and_passed_whole() {
    let (table, at, mut calls) = (floats(7), keys(50, 7), 0);
    let mut next = || {
        calls += 1;
        f64::from(calls)
    };
    let pick = |table: &[f64], at: usize| table[at];
    let mut y = vec![1.0; 50];
    broadcast!(y = pick({ &table }, at) + { table }[6 - at] + { next() } + y / { y.len() as f64 });
    assert_eq!(y, each(50, |i| table[at[i]] + table[6 - at[i]] + 1.0 + 1.0 / 50.0));
    assert_eq!(calls, 1);
}

#[test]
fn generic_code_takes_its_parameters_as_scalars() {
    fn affine<T>(y: &mut [T], a: T, x: &[T], b: &T)
    where
        T: Copy + Send + Sync + std::ops::Mul<Output = T> + std::ops::Add<Output = T>,
    {
        broadcast!(y = a * x + *b + y);
    }

    let (mut singles, mut integers) = ([1.0f32; 3], [1u8; 2]);
    affine(&mut singles, 2.0, &[1.0, 2.0, 3.0], &0.5);
    affine(&mut integers, 3, &[4, 5], &6);
    assert_eq!((singles, integers), ([3.5, 5.5, 7.5], [19, 22]));
}

#[test]
fn more_operands_than_a_tuple_holds() {
    macro_rules! sum_of {
        ($($name:ident)*) => {{
            let mut count = 0;
            $(count += 1; let $name = vec![count; 9];)*
            broadcast!(0 $(+ $name)*)
        }};
    }
    assert_eq!(sum_of!(a b c d e f g h i j k l m n o p q r s t), [210; 9]);
}

#[test]
fn only_a_free_use_of_a_bound_name_makes_braces_a_block() {
    fn or_else(value: Option<usize>, default: usize) -> usize {
        value.unwrap_or(default)
    }
    let (names, x, mut y) = (vec!["a", "bb", "cccc"], vec![Some(1), Some(2), None], vec![0; 3]);
    broadcast!(
        y = match x {
            Some(len) => 10 * len / { names.len() },
            None => 2 * { or_else(None, names.len()) },
        }
    );
    assert_eq!(y, [3, 6, 6]);
    broadcast!(
        y = match x {
            Some(t) => 1 + { format!("{t}{t}").len() },
            None => 0,
        }
    );
    assert_eq!(y, [3, 3, 0]);
}
