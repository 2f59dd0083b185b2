//! `hide_communication`: loop nests, cut into boxes, that run around an exchange.
//!
//! An expansion makes these calls, and runs its ordinary loop on each box:
//!
//! ```text
//! let mut overlap = Overlap::new(domain, arrays);
//! let mut nest = Nest::new(counts);                   // a `Boxes`
//! overlap.writes(&mut nest, ..);                      // for each array that the nest writes
//! while overlap.next_stage(arrays) {                  // twice: boundary, then interior
//!     while let Some(part) = overlap.next_box(&mut nest) { .. }
//! }
//! overlap.finish(arrays)
//! ```

mod boxes;
mod counter;
mod index_map;
mod sites;

pub use boxes::{Boxes, Part};
pub use counter::{Counter, Header, counter};
use index_map::IndexMap;
pub use sites::Sites;

use batch_runtime::{Error, ErrorKind};

use super::domain::Domain;
use super::exchange::Exchange;
use super::field::Fields;

/// What the macro knows about an array that a nest writes.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// The array, as the user wrote it.
    pub name: &'static str,
    /// Its position among the exchanged arrays, if it is one, and how many components of the index name the cell.
    /// Any others index within that cell.
    pub exchanged: Option<(usize, usize)>,
    /// Whether syntax shows that the index is affine in the counters. If not, every iteration is checked.
    pub is_affine: bool,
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
        Written { name, exchanged, .. }: Written,
        map: Option<IndexMap<D, K>>,
    ) {
        let Ok(exchange) = &self.exchange else { return };
        let fault = match (map, exchanged) {
            (None, _) => format!("its index into `{name}` does not move in equal steps"),
            (Some(map), _) if !map.is_one_to_one() => {
                format!("several of its iterations may write the same cell of `{name}`")
            }
            (Some(_), None) => return,
            (Some(map), Some((array, components))) => {
                let shape = exchange.shape(array);
                match map
                    .on_grid(shape, components)
                    .and_then(|cells| cells.positions_within(&exchange.unsent(array), shape))
                {
                    Some(positions) => return nest.narrow_interior(&positions),
                    None => format!("its loops do not each follow an axis of `{name}`, of shape {shape:?}"),
                }
            }
        };
        self.exchange = Err(exchange.fail(&Error::new(ErrorKind::Shape, format!(
            "`hide_communication` cannot reorder this nest, as {fault}; write one loop for each axis, over \
             row-major cells, or run the nest without the option and then call `update`"
        ))));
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

/// A type whose reductions come out the same in any order.
#[diagnostic::on_unimplemented(
    message = "`hide_communication` cannot reduce a `{Self}`: it reorders iterations, which would change the result",
    label = "only integers and `bool` can be reduced here",
    note = "reduce it in a loop of its own, over `domain.owned(..)`"
)]
pub trait Unordered {}

macro_rules! unordered {
    ($($exact:ty)*) => { $(#[diagnostic::do_not_recommend] impl Unordered for $exact {})* };
}

unordered!(bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Compiles only for a variable that `hide_communication` may reduce.
#[inline(always)]
pub fn require_unordered<T: Unordered>(_: &T) {}
