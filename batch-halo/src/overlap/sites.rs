//! The costs that the automatic cut-off remembers for the boxes of one nest.

use batch_runtime::__private::{Label, Site};

use super::boxes::Part;

const FACES: usize = 6;
const SIZES: usize = 24;

/// An iteration of the outer loop is a row in one box and a plane in the next. With one cost for all boxes, the
/// interior would seem as cheap as the face before it, and stay on one thread.
pub struct Sites {
    faces: [Site; FACES],
    /// By the logarithm of the cells in an iteration.
    interiors: [Site; SIZES],
}

impl Sites {
    /// Sites that have not been measured.
    pub const fn new(label: Label) -> Self {
        Self { faces: sites(label), interiors: sites(label) }
    }

    /// The site of the boxes that are like `part`.
    #[inline]
    pub fn of<const D: usize>(&self, part: &Part<D>) -> &Site {
        let cells =
            part.positions.iter().skip(1).fold(1usize, |cells, range| cells.saturating_mul(range.len()));
        match part.across {
            Some(level) => &self.faces[level.min(FACES - 1)],
            None => &self.interiors[(cells.max(1).ilog2() as usize).min(SIZES - 1)],
        }
    }
}

const fn sites<const N: usize>(label: Label) -> [Site; N] {
    let (mut sites, mut at) = ([const { Site::new() }; N], 0);
    while at < N {
        sites[at] = Site::of_loop(label, None);
        at += 1;
    }
    sites
}
