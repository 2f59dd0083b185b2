//! One rank's part of a grid, and the calls that all ranks make together.

use std::any::type_name;
use std::array::from_fn;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use batch_runtime::Error;

use crate::collective::{agree, all_reduce};
use crate::element::Element;
use crate::exchange::Exchange;
use crate::field::Field;
use crate::gather::gather;
use crate::group::Fields;
use crate::layout::Layout;
use crate::link::Link;
use crate::message::{Call, signature};
use crate::partition::Partition;
use crate::shared::{Shared, State};
use crate::transport::Transport;

/// One rank's part of a grid of `N` axes.
///
/// Its arrays are slices, `Vec`s (both row-major) or ndarray arrays of [`Element`]s. They have the shape
/// [`local_shape`](Self::local_shape) or, if staggered, one cell more or fewer on any axis. Further axes, such as
/// the levels of a column, may follow; they are never split.
///
/// Every rank must make the same calls of [`update`](Self::update), [`gather`](Self::gather) and
/// [`all_reduce`](Self::all_reduce), in the same order. If one rank fails in such a call, panics, or drops its
/// domain early, the others get an error instead of waiting, and so does every later call.
///
/// ```
/// use batch::halo::{Domain, InProcess, Layout};
///
/// InProcess::run(2, |transport| {
///     let domain = Domain::new(transport, Layout::global([11, 4])).unwrap();
///     assert_eq!((domain.size(), domain.ranks(), domain.global_shape()), (2, [2, 1], [11, 4]));
///     let (shape, offset) = [([7, 4], [0, 0]), ([6, 4], [5, 0])][domain.rank()];
///     assert_eq!((domain.local_shape(), domain.offset()), (shape, offset));
/// });
/// ```
pub struct Domain<const N: usize> {
    pub(super) shared: Arc<Shared<N>>,
    rank: usize,
    offset: [isize; N],
    numbering: [[usize; 2]; N],
}

impl<const N: usize> Domain<N> {
    /// Splits a grid over the ranks of `transport`. Every rank calls this together.
    ///
    /// # Errors
    ///
    /// On every rank, if their layouts differ or a halo is wider than some rank's own cells.
    pub fn new(transport: impl Transport, layout: Layout<N>) -> Result<Self, Error> {
        let mut link = Link::new(Box::new(transport))?;
        link.begin(Call::New, signature(layout))?;
        agree(&mut link).map_err(|error| link.fail(error))?;
        let rank = link.rank;
        let partition = Partition::new(&layout, rank, link.size)?;
        let offset = partition.axes.map(|axis| axis.offset());
        let numbering = partition.axes.map(|axis| axis.numbering());
        Ok(Self { shared: Arc::new(Shared::new(partition, link)), rank, offset, numbering })
    }

    /// This rank's number. Ranks lie on the grid in row-major order.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How many ranks there are.
    pub fn size(&self) -> usize {
        self.ranks().iter().product()
    }

    /// How many ranks lie along each axis.
    pub fn ranks(&self) -> [usize; N] {
        self.shared.partition.axes.map(|axis| axis.ranks)
    }

    /// The shape of this rank's arrays, halos included.
    pub fn local_shape(&self) -> [usize; N] {
        self.shared.partition.local_shape()
    }

    /// The shape of the whole grid, in which every cell counts once.
    pub fn global_shape(&self) -> [usize; N] {
        self.shared.partition.axes.map(|axis| axis.global_len(0))
    }

    /// The global index of the local cell with index 0. It is negative for the first rank on a periodic axis,
    /// whose halo lies before the start of the grid.
    pub fn offset(&self) -> [isize; N] {
        self.offset
    }

    /// The global index of a local cell, wrapped around on periodic axes. A device loop may call it too.
    ///
    /// ```
    /// # use batch::halo::{Domain, InProcess, Layout};
    /// let domain = Domain::new(InProcess::single(), Layout::global([8, 8]).periodic([true, false]))?;
    /// assert_eq!(domain.global_index([0, 0]), [7, 0]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    #[inline]
    pub fn global_index(&self, local: [usize; N]) -> [usize; N] {
        from_fn(|axis| self.shared.partition.axes[axis].wrap(self.offset[axis] + local[axis] as isize))
    }

