//! Decides, before a launch, which axes of the grid can run in parallel.
//!
//! An axis can if two iterations that differ on it never touch one element that either writes. The runtime's solver
//! answers that, as it does for the CPU. That kernels have no data race rests on this file.

use std::array::from_fn;

use batch_runtime::__internal::{Affine, Footprint, Interval};

use crate::grid::{Axis, MAX_RANK};
use crate::ir::{ElementUse, Program, Sharing};
use crate::ranges::{INNER_TERMS, Ranges};

/// What an access may touch. Axes beyond the array's rank have the index zero.
struct Touched {
    footprint: Footprint<MAX_RANK, MAX_RANK, INNER_TERMS>,
    /// Of each index. A check or a `min` can make it tighter than the footprint.
    ranges: [Interval; MAX_RANK],
    writes: bool,
}

impl Touched {
    fn by(access: &ElementUse, ranges: &Ranges) -> Self {
        let known: [_; MAX_RANK] = from_fn(|axis| access.index.get(axis).map(|&id| ranges.known(id)));
        let zero = Interval::point(0);
        let axes = known.map(|known| known.map_or(Affine::new(zero, [0; MAX_RANK]), |known| known.affine));
        Self {
            footprint: Footprint { axes, counts: ranges.counts() },
            ranges: known.map(|known| known.map_or(zero, |known| known.range)),
            writes: access.writes,
        }
    }

    fn conflicts_with(&self, other: &Self, axis: usize) -> bool {
        (self.writes || other.writes)
            && self.ranges.iter().zip(other.ranges).all(|(ours, theirs)| ours.overlaps(theirs))
            && self.footprint.meets(&other.footprint, axis)
    }
}

/// For each axis of the grid, an array that keeps it from running in parallel.
pub fn obstacles(program: &Program, axes: &[Axis], ranges: &Ranges) -> Vec<Option<usize>> {
    let mut obstacles = vec![None; axes.len()];
    for binding in program.bindings.iter().filter(|binding| binding.written) {
        match binding.sharing {
            Sharing::Proved => {}
            Sharing::Atomic => continue,
            Sharing::Claimed => {
                obstacles[1..].fill(Some(binding.argument));
                continue;
            }
        }
        let accesses = program.accesses.iter().filter(|access| access.array == binding.argument);
        let touched: Vec<Touched> = accesses.map(|access| Touched::by(access, ranges)).collect();
        // One question usually settles all the pairs, of which a long body has many.
        let all = touched[1..].iter().fold(touched[0].footprint, |all, each| all.merged(&each.footprint));
        for (axis, obstacle) in obstacles.iter_mut().enumerate().filter(|(_, obstacle)| obstacle.is_none()) {
            let conflicts =
                |at: usize| touched[at..].iter().any(|other| touched[at].conflicts_with(other, axis));
            if all.meets(&all, axis) && (0..touched.len()).any(conflicts) {
                *obstacle = Some(binding.argument);
            }
        }
    }
    obstacles
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::capture::Capture;
    use crate::device::Device;
    use crate::lower::lower;
    use crate::syntax::{BinaryOp, Body, Expr, Pattern, Range};
    use crate::types::{Scalar, Type};

    /// The factors of the counters `i`, `j` and `k`, then a constant.
    type Affine = [u64; 4];

    fn expr(affine: Affine, counters: usize) -> Expr {
        let number = |value| Box::new(Expr::Constant(Type::Scalar(Scalar::Usize), vec![value]));
        (0..counters).fold(*number(affine[3]), |sum, counter| {
            let term = Expr::Binary(BinaryOp::Mul, number(affine[counter]), Box::new(Expr::Local(counter)));
            Expr::Binary(BinaryOp::Add, Box::new(sum), Box::new(term))
        })
    }

    fn value(affine: Affine, counters: [u64; 3]) -> u64 {
        (0..3).map(|counter| affine[counter] * counters[counter]).sum::<u64>() + affine[3]
    }

    /// `for i, j { for k in start..end { y[write] = y[read] } }`
    fn body([start, end, write, read]: [Affine; 4]) -> Body {
        let bind = |local| Pattern::Bind { local, mutable: false };
        let element =
            |index| Box::new(Expr::Index(Box::new(Expr::Capture(0)), Box::new(expr(index, 3)), "y"));
        let range =
            Range { start: expr(start, 2), end: expr(end, 2), inclusive: false, adapters: Vec::new() };
        let copy = Expr::Assign(None, element(write), element(read));
        Body {
            counters: vec![(bind(0), Scalar::Usize), (bind(1), Scalar::Usize)],
            expr: Expr::For(2, bind(2), Box::new(range), Box::new(copy)),
        }
    }

    /// For each axis, whether two iterations that differ on it meet on an element that one of them writes.
    fn races([start, end, write, read]: [Affine; 4], axes: &[Axis; 2]) -> [bool; 2] {
        let values = |axis: Axis| (0..axis.count as i128).map(move |k| (axis.start + axis.step * k) as u64);
        let mut users: HashMap<u64, Vec<([u64; 2], bool)>> = HashMap::new();
        for (i, j) in values(axes[0]).flat_map(|i| values(axes[1]).map(move |j| (i, j))) {
            for k in value(start, [i, j, 0])..value(end, [i, j, 0]) {
                users.entry(value(write, [i, j, k])).or_default().push(([i, j], true));
                users.entry(value(read, [i, j, k])).or_default().push(([i, j], false));
            }
        }
        [0, 1].map(|axis| {
            users.values().any(|users| {
                users.iter().any(|(a, writes)| *writes && users.iter().any(|(b, _)| a[axis] != b[axis]))
            })
        })
    }

    #[test]
    fn no_axis_with_a_race_is_called_parallel() {
        let (y, mut seed, mut parallel) = (Device::cpu().zeros::<f32, 1>([1]).unwrap(), 1_u64, 0);
        let mut missed = 0;
        let mut pick = |choices: &[u64]| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            choices[(seed >> 33) as usize % choices.len()]
        };
        for _ in 0..5000 {
            let factors = [0, 1, 2, 3, 4, 8, 9, 12, 30];
            let start = [pick(&[0, 0, 1, 3]), pick(&[0, 0, 1]), 0, pick(&[0, 1])];
            let end = [start[0] + pick(&[0, 0, 1]), start[1], 0, pick(&[1, 2, 3, 4])];
            let write = [(); 4].map(|()| pick(&factors));
            let read = write.map(|same| if pick(&[0, 1, 2, 3]) == 0 { pick(&factors) } else { same });
            let axes = [(); 2].map(|()| {
                let (step, count) = (pick(&[0, 3, 3, 4]) as i128 - 2, pick(&[2, 3, 4]) as usize);
                Axis { start: if step < 0 { 7 } else { 0 }, step, count, constant: false }
            });
            let case = [start, end, write, read];
            let program = lower(&body(case), &[y.argument()], &["y"], &[], &[]).unwrap();
            let params = vec![1000; program.params.len()];
            let found = obstacles(&program, &axes, &Ranges::new(&program, &axes, &params));
            for (obstacle, races) in found.into_iter().zip(races(case, &axes)) {
                assert!(obstacle.is_some() || !races, "{case:?} over {axes:?}");
                missed += usize::from(obstacle.is_some() && !races);
                parallel += usize::from(obstacle.is_none());
            }
        }
        assert!(
            parallel > 2000 && missed < parallel / 2,
            "{parallel} axes were parallel, and {missed} more could be"
        );
    }
}
