//! Decides, before a launch, which axes of the grid can run in parallel.
//!
//! An axis can if two iterations that differ on it never touch one element of a written array. An index is a
//! sum of terms, like the digits of a number. If each term is larger than all the smaller ones can add up to,
//! equal indices mean equal digits.

use crate::grid::Axis;
use crate::ir::{Access, Program};
use crate::ranges::{Form, Interval, Ranges, gcd};

/// For each axis of the grid, an array that keeps it from running in parallel.
pub fn obstacles(program: &Program, axes: &[Axis], ranges: &Ranges) -> Vec<Option<usize>> {
    let mut obstacles = vec![None; axes.len()];
    for binding in program.bindings.iter().filter(|binding| binding.written) {
        let accesses = contested(program, binding.argument, ranges);
        let mut separated: Vec<bool> = axes.iter().map(|axis| axis.count <= 1).collect();
        for dimension in 0..accesses[0].len() {
            let indices: Vec<Form> = accesses.iter().map(|index| index[dimension]).collect();
            separate(&indices, axes, &mut separated);
        }
        for (obstacle, _) in obstacles.iter_mut().zip(separated).filter(|(_, separated)| !separated) {
            obstacle.get_or_insert(binding.argument);
        }
    }
    obstacles
}

/// The indices of the writes to an array, and of the reads that may meet one.
fn contested(program: &Program, array: usize, ranges: &Ranges) -> Vec<Vec<Form>> {
    let indices = |writes: bool| -> Vec<Vec<Form>> {
        let chosen = |access: &&Access| access.array == array && access.writes == writes;
        let forms = |access: &Access| access.index.iter().map(|&id| ranges.form(id)).collect();
        program.accesses.iter().filter(chosen).map(forms).collect()
    };
    let (mut writes, mut reads) = (indices(true), indices(false));
    let overlap = |(a, b): (&Form, &Form)| a.range.low <= b.range.high && b.range.low <= a.range.high;
    reads.retain(|read| writes.iter().any(|write| read.iter().zip(write).all(overlap)));
    writes.append(&mut reads);
    writes
}

/// Marks the axes on which two iterations must agree if any two of these indices are equal.
fn separate(indices: &[Form], axes: &[Axis], separated: &mut [bool]) {
    let gentlest = |axis: usize| indices.iter().map(|form| form.slopes[axis]).min_by_key(|slope| slope.abs());
    let slopes: Vec<i128> = (0..axes.len()).map(|axis| gentlest(axis).unwrap_or(0)).collect();

    // What is left of all the indices, beyond those slopes, makes one more digit.
    let (mut rest, mut stride) = (indices[0].rest, 0);
    for form in indices {
        let mut own = form.rest;
        stride = gcd(gcd(stride, form.stride), own.low - indices[0].rest.low);
        for ((axis, slope), common) in axes.iter().zip(form.slopes).zip(&slopes) {
            own = own.plus(Interval::between(0, (slope - common) * axis.last_position()));
            stride = gcd(stride, slope - common);
        }
        rest = Interval { low: rest.low.min(own.low), high: rest.high.max(own.high) };
    }

    let digit = |(k, slope): (usize, &i128)| (slope.abs(), slope.abs() * axes[k].last_position(), Some(k));
    let mut digits: Vec<_> = slopes.iter().enumerate().map(digit).collect();
    digits.push((stride, rest.width(), None));
    digits.retain(|&(_, span, _)| span > 0);
    digits.sort_unstable();
    while let Some((unit, _, axis)) = digits.pop() {
        if unit <= digits.iter().map(|&(_, span, _)| span).sum() {
            return;
        }
        if let Some(axis) = axis {
            separated[axis] = true;
        }
    }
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
            let program = lower(&body(case), &[y.argument()], &["y"], &[]).unwrap();
            let params = vec![1000; program.params.len()];
            let found = obstacles(&program, &axes, &Ranges::new(&program, &axes, &params));
            for (obstacle, races) in found.into_iter().zip(races(case, &axes)) {
                assert!(obstacle.is_some() || !races, "{case:?} over {axes:?}");
                parallel += usize::from(obstacle.is_none());
            }
        }
        assert!(parallel > 500, "only {parallel} axes were parallel");
    }
}
