//! `hide_communication`: loop nests, cut into boxes, that run around an exchange.
//!
//! An expansion makes these calls, and runs its ordinary loop on each box:
//!
//! ```text
//! let mut overlap = Overlap::new(domain, arrays);
//! let mut nest = Nest::new(counts);                   // a `Boxes`
//! overlap.writes(&mut nest, ..);                      // for each array that the nest writes
//! overlap.precede(&mut nest, .., &mut later, ..);     // for each place that it shares with a later nest
//! while overlap.next_stage(arrays) {                  // twice: boundary, then interior
//!     while let Some(part) = overlap.next_box(&mut nest) { .. }
//! }
//! overlap.finish(arrays)
//! ```

mod boxes;
mod counter;
mod index_map;
mod reductions;
mod sites;
mod touch;

pub use boxes::{Boxes, Part};
pub use counter::{Counter, Header, counter};
use index_map::IndexMap;
pub use reductions::{Extreme, Unordered, require_extreme, require_unordered};
pub use sites::Sites;
pub use touch::Touch;

use batch_runtime::{Error, ErrorKind};

use super::domain::Domain;
use super::exchange::Exchange;
use super::field::Extent;
use super::group::Fields;
use super::partition::Region;

/// What the macro knows about an array that a nest writes.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// The array, as the user wrote it.
    pub name: &'static str,
    /// How its index names a cell, if it is exchanged.
    pub exchanged: Option<Exchanged>,
    /// Whether syntax shows that the index is affine in the counters. If not, every iteration is checked.
    pub is_affine: bool,
    /// Whether other nests stand beside this one, so that it is worth running even if it cannot be cut.
    pub is_in_block: bool,
}

/// The index into an exchanged array.
#[derive(Clone, Copy, Debug)]
pub struct Exchanged {
    /// The position of the array's name in the option.
    pub name: usize,
    /// How many components the first two pairs of brackets have. The first names the cell or, in a slice of arrays,
    /// the array.
    pub brackets: [usize; 2],
    /// A bit for each component that takes several values in one iteration, and is given as 0.
    pub loose: u64,
}

impl Exchanged {
    /// The positions of a nest that write nothing but `unsent` cells, unless they form no box.
    fn unsent_positions<const D: usize, const K: usize, const N: usize>(
        &self,
        map: &IndexMap<D, K>,
        extent: Extent<N>,
        unsent: &Region<N>,
        is_listed: bool,
    ) -> Option<Region<D>> {
        let [outer, inner] = self.brackets;
        let components = if is_listed { outer..outer + inner } else { 0..outer };
        let may_be_sent = |axis: usize| {
            let component = components.start + if components.len() == 1 { 0 } else { axis };
            self.loose >> component & 1 == 1 && unsent[axis] != (0..extent.shape[axis])
        };
        if components.is_empty() || (0..N).any(may_be_sent) {
            return Some([const { 0..0 }; D]);
        }
        map.on_grid(extent, components)?.positions_within(unsent, extent.shape)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Planning,
    Boundary,
    /// Messages are in flight, so the interior goes in slabs with a poll before each.
    Overlapping,
    Interior,
}

/// One call of `hide_communication`. After an error no more boxes run, and [`Self::finish`] returns it.
pub struct Overlap<const N: usize> {
    exchange: Result<Exchange<N>, Error>,
    stage: Stage,
}

impl<const N: usize> Overlap<N> {
    /// Begins the exchange of `arrays`, which every later call must be given again.
    pub fn new(domain: &mut Domain<N>, arrays: &mut impl Fields<N>) -> Self {
        Self { exchange: Exchange::begin(domain, arrays), stage: Stage::Planning }
    }

    /// Checks that each iteration of `nest` has a cell of the array to itself, and moves those whose cell is
    /// sent to the boundary. `index` gives the array's index at a position in the nest.
    #[inline]
    pub fn writes<const D: usize, const K: usize>(
        &mut self,
        nest: &mut Boxes<D>,
        written: Written,
        index: impl Fn([usize; D]) -> [i64; K],
    ) {
        if self.exchange.is_ok() && !nest.is_empty() {
            let map = IndexMap::sample(nest.counts(), &index);
            let is_affine = written.is_affine || map.predicts(&index);
            self.place(nest, written, is_affine.then_some(map));
        }
    }

