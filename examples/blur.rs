//! A Gaussian blur of an `image` crate buffer.
//!
//!     cargo run --release --example blur
//!
//! `put_pixel` borrows the whole image, so threads cannot share it. The batched loop takes the rows instead.

mod random;
mod timing;

use batch::batch;
use image::{Rgb, RgbImage};

/// The weights along each axis. They sum to 16.
const WEIGHTS: [u32; 5] = [1, 4, 6, 4, 1];

/// Beyond the edges, the image repeats its outermost pixels.
fn blurred_pixel(source: &RgbImage, x: u32, y: u32) -> Rgb<u8> {
    let tap = |centre: u32, k: usize, len: u32| (centre + k as u32).saturating_sub(2).min(len - 1);
    let mut sums = [128; 3];
    for (row, row_weight) in WEIGHTS.into_iter().enumerate() {
        for (column, weight) in WEIGHTS.into_iter().enumerate() {
            let pixel = source.get_pixel(tap(x, column, source.width()), tap(y, row, source.height()));
            for channel in 0..3 {
                sums[channel] += row_weight * weight * u32::from(pixel[channel]);
            }
        }
    }
    Rgb(sums.map(|sum| (sum / 256) as u8))
}

fn plain_blur(source: &RgbImage) -> RgbImage {
    let mut blurred = RgbImage::new(source.width(), source.height());
    for y in 0..source.height() {
        for x in 0..source.width() {
            blurred.put_pixel(x, y, blurred_pixel(source, x, y));
        }
    }
    blurred
}

fn batched_blur(source: &RgbImage) -> RgbImage {
    let mut blurred = RgbImage::new(source.width(), source.height());
    batch!(for (y, row) in blurred.chunks_mut(3 * source.width() as usize).enumerate() {
        for (x, pixel) in row.chunks_mut(3).enumerate() {
            pixel.copy_from_slice(&blurred_pixel(source, x as u32, y as u32).0);
        }
    });
    blurred
}

/// How much neighbouring pixels differ, in all.
fn roughness(image: &RgbImage) -> u64 {
    let mut total = 0;
    batch!(for near in image.windows(4) {
        total += u64::from(near[0].abs_diff(near[3]));
    });
    total
}

fn check(width: u32, height: u32) {
    let mut uniform = random::uniform();
    let noise = RgbImage::from_fn(width, height, |_, _| Rgb([(); 3].map(|()| (256.0 * uniform()) as u8)));
    println!("{width} x {height} pixels");
    let (plain, batched) = timing::both(|| plain_blur(&noise), || batched_blur(&noise));
    assert!(plain == batched, "the images differ");
    assert!(4 * roughness(&batched) < roughness(&noise), "the image is not blurred");
    println!("Every pixel is equal.");
}

fn main() {
    check(3000, 2000);
}

#[test]
fn the_image_is_the_plain_one() {
    check(61, 37);
}
