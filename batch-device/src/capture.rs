//! What a loop takes from its surroundings.

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::sync::Arc;

use crate::array::{Array, Erased};
use crate::plain::{Plain, ScalarType};
use crate::reduction::Reduction;
use crate::types::Type;

/// A `Plain` value, a device array, or a pointer to one of those.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot go to a device",
    note = "use numbers of up to 64 bits, `bool`, a `batch::device::Array`, or an array, a tuple, an `Option` or a `#[derive(Plain)]` type"
)]
pub trait Capture: Sized {
    /// Some value of this type, which lets rustc pick the definition that a call refers to.
    fn placeholder() -> Self;

    fn argument(&self) -> Argument<'_>;
}

/// Has no implementation.
pub trait Impossible: Capture {}

/// A capture with its type erased.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    /// Of the value, or of the array with its element type and rank.
    pub(crate) type_id: TypeId,
    /// Of the value, or of an element.
    pub(crate) ty: fn() -> Type,
    pub(crate) content: Content<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Value(&'a dyn Scalars),
    Array(Erased<'a>),
    /// A struct of which only some fields go to the device.
    Host(&'a dyn Any),
}

pub(crate) trait Scalars {
    fn scalars(&self) -> Vec<u64>;
}

impl<T: Plain> Scalars for T {
    fn scalars(&self) -> Vec<u64> {
        let mut scalars = Vec::new();
        self.give_scalars(&mut |bits| scalars.push(bits));
        scalars
    }
}

impl<'a> Argument<'a> {
    pub fn value<T: Plain>(value: &'a T) -> Self {
        Self { type_id: TypeId::of::<T>(), ty: T::device_type, content: Content::Value(value) }
    }

    /// An array as one with a single axis. `len` holds its length.
    pub(crate) fn flattened<T: Plain, const N: usize>(array: &'a Array<T, N>, len: &'a [usize; 1]) -> Self {
        let content = Content::Array(Erased { shape: len, ..array.erased() });
        Self { type_id: TypeId::of::<Array<T, 1>>(), ty: T::device_type, content }
    }

    pub(crate) fn array(&self) -> Option<Erased<'a>> {
        match self.content {
            Content::Array(array) => Some(array),
            _ => None,
        }
    }
}

impl<T: Plain, const N: usize> Capture for Array<T, N> {
    fn placeholder() -> Self {
        Self::empty()
    }

    fn argument(&self) -> Argument<'_> {
        Argument { type_id: TypeId::of::<Self>(), ty: T::device_type, content: Content::Array(self.erased()) }
    }
}

/// A device array, or a pointer to one.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is on the host, where a device cannot take a range of it",
    note = "upload it to a `batch::device::Array`"
)]
pub trait Elements {
    type Element;
}

impl<T: Plain, const N: usize> Elements for Array<T, N> {
    type Element = T;
}

macro_rules! pointers {
    ($($pointer:ty, $new:expr;)*) => {$(
        impl<T: Capture> Capture for $pointer {
            fn placeholder() -> Self {
                $new(T::placeholder())
            }

            fn argument(&self) -> Argument<'_> {
                T::argument(self)
            }
        }

        impl<T: Elements> Elements for $pointer {
            type Element = T::Element;
        }
    )*};
}

// A reference's placeholder leaks, once for each call in a kernel and each device that it is lowered for.
pointers! {
    &T, |value| &*Box::leak(Box::new(value));
    &mut T, |value| Box::leak(Box::new(value));
    Box<T>, Box::new;
    Rc<T>, Rc::new;
    Arc<T>, Arc::new;
}

/// What a loop's iterations add up to, for each of its reductions.
#[derive(Default)]
pub struct Totals(pub(crate) Vec<(Reduction, u64)>);

impl Totals {
    /// Drops each best value that does not beat the one before the loop, with its companions.
    pub(crate) fn against(mut self, incoming: impl Fn(usize) -> u64) -> Self {
        let stays = |leader: usize, comparison| {
            let ((best, total), (_, rank)) = (self.0[leader], self.0[leader + 1]);
            rank != 0 && best.beats(comparison, total, incoming(best.argument))
        };
        let kept: Vec<bool> = self
            .0
            .iter()
            .map(|(each, _)| each.contest.is_none_or(|it| stays(it.leader, it.comparison)))
            .collect();
        let mut kept = kept.into_iter();
        self.0.retain(|_| kept.next().unwrap_or(true));
        self
    }
}

/// Something that is assigned as a whole. In a broadcast only its type tells a reduction from an array.
pub trait Destination {
    fn receive_device_total(&mut self, _totals: &Totals, _argument: usize) {}
}

impl<T: Plain, const N: usize> Destination for Array<T, N> {}

impl<T: ScalarType> Destination for T {
    fn receive_device_total(&mut self, totals: &Totals, argument: usize) {
        for (reduction, total) in totals.0.iter().filter(|(reduction, _)| reduction.argument == argument) {
            let bits = reduction.conclude(self.scalars()[0], *total);
            *self = T::take_scalars(&mut || bits);
        }
    }
}

/// Something that is assigned along with a best value.
pub trait Companion: Plain {
    fn receive_device_companion(&mut self, totals: &Totals, argument: usize) {
        let mut own = totals.0.iter().filter(|(reduction, _)| reduction.argument == argument).peekable();
        if own.peek().is_some() {
            *self = Self::take_scalars(&mut || own.next().map_or(0, |&(_, bits)| bits));
        }
    }
}

impl<T: Plain> Companion for T {}
