use std::sync::Arc;

use batch::broadcast;
use test_support::{floats, keys, on_each_pool, panic_message};

use crate::each;

#[test]
fn every_compound_assignment_works_on_an_array() {
    let (x, mut y) = (keys(60, 3), keys(60, 1000));
    let expected = each(60, |i| ((((y[i] + x[i]) * 3 / (x[i] + 1)) << x[i]) ^ 5) % 97);
    broadcast!(y += x);
    broadcast!(y *= 3);
    broadcast!(y /= x + 1);
    broadcast!(y <<= x);
    broadcast!(y ^= 5);
    broadcast!(y %= 97);
    assert_eq!(y, expected);
}

#[test]
fn forms_that_could_be_reductions_update_each_element() {
    let (x, mut y) = (floats(60), vec![2.0; 60]);
    broadcast!(y = y + x - 1.0);
    broadcast!(y = x.max(y));
    broadcast!(y += y * x);
    assert_eq!(y, each(60, |i| (x[i] + 1.0) * (1.0 + x[i])));
}

#[test]
fn several_destinations_may_be_operands() {
    on_each_pool(|| {
        let (mut a, mut b, mut sign) = (floats(70), each(70, |i| i as f64), vec![false; 70]);
        broadcast!(min_batch = 1, ((a, b), _, sign) = ((b, a), a + b, a < 0.0));
        assert_eq!((&a, &b), (&each(70, |i| i as f64), &floats(70)));
        assert_eq!(sign, each(70, |i| b[i] < 0.0));
    });
}

#[test]
fn fields_of_elements_and_elements_that_are_not_copy() {
    let (mut people, years) = (each(25, |i| (i.to_string(), i)), keys(25, 9));
    broadcast!(people[..].1 += years + people[..].0.len());
    broadcast!(people[..].0 += "!");
    assert_eq!(people, each(25, |i| (format!("{i}!"), i + years[i] + i.to_string().len())));
}

#[test]
fn a_row_or_a_dereferenced_slice_is_a_destination() {
    let (mut rows, x, k) = (vec![vec![1.0; 5]; 2], floats(5), 1);
    broadcast!(rows[k] = rows[k] + x);
    let first = &mut rows[0];
    broadcast!(*first = *first * 2.0);
    assert_eq!(rows, [vec![2.0; 5], each(5, |i| 1.0 + x[i])]);
}

#[test]
fn a_new_array_that_a_panic_cuts_short_drops_what_it_has() {
    on_each_pool(|| {
        let (token, at) = (Arc::new(()), each(400, |i| i));
        let make = |at: usize| if at == 350 { panic!("at 350") } else { Arc::clone(&token) };
        assert_eq!(panic_message(|| broadcast!(min_batch = 1, make(at))), "at 350");
        assert_eq!(Arc::strong_count(&token), 1);
        let whole = broadcast!(min_batch = 1, make(at % 100));
        assert_eq!((whole.len(), Arc::strong_count(&token)), (400, 401));
    });
}
