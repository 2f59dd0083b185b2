//! Method calls that stand for indexed accesses, such as `put_pixel`, `swap` and `row_mut`, or for a header.
//!
//! The macro sees only names, so it writes both readings, and the receiver's type picks one. Where the type [`Has`] the
//! methods, the loop borrows its elements. Otherwise it shares the receiver, and calls what the user wrote. Each
//! reading starts with a call that diverges for the other kind of type, so that its borrow is not checked there.

use std::marker::PhantomData;

use super::names::{Unasked, calls};
use crate::array::Storage;
use crate::array::request::{Extents, Request, Within};
use crate::raw::cells::{Rectangular, Strided};
use crate::raw::parts::FromPart;
use crate::space::decoys::Ahead;
use crate::types::{TypeOf, diverge};
use crate::view::read::{Unchanged, unchanged};

/// An array with an inherent method of this name, which does what the macro takes it to.
pub trait Has<Name> {}

macro_rules! slices {
    ($($name:ident)*) => {$(
        impl<T> Has<calls::$name> for [T] {}
        impl<T> Has<calls::$name> for Vec<T> {}
        impl<T, const N: usize> Has<calls::$name> for [T; N] {}
    )*};
}

slices!(get get_mut swap);

/// One that has each of a list.
pub trait HasAll<Names> {}

impl<A: ?Sized> HasAll<()> for A {}
impl<A: ?Sized + Has<Name> + HasAll<Rest>, Name, Rest> HasAll<(Name, Rest)> for A {}

/// An array whose method of this name, given these arguments, returns a view of a part.
pub trait Requests<Name, Arguments> {
    /// Narrows the whole array to that part. It panics where the method does.
    fn request(whole: Request, arguments: Arguments) -> Request;
}

/// A reference to an array, whose iterator of this name can be split.
pub trait Yields<Name> {
    /// What stands for the iterator.
    type Items;
    /// Makes it.
    fn items(self) -> Self::Items;
}

/// How the loop indexes an array.
#[derive(Clone, Copy)]
pub struct Indexing {
    /// The array's name.
    pub name: &'static str,
    /// The number of indices.
    pub rank: usize,
    /// Whether the array may have fewer axes, since no access shows how many it has.
    pub is_padded: bool,
}

/// An array that is written through these methods, by way of a receiver `R`.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot tell which elements the methods of a `{Self}` use",
    label = "written by the loop",
    note = "name it in `ordered(..)` and no other option, or index an array of your own; an array of another crate \
            needs the feature `image`, `nalgebra`, `ndarray` or `ndarray-0_16`, and elements that are `Send`"
)]
pub trait Adapts<'a, R: ?Sized, Names> {
    /// Its elements, and the [`Adapted`].
    type Lent;
    /// Gives its elements up.
    fn lend(&'a mut self, indexing: Indexing) -> Self::Lent;
}

#[diagnostic::do_not_recommend]
impl<'a, A, R: ?Sized, Names> Adapts<'a, R, Names> for A
where
    A: ?Sized + HasAll<Names> + Storage<'a, Cells: Rectangular>,
{
    type Lent = (A::Cells, Adapted<R, A, Names>);

    #[inline(always)]
    #[track_caller]
    fn lend(&'a mut self, Indexing { name, rank, is_padded }: Indexing) -> Self::Lent {
        let cells = self.cells_of_rank(rank);
        let adapted = Adapted { name, extents: cells.extents(), types: PhantomData };
        (if is_padded { cells.padded(rank) } else { cells }, adapted)
    }
}

/// The type of a place that is not evaluated.
#[inline(always)]
pub fn unevaluated<T: ?Sized>(_: Option<TypeOf<T>>) -> TypeOf<T> {
    TypeOf(PhantomData)
}

type Types<R, A, Names> = PhantomData<fn(&R, &A, Names)>;

/// Whether a receiver `R`, which leads to an `A` through standard pointers, has some methods.
pub struct Asked<R: ?Sized, A: ?Sized, Names>(Types<R, A, Names>);

/// Asks that.
#[inline(always)]
pub fn asked<Names, R: ?Sized, A: ?Sized>(_: TypeOf<R>, _: TypeOf<A>) -> Asked<R, A, Names> {
    Asked(PhantomData)
}

impl<R: ?Sized, A: ?Sized, Names> Asked<R, A, Names> {
    /// Borrows an array that the loop is seen to write, so that there is no other reading.
    #[inline(always)]
    #[track_caller]
    pub fn required<'a, Lent>(self, array: &'a mut A, indexing: Indexing) -> Lent
    where
        A: Adapts<'a, R, Names, Lent = Lent>,
    {
        array.lend(indexing)
    }
}

impl<R: ?Sized, A: ?Sized + HasAll<Names>, Names> Asked<R, A, Names> {
    /// It has them. As an inherent method, it is found before [`OtherReceiver`].
    #[inline(always)]
    pub fn __batch_verdict(self) -> Adapted<R, A, Names> {
        Adapted { name: "", extents: Extents::new(0, |_| 0), types: PhantomData }
    }
}

/// The answer for any other type.
pub trait OtherReceiver<R: ?Sized> {
    /// It does not.
    #[inline(always)]
    fn __batch_verdict<'a>(&self) -> Unadapted<'a, R> {
        Unadapted(None)
    }
}

impl<R: ?Sized, A: ?Sized, Names> OtherReceiver<R> for Asked<R, A, Names> {}

