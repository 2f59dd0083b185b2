//! The buffers of `image` as written arrays, and their pixels and rows as spaces.
//!
//! Contract: those of [`Cells`](super::cells::Cells) and [`Space`]. A pixel is its own subpixels, and no other's.

use std::marker::PhantomData;
use std::mem;
use std::ops::DerefMut;

use image::buffer::{Pixels, PixelsMut};
use image::{ImageBuffer, Luma, LumaA, Pixel, Rgb, Rgba};

use super::cells::Strided;
use super::items::{Borrowed, SliceItems};
use super::space::{Flat, Space};
use crate::array::Storage;
use crate::array::placement::Stride;
use crate::index::extent::{Counters, Extent, MAX_AXES, Progression};
use crate::index::int::Int;
use crate::index::interval::Interval;
use crate::index::ticks::Odometer;

/// Whether it is one of the crate's own types, each of which is just an array of its subpixels.
#[inline(always)]
fn is_its_subpixels<P: Pixel>() -> bool {
    let own = [
        typeid::of::<Rgb<P::Subpixel>>(),
        typeid::of::<Rgba<P::Subpixel>>(),
        typeid::of::<Luma<P::Subpixel>>(),
        typeid::of::<LumaA<P::Subpixel>>(),
    ];
    own.contains(&typeid::of::<P>())
}

#[diagnostic::do_not_recommend]
impl<'a, P: Pixel + Send + 'a, C: DerefMut<Target = [P::Subpixel]>> Storage<'a> for ImageBuffer<P, C> {
    type Key = (u32, u32);
    type Cells = Strided<'a, P, u32, true>;

    #[inline]
    #[track_caller]
    fn cells(&'a mut self) -> Self::Cells {
        assert!(
            is_its_subpixels::<P>(),
            "batch: only `Rgb`, `Rgba`, `Luma` and `LumaA` pixels are written by index, and this is a `{}`; \
             loop over `enumerate_pixels_mut()`, or name the image in `ordered(..)`",
            std::any::type_name::<P>()
        );
        let (width, height) = (self.width() as usize, self.height() as usize);
        let subpixels = &mut self.deref_mut()[..width * height * usize::from(P::CHANNEL_COUNT)];
        let axes = [
            Stride { first: 0, len: width, step: 1 },
            Stride { first: 0, len: height, step: width as isize },
        ];
        // SAFETY: the subpixels are those of `width * height` pixels, row by row, and are borrowed exclusively.
        unsafe { Strided::new(subpixels.as_mut_ptr().cast(), axes.into_iter()) }
    }
}

/// What some subpixels, borrowed as `B`, are to the loop: a pixel, or a row of them.
pub trait OfSubpixels<B> {
    /// The number of subpixels in one, in an image of this width.
    fn size(width: u32) -> usize;
    fn of(subpixels: B, width: u32) -> Self;
}

macro_rules! items {
    ($row:ident, $from_slice:ident, $pixels:ident $(, $mutable:tt)?) => {
        impl<'a, P: Pixel> OfSubpixels<&'a $($mutable)? [P::Subpixel]> for &'a $($mutable)? P {
            #[inline(always)]
            fn size(_: u32) -> usize {
                P::CHANNEL_COUNT.into()
            }

            #[inline(always)]
            fn of(subpixels: &'a $($mutable)? [P::Subpixel], _: u32) -> Self {
                P::$from_slice(subpixels)
            }
        }

        impl<'a, P: Pixel> OfSubpixels<&'a $($mutable)? [P::Subpixel]> for $row<'a, P> {
            #[inline(always)]
            fn size(width: u32) -> usize {
                width as usize * usize::from(P::CHANNEL_COUNT)
            }

            #[inline(always)]
            fn of(subpixels: &'a $($mutable)? [P::Subpixel], width: u32) -> Self {
                // Only an image can make the crate's own iterator, which the body may name.
                let $($mutable)? row = ImageBuffer::<P, _>::from_raw(width, 1, subpixels).expect("it is one row");
                // SAFETY: the iterator holds only the subpixels, which are borrowed for `'a`, and not the image.
                unsafe { mem::transmute::<$row<'_, P>, $row<'a, P>>(row.$pixels()) }
            }
        }
    };
}

