//! An iterator that knows its length, because it was asked or else was run to its end.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::vec;

/// In a loop that may exit, an iterator with more items than this is taken to be endless.
const ENDLESS: usize = 1 << 22;

/// The items that have been taken, and then the others or the panic that came in their place.
pub struct Tallied<I: Iterator> {
    taken: vec::IntoIter<I::Item>,
    rest: Option<I>,
    failure: Option<Box<dyn Any + Send>>,
}

impl<I: Iterator> Tallied<I> {
    pub(super) fn new(mut items: I, may_exit: bool) -> Self {
        let ((least, most), limit) = (items.size_hint(), if may_exit { ENDLESS } else { usize::MAX });
        let (mut taken, mut failure, is_known) = (Vec::new(), None, most == Some(least));
        if !is_known {
            let take = || items.by_ref().take(limit).for_each(|item| taken.push(item));
            failure = catch_unwind(AssertUnwindSafe(take)).err();
        }
        Self { rest: (is_known || taken.len() == limit).then_some(items), taken: taken.into_iter(), failure }
    }
}

impl<I: Iterator> Iterator for Tallied<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.taken.next().or_else(|| match self.failure.take() {
            Some(failure) => resume_unwind(failure),
            None => self.rest.as_mut()?.next(),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let ((least, most), taken) =
            (self.rest.as_ref().map_or((0, Some(0)), I::size_hint), self.taken.len());
        (least.saturating_add(taken), most.and_then(|most| most.checked_add(taken)))
    }
}
