//! Ordered statements, and iterators as headers.

use ::std::iter::Iterator as _;
use ::std::{assert_eq, vec};

use crate::facade::batch;

decoys!();

fn stages(log: &mut ::std::vec::Vec<usize>) -> ::std::option::Option<usize> {
    let (mut tickets, mut cells, mut sum) = (10..20, [0; 4], 0);
    batch!(
        ordered(tickets, log),
        for i in 0..4 {
            let ticket: usize = tickets.next()?;
            cells[i] = ticket.pow(2);
            for step in 0..i {
                if step != 1 {
                    log.push(step);
                }
            }
            sum += ticket.pow(1);
        }
    );
    batch!(
        ordered(log),
        for cell in cells {
            if cell > 150 {
                break;
            }
            let half = cell.checked_div(2)?;
            log.push(half);
        }
    );
    ::std::option::Option::Some(sum)
}

pub(crate) fn check() {
    let (mut log, mut lengths, mut sum) = (vec![], [0; 2], 0);
    assert_eq!(stages(&mut log), ::std::option::Option::Some(46));
    assert_eq!(log, [0, 0, 0, 2, 50, 60, 72]);
    batch!(for (n, line) in "a\nbc".lines().enumerate() {
        lengths[n] = line.len();
    });
    batch!(for double in lengths.iter().map(|length| 2 * length).filter(|double| *double > 2) {
        sum += double;
    });
    assert_eq!(sum, 4);
}
