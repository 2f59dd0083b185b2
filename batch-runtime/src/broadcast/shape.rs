//! The shapes of operands, and the one that they have in common.

use super::Operands;

/// The most axes of an operand.
pub(super) const MAX_RANK: usize = 16;

/// Where the elements of one array lie, from the one at its lowest indices.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub(super) name: &'static str,
    pub(super) shape: &'a [usize],
    pub(super) steps: &'a [isize],
    /// Whether an axis of length one repeats to fit a longer one, as ndarray's do.
    pub(super) stretches: bool,
    pub(super) is_destination: bool,
}

impl Layout<'_> {
    /// The step along an axis of the common shape, counted from the last. It is zero where the array repeats.
    #[inline]
    pub(super) fn step_from_end(&self, axis: usize) -> isize {
        match self.shape.len().checked_sub(axis + 1) {
            Some(own) if self.shape[own] != 1 => self.steps[own],
            _ => 0,
        }
    }
}

#[inline(always)]
pub(super) fn layouts<const N: usize>(operands: &impl Operands) -> [Option<Layout<'_>>; N] {
    let (mut layouts, mut number) = ([None; N], 0);
    operands.layouts(&mut |layout| {
        layouts[number] = layout;
        number += 1;
    });
    layouts
}

/// The length of operands that are all slices. Without any, there is one element.
#[inline(always)]
#[track_caller]
pub(super) fn common_length(operands: &impl Operands) -> usize {
    let (mut first, mut other) = (None, None);
    operands.layouts(&mut |layout| {
        if let Some(Layout { name, shape: &[len], .. }) = layout
            && first.get_or_insert((name, len)).1 != len
        {
            other.get_or_insert((name, len));
        }
    });
    if let Some(((first, len), (other, other_len))) = first.zip(other) {
        misfit(first, &[len], other, &[other_len]);
    }
    first.map_or(1, |(_, len)| len)
}

#[cold]
#[inline(never)]
#[track_caller]
fn misfit(first: &str, shape: &[usize], other: &str, other_shape: &[usize]) -> ! {
    panic!(
        "broadcast: `{first}` has shape {shape:?} and `{other}` has shape {other_shape:?}, which do not fit"
    )
}

/// The shape of a whole broadcast.
pub(super) struct Shape {
    /// The lengths, at the end.
    padded: [usize; MAX_RANK],
    rank: usize,
}

impl Shape {
    /// The shape of the destinations, or else the smallest to which every operand repeats.
    #[track_caller]
    pub(super) fn common(layouts: &[Option<Layout<'_>>]) -> Self {
        let arrays = || layouts.iter().flatten();
        let mut common = Self { padded: [1; MAX_RANK], rank: 0 };
        // For each axis, the array that has settled its length.
        let mut owners: [Option<&Layout<'_>>; MAX_RANK] = [None; MAX_RANK];
        let destination = arrays().find(|array| array.is_destination);
        for array in destination.into_iter().chain(arrays()) {
            let (name, rank) = (array.name, array.shape.len());
            assert!(
                rank <= MAX_RANK,
                "broadcast: `{name}` has {rank} axes, and at most {MAX_RANK} are taken"
            );
            if let Some(first) = destination
                && (rank > first.shape.len() || (array.is_destination && array.shape != first.shape))
            {
                misfit(first.name, first.shape, name, array.shape);
            }
            common.rank = common.rank.max(rank);
            for (axis, &len) in (MAX_RANK - rank..).zip(array.shape) {
                match owners[axis] {
                    _ if len == 1 && array.stretches => {}
                    None => (owners[axis], common.padded[axis]) = (Some(array), len),
                    Some(owner) if common.padded[axis] != len => {
                        misfit(owner.name, owner.shape, name, array.shape)
                    }
                    Some(_) => {}
                }
            }
        }
        let count = common.lengths().iter().try_fold(1usize, |count, &len| count.checked_mul(len.max(1)));
        let fits = count.is_some_and(|count| isize::try_from(count).is_ok());
        assert!(fits, "broadcast: the shape {:?} has too many elements", common.lengths());
        common
    }

    #[inline]
    pub(super) fn lengths(&self) -> &[usize] {
        &self.padded[MAX_RANK - self.rank..]
    }
}
