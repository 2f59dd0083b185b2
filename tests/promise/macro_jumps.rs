//! `break` and `continue` in the arguments of a macro, which may have a loop of its own.

use crate::support::{meet, same};

macro_rules! repeat {
    ($count:expr, $body:expr) => {
        for _ in 0..$count {
            $body;
        }
    };
}

macro_rules! or_else {
    ($value:expr, $otherwise:expr) => {
        match $value {
            Some(value) => value,
            None => $otherwise,
        }
    };
}

#[test]
fn they_stay_with_the_loop_of_the_macro() {
    let sum = same!({ let mut sum = 0; } [] {
        for i in 0..20 {
            meet();
            repeat!(3, if i % 2 == 0 { break } else if i % 5 == 0 { continue } else { sum += 1 });
            sum += 100;
        }
    } sum);
    assert_eq!(sum, 2024);
}

#[test]
fn they_reach_our_loop_if_the_macro_has_none() {
    let kept = same!({
        let (words, mut kept) = (["1", "x", "3", "4", "y", "-1", "7"].map(String::from), Vec::new());
        let parse = |word: String| word.parse::<i32>().ok();
    } [] {
        for word in words {
            meet();
            let number = or_else!(parse(word), continue);
            kept.push(or_else!(u32::try_from(number).ok(), break));
        }
    } kept);
    assert_eq!(kept, [1, 3, 4]);
    same!({ let mut y = [0; 20]; } [] {
        for i in 0..20usize {
            meet();
            y[i] = or_else!(i.checked_sub(5), continue) + 1;
        }
    } y);
}
