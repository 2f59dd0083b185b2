//! A 4K image, written under `batch!`, by the plain loop, by the `image` crate's own rayon iterator, and by rayon
//! over its rows.
//!
//!     cargo bench --features image --bench pixels

mod timing;

use std::hint::black_box;

use batch::batch;
use image::{Rgb, RgbImage};
use rayon::prelude::*;
use timing::table::{Table, digits};

const ROUNDS: usize = 7;
const CONTENDERS: [&str; 6] = [
    "`put_pixel` nest, plain",
    "`put_pixel` nest, under `batch!`",
    "`enumerate_pixels_mut`, plain",
    "`enumerate_pixels_mut`, under `batch!`",
    "image's `par_enumerate_pixels_mut`",
    "rayon's `par_chunks_exact_mut`, by rows",
];

#[inline(always)]
fn gradient(x: u32, y: u32) -> Rgb<u8> {
    Rgb([x as u8, y as u8, (x ^ y) as u8])
}

#[inline(always)]
fn rings(x: u32, y: u32) -> Rgb<u8> {
    let (dx, dy) = (x as f32 - 1920.0, y as f32 - 1080.0);
    let radius = (dx * dx + dy * dy).sqrt();
    Rgb([
        radius as u32 as u8,
        (255.0 * dx.abs() / (radius + 1.0)) as u8,
        (127.0 + 127.0 * (0.05 * radius).sin()) as u8,
    ])
}

/// The microseconds of each of the `CONTENDERS`.
macro_rules! compare {
    ($colour:ident) => {{
        let contenders: [fn(&mut RgbImage); 6] = [
            |img| {
                for y in 0..img.height() {
                    for x in 0..img.width() {
                        img.put_pixel(x, y, $colour(x, y));
                    }
                }
            },
            |img| {
                batch!(for y in 0..img.height() {
                    for x in 0..img.width() {
                        img.put_pixel(x, y, $colour(x, y));
                    }
                })
            },
            |img| {
                for (x, y, pixel) in img.enumerate_pixels_mut() {
                    *pixel = $colour(x, y);
                }
            },
            |img| {
                batch!(for (x, y, pixel) in img.enumerate_pixels_mut() {
                    *pixel = $colour(x, y);
                })
            },
            |img| img.par_enumerate_pixels_mut().for_each(|(x, y, pixel)| *pixel = $colour(x, y)),
            |img| {
                let row_len = 3 * img.width() as usize;
                img.par_chunks_exact_mut(row_len).enumerate().for_each(|(y, row)| {
                    for (x, pixel) in row.chunks_exact_mut(3).enumerate() {
                        pixel.copy_from_slice(&$colour(x as u32, y as u32).0);
                    }
                })
            },
        ];
        let (expected, mut img) = (RgbImage::from_fn(3840, 2160, $colour), RgbImage::new(3840, 2160));
        for contender in contenders {
            img.fill(0);
            contender(&mut img);
            assert!(img == expected, "the images differ");
        }
        timing::race(ROUNDS, |at| contenders[at](black_box(&mut img)))
    }};
}

fn main() {
    let times: [[f64; 6]; 2] = [compare!(gradient), compare!(rings)];
    let mut table = Table::new("ms for an image", ["a gradient", "rings, with a square root and a sine"]);
    for (at, name) in CONTENDERS.into_iter().enumerate() {
        table.row(name, times.map(|micros| digits(3, micros[at] / 1e3)));
    }
    print!("{table}");
}