    /// For each axis, whether its low and its high face on this rank is a wall: an end of the grid, whose outer cells
    /// hold a boundary condition. Any other face has a halo.
    ///
    /// ```
    /// # use batch::halo::{Domain, InProcess, Layout};
    /// let layout = Layout::global([8, 4]).periodic([false, true]).ranks([2, 1]);
    /// let walls = InProcess::run(2, |transport| Domain::new(transport, layout).unwrap().walls());
    /// assert_eq!(walls, [[[true, false], [false, false]], [[false, true], [false, false]]]);
    /// ```
    pub fn walls(&self) -> [[bool; 2]; N] {
        self.shared.partition.axes.map(|axis| axis.walls())
    }

    /// The local indices of the cells of `array` that this rank owns. Each global cell has exactly one owner,
    /// so these are the cells to sum over.
    ///
    /// # Errors
    ///
    /// If the array does not fit the local grid.
    ///
    /// ```
    /// # use batch::halo::{Domain, InProcess, Layout};
    /// let domain = Domain::new(InProcess::single(), Layout::local([6, 6]).periodic([true, false]))?;
    /// assert_eq!(domain.owned(&vec![0.0; 36])?, [1..5, 0..6]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn owned(&self, array: &(impl Field<N> + ?Sized)) -> Result<[Range<usize>; N], Error> {
        let partition = &self.shared.partition;
        Ok(partition.owned(partition.stagger(array.extent(self.local_shape())?.shape)?))
    }

    /// Overwrites every cell that this rank does not own, edges and corners included, with its owner's value.
    ///
    /// `arrays` is `&mut array` or `&mut [array]`, or a tuple, array or `Vec` of those. They share their messages.
    ///
    /// # Errors
    ///
    /// If an array does not fit the local grid, the ranks pass different arrays, or another rank has failed.
    ///
    /// ```
    /// # use batch::halo::{Domain, InProcess, Layout};
    /// let mut domain = Domain::new(InProcess::single(), Layout::local([4]).periodic([true]))?;
    /// let (mut heat, mut kind) = (vec![0.0, 1.5, 2.5, 0.0], vec![0, 1, 2, 0]);
    /// domain.update((&mut heat, &mut kind))?;
    /// assert_eq!((heat, kind), (vec![2.5, 1.5, 2.5, 1.5], vec![2, 1, 2, 1]));
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn update(&mut self, mut arrays: impl Fields<N>) -> Result<(), Error> {
        let exchange = Exchange::begin(self, &mut arrays)?;
        exchange.start(&mut arrays)?;
        exchange.finish(&mut arrays)
    }

    /// The whole of `array` on rank 0, and `None` on the others: a row-major `Vec` for a flat array, an ndarray
    /// array for one of those.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    ///
    /// ```
    /// # use batch::halo::{Domain, InProcess, Layout};
    /// let gathered = InProcess::run(2, |transport| {
    ///     let mut domain = Domain::new(transport, Layout::global([6]))?;
    ///     domain.gather(&vec![domain.rank(); 4])
    /// });
    /// assert_eq!(gathered, [Ok(Some(vec![0, 0, 0, 1, 1, 1])), Ok(None)]);
    /// ```
    pub fn gather<F: Field<N> + ?Sized>(&mut self, array: &F) -> Result<Option<F::Gathered>, Error> {
        self.shared.attempt(|state| gather(&mut state.link, &self.shared.partition, array))
    }

    /// Combines one value from each rank, in the order of the ranks, and gives all of them the same result.
    /// The grouping depends only on the number of ranks.
    ///
    /// # Errors
    ///
    /// If the ranks pass different types, or another rank has failed.
    ///
    /// ```
    /// # use batch::halo::{Domain, InProcess, Layout};
    /// let largest = InProcess::run(3, |transport| {
    ///     let mut domain = Domain::new(transport, Layout::local([8]))?;
    ///     domain.all_reduce(domain.rank() as f64, f64::max)
    /// });
    /// assert_eq!(largest, [Ok(2.0), Ok(2.0), Ok(2.0)]);
    /// ```
    pub fn all_reduce<T: Element>(&mut self, value: T, combine: impl FnMut(T, T) -> T) -> Result<T, Error> {
        self.shared.attempt(|State { link, .. }| {
            link.begin(Call::AllReduce, signature(type_name::<T>()))?;
            all_reduce(link, value, combine)
        })
    }
}

/// What a kernel needs of a domain: for each axis, a start and a period.
pub fn numbering<const N: usize>(domain: &Domain<N>) -> &[[usize; 2]; N] {
    &domain.numbering
}

impl<const N: usize> fmt::Debug for Domain<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Domain")
            .field("rank", &self.rank)
            .field("ranks", &self.ranks())
            .field("local_shape", &self.local_shape())
            .field("offset", &self.offset)
            .finish_non_exhaustive()
    }
}
