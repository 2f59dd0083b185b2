//! Reduction over all ranks, up a binomial tree and down again.

use batch_runtime::Error;

use crate::element::Element;
use crate::link::Link;
use crate::message::extend;

pub(super) fn parent(rank: usize) -> Option<usize> {
    rank.checked_sub(1).map(|below| rank & below)
}

/// In ascending order. A rank and its descendants are consecutive, so combining keeps the order of ranks.
pub(super) fn children(rank: usize, size: usize) -> impl Iterator<Item = usize> {
    (0..rank.trailing_zeros()).map(move |level| rank + (1 << level)).take_while(move |&child| child < size)
}

pub(super) fn all_reduce<T: Element>(
    link: &mut Link,
    mut value: T,
    mut combine: impl FnMut(T, T) -> T,
) -> Result<T, Error> {
    for child in children(link.rank, link.size) {
        value = combine(value, T::read(link.receive(child, T::BYTES)?));
    }
    if let Some(parent) = parent(link.rank) {
        send(link, parent, value)?;
        value = T::read(link.receive(parent, T::BYTES)?);
    }
    for child in children(link.rank, link.size) {
        send(link, child, value)?;
    }
    link.flush()?;
    Ok(value)
}

/// Succeeds only once every rank has reached this point of the same call.
pub(super) fn agree(link: &mut Link) -> Result<(), Error> {
    all_reduce(link, true, |_, _| true).map(drop)
}

fn send<T: Element>(link: &mut Link, to: usize, value: T) -> Result<(), Error> {
    link.send(to, |message| {
        value.write(extend(message, T::BYTES));
        Ok(())
    })
}
