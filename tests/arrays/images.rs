//! The buffers of `image`.

use batch::batch;
#[allow(unused_imports, reason = "their methods have the buffer's names, and must not get in the way")]
use image::{GenericImage, GenericImageView};
use image::{GrayImage, ImageBuffer, Luma, Pixel, Rgb, RgbImage, buffer::PixelsMut};
use test_support::{assert_panics, meet, same};

fn picture() -> RgbImage {
    RgbImage::from_fn(13, 9, |x, y| Rgb([x as u8, y as u8, (x * y) as u8]))
}

#[test]
fn setters_by_rows_columns_and_points() {
    same!({
        let (source, mut img) = (picture(), picture());
        batch!(for y in 0..img.height() {
            for x in 0..img.width() {
                img.put_pixel(x, y, Rgb([y as u8, 1, x as u8]));
            }
        });
        batch!(for x in 0..13 {
            for y in 1..9 {
                img.get_pixel_mut(x, y)[1] += img.get_pixel(x, y - 1)[1];
            }
        });
        batch!(
            collapse = 2,
            for y in 0..9 {
                for x in 0..13 {
                    img[(x, y)].0[2] ^= source[(12 - x, y)][2];
                }
            }
        );
        batch!(for i in 0..117 {
            img.get_pixel_mut(i % 13, i / 13).0.swap(0, 1);
        });
        batch!(for y in 0..4 {
            for x in 0..13 {
                let top = *img.get_pixel(x, y);
                img.put_pixel(x, y, *img.get_pixel(x, 8 - y));
                img.put_pixel(x, 8 - y, top);
            }
        });
        batch!(
            scatter(img),
            for k in 0..13 {
                img.put_pixel(k * 5 % 13, k * k % 9, Rgb([255; 3]));
            }
        );
        img.into_raw()
    });
}

#[test]
fn coordinates_of_one_image_index_another() {
    fn turned<P: Pixel<Subpixel: Send + Sync> + Send + Sync>(
        source: &ImageBuffer<P, Vec<P::Subpixel>>,
    ) -> Vec<P::Subpixel> {
        let mut out = ImageBuffer::new(source.height(), source.width());
        batch!(
            min_batch = 1,
            for (x, y, pixel) in source.enumerate_pixels() {
                meet();
                out.put_pixel(source.height() - 1 - y, x, *pixel);
            }
        );
        out.into_raw()
    }

    test_support::assert_gives(image::imageops::rotate90(&picture()).into_raw(), || turned(&picture()));
}

#[test]
fn pixels_and_rows_as_headers() {
    fn ramp(row: PixelsMut<'_, Rgb<u8>>, from: usize) {
        row.zip(from..).for_each(|(pixel, level)| pixel[0] ^= level as u8);
    }

    same!({
        let (mut frames, mut grey, mut sums) = ([picture()], GrayImage::new(13, 9), Vec::new());
        let img = &mut frames[0];
        batch!(for (x, y, pixel) in img.enumerate_pixels_mut().skip(3) {
            pixel[1] = (x + 2 * y) as u8;
        });
        batch!(for (y, row) in img.rows_mut().rev().enumerate() {
            ramp(row, y);
        });
        batch!(for level in img.iter_mut() {
            *level /= 2;
        });
        batch!(for (out, pixel) in grey.pixels_mut().zip(frames[0].pixels()) {
            *out = pixel.to_luma();
        });
        batch!(for row in grey.rows() {
            sums.push(row.map(|pixel| u32::from(pixel[0])).sum::<u32>());
        });
        (frames[0].to_vec(), sums)
    });
}

#[test]
fn a_dynamic_image_is_ordered() {
    same!({
        let source = image::DynamicImage::from(picture());
        let (mut img, mut levels) = (source.clone(), std::collections::BTreeSet::new());
        batch!(
            ordered(img, levels),
            for (x, y) in (0..117).map(|at| (at % 13, at / 13)) {
                let pixel = source.get_pixel(12 - x, y);
                let channels = pixel.channels();
                levels.insert(channels[2]);
                img.put_pixel(x, y, pixel);
            }
        );
        (img.into_bytes(), levels)
    });
}

#[test]
fn a_container_may_be_longer_than_its_image() {
    same!({
        let mut levels = [1u16; 50];
        let mut img = ImageBuffer::<Luma<u16>, _>::from_raw(4, 10, &mut levels[..]).unwrap();
        batch!(for pixel in img.pixels_mut() {
            pixel[0] += 1;
        });
        batch!(for y in 0..10 {
            img.put_pixel(3, y, Luma([9]));
        });
        levels
    });
}

#[test]
fn an_image_without_width_has_no_rows() {
    let (img, mut items) = (GrayImage::new(0, 5), 0);
    batch!(for _ in img.rows() {
        items += 1;
    });
    batch!(for _ in img.enumerate_pixels() {
        items += 1;
    });
    assert_eq!(items, img.rows().count());
}

#[test]
fn conflicts_and_bounds() {
    assert_panics("conflict on `img`", || {
        let mut img = picture();
        batch!(
            min_batch = 1,
            for y in 0..9 {
                meet();
                img.put_pixel(0, y, *img.get_pixel(0, 8 - y));
            }
        );
    });
    assert_panics("the len is 13 but the index is 13, in `img`", || {
        let mut img = picture();
        batch!(
            min_batch = 1,
            for y in 0..8 {
                meet();
                for x in 0..14 {
                    img.put_pixel(x, y, Rgb([0; 3]));
                }
            }
        );
    });
}
