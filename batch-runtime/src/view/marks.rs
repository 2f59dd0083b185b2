//! The elements of a scattered array that one thread's iterations have written.
//!
//! They only find conflicts, and safety does not rest on them.

use std::mem;

use super::claims::{home, packed, slots_for};

/// A hash table while the elements are few, and then a bit for each. `ONCE` says that an iteration writes one element
/// at most.
#[derive(Default)]
pub struct Marks<const ONCE: bool> {
    count: usize,
    /// For 64 elements: which are written. Unless `ONCE`, also which were before the last iteration that wrote one,
    /// and its tag.
    words: Vec<u64>,
    /// Zero, or an element's number above the tag of its iteration.
    hashed: Vec<u64>,
    /// Where iterations are long, the current one only sets bits here, and [`Self::fold`] compares them afterwards.
    /// There is then one word for 64 elements.
    current: Vec<u64>,
    /// A conflict that it has found.
    clash: Option<usize>,
}

impl<const ONCE: bool> Marks<ONCE> {
    const STRIDE: usize = if ONCE { 1 } else { 3 };
    const LONGEST_PROBE: usize = 16;

    /// The bytes for `count` elements, of which about `expected` will be written.
    #[inline]
    pub(crate) fn bytes(count: usize, expected: usize) -> usize {
        let (words, slots) = Self::lengths(count, expected);
        (words + slots) * size_of::<u64>()
    }

    #[inline]
    fn lengths(count: usize, expected: usize) -> (usize, usize) {
        let words = count.div_ceil(64) * Self::STRIDE;
        slots_for(expected, count, words * size_of::<u64>()).map_or((words, 0), |slots| (0, slots))
    }

    pub(crate) fn new(count: usize, expected: usize) -> Self {
        let (words, slots) = Self::lengths(count, expected);
        Self { count, words: vec![0; words], hashed: vec![0; slots], ..Self::default() }
    }

    /// Marks for iterations that are long enough to repay a pass over all bits.
    pub(crate) fn in_bulk(count: usize) -> Self {
        let [words, current] = [(); 2].map(|()| vec![0; count.div_ceil(64)]);
        Self { count, words, current, ..Self::default() }
    }

    /// Ends an iteration in bulk.
    pub(crate) fn fold(&mut self) {
        self.clash = self.clash.or(unite::<1>(&mut self.words, &self.current));
        self.current.fill(0);
    }

    pub(crate) fn clash(&self) -> Option<usize> {
        self.clash
    }

    /// The bits, and the hash table. One of them is empty.
    #[inline(always)]
    pub(crate) fn lists(&mut self) -> [&mut [u64]; 2] {
        [if self.current.is_empty() { &mut self.words } else { &mut self.current }, &mut self.hashed]
    }

    /// [`Self::mark`] in the bits, if they are in use.
    #[inline(always)]
    pub(crate) fn mark_bit(words: &mut [u64], number: usize, tag: u32) -> Option<bool> {
        let bit = 1 << (number % 64);
        if ONCE {
            let written = words.get_mut(number / 64)?;
            return Some(mem::replace(written, *written | bit) & bit == 0);
        }
        let [written, earlier, last] = words.as_chunks_mut().0.get_mut(number / 64)?;
        if *last != u64::from(tag) {
            (*earlier, *last) = (*written, tag.into());
        }
        *written |= bit;
        Some(*earlier & bit == 0)
    }

    /// Marks an element in the hash table, if the first slot that it tries is vacant.
    #[inline(always)]
    pub(crate) fn mark_vacant(hashed: &mut [u64], number: usize, tag: u32) -> bool {
        let slot = hashed.get_mut(home(number, hashed.len())).filter(|slot| **slot == 0);
        slot.map(|slot| *slot = packed(number, tag)).is_some()
    }

    /// Marks an element, whose number is below the count, and returns false if another iteration has written it. An
    /// iteration's marks are made together, and its tag is not zero.
    #[inline(never)]
    pub(crate) fn mark(&mut self, number: usize, tag: u32) -> bool {
        if let Some(is_own) = Self::mark_bit(&mut self.words, number, tag) {
            return is_own;
        }
        let (start, mask) = (home(number, self.hashed.len()), self.hashed.len() - 1);
        let is_its_place = |&at: &usize| self.hashed[at] == 0 || self.hashed[at] >> 32 == number as u64;
        let Some(at) = (start..start + Self::LONGEST_PROBE).map(|at| at & mask).find(is_its_place) else {
            *self = self.grown(tag);
            return self.mark(number, tag);
        };
        let seen = mem::replace(&mut self.hashed[at], packed(number, tag));
        seen == 0 || seen == packed(number, tag)
    }

