//! `scatter` of an array that the body only assigns to. It needs no claims that threads share.
//!
//! On one thread nothing can race. In a slice of numbers nothing does if each write is a relaxed atomic one, which
//! costs what a plain one does. So each thread marks what it has written, and the marks are compared after the loop.
//!
//! Contract: that of [`Arg`]. An element is written atomically, or under a claim, or by the only thread.

use std::any::TypeId;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::arg::Arg;
use super::cells::Cells;
use super::job::prefetch;
use super::rows::Numbered;
use super::scatter::{Iteration, Scatter, ScatterView};
use super::space::{Space, iterations};
use crate::index::int::Int;
use crate::reduce::toll::copy_nanos;
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::view::conflict;
use crate::view::lent::Lent;
use crate::view::marks::Marks;

/// Whether these cells are a slice of a primitive type that has an atomic of its size and alignment, and a zero.
#[inline(always)]
fn are_words<C: Cells>() -> bool {
    macro_rules! is_one_of {
        ($($type:ty)*) => { $(typeid::of::<C::Element>() == TypeId::of::<$type>())||* };
    }
    (const { C::IS_ROOT && size_of::<C::Element>() == align_of::<C::Element>() })
        && is_one_of!(f64 f32 usize u64 u32 u16 u8 isize i64 i32 i16 i8 bool char)
}

/// The array. `ONCE` says that an iteration assigns one element at most.
pub struct Assigned<C: Numbered, const RANK: usize, const ONCE: bool> {
    array: Scatter<C, RANK>,
    /// Whether its iterations have been long enough for [`Marks::in_bulk`].
    is_in_bulk: bool,
    /// The marks of a loop that is one chunk.
    own: UnsafeCell<Marks<ONCE>>,
    /// Those of any other, while no chunk is using them.
    idle: Mutex<Vec<Marks<ONCE>>>,
}

impl<C: Numbered, const RANK: usize> Scatter<C, RANK> {
    /// Gives up every access but assignment.
    #[inline(always)]
    pub fn assigned<const ONCE: bool>(self) -> Assigned<C, RANK, ONCE> {
        Assigned { array: self, is_in_bulk: false, own: UnsafeCell::default(), idle: Mutex::default() }
    }
}

impl<C: Numbered, const RANK: usize, const ONCE: bool> Assigned<C, RANK, ONCE> {
    /// Panics if two threads have written one element.
    #[inline]
    #[track_caller]
    pub fn finish(&mut self) {
        let marks = mem::take(self.idle.get_mut().unwrap_or_else(PoisonError::into_inner));
        let clash = if marks.is_empty() { self.own.get_mut().clash() } else { Marks::overlap(marks) };
        if let Some(index) = clash {
            conflict::marked(self.array.name, index);
        }
    }
}

/// The array, as one iteration sees it. It has copies of what each access needs, since the compiler loads all that
/// is in memory again after an atomic operation.
pub struct AssignedView<'a, C: Numbered, const RANK: usize, const ONCE: bool> {
    whole: &'a Assigned<C, RANK, ONCE>,
    cells: C,
    iteration: Iteration,
    /// The array's own, or else a box. Only this view uses them.
    marks: *mut Marks<ONCE>,
    /// Their lists, as they were after the last call.
    lists: [*mut [u64]; 2],
    /// Whether they have had bits from the start.
    has_bits: bool,
    is_in_bulk: bool,
    /// It stands in for the marks where threads share elements that are no words.
    claims: Option<ScatterView<'a, C, RANK>>,
}

impl<C: Numbered, const RANK: usize, const ONCE: bool> AssignedView<'_, C, RANK, ONCE> {
    /// Whether no other iteration is known to have written the element with this number.
    #[inline(always)]
    fn mark(&mut self, number: usize) -> bool {
        let tag = self.iteration.tag;
        if !self.has_bits
            && !are_words::<C>()
            && let Some(claims) = &self.claims
        {
            return claims.claim(number, tag, true);
        }
        // SAFETY: only this view uses the lists, and it has not called the marks since it took them.
        let [words, hashed] = self.lists.map(|list| unsafe { &mut *list });
        if !ONCE && self.is_in_bulk {
            words[number / 64] |= 1 << (number % 64);
            return true;
        }
        if let Some(is_own) = Marks::<ONCE>::mark_bit(words, number, tag) {
            return is_own;
        }
        assert!(!self.has_bits);
        if Marks::<ONCE>::mark_vacant(hashed, number, tag) {
            return true;
        }
        // A panic must not leave lists that the marks have freed.
        self.lists = [ptr::slice_from_raw_parts_mut(ptr::dangling_mut(), 0); 2];
        // SAFETY: only this view uses the marks.
        let marks = unsafe { &mut *self.marks };
        let is_own = marks.mark(number, tag);
        self.lists = marks.lists().map(ptr::from_mut);
        is_own
    }
}

