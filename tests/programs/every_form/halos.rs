//! `hide_communication`, on a ring of one rank.

use ::std::{assert_eq, result, vec};

use crate::facade::halo::{Domain, InProcess, Layout};
use crate::facade::{Error, batch};

decoys!();

fn steps() -> result::Result<(), Error> {
    let mut domain = Domain::new(InProcess::single(), Layout::global([4]).periodic([true]))?;
    let (source, mut first, mut second, mut sum) = ([4, 1, 2, 3, 4, 1], vec![0_u32; 6], vec![0_u32; 6], 0);
    batch!(
        hide_communication(domain, first),
        for i in 1..5 {
            first[i] = source[i - 1] + source[i + 1];
            sum += source[i];
        }
    )?;
    assert_eq!((&first[..], sum), (&[4, 6, 4, 6, 4, 6][..], 10));
    batch!(hide_communication(domain, first, second), {
        for i in 1..5 {
            first[i] = source[i];
        }
        for i in 1..5 {
            second[i] = source[i - 1];
        }
    })?;
    assert_eq!((first, second), (vec![4, 1, 2, 3, 4, 1], vec![3, 4, 1, 2, 3, 4]));
    result::Result::Ok(())
}

pub(crate) fn check() {
    steps().unwrap();
}
