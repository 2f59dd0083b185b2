//! The shapes of a broadcast's operands, and the one that they have in common.
//!
//! Safety rests on [`Shape::common`] refusing shapes that do not fit.

/// The most axes of an operand.
pub(crate) const MAX_RANK: usize = 16;

/// Where the elements of one array lie, from the one at its lowest indices.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub(crate) name: &'static str,
    pub(crate) shape: &'a [usize],
    pub(crate) steps: &'a [isize],
    /// Whether an axis of length one repeats to fit a longer one, as ndarray's do.
    pub(crate) stretches: bool,
    pub(crate) is_destination: bool,
}

impl Layout<'_> {
    /// The step along an axis of the common shape, counted from the last. It is zero where the array repeats.
    #[inline]
    pub(crate) fn step_from_end(&self, axis: usize) -> isize {
        match self.shape.len().checked_sub(axis + 1) {
            Some(own) if self.shape[own] != 1 => self.steps[own],
            _ => 0,
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn misfit(first: &str, shape: &[usize], other: &str, other_shape: &[usize]) -> ! {
    panic!(
        "broadcast: `{first}` has shape {shape:?} and `{other}` has shape {other_shape:?}, which do not fit"
    )
}

/// The shape of a whole broadcast.
pub(crate) struct Shape {
    /// The lengths, at the end.
    padded: [usize; MAX_RANK],
    rank: usize,
}

impl Shape {
    /// The shape of the destinations, or else the smallest to which every operand repeats.
    #[track_caller]
    pub(crate) fn common(layouts: &[Option<Layout<'_>>]) -> Self {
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
    pub(crate) fn lengths(&self) -> &[usize] {
        &self.padded[MAX_RANK - self.rank..]
    }
}

/// Whether some operands are column-major, and none is row-major.
pub(crate) fn are_column_major(layouts: &[Option<Layout<'_>>]) -> bool {
    let mut orders = layouts.iter().flatten().filter_map(|layout| {
        let mut steps = layout.shape.iter().zip(layout.steps).filter(|&(&len, &step)| len > 1 && step != 0);
        Some(steps.next()?.1.unsigned_abs() < steps.next_back()?.1.unsigned_abs())
    });
    orders.next() == Some(true) && orders.all(|is_column_major| is_column_major)
}
