//! A variable that a kernel reduces, and how the host joins the totals of its groups.

use crate::syntax::BinaryOp;
use crate::types::Scalar;

#[derive(Clone, Copy)]
pub struct Reduction {
    pub argument: usize,
    pub combine: BinaryOp,
    pub scalar: Scalar,
    /// Spelt `if x > top { top = x }`, which never replaces a NaN that the variable came in with.
    pub keeps_nan: bool,
}

impl Reduction {
    pub fn identity(&self) -> u64 {
        let (least, greatest) = self.scalar.limits();
        match (self.combine, self.scalar.is_float()) {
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
        let stays = total == self.identity() || (self.keeps_nan && self.scalar.float(incoming).is_nan());
        if stays { incoming } else { self.apply(incoming, total) }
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
