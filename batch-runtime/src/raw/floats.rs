//! Values of generic code, as the floats that they turn out to be.
//!
//! Contract: a value is taken for another type only if the two have one `TypeId`. A float has no lifetimes.

use std::any::TypeId;
use std::mem::transmute_copy;

use batch_math::Float;

/// The value, if it is an `F` or refers to one.
#[inline(always)]
pub fn as_float<F: Float + 'static, T: ?Sized>(value: &T) -> Option<F> {
    let place = std::ptr::from_ref(value);
    if typeid::of::<T>() == TypeId::of::<F>() {
        // SAFETY: it is an `F`.
        Some(unsafe { *place.cast::<F>() })
    } else if typeid::of::<T>() == TypeId::of::<&F>() {
        // SAFETY: it is a reference to one, which lives as long as it is borrowed.
        let reference = unsafe { *place.cast::<&F>() };
        Some(*reference)
    } else if typeid::of::<T>() == TypeId::of::<&mut F>() {
        // SAFETY: likewise, and it is only read through.
        let reference = unsafe { &*place.cast::<&mut F>() };
        Some(**reference)
    } else {
        None
    }
}

/// The place, if it holds an `F`.
#[inline(always)]
pub fn as_float_mut<F: Float + 'static, T: ?Sized>(place: &mut T) -> Option<&mut F> {
    let place = std::ptr::from_mut(place);
    // SAFETY: it is an `F`.
    (typeid::of::<T>() == TypeId::of::<F>()).then(|| unsafe { &mut *place.cast::<F>() })
}

/// Whether `T` is `f32` or `f64`.
#[inline(always)]
pub fn is_float<T: ?Sized>() -> bool {
    typeid::of::<T>() == TypeId::of::<f64>() || typeid::of::<T>() == TypeId::of::<f32>()
}

/// Whether it is a shared reference to one.
#[inline(always)]
pub fn refers_to_float<T>() -> bool {
    typeid::of::<T>() == TypeId::of::<&f64>() || typeid::of::<T>() == TypeId::of::<&f32>()
}

/// The float, if `T` is its type.
#[inline(always)]
pub fn from_float<F: Float + 'static, T>(value: F) -> Option<T> {
    // SAFETY: it is an `F`.
    (typeid::of::<T>() == TypeId::of::<F>()).then(|| unsafe { transmute_copy(&value) })
}