impl<C: Numbered, const RANK: usize, const ONCE: bool> Drop for AssignedView<'_, C, RANK, ONCE> {
    /// It must be small enough to inline, or the view could not stay in registers.
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: they came from `take_marks`.
        unsafe { self.whole.put_back(self.marks) };
    }
}

impl<C: Numbered, const RANK: usize, const ONCE: bool> Assigned<C, RANK, ONCE> {
    /// # Safety
    ///
    /// If `is_alone`, there is no other view.
    #[inline(never)]
    unsafe fn take_marks(&self, is_alone: bool) -> *mut Marks<ONCE> {
        let Scatter { count, expected, .. } = self.array;
        let new = || if self.is_in_bulk { Marks::in_bulk(count) } else { Marks::new(count, expected) };
        if is_alone {
            // SAFETY: the caller's promise.
            unsafe { *self.own.get() = new() };
            return self.own.get();
        }
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Box::into_raw(Box::new(if are_words::<C>() { idle.unwrap_or_else(new) } else { Marks::default() }))
    }

    /// # Safety
    ///
    /// The marks came from `take_marks`, and are not used again.
    #[inline(never)]
    unsafe fn put_back(&self, marks: *mut Marks<ONCE>) {
        if self.is_in_bulk {
            // SAFETY: the caller's promise.
            unsafe { &mut *marks }.fold();
        }
        if marks == self.own.get() {
            return;
        }
        // SAFETY: the caller's promise.
        let marks = unsafe { Box::from_raw(marks) };
        if are_words::<C>() {
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(*marks);
        }
    }
}

impl<C: Numbered, const RANK: usize, const ONCE: bool> Lent<'_, AssignedView<'_, C, RANK, ONCE>> {
    /// The target of an assignment at the indices `outer`, then `last`. `READS` says that it is a compound one.
    #[inline(always)]
    #[track_caller]
    pub fn get_mut<const READS: bool, const N: usize>(
        &mut self,
        outer: [C::Index; N],
        last: C::Index,
    ) -> Assignee<'_, C> {
        let view = &mut *self.0;
        let Scatter { name, table, .. } = &view.whole.array;
        let mut index = [last.to_i64(); RANK];
        index[..RANK - 1].iter_mut().zip(outer).for_each(|(index, outer)| *index = outer.to_i64());
        // SAFETY: `scatter` checked the rank, and only whole elements are ever borrowed.
        let element = unsafe { view.cells.element(name, &index) };
        if !ONCE {
            // An inner loop mostly fills stretches of the array, as a bucket sort does: too many for the CPU to follow.
            prefetch(element.cast_const().cast::<()>().wrapping_byte_add(32));
        }
        if !view.mark(view.cells.number_in(table, &index)) {
            conflict::claimed(name, &{ index }, &[view.iteration.counter]);
        }
        let mut word = MaybeUninit::new(0);
        if READS && are_words::<C>() {
            // SAFETY: the element is a word, which threads only access in this way.
            unsafe { transfer(element, word.as_mut_ptr().cast(), false) };
        }
        Assignee { element, word, view: PhantomData }
    }
}

/// Copies a word atomically, to an element or from it.
///
/// # Safety
///
/// Both pointers are valid and aligned, `T` is a word, and other threads access the element only through this.
#[inline(always)]
unsafe fn transfer<T>(element: *mut T, word: *mut T, is_store: bool) {
    macro_rules! by_size {
        ($($bytes:literal $atomic:ident)*) => {
            match size_of::<T>() {
                $($bytes => {
                    // SAFETY: the caller's promise.
                    let element = unsafe { $atomic::from_ptr(element.cast()) };
                    // SAFETY: likewise.
                    let word = unsafe { &mut *word.cast() };
                    if is_store { element.store(*word, Relaxed) } else { *word = element.load(Relaxed) }
                })*
                _ => unreachable!("a word has one of these sizes"),
            }
        };
    }
    by_size!(1 AtomicU8 2 AtomicU16 4 AtomicU32 8 AtomicU64);
}

