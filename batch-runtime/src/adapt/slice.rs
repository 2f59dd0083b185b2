//! Borrowed slices, arrays and `Vec`s, as spaces and as written arrays.

use std::slice;

use crate::array::Storage;
use crate::raw::cells::Contiguous;
use crate::raw::items::SliceItems;
use crate::space::IntoSpace;
use crate::view::deferred::Perhaps;

macro_rules! elements {
    ($bound:ident, $slice:ty: $($header:ty $(, const $n:ident)? => $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: $bound $(, const $n: usize)?> IntoSpace for $header {
            type Space = SliceItems<$slice>;

            #[inline(always)]
            fn into_space(self) -> Self::Space {
                let convert: fn(Self) -> $slice = $convert;
                SliceItems::new(convert(self))
            }
        }
    )*};
}

elements!(Sync, &'a [T]:
    &'a [T] => |slice| slice;
    &'a [T; N], const N => |array| array;
    &'a Vec<T> => |vec| vec;
    &'a Box<[T]> => |boxed| boxed;
    slice::Iter<'a, T> => |iter| iter.as_slice();
);
elements!(Send, &'a mut [T]:
    &'a mut [T] => |slice| slice;
    &'a mut [T; N], const N => |array| array;
    &'a mut Vec<T> => |vec| vec;
    &'a mut Box<[T]> => |boxed| boxed;
    slice::IterMut<'a, T> => slice::IterMut::into_slice;
);

macro_rules! contiguous {
    ($($type:ty $(, const $n:ident)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Send + 'a $(, const $n: usize)?> Storage<'a> for $type {
            type Key = usize;
            type Cells = Contiguous<'a, T>;

            #[inline(always)]
            fn cells(&'a mut self) -> Contiguous<'a, T> {
                Contiguous::new(&mut self[..])
            }
        }
    )*};
}

contiguous!([T]; Vec<T>; [T; N], const N;);

impl<'a, T: Send + 'a> Perhaps<Contiguous<'a, T>> {
    /// Gives no cells in their place, so that any access panics.
    #[inline(always)]
    pub fn __batch_or_empty(self, _rank: usize) -> Contiguous<'a, T> {
        self.0.unwrap_or_else(|| <[T]>::cells(&mut []))
    }
}
