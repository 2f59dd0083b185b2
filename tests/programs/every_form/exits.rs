//! Each way out of an iteration.

use ::std::num::ParseIntError;
use ::std::{assert_eq, option, result};

use crate::facade::batch;

decoys!();

fn parsed_sum(words: &[&::std::primitive::str]) -> result::Result<u32, ParseIntError> {
    let mut sum = 0;
    batch!(for word in words {
        sum += word.parse::<u32>()?;
    });
    result::Result::Ok(sum)
}

fn first_small_difference(values: &[u32]) -> option::Option<usize> {
    batch!(for i in 0..values.len() {
        if values[i].checked_sub(1)? < 2 {
            return option::Option::Some(i);
        }
    });
    option::Option::None
}

fn mark_unless_zero(values: &[u32], marks: &mut [bool]) {
    batch!(for i in 0..values.len() {
        if values[i] == 0 {
            return;
        }
        marks[i] = true;
    });
}

fn jumps() {
    let mut sum = 0;
    batch!(for i in 0..9 {
        if i == 1 {
            continue;
        }
        if i == 4 {
            break;
        }
        sum += i;
    });
    assert_eq!(sum, 5);
    batch!('rows: for i in 0..9 {
        for j in 0..9 {
            if i == 2 {
                break 'rows;
            }
            if j > i {
                continue 'rows;
            }
            sum += 1;
        }
    });
    assert_eq!(sum, 8);
    'rounds: for round in 0..3 {
        batch!(for i in 0..9 {
            if round == 2 {
                break 'rounds;
            }
            if i == 2 {
                continue 'rounds;
            }
            sum += 1;
        });
        sum = 0;
    }
    assert_eq!(sum, 12);
    let found = 'search: {
        batch!(for i in 0..9 {
            if i * i > 20 {
                break 'search i;
            }
        });
        0
    };
    assert_eq!(found, 5);
}

pub(crate) fn check() {
    assert_eq!(
        (parsed_sum(&["1", "2"]).ok(), parsed_sum(&["1", "x"]).is_err()),
        (option::Option::Some(3), true)
    );
    assert_eq!(first_small_difference(&[9, 2, 0]), option::Option::Some(1));
    assert_eq!(first_small_difference(&[9, 0, 2]), option::Option::None);
    let mut marks = [false; 2];
    mark_unless_zero(&[1, 0], &mut marks);
    assert_eq!(marks, [true, false]);
    jumps();
}