/// A receiver whose methods are accesses.
pub struct Adapted<R: ?Sized, A: ?Sized, Names> {
    name: &'static str,
    extents: Extents,
    types: Types<R, A, Names>,
}

impl<R: ?Sized, A: ?Sized, Names> Adapted<R, A, Names> {
    /// Which reading runs.
    #[inline(always)]
    pub fn is_adapted(&self) -> bool {
        true
    }

    /// Starts the reading as accesses.
    #[inline(always)]
    pub fn if_adapted(&self) {}

    /// Starts the other.
    pub fn unless_adapted(&self) -> ! {
        diverge()
    }

    /// Borrows the elements, for the first reading.
    #[inline(always)]
    #[track_caller]
    pub fn lend<'a, Lent>(self, array: &'a mut A, indexing: Indexing) -> Lent
    where
        A: Adapts<'a, R, Names, Lent = Lent>,
    {
        array.lend(indexing)
    }

    /// Shares the receiver, for the second.
    pub fn share<Lent>(self, _: &R, _: Indexing) -> Lent {
        diverge()
    }

    /// A header in the first reading.
    #[inline(always)]
    pub fn items<'a>(self, array: &'a A) -> <&'a A as Yields<Names>>::Items
    where
        &'a A: Yields<Names>,
    {
        array.items()
    }

    /// The same, of items that can be written.
    #[inline(always)]
    pub fn items_mut<'a>(self, array: &'a mut A) -> <&'a mut A as Yields<Names>>::Items
    where
        &'a mut A: Yields<Names>,
    {
        array.items()
    }

    /// A header in the second reading.
    pub fn written<T, Items>(self, _: T) -> Items {
        diverge()
    }

    /// A value of the first reading.
    #[inline(always)]
    pub fn value<T>(&self, value: T) -> T {
        value
    }

    /// An index of the first reading.
    #[inline(always)]
    pub fn key<K>(&self, key: K) -> K {
        key
    }

    /// Whether `get` finds an index.
    #[inline(always)]
    pub fn holds(&self, index: &impl Within) -> bool {
        index.is_within(self.extents.lengths())
    }

    /// The part that a method asks for.
    #[inline(always)]
    #[track_caller]
    pub fn request<Name, Arguments>(&self, arguments: Arguments) -> Request
    where
        A: Requests<Name, Arguments>,
    {
        A::request(Request::whole(self.name, self.extents), arguments)
    }

    /// That part, as the type that the method returns in the second reading.
    #[inline(always)]
    pub fn viewed<P, V: FromPart<P>>(&self, part: P) -> V {
        V::from_part(part)
    }

    /// The receiver of the second reading.
    pub fn receiver<'r>(&self) -> &'r mut R {
        diverge()
    }

    /// The same, where a method that changes it deserves the error of `M`.
    pub fn unchanged<'r, M>(&self, _: PhantomData<M>) -> &'r mut R {
        diverge()
    }
}

impl<R: ?Sized, A: ?Sized + HasAll<Names>, Names> Adapted<R, A, Names> {
    /// What the decoys are asked of. As an inherent method, it is found before [`NoRivals`].
    pub fn __batch_ahead(&self) -> Ahead<R> {
        diverge()
    }
}

/// A receiver without the methods, so that no trait can hide them.
pub trait NoRivals {
    /// What satisfies the decoys.
    fn __batch_ahead(&self) -> Ahead<Unasked> {
        diverge()
    }
}

impl<R: ?Sized, A: ?Sized, Names> NoRivals for Adapted<R, A, Names> {}
impl<R: ?Sized> NoRivals for Unadapted<'_, R> {}

/// A receiver whose methods are called.
pub struct Unadapted<'a, R: ?Sized>(Option<&'a R>);

#[allow(missing_docs, clippy::extra_unused_type_parameters, reason = "they are the methods of `Adapted`")]
impl<'a, R: ?Sized> Unadapted<'a, R> {
    #[inline(always)]
    pub fn is_adapted(&self) -> bool {
        false
    }

    pub fn if_adapted(&self) -> ! {
        diverge()
    }

    #[inline(always)]
    pub fn unless_adapted(&self) {}

    pub fn lend<T, Lent>(self, _: T, _: Indexing) -> Lent {
        diverge()
    }

    /// The first reading gets an array with no elements.
    #[inline(always)]
    pub fn share(self, receiver: &'a R, indexing: Indexing) -> (Strided<'a, (), usize>, Self) {
        (Strided::empty(indexing.rank), Self(Some(receiver)))
    }

    pub fn items<T, Items>(self, _: T) -> Items {
        diverge()
    }

    pub fn items_mut<T, Items>(self, _: T) -> Items {
        diverge()
    }

    #[inline(always)]
    pub fn written<T>(self, header: T) -> T {
        header
    }

    pub fn value<T, U>(&self, _: T) -> U {
        diverge()
    }

    pub fn key<K>(&self, _: K) -> usize {
        diverge()
    }

    pub fn holds<T>(&self, _: &T) -> bool {
        diverge()
    }

    pub fn request<Name, Arguments>(&self, _: Arguments) -> Request {
        diverge()
    }

    pub fn viewed<P, V>(&self, _: P) -> V {
        diverge()
    }

    #[inline(always)]
    pub fn receiver(&self) -> &'a R {
        self.0.expect("the receiver has been shared")
    }

    pub fn unchanged<M>(&self, message: PhantomData<M>) -> Unchanged<'a, R, M> {
        unchanged(self.receiver(), message)
    }
}