    /// Larger marks, during the iteration with this tag.
    #[cold]
    fn grown(&self, tag: u32) -> Self {
        let mut grown = Self::new(self.count, 2 * self.hashed.len());
        // Those of the current iteration go last, as they would have come.
        for is_current in [false, true] {
            for (number, tag) in self.listed().filter(|&(_, its)| (its == tag) == is_current) {
                grown.mark(number, tag);
            }
        }
        grown
    }

    fn listed(&self) -> impl Iterator<Item = (usize, u32)> {
        self.hashed.iter().filter(|&&slot| slot != 0).map(|&slot| ((slot >> 32) as usize, slot as u32))
    }

    /// An element that two of these have marked.
    pub(crate) fn overlap(mut all: Vec<Self>) -> Option<usize> {
        if let Some(clash) = all.iter().find_map(Self::clash) {
            return Some(clash);
        }
        all.sort_by_key(|marks| marks.words.len());
        let mut union = all.pop()?;
        while let Some(other) = all.pop() {
            let unite = if ONCE || !union.current.is_empty() { unite::<1> } else { unite::<3> };
            if let Some(number) = unite(&mut union.words, &other.words) {
                return Some(number);
            }
            if let Some((number, _)) = other.listed().find(|&(number, tag)| !union.mark(number, tag)) {
                return Some(number);
            }
        }
        None
    }
}

/// Adds the bits in every `STRIDE`th word to others, unless it finds one that is in both.
fn unite<const STRIDE: usize>(union: &mut [u64], more: &[u64]) -> Option<usize> {
    let (union, more) = (union.as_chunks_mut::<STRIDE>().0, more.as_chunks::<STRIDE>().0);
    if union.iter().zip(more).fold(0, |shared, (ours, theirs)| shared | ours[0] & theirs[0]) != 0 {
        let shared = union.iter().zip(more).map(|(ours, theirs)| ours[0] & theirs[0]);
        let (word, bits) = shared.enumerate().find(|&(_, bits)| bits != 0)?;
        return Some(64 * word + bits.trailing_zeros() as usize);
    }
    union.iter_mut().zip(more).for_each(|(ours, theirs)| ours[0] |= theirs[0]);
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: usize = 20_011;

    fn number(at: usize) -> usize {
        at * 7919 % COUNT
    }

    /// The marks of these writes, by iterations of `each`.
    fn marked<const ONCE: bool>(writes: std::ops::Range<usize>, each: usize) -> Marks<ONCE> {
        let mut marks = Marks::new(COUNT, 1);
        for at in writes.clone() {
            let tag = (1 + at / each) as u32;
            assert!(marks.mark(number(at), tag));
            assert!(ONCE || marks.mark(number((at / each * each).max(writes.start)), tag));
        }
        marks
    }

    fn finds_just_the_conflicts<const ONCE: bool>(each: usize) {
        for (first, second) in [(10, 10), (10, 5000), (5000, 10), (5000, 5000)] {
            let threads = |start| vec![marked::<ONCE>(0..first, each), marked(start..start + second, each)];
            assert_eq!(Marks::overlap(threads(first)), None);
            assert_eq!(Marks::overlap(threads(COUNT + first - 1)), Some(number(first - 1)));
            assert!(!marked::<ONCE>(0..first, each).mark(number(first / 2), u32::MAX));
        }
    }

    #[test]
    fn conflicts_are_found_in_either_form_and_between_them() {
        finds_just_the_conflicts::<true>(1);
        [1, 10].into_iter().for_each(finds_just_the_conflicts::<false>);
    }

    #[test]
    fn conflicts_are_found_in_bulk() {
        let thread = |iterations: &[&[usize]]| {
            let mut marks = Marks::<false>::in_bulk(COUNT);
            for numbers in iterations {
                numbers.iter().for_each(|number| marks.lists()[0][number / 64] |= 1 << (number % 64));
                marks.fold();
            }
            marks
        };
        assert_eq!(Marks::overlap(vec![thread(&[&[1, 70, 70], &[71]]), thread(&[&[COUNT - 1]])]), None);
        assert_eq!(Marks::overlap(vec![thread(&[&[1, 70], &[70], &[2]]), thread(&[&[3]])]), Some(70));
        assert_eq!(Marks::overlap(vec![thread(&[&[1], &[130]]), thread(&[&[130], &[2]])]), Some(130));
    }

    #[test]
    fn an_iteration_keeps_its_elements_while_the_marks_grow() {
        assert!(!marked::<false>(0..9000, 3000).words.is_empty());
    }
}
