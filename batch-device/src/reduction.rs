//! A variable that a kernel reduces, and how the host joins the totals of its groups.

use batch_runtime::{Error, ErrorKind};

use crate::syntax::BinaryOp;
use crate::types::Scalar;

#[derive(Clone, Copy)]
pub struct Reduction {
    pub argument: usize,
    pub combine: BinaryOp,
    pub scalar: Scalar,
    /// Spelt `if x > top { top = x }`, which never replaces a NaN that the variable came in with.
    pub keeps_nan: bool,
    /// If it has one, `combine` means nothing.
    pub contest: Option<Contest>,
}

/// A best value and what goes with it. They are taken together, from one iteration.
#[derive(Clone, Copy, PartialEq)]
pub struct Contest {
    /// The reduction that holds the value. The next holds the iteration's rank, which counts from 1.
    pub leader: usize,
    /// What a value must be to the best so far, to replace it.
    pub comparison: BinaryOp,
}

impl Contest {
    /// The comparisons that make a value better, and of equal values, a rank.
    pub fn orders(self) -> [BinaryOp; 2] {
        use BinaryOp::{Ge, Gt, Le, Lt};
        match self.comparison {
            Gt => [Gt, Lt],
            Ge => [Gt, Ge],
            Le => [Lt, Ge],
            _ => [Lt, Lt],
        }
    }
}

pub fn sum_overflowed() -> Error {
    Error::new(ErrorKind::Check, "a `usize` sum overflowed; on a GPU it has 32 bits")
}

/// Joins rows of one total for each reduction. A tree keeps a long float sum accurate.
pub fn join(reductions: &[Reduction], rows: &[u64]) -> Vec<u64> {
    let (width, mut rows) = (reductions.len(), rows.to_vec());
    let count = rows.len().checked_div(width).unwrap_or(0);
    for distance in (0..count.next_power_of_two().ilog2()).map(|level| 1 << level) {
        for first in (0..count - distance).step_by(2 * distance) {
            let (own, other) = rows[first * width..].split_at_mut(distance * width);
            let mut is_lost = Vec::new();
            for (k, reduction) in reductions.iter().enumerate() {
                match reduction.contest {
                    None => own[k] = reduction.apply(own[k], other[k]),
                    Some(contest) => {
                        if contest.leader == k && reduction.loses(contest, &own[k..], &other[k..]) {
                            is_lost.push(k);
                        }
                        own[k] = if is_lost.contains(&contest.leader) { other[k] } else { own[k] };
                    }
                }
            }
        }
    }
    rows.truncate(width);
    rows
}

impl Reduction {
    pub fn identity(&self) -> u64 {
        let (least, greatest) = self.scalar.limits();
        match (self.combine, self.scalar.is_float()) {
            _ if self.contest.is_some() => 0,
            (BinaryOp::Add, true) => self.scalar.bits(-0.0),
            (BinaryOp::Mul, _) => self.scalar.bits(1.0),
            // `min` and `max` pass over a NaN.
            (_, true) => self.scalar.bits(f64::NAN),
            (BinaryOp::BitAnd, _) if self.scalar.is_signed() => u64::MAX,
            (BinaryOp::Min | BinaryOp::BitAnd, _) => greatest as u64,
            (BinaryOp::Max, _) => least as u64,
            _ => 0,
        }
    }

    /// The variable's value after the loop. The identity is skipped, since that of a `usize` minimum is one
    /// only at 32 bits.
    pub fn conclude(&self, incoming: u64, total: u64) -> u64 {
        if self.contest.is_some() {
            return total;
        }
        let stays = total == self.identity() || (self.keeps_nan && self.scalar.float(incoming).is_nan());
        if stays { incoming } else { self.apply(incoming, total) }
    }

    pub fn beats(&self, comparison: BinaryOp, value: u64, best: u64) -> bool {
        let order = match self.scalar {
            scalar if scalar.is_float() => scalar.float(value).partial_cmp(&scalar.float(best)),
            scalar => Some(scalar.integer(value).cmp(&scalar.integer(best))),
        };
        order.is_some_and(|order| match comparison {
            BinaryOp::Lt => order.is_lt(),
            BinaryOp::Le => order.is_le(),
            BinaryOp::Gt => order.is_gt(),
            BinaryOp::Ge => order.is_ge(),
            _ => order.is_eq(),
        })
    }

    /// Each row starts with a value and its rank.
    fn loses(&self, contest: Contest, own: &[u64], other: &[u64]) -> bool {
        let [by_value, by_rank] = contest.orders();
        let wins_tie =
            self.beats(BinaryOp::Eq, other[0], own[0]) && (other[1] < own[1]) == (by_rank == BinaryOp::Lt);
        other[1] != 0 && (own[1] == 0 || wins_tie || self.beats(by_value, other[0], own[0]))
    }

    /// Combines two results on the host. An integer's bits above its type's width mean nothing.
    pub fn apply(&self, left: u64, right: u64) -> u64 {
        let scalar = self.scalar;
        if scalar.is_float() {
            let (left, right) = (scalar.float(left), scalar.float(right));
            return scalar.bits(match self.combine {
                BinaryOp::Add => left + right,
                BinaryOp::Mul => left * right,
                BinaryOp::Min => left.min(right),
                _ => left.max(right),
            });
        }
        match self.combine {
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Mul => left.wrapping_mul(right),
            BinaryOp::BitAnd => left & right,
            BinaryOp::BitOr => left | right,
            BinaryOp::BitXor => left ^ right,
            BinaryOp::Min => std::cmp::min_by_key(left, right, |&bits| scalar.integer(bits)),
            _ => std::cmp::max_by_key(left, right, |&bits| scalar.integer(bits)),
        }
    }
}
