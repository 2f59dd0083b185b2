//! The methods of `image`'s buffers that a loop understands. `raw::image` has the pointers.

use std::ops::{Deref, DerefMut};

use image::buffer::{Pixels, PixelsMut};
use image::{ImageBuffer, Pixel};

use super::accessors::{Has, Yields};
use super::names::{Inherent, calls, headers};
use crate::raw::image::{ImageItems, Located, OfSubpixels};
use crate::raw::items::Borrowed;
use crate::space::IntoSpace;
use crate::space::counter::Counts;

impl<P: Pixel, C> Inherent for ImageBuffer<P, C> {}

impl<P: Pixel, C> Has<calls::get_pixel> for ImageBuffer<P, C> {}
impl<P: Pixel, C> Has<calls::get_pixel_mut> for ImageBuffer<P, C> {}
impl<P: Pixel, C> Has<calls::put_pixel> for ImageBuffer<P, C> {}

macro_rules! headers {
    ($bound:ident $deref:ident $row:ident: $pixels:ident $enumerated:ident $rows:ident $(, $mutable:tt)?) => {
        headers!(@ $bound $deref [$($mutable)?] $pixels 'a ImageItems<&'a $($mutable)? [P::Subpixel], &'a $($mutable)? P>,
            |items, _, _| items);
        headers!(@ $bound $deref [$($mutable)?] $rows 'a ImageItems<&'a $($mutable)? [P::Subpixel], $row<'a, P>>,
            |items, _, _| items);
        headers!(@ $bound $deref [$($mutable)?] $enumerated 'a
            Located<ImageItems<&'a $($mutable)? [P::Subpixel], &'a $($mutable)? P>>, Located::new);
    };
    (@ $bound:ident $deref:ident [$($mutable:tt)?] $name:ident $life:lifetime $items:ty, $finish:expr) => {
        impl<P: Pixel<Subpixel: $bound>, C> Has<headers::$name> for ImageBuffer<P, C> {}

        impl<$life, P, C> Yields<(headers::$name, ())> for &$life $($mutable)? ImageBuffer<P, C>
        where
            P: Pixel<Subpixel: $bound>,
            C: $deref<Target = [P::Subpixel]>,
        {
            type Items = $items;

            #[inline]
            fn items(self) -> Self::Items {
                // A container may be longer than its image.
                let (width, height) = self.dimensions();
                let len = width as usize * height as usize * usize::from(P::CHANNEL_COUNT);
                $finish(ImageItems::new(&$($mutable)? (**self)[..len], width), width, height)
            }
        }
    };
}

headers!(Sync Deref Pixels: pixels enumerate_pixels rows);
headers!(Send DerefMut PixelsMut: pixels_mut enumerate_pixels_mut rows_mut, mut);

#[diagnostic::do_not_recommend]
impl<B: Borrowed, T: OfSubpixels<B>> IntoSpace for ImageItems<B, T> {
    type Space = Self;

    #[inline(always)]
    fn into_space(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<B: Borrowed, T: OfSubpixels<B>> IntoSpace for Located<ImageItems<B, T>> {
    type Space = Self;

    #[inline(always)]
    fn into_space(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<S> Counts<(u32, u32)> for Located<S> {}
