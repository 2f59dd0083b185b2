//! Numbers as the bytes that a GPU holds, so that they travel with no conversion.

use std::any::TypeId;
use std::slice;

/// These have no padding, and any bytes are one of their values.
fn is_number<T: 'static>() -> bool {
    let numbers = [
        TypeId::of::<f32>(),
        TypeId::of::<f64>(),
        TypeId::of::<i32>(),
        TypeId::of::<u32>(),
        TypeId::of::<i64>(),
        TypeId::of::<u64>(),
    ];
    cfg!(target_endian = "little") && numbers.contains(&TypeId::of::<T>())
}

pub fn of<T: 'static>(values: &[T]) -> Option<&[u8]> {
    // SAFETY: the same memory for the same lifetime, and every byte of a number is initialised.
    is_number::<T>().then(|| unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) })
}

pub fn of_mut<T: 'static>(values: &mut [T]) -> Option<&mut [u8]> {
    let (len, start) = (size_of_val(values), values.as_mut_ptr());
    // SAFETY: as above, and whatever is written leaves valid numbers.
    is_number::<T>().then(|| unsafe { slice::from_raw_parts_mut(start.cast(), len) })
}