/// An element, for one assignment. A word is assigned here, and stored when this is dropped.
pub struct Assignee<'v, C: Cells> {
    element: *mut C::Element,
    word: MaybeUninit<u64>,
    view: PhantomData<&'v mut C::Element>,
}

impl<C: Cells> Deref for Assignee<'_, C> {
    type Target = C::Element;

    #[inline(always)]
    fn deref(&self) -> &C::Element {
        // SAFETY: see `deref_mut`.
        unsafe { &*if are_words::<C>() { self.word.as_ptr().cast() } else { self.element.cast_const() } }
    }
}

impl<C: Cells> DerefMut for Assignee<'_, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C::Element {
        // SAFETY: `word` holds zero or an element's value. Any other element is claimed, or no other thread runs; and
        // the view is borrowed, so this thread has no other reference to it.
        unsafe { &mut *if are_words::<C>() { self.word.as_mut_ptr().cast() } else { self.element } }
    }
}

impl<C: Cells> Drop for Assignee<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if are_words::<C>() {
            // SAFETY: the element is a word, which threads only access in this way.
            unsafe { transfer(self.element, self.word.as_mut_ptr().cast(), true) };
        }
    }
}

// SAFETY: words are only accessed atomically. Other elements are claimed, unless one chunk is the whole loop.
unsafe impl<'a, C: Numbered, const RANK: usize, const ONCE: bool> Arg for &'a mut Assigned<C, RANK, ONCE> {
    type Direct = &'a Assigned<C, RANK, ONCE>;
    type Side = bool;
    type View = AssignedView<'a, C, RANK, ONCE>;
    const IS_WIDE: bool = false;
    const HAS_USUAL: bool = true;
    const CHECKS_LATE: bool = true;

    #[inline(always)]
    fn is_usual(view: &Self::View) -> bool {
        view.has_bits
    }

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        let (was_locked, accesses) = (needs.toll.is_locked, self.array.expected);
        self.array.expect(space, needs);
        if are_words::<C>() {
            self.is_in_bulk =
                !ONCE && needs.last_nanos / iterations(space) > self.array.count as u64 / 8 + 1000;
            needs.toll.is_locked = was_locked;
            // The toll may fix the cuts of a float result, so it goes by the text and not by the last call's time.
            let bytes =
                Marks::<ONCE>::bytes(self.array.count, accesses.saturating_mul(iterations(space) as usize));
            needs.toll.copy_nanos = needs.toll.copy_nanos.saturating_add(copy_nanos(bytes));
        }
    }

    #[inline(always)]
    #[track_caller]
    fn check_late(&mut self) {
        self.finish();
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, chunk: &Chunk) -> (Self::Direct, bool) {
        // SAFETY: a view is dropped before its argument, and gives out nothing that outlives it.
        (unsafe { &*ptr::from_ref::<Assigned<C, RANK, ONCE>>(self) }, chunk.is_whole)
    }

    #[inline(always)]
    fn view(whole: Self::Direct, is_alone: bool) -> Self::View {
        let claims = (!is_alone && !are_words::<C>()).then(|| whole.array.view(false));
        // SAFETY: `lend` says that a chunk is alone only if it is the whole loop.
        let marks = unsafe { whole.take_marks(is_alone) };
        // SAFETY: only this view uses the marks.
        let lists = unsafe { &mut *marks }.lists().map(ptr::from_mut);
        // SAFETY: the copy is used as the original would be.
        let cells = unsafe { whole.array.cells.alias(None) };
        let has_bits = !lists[0].is_empty();
        AssignedView {
            whole,
            cells,
            iteration: Iteration::FIRST,
            marks,
            lists,
            has_bits,
            is_in_bulk: whole.is_in_bulk,
            claims,
        }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        space: &S,
        cursor: &S::Cursor,
        position: u64,
        offset: u64,
    ) {
        if !ONCE && view.is_in_bulk {
            // SAFETY: only this view uses the marks.
            let marks = unsafe { &mut *view.marks };
            marks.fold();
            view.lists = marks.lists().map(ptr::from_mut);
        }
        view.iteration = Iteration::at(space, cursor, position, offset);
    }
}