items!(Pixels, from_slice, pixels);
items!(PixelsMut, from_slice_mut, pixels_mut, mut);

/// The pixels or the rows of an image, as `T`s.
pub struct ImageItems<B: Borrowed, T> {
    subpixels: SliceItems<B>,
    width: u32,
    count: usize,
    item: PhantomData<fn() -> T>,
}

impl<B: Borrowed, T: OfSubpixels<B>> ImageItems<B, T> {
    /// Those that the subpixels hold.
    #[inline]
    pub(crate) fn new(subpixels: B, width: u32) -> Self {
        let subpixels = SliceItems::new(subpixels);
        let count = (subpixels.count() as usize).checked_div(T::size(width)).unwrap_or(0);
        Self { subpixels, width, count, item: PhantomData }
    }
}

// SAFETY: `Borrowed` lets parts go to any thread, and an item stays on the one that makes it.
unsafe impl<B: Borrowed, T: OfSubpixels<B>> Flat for ImageItems<B, T> {
    type Item = T;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> T {
        let size = T::size(self.width);
        // SAFETY: the parts below `count` are within the subpixels and disjoint, and each is asked for once.
        T::of(unsafe { self.subpixels.part(position as usize * size, size) }, self.width)
    }
}

/// Pixels with their coordinates. The counters are `y` and then `x`, which moves along a row.
pub struct Located<S> {
    pixels: S,
    counts: [u64; 2],
}

impl<S: Flat> Located<S> {
    #[inline]
    pub(crate) fn new(pixels: S, width: u32, height: u32) -> Self {
        assert!(pixels.count() == u128::from(width) * u128::from(height), "batch: a pixel has no channels");
        Self { pixels, counts: [height.into(), width.into()] }
    }
}

// SAFETY: each position has its own coordinates, and is that position of the pixels, which own nothing.
unsafe impl<B: Borrowed, T: OfSubpixels<B>> Space for Located<ImageItems<B, T>> {
    type Item = (u32, u32, T);
    type Cursor = Odometer<2>;
    const OWNS_ITEMS: bool = false;
    const GROUPS: usize = 1;
    const HAS_ROWS: bool = true;

    #[inline(always)]
    fn len(&self) -> u128 {
        (self.counts[0] * self.counts[1]).into()
    }

    #[inline(always)]
    fn seek(&self, position: u64) -> Odometer<2> {
        Odometer::at(position, self.counts)
    }

    #[inline(always)]
    fn run(&self, cursor: &Odometer<2>) -> u64 {
        cursor.run(self.counts)
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut Odometer<2>, by: u64) {
        cursor.advance(by, self.counts);
    }

    #[inline(always)]
    unsafe fn item(&self, &Odometer([y, x]): &Odometer<2>, offset: u64) -> Self::Item {
        // SAFETY: the caller's promise, and `new` checked the number of pixels.
        ((x + offset) as u32, y as u32, unsafe { self.pixels.at(y * self.counts[1] + x + offset) })
    }

    #[inline(always)]
    fn counters(&self, _: usize, &Odometer([y, x]): &Odometer<2>, offset: u64) -> Counters {
        let mut counters = [0; MAX_AXES];
        (counters[0], counters[1]) = (y as i64, (x + offset) as i64);
        counters
    }

    #[inline(always)]
    fn extent(&self, _: usize) -> Option<Extent> {
        let mut axes = [Progression::default(); MAX_AXES];
        [axes[0], axes[1]] = self.counts.map(|count| Progression { first: 0, step: 1, count });
        Some(Extent { rank: 2, axes })
    }

    #[inline(always)]
    fn counter_type(_: usize, axis: usize) -> Option<Interval> {
        if axis < 2 { u32::VALUES } else { None }
    }
}
