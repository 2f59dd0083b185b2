//! The boxes that a nest runs in: the faces of its boundary, then slabs of its interior.

use std::array::from_fn;

use crate::halo::partition::{Region, volume};

/// While messages are in flight the interior runs in this many slabs, so that they are polled that often.
const SLABS: usize = 16;
/// A smaller slab would not repay starting a loop.
const FEWEST_SLAB_CELLS: usize = 16 * 1024;

/// A box of a nest. It is never empty.
pub struct Part<const D: usize> {
    /// The positions that each loop runs through.
    pub positions: Region<D>,
    /// For a face of the boundary, the loop that it lies across.
    pub(super) across: Option<usize>,
}

impl<const D: usize> Part<D> {
    pub(super) fn interior(positions: Region<D>) -> Self {
        Self { positions, across: None }
    }
}

/// The iterations of `D` perfectly nested loops, as positions that count from 0 in each.
pub struct Nest<const D: usize> {
    counts: [usize; D],
    /// What is left of the box that may run after the exchange has started.
    interior: Region<D>,
    faces_done: usize,
    /// The axis that slabs are cut across, and their thickness.
    slab: Option<(usize, usize)>,
}

impl<const D: usize> Nest<D> {
    /// A nest whose loops have this many iterations, and so far no boundary.
    pub fn new(counts: [usize; D]) -> Self {
        Self { counts, interior: counts.map(|count| 0..count), faces_done: 0, slab: None }
    }

    pub(super) fn counts(&self) -> [usize; D] {
        self.counts
    }

    pub(super) fn is_empty(&self) -> bool {
        self.counts.contains(&0)
    }

    pub(super) fn narrow_interior(&mut self, to: &Region<D>) {
        let interior = &self.interior;
        let both: Region<D> =
            from_fn(|axis| interior[axis].start.max(to[axis].start)..interior[axis].end.min(to[axis].end));
        // Without an interior, the first face is the whole nest.
        self.interior = if both.iter().any(|range| range.is_empty()) { from_fn(|_| 0..0) } else { both };
    }

    /// A face spans the whole nest on later axes, and only the interior on earlier ones, so no two overlap.
    pub(super) fn next_face(&mut self) -> Option<Part<D>> {
        while self.faces_done < 2 * D {
            let (across, is_low) = (self.faces_done / 2, self.faces_done.is_multiple_of(2));
            self.faces_done += 1;
            let face: Region<D> = from_fn(|axis| match axis {
                _ if axis < across => self.interior[axis].clone(),
                _ if axis > across => 0..self.counts[axis],
                _ if is_low => 0..self.interior[axis].start,
                _ => self.interior[axis].end..self.counts[axis],
            });
            if !face.iter().any(|range| range.is_empty()) {
                return Some(Part { positions: face, across: Some(across) });
            }
        }
        None
    }

    pub(super) fn next_slab(&mut self) -> Option<Region<D>> {
        let mut slab = self.rest_of_interior()?;
        let (axis, thickness) = *self.slab.get_or_insert_with(|| slab_of(&slab));
        self.interior = slab.clone();
        slab[axis].end = slab[axis].end.min(slab[axis].start.saturating_add(thickness));
        self.interior[axis].start = slab[axis].end;
        Some(slab)
    }

    pub(super) fn rest_of_interior(&mut self) -> Option<Region<D>> {
        let rest = std::mem::replace(&mut self.interior, from_fn(|_| 0..0));
        (!rest.iter().any(|range| range.is_empty())).then_some(rest)
    }
}

fn slab_of<const D: usize>(interior: &Region<D>) -> (usize, usize) {
    // Cutting across the middle loop leaves each thread the planes that it has in every other slab and step.
    let axis = usize::from(D > 2 && interior[1].len() >= interior[0].len().min(SLABS));
    let len = interior[axis].len();
    (axis, len.div_ceil(SLABS).max(FEWEST_SLAB_CELLS.div_ceil(volume(interior) / len)))
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;

    use super::*;

    #[test]
    fn boxes_cover_each_position_once_and_faces_avoid_the_interior() {
        let counts = [40, 50, 60];
        for interior in
            [[1..39, 2..50, 0..59], [0..40, 0..50, 0..60], [5..9, 7..7, 1..2], [3..99, 0..2, 9..60]]
        {
            let mut nest = Nest::new(counts);
            nest.narrow_interior(&interior);
            let faces: Vec<_> = from_fn(|| nest.next_face()).map(|face| face.positions).collect();
            let mut slabs: Vec<_> = from_fn(|| nest.next_slab()).take(3).collect();
            slabs.extend(nest.rest_of_interior());
            for position in (0..40 * 50 * 60).map(|flat| [flat / 3000, flat / 60 % 50, flat % 60]) {
                let has = |region: &&Region<3>| (0..3).all(|axis| region[axis].contains(&position[axis]));
                let found = (faces.iter().filter(has).count(), slabs.iter().filter(has).count());
                assert_eq!(found, if has(&&interior) { (0, 1) } else { (1, 0) });
            }
        }
    }
}
