//! The iterations of a launch: the headers of a nest, or the joint shape of a broadcast's operands.

use std::iter::{Rev, StepBy};
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

use batch_runtime::{Error, ErrorKind};

use crate::capture::Argument;
use crate::inference::Slot;

/// The most axes that a grid or an array has.
pub const MAX_RANK: usize = 6;

/// The values `start`, `start + step` and so on, `count` of them.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub(crate) start: i128,
    pub(crate) step: i128,
    pub(crate) count: usize,
    /// Its header names only constants, so the kernel is compiled for these very values.
    pub(crate) constant: bool,
}

/// A header whose values are evenly spaced.
#[diagnostic::on_unimplemented(
    message = "a device cannot loop over a `{Self}`",
    note = "loop over a range of indices, with `.rev()` or `.step_by()` if need be"
)]
pub trait EvenlySpaced<T> {
    /// How many values it has, and the first two.
    fn sample(self) -> (usize, [Option<i128>; 2]);
}

macro_rules! evenly_spaced {
    ($($header:ty $(where $inner:ident)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: TryInto<i128> $(, $inner: EvenlySpaced<T>)?> EvenlySpaced<T> for $header
        where
            Self: Iterator<Item = T>,
        {
            fn sample(mut self) -> (usize, [Option<i128>; 2]) {
                (self.size_hint().0, [(); 2].map(|()| self.next()?.try_into().ok()))
            }
        }
    )*};
}

evenly_spaced!(Range<T>; RangeInclusive<T>; Rev<P> where P; StepBy<P> where P;);

impl Axis {
    pub const EMPTY: Self = Self::indices(0);

    pub(crate) const fn indices(count: usize) -> Self {
        Self { start: 0, step: 1, count, constant: false }
    }

    pub fn of<T>(_: Slot<T>, header: impl EvenlySpaced<T>, constant: bool) -> Self {
        let (count, [first, second]) = header.sample();
        let start = first.unwrap_or(0);
        Self { start, step: second.map_or(1, |second| second - start), count, constant }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn last_position(&self) -> i128 {
        self.count.saturating_sub(1) as i128
    }

    pub(crate) fn last(&self) -> i128 {
        self.start + self.step * self.last_position()
    }
}

/// An operand of a broadcast.
#[derive(Clone, Copy)]
pub struct Operand {
    pub(crate) argument: usize,
    range: Option<(Bound<usize>, Bound<usize>)>,
    assigned: bool,
}

/// The part of an array that an operand stands for. A scalar's has no axes.
#[derive(Default)]
pub(crate) struct Window {
    pub offset: usize,
    pub shape: Vec<usize>,
}

impl Operand {
    pub fn whole(argument: usize, assigned: bool) -> Self {
        Self { argument, range: None, assigned }
    }

    pub fn part(argument: usize, assigned: bool, range: impl RangeBounds<usize>) -> Self {
        Self { argument, range: Some((range.start_bound().cloned(), range.end_bound().cloned())), assigned }
    }

    fn window(&self, argument: &Argument, name: &str) -> Result<Window, Error> {
        let Some(array) = argument.array() else { return Ok(Window::default()) };
        let Some((start, end)) = self.range else {
            return Ok(Window { offset: 0, shape: array.shape.to_vec() });
        };
        let &[len] = array.shape else {
            return Err(Error::new(
                ErrorKind::Shape,
                format!("`{name}` has several axes, so a range cannot index it"),
            ));
        };
        let start = match start {
            Bound::Included(start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match end {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(end) => end,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            let message =
                format!("the range {start}..{end} is out of bounds for `{name}`, whose length is {len}");
            return Err(Error::new(ErrorKind::Check, message));
        }
        Ok(Window { offset: start, shape: vec![end - start] })
    }
}

#[derive(Clone, Copy)]
pub enum Grid<'a> {
    Nest(&'a [Axis]),
    Broadcast(&'a [Operand]),
}

impl Grid<'_> {
    pub(crate) fn operands(&self) -> &[Operand] {
        match self {
            Self::Nest(_) => &[],
            Self::Broadcast(operands) => operands,
        }
    }

    pub(crate) fn resolve(
        &self,
        arguments: &[Argument],
        names: &[&str],
    ) -> Result<(Vec<Axis>, Vec<Window>), Error> {
        let operands = match self {
            Self::Nest(axes) => return Ok((axes.to_vec(), Vec::new())),
            Self::Broadcast(operands) => operands,
        };
        let window =
            |operand: &Operand| operand.window(&arguments[operand.argument], names[operand.argument]);
        let windows = operands.iter().map(window).collect::<Result<Vec<_>, _>>()?;
        let arrays = || operands.iter().zip(&windows).filter(|(_, window)| !window.shape.is_empty());
        let mut joint = Vec::new();
        for (operand, window) in arrays() {
            for (other, other_window) in arrays() {
                if !fits(&window.shape, &other_window.shape, operand.assigned) {
                    let (name, other_name) = (names[operand.argument], names[other.argument]);
                    let (shape, other_shape) = (&window.shape, &other_window.shape);
                    let message =
                        format!("`{name}` has the shape {shape:?}, but `{other_name}` has {other_shape:?}");
                    return Err(Error::new(ErrorKind::Shape, message));
                }
            }
            joint.resize(joint.len().max(window.shape.len()), 1);
            for (joint, &extent) in joint.iter_mut().zip(window.shape.iter().rev()).filter(|(_, n)| **n != 1)
            {
                *joint = extent;
            }
        }
        if joint.is_empty() {
            return Err(Error::new(ErrorKind::Shape, "no operand of the broadcast is an array"));
        }
        Ok((joint.into_iter().rev().map(Axis::indices).collect(), windows))
    }
}

/// Shapes line up at their last axes. An extent of 1 is repeated, except in a destination.
fn fits(shape: &[usize], other: &[usize], assigned: bool) -> bool {
    let agree = |(&own, &other): (&usize, &usize)| own == other || other == 1 || (own == 1 && !assigned);
    shape.iter().rev().zip(other.iter().rev()).all(agree) && (!assigned || shape.len() >= other.len())
}
