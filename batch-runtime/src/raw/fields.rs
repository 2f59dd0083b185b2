//! An array of structs, of which the loop writes some fields and reads others of any element.
//!
//! A closure borrows all those fields of an element at once, so rustc has proved them disjoint. It runs on every
//! element before the loop, and must give the same offsets for each. After that no whole element is borrowed: the
//! written fields belong to the iteration that owns the element, and the others to all.
//!
//! If a `Deref` may lie on the way to a field, the closure is never called and iterations borrow whole elements.
//!
//! Contract: that of [`Arg`]. No iteration uses a field that another may write.

use super::arg::Arg;
use super::cells::{Cells, Selects};
use super::footprints::{FootprintSide, FootprintView, Footprints, Headers, Literals};
use super::space::Space;
use crate::index::listed::{Accesses, Checks, Member, Unlisted};
use crate::nest::{Measured, Point, Variables};
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::view::conflict::expect_rank;
use crate::view::fields::{FieldAt, FieldOffsets, Parts};
use crate::view::lent::Lent;

/// An array or its view, with the offsets `P` of its elements' fields.
pub struct Fields<A, P> {
    array: A,
    layout: P,
}

/// Hoists an array whose fields `split` borrows.
#[inline(always)]
#[track_caller]
pub fn fields<
    'a,
    C: Cells,
    L: Literals,
    P: FieldOffsets,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
>(
    array: &'a mut Footprints<C, L, GROUP, N, R, D, H>,
    split: impl for<'e> Fn(&'e mut C::Element, Parts<'e, ()>) -> Parts<'e, P>,
) -> Fields<&'a mut Footprints<C, L, GROUP, N, R, D, H>, P> {
    expect_rank(L::NAME, array.cells.rank(), R);
    let mut found = None;
    if P::IS_DIRECT {
        each_element(&array.cells, L::NAME, &mut [0; R], 0, &mut |element| {
            let parts = Parts::within(element.addr(), size_of::<C::Element>());
            // SAFETY: the cells are borrowed exclusively, and no other element is borrowed.
            let layout = split(unsafe { &mut *element }, parts).layout();
            assert!(layout == *found.get_or_insert(layout), "batch: the elements differ in their layout");
        });
    }
    Fields { array, layout: found.unwrap_or(P::UNKNOWN) }
}

/// Visits the elements under the first `axis` indices. The cells have rank `R`, and only `visit` borrows from them.
#[inline]
fn each_element<C: Cells, const R: usize>(
    cells: &C,
    name: &'static str,
    index: &mut [i64; R],
    axis: usize,
    visit: &mut impl FnMut(*mut C::Element),
) {
    // SAFETY: the axis is below the rank, and nothing is borrowed.
    let (first, len) = unsafe { cells.axis_under(name, &index[..axis]) };
    for along in 0..len {
        index[axis] = first.wrapping_add(along as i64);
        if R == 1 || axis + 1 == R {
            // SAFETY: there are as many indices as the rank, and nothing is borrowed.
            visit(unsafe { cells.element(name, index) });
        } else {
            each_element(cells, name, index, axis + 1, visit);
        }
    }
}

