//! The choices that a launch makes about how a program is compiled.

use crate::backend::GROUP_SIZE;
use crate::grid::Axis;

/// Bounds the rounding error of a thread's float sum, which is not a tree.
const MAX_TURNS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The axes of the grid that are spread over threads, as x, y and z. The others are loops in each thread.
    pub threaded: Vec<usize>,
    pub group: [u32; 3],
    /// How many positions on x, y and z each thread takes, a group's width apart. Only a reduction has several.
    pub turns: [u32; 3],
    /// Which checks could not be proved before the launch.
    pub checks: Vec<bool>,
    /// For each parameter.
    pub supplies: Vec<Supply>,
    /// The driver ends long loops silently, so the kernel has to notice.
    pub watch_loops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Supply {
    Passed,
    Constant(u64),
    /// An earlier parameter.
    SameAs(usize),
}

/// Wide on x, where neighbours in memory are, but no wider on any axis than the grid.
pub fn group_shape(threaded: &[usize], axes: &[Axis]) -> [u32; 3] {
    let mut group = [1; 3];
    if threaded.len() > 1 {
        for (dimension, &axis) in threaded.iter().enumerate() {
            let room = GROUP_SIZE / group.iter().product::<u32>();
            group[dimension] = (axes[axis].count.min(64) as u32).next_power_of_two().min(room);
        }
    }
    group[0] = GROUP_SIZE / (group[1] * group[2]);
    group
}

/// Gives threads more turns, on x first, until there are no more groups than `wanted`.
pub fn turns(groups: &mut [u32; 3], wanted: u32) -> [u32; 3] {
    let mut turns = [1; 3];
    for d in 0..3 {
        while groups[d] > 1
            && groups.iter().copied().fold(1, u32::saturating_mul) > wanted
            && turns.iter().product::<u32>() < MAX_TURNS
        {
            (groups[d], turns[d]) = (groups[d].div_ceil(2), 2 * turns[d]);
        }
    }
    turns
}
