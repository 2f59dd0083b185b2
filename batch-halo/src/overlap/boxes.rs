//! The boxes that a nest runs in: the faces of its boundary, then slabs of its interior.

use std::array::from_fn;

use batch_runtime::__internal::pool_size;

use crate::partition::{Region, volume};

/// While messages are in flight the interior runs in this many slabs, so that they are polled that often.
const SLABS: usize = 8;
/// A smaller slab would not repay starting a loop.
const FEWEST_SLAB_CELLS: usize = 16 * 1024;
/// With fewer outer iterations for each thread, the threads would end a slab far apart.
const FEWEST_TURNS: usize = 4;
/// A face is thickened to at most this fraction of its loop, so that enough is left to hide the exchange behind.
const THICKEST_FACE: usize = 8;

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
pub struct Boxes<const D: usize> {
    counts: [usize; D],
    /// What is left of the box that may run after the exchange has started.
    interior: Region<D>,
    faces_done: usize,
    /// The axis that slabs are cut across, and their thickness.
    slab: Option<(usize, usize)>,
    threads: usize,
    /// Whether the boundary is final.
    is_settled: bool,
    /// Whether an index has turned out not to be what two iterations of each loop suggest.
    is_irregular: bool,
}

impl<const D: usize> Boxes<D> {
    /// A nest whose loops have this many iterations, and so far no boundary.
    pub fn new(counts: [usize; D]) -> Self {
        Self {
            counts,
            interior: counts.map(|count| 0..count),
            faces_done: 0,
            slab: None,
            threads: pool_size(),
            is_settled: false,
            is_irregular: false,
        }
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

    /// Leaves no interior, so that the nest runs as one box before the exchange.
    pub fn keep_whole(&mut self) {
        self.interior = from_fn(|_| 0..0);
    }

    /// The same, for a nest whose indices cannot be foreseen.
    pub(super) fn distrust(&mut self) {
        self.is_irregular = true;
        self.keep_whole();
    }

    /// Whether its indices can be sampled.
    pub(super) fn is_regular(&self) -> bool {
        !self.is_irregular && !self.is_empty()
    }

    /// Narrows the interior to its largest box beside the positions that `find` picks from it.
    pub(super) fn avoid(&mut self, find: impl FnOnce(&Region<D>) -> Option<Region<D>>) {
        let Some(found) = (volume(&self.interior) > 0).then(|| find(&self.interior)).flatten() else {
            return;
        };
        let beside = (0..2 * D).map(|side| {
            let (mut rest, axis) = (self.interior.clone(), side / 2);
            if side % 2 == 0 {
                rest[axis].end = found[axis].start
            } else {
                rest[axis].start = found[axis].end
            }
            rest
        });
        let largest = beside.max_by_key(volume).expect("a nest has a loop");
        self.narrow_interior(&largest);
    }

    /// Threads share out the outer loop, so a face across it takes as long with one iteration for each thread as
    /// with a single one.
    fn thicken_outer_faces(&mut self) {
        let (count, outer) = (self.counts[0], &mut self.interior[0]);
        let thickness = self.threads.min(count / THICKEST_FACE);
        let start = if outer.start > 0 { outer.start.max(thickness) } else { 0 };
        let end = if outer.end < count { outer.end.min(count - thickness) } else { count };
        if start < end {
            *outer = start..end;
        }
    }

    fn settle(&mut self) {
        if !std::mem::replace(&mut self.is_settled, true) {
            self.thicken_outer_faces();
        }
    }

    /// A face spans the whole nest on later axes, and only the interior on earlier ones, so no two overlap.
    fn face(&self, number: usize) -> Option<Region<D>> {
        let (across, is_low) = (number / 2, number.is_multiple_of(2));
        let face: Region<D> = from_fn(|axis| match axis {
            _ if axis < across => self.interior[axis].clone(),
            _ if axis > across => 0..self.counts[axis],
            _ if is_low => 0..self.interior[axis].start,
            _ => self.interior[axis].end..self.counts[axis],
        });
        (!face.iter().any(|range| range.is_empty())).then_some(face)
    }

    /// The whole boundary, which is final from now on.
    pub(super) fn faces(&mut self) -> impl Iterator<Item = Region<D>> {
        self.settle();
        (0..2 * D).filter_map(|number| self.face(number))
    }

    pub(super) fn next_face(&mut self) -> Option<Part<D>> {
        self.settle();
        while self.faces_done < 2 * D {
            self.faces_done += 1;
            if let Some(positions) = self.face(self.faces_done - 1) {
                return Some(Part { positions, across: Some((self.faces_done - 1) / 2) });
            }
        }
        None
    }

    pub(super) fn next_slab(&mut self) -> Option<Region<D>> {
        let mut slab = self.rest_of_interior()?;
        let (axis, thickness) = *self.slab.get_or_insert_with(|| slab_of(&slab, self.threads));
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

/// The axis to cut across, and the thickness. Whole planes stream best, as long as they keep every thread busy.
fn slab_of<const D: usize>(interior: &Region<D>, threads: usize) -> (usize, usize) {
    let thickness = |axis: usize| {
        let len = interior[axis].len();
        len.div_ceil(SLABS).max(FEWEST_SLAB_CELLS.div_ceil(volume(interior) / len))
    };
    let fewest = threads * FEWEST_TURNS;
    if thickness(0) < fewest && interior.get(1).is_some_and(|inner| inner.len() >= SLABS) {
        return (1, thickness(1));
    }
    (0, thickness(0).max(fewest).next_multiple_of(threads))
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;

    use super::*;

    fn faces_and_slabs<const D: usize>(mut nest: Boxes<D>, interior: &Region<D>) -> [Vec<Region<D>>; 2] {
        nest.narrow_interior(interior);
        let faces = from_fn(|| nest.next_face()).map(|face| face.positions).collect();
        let mut slabs: Vec<_> = from_fn(|| nest.next_slab()).take(3).collect();
        slabs.extend(nest.rest_of_interior());
        [faces, slabs]
    }

    #[test]
    fn boxes_cover_each_position_once_and_slabs_hold_nothing_that_is_sent() {
        let interiors = [
            [1..39, 2..50, 0..39],
            [0..40, 0..50, 0..40],
            [5..9, 7..7, 1..2],
            [3..99, 0..2, 9..40],
            [1..3, 0..50, 0..40],
        ];
        for (interior, (threads, is_settled)) in
            interiors.iter().flat_map(|each| [(1, false), (9, false), (9, true)].map(|how| (each, how)))
        {
            let [faces, slabs] =
                faces_and_slabs(Boxes { threads, is_settled, ..Boxes::new([40, 50, 40]) }, interior);
            for position in (0..40 * 50 * 40).map(|flat| [flat / 2000, flat / 40 % 50, flat % 40]) {
                let has = |region: &&Region<3>| {
                    region[0].contains(&position[0])
                        && region[1].contains(&position[1])
                        && region[2].contains(&position[2])
                };
                let found = (faces.iter().filter(has).count(), slabs.iter().filter(has).count());
                match has(&interior) {
                    true => assert!(found == (0, 1) || (found == (1, 0) && !is_settled)),
                    false => assert_eq!(found, (1, 0)),
                }
            }
        }
    }

    #[test]
    fn every_box_has_work_for_every_thread() {
        for threads in [2, 12] {
            let cube = faces_and_slabs(Boxes { threads, ..Boxes::new([126; 3]) }, &[1..125, 1..125, 0..126]);
            assert!(cube.iter().flatten().all(|part| part[0].len() >= threads), "{cube:?}");
            let [_, slabs] =
                faces_and_slabs(Boxes { threads, ..Boxes::new([16, 100_000]) }, &[0..16, 1..99_999]);
            assert!(slabs.len() == 4 && slabs.iter().all(|slab| slab[0].len() == 16), "{slabs:?}");
        }
    }
}