impl<
    'v,
    C: Cells,
    L: Literals,
    P: FieldOffsets,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> Lent<'v, Fields<FootprintView<C, L, GROUP, N, R, D, H>, P>>
{
    /// Borrows a field, to which `reach` leads from the element.
    ///
    /// # Safety
    ///
    /// The element is the array's. While `self` is borrowed nobody writes the field, nor, unless the layout is direct,
    /// any of the element.
    #[inline(always)]
    unsafe fn borrow<Which>(
        &self,
        element: *mut C::Element,
        reach: impl FnOnce(&C::Element) -> &P::Field,
    ) -> &P::Field
    where
        P: FieldAt<Which>,
    {
        if P::IS_DIRECT {
            // SAFETY: `fields` saw this field borrowed at this offset of this element.
            unsafe { &*element.wrapping_byte_add(self.layout.offset()).cast() }
        } else {
            // SAFETY: the caller's promise.
            reach(unsafe { &*element })
        }
    }

    /// Reads a field that the loop never writes, of any element, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn shared<const AT: usize, Which, const M: usize, const V: usize>(
        &self,
        outer: [C::Index; M],
        last: C::Index,
        steps: [i64; H],
        point: Point<'v, V>,
        reach: impl FnOnce(&C::Element) -> &P::Field,
    ) -> &P::Field
    where
        P: FieldAt<Which>,
        C: Selects<C::Index>,
        C::Element: Sync,
    {
        const { assert!(!P::IS_WRITTEN, "a written field is only for the iteration that owns it") };
        let element = match P::IS_DIRECT {
            true => self.array.any_element(&outer, last),
            false => self.array.locate::<AT, false, <() as Member<Unlisted>>::Found, C::Index, V>(
                &outer, last, steps, point,
            ),
        };
        // SAFETY: the field is never lent mutably and is `Sync`; or else no other iteration may write the element.
        unsafe { self.borrow(element, reach) }
    }

    /// Reads a field at the indices `outer`, then `last`, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn get<const AT: usize, Path, Which, const M: usize, const V: usize>(
        &self,
        outer: [C::Index; M],
        last: C::Index,
        steps: [i64; H],
        point: Point<'v, V>,
        reach: impl FnOnce(&C::Element) -> &P::Field,
    ) -> &P::Field
    where
        L::Accesses: Member<Path>,
        P: FieldAt<Which, Field: Sync>,
        C: Selects<C::Index>,
        C::Element: Sync,
    {
        const { assert!(AT < N - L::SHARED, "an access to shared fields has no proof") };
        let element = self.array.locate::<AT, false, <L::Accesses as Member<Path>>::Found, C::Index, V>(
            &outer, last, steps, point,
        );
        // SAFETY: no other iteration may write the element.
        unsafe { self.borrow(element, reach) }
    }

    /// Writes a field at the indices `outer`, then `last`, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn get_mut<const AT: usize, Path, Which, const M: usize, const V: usize>(
        &mut self,
        outer: [C::Index; M],
        last: C::Index,
        steps: [i64; H],
        point: Point<'v, V>,
        reach: impl FnOnce(&mut C::Element) -> &mut P::Field,
    ) -> &mut P::Field
    where
        L::Accesses: Member<Path>,
        P: FieldAt<Which>,
        C: Selects<C::Index>,
    {
        const { assert!(AT < L::WRITES && P::IS_WRITTEN, "only what was declared as written may be") };
        let element = self.array.locate::<AT, true, <L::Accesses as Member<Path>>::Found, C::Index, V>(
            &outer, last, steps, point,
        );
        if P::IS_DIRECT {
            // SAFETY: `fields` saw this field borrowed mutably at this offset, and it is `Send`. The element is this
            // iteration's, so others use only its shared fields.
            unsafe { &mut *element.wrapping_byte_add(self.layout.offset()).cast() }
        } else {
            // SAFETY: the element is this iteration's, and every use of it by another is refused.
            reach(unsafe { &mut *element })
        }
    }
}

// SAFETY: the promise of the array, whose view is reached only through the methods above. They use the footprints
// of shared fields only where those are proved too.
unsafe impl<
    C: Cells,
    L: Literals,
    P: FieldOffsets,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> Arg for Fields<&mut Footprints<C, L, GROUP, N, R, D, H>, P>
{
    type Direct = Headers;
    type Side = (FootprintSide<C, L, GROUP, N, R, D, H>, P);
    type View = Fields<FootprintView<C, L, GROUP, N, R, D, H>, P>;
    const IS_WIDE: bool = false;
    const HAS_DOUBT: bool = L::Accesses::HAS_DOUBT;
    const HAS_STRIDES: bool = C::HAS_STRIDES;
    const MAY_SEARCH: bool = true;

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        self.array.prepare_first(if P::IS_DIRECT { N - L::SHARED } else { N }, space, needs);
    }

    #[inline(always)]
    #[track_caller]
    fn search_further<S: Space>(&mut self, space: &S) {
        self.array.search_first(if P::IS_DIRECT { N - L::SHARED } else { N }, space);
    }

    #[inline(always)]
    fn checks<X: Variables, const V: usize>(&mut self, nest: &Measured<X, V>) -> Checks {
        self.array.checks(nest)
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, space: &S, chunk: &Chunk) -> (Self::Direct, Self::Side) {
        // SAFETY: the caller's promise.
        let (direct, side) = unsafe { self.array.lend(space, chunk) };
        (direct, (side, self.layout))
    }

    #[inline(always)]
    fn view(direct: Self::Direct, (side, layout): Self::Side) -> Self::View {
        Fields { array: <Footprints<C, L, GROUP, N, R, D, H>>::view(direct, side), layout }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        space: &S,
        cursor: &S::Cursor,
        position: u64,
        offset: u64,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            <Footprints<C, L, GROUP, N, R, D, H>>::enter::<S, PROVEN>(
                &mut view.array,
                space,
                cursor,
                position,
                offset,
            )
        };
    }
}