    fn place<const D: usize, const K: usize>(
        &mut self,
        nest: &mut Boxes<D>,
        Written { name, exchanged, is_in_block, .. }: Written,
        map: Option<IndexMap<D, K>>,
    ) {
        let Ok(exchange) = &self.exchange else { return };
        let fault = match (map.filter(IndexMap::is_one_to_one), exchanged) {
            // A single loop in one box is an ordinary `batch!`, which makes checks of its own.
            (None, _) if is_in_block && D == 1 => return nest.distrust(),
            (None, _) if map.is_none() => format!("its index into `{name}` does not move in equal steps"),
            (None, _) => format!("several of its iterations may write the same cell of `{name}`"),
            (Some(_), None) => return,
            (Some(map), Some(exchanged)) => {
                let mut misfit = None;
                exchange.each_unsent(exchanged.name, &mut |extent, unsent, is_listed| match exchanged
                    .unsent_positions(&map, extent, &unsent, is_listed)
                {
                    Some(positions) => nest.narrow_interior(&positions),
                    None if is_in_block => nest.keep_whole(),
                    None => misfit = Some(extent.shape),
                });
                let Some(shape) = misfit else { return };
                format!("its loops do not each follow an axis of `{name}`, of shape {shape:?}")
            }
        };
        self.exchange = Err(exchange.fail(&Error::new(ErrorKind::Shape, format!(
            "`hide_communication` cannot reorder this nest, as {fault}; write one loop for each axis, over \
             row-major cells, or run the nest without the option and then call `update`"
        ))));
    }

    /// Moves to the boundary of `nest` whatever has to run before the boundary of `later`. The two use one array, at
    /// these touches, and at least one writes it. Nothing may narrow the interior of `later` afterwards.
    pub fn precede<const D: usize, const E: usize>(
        &self,
        (nest, touches): (&mut Boxes<D>, &[Touch]),
        (later, later_touches): (&mut Boxes<E>, &[Touch]),
    ) {
        if !self.exchange.as_ref().is_ok_and(Exchange::has_neighbours) {
            // With no message to hide, cutting would only cost.
            return nest.keep_whole();
        }
        for face in later.faces() {
            for (ours, theirs) in
                touches.iter().flat_map(|ours| later_touches.iter().map(move |it| (ours, it)))
            {
                nest.avoid(|interior| ours.may_meet(interior, theirs, &face));
            }
        }
    }

    /// Moves on to the boundary, and then, starting the exchange, to the interior. False after that.
    pub fn next_stage(&mut self, arrays: &mut impl Fields<N>) -> bool {
        match (&self.exchange, self.stage) {
            (Ok(_), Stage::Planning) => self.stage = Stage::Boundary,
            (Ok(exchange), Stage::Boundary) => match exchange.start(arrays) {
                Ok(()) => self.stage = Stage::Overlapping,
                Err(error) => self.exchange = Err(error),
            },
            _ => return false,
        }
        self.exchange.is_ok()
    }

    /// The next box of positions that `nest` runs in this stage. It is never empty.
    pub fn next_box<const D: usize>(&mut self, nest: &mut Boxes<D>) -> Option<Part<D>> {
        let exchange = self.exchange.as_ref().ok()?;
        if self.stage == Stage::Overlapping && exchange.progress() {
            self.stage = Stage::Interior;
        }
        match self.stage {
            Stage::Planning => None,
            Stage::Boundary => nest.next_face(),
            Stage::Overlapping => nest.next_slab().map(Part::interior),
            Stage::Interior => nest.rest_of_interior().map(Part::interior),
        }
    }

    /// Takes the outcome of a box that ran on a device. A failure ends the exchange on every rank.
    pub fn check(&mut self, outcome: Result<(), Error>) {
        if let (Ok(exchange), Err(error)) = (&self.exchange, outcome) {
            self.exchange = Err(exchange.fail(&error));
        }
    }

    /// Waits for what has not arrived yet, and fills the halos.
    pub fn finish(self, arrays: &mut impl Fields<N>) -> Result<(), Error> {
        self.exchange?.finish(arrays)
    }
}

/// Borrows an array or a domain mutably, whether its name is an owner or a reference that is not declared `mut`.
pub trait Lend {
    /// `self`, after whatever reborrowing method calls do.
    #[inline(always)]
    fn __batch_lend(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Lend for T {}

/// A condition, or the value of an assignment between nests. In an `Fn` it can change nothing behind the macro's back.
#[inline(always)]
pub fn evaluate<T>(value: impl Fn() -> T) -> T {
    value()
}
