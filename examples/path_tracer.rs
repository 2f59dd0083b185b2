//! A small path tracer, which writes an `image` buffer with `put_pixel`.
//!
//!     cargo run --release --features image --example path_tracer -- spheres.ppm
//!
//! Each pixel seeds its own generator, so the picture is the same on any number of threads.

mod timing;

use std::f64::consts::TAU;
use std::io;

use batch::batch;
use image::{Rgb, RgbImage};
use indicatif::ProgressBar;

type Vector = [f64; 3];

const BOUNCES: usize = 8;

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `from + by * along`
fn moved(from: Vector, by: f64, along: Vector) -> Vector {
    [0, 1, 2].map(|axis| from[axis] + by * along[axis])
}

fn unit(vector: Vector) -> Vector {
    moved([0.0; 3], dot(vector, vector).sqrt().recip(), vector)
}

/// SplitMix64.
struct Generator(u64);

impl Generator {
    /// A number in `0.0..1.0`.
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn direction(&mut self) -> Vector {
        let (z, (sin, cos)) = (2.0 * self.uniform() - 1.0, (TAU * self.uniform()).sin_cos());
        let radius = (1.0 - z * z).sqrt();
        [radius * cos, radius * sin, z]
    }
}

struct Sphere {
    centre: Vector,
    radius: f64,
    colour: Vector,
    is_mirror: bool,
}

const SCENE: [Sphere; 4] = [
    Sphere { centre: [0.0, -100.5, -2.0], radius: 100.0, colour: [0.5, 0.6, 0.3], is_mirror: false },
    Sphere { centre: [0.0, 0.0, -2.0], radius: 0.5, colour: [0.8, 0.2, 0.2], is_mirror: false },
    Sphere { centre: [-1.05, 0.0, -2.0], radius: 0.5, colour: [0.9, 0.9, 0.9], is_mirror: true },
    Sphere { centre: [1.05, 0.0, -2.0], radius: 0.5, colour: [0.9, 0.7, 0.3], is_mirror: true },
];

impl Sphere {
    /// How far along a unit direction a ray meets it.
    fn distance(&self, origin: Vector, direction: Vector) -> Option<f64> {
        let to_centre = moved(self.centre, -1.0, origin);
        let nearest = dot(to_centre, direction);
        let half_chord = (nearest * nearest - dot(to_centre, to_centre) + self.radius * self.radius).sqrt();
        Some(nearest - half_chord).filter(|&distance| distance > 1e-6)
    }
}

/// The light that comes to the camera from one direction. All of it starts in the sky.
fn trace(mut direction: Vector, generator: &mut Generator) -> Vector {
    let (mut origin, mut tint) = ([0.0; 3], [1.0; 3]);
    for _ in 0..BOUNCES {
        let hits = SCENE.iter().filter_map(|sphere| Some((sphere.distance(origin, direction)?, sphere)));
        let Some((distance, sphere)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            let sky = moved([1.0; 3], 0.5 * (direction[1] + 1.0), [-0.5, -0.3, 0.0]);
            return [0, 1, 2].map(|channel| tint[channel] * sky[channel]);
        };
        origin = moved(origin, distance, direction);
        let normal = unit(moved(origin, -1.0, sphere.centre));
        direction = match sphere.is_mirror {
            true => moved(direction, -2.0 * dot(direction, normal), normal),
            false => unit(moved(normal, 1.0, generator.direction())),
        };
        tint = [0, 1, 2].map(|channel| tint[channel] * sphere.colour[channel]);
    }
    [0.0; 3]
}

struct Camera {
    width: u32,
    height: u32,
    samples: u32,
    seed: u64,
}

impl Camera {
    fn pixel(&self, x: u32, y: u32) -> Rgb<u8> {
        let (width, height) = (f64::from(self.width), f64::from(self.height));
        let (mut generator, mut light) =
            (Generator(self.seed ^ (u64::from(y) << 32 | u64::from(x))), [0.0; 3]);
        for _ in 0..self.samples {
            let (right, down) = (f64::from(x) + generator.uniform(), f64::from(y) + generator.uniform());
            let direction = unit([right - width / 2.0, height / 2.0 - down, -height]);
            light = moved(light, f64::from(self.samples).recip(), trace(direction, &mut generator));
        }
        Rgb(light.map(|level| (255.0 * level.sqrt()) as u8))
    }

    fn plain(&self) -> RgbImage {
        RgbImage::from_fn(self.width, self.height, |x, y| self.pixel(x, y))
    }

    fn batched(&self, bar: &ProgressBar) -> RgbImage {
        let mut image = RgbImage::new(self.width, self.height);
        batch!(for y in 0..self.height {
            for x in 0..self.width {
                image.put_pixel(x, y, self.pixel(x, y));
            }
            bar.inc(1);
        });
        bar.finish_and_clear();
        image
    }
}

fn check(camera: &Camera) -> RgbImage {
    println!("{} x {} pixels, {} rays each", camera.width, camera.height, camera.samples);
    let bar = ProgressBar::new(camera.height.into());
    let (plain, batched) = timing::both(|| camera.plain(), || camera.batched(&bar));
    assert!(plain == batched, "the images differ");
    let Rgb([red, green, _]) = batched[(camera.width / 2, camera.height / 2)];
    assert!(red > green, "the red sphere is not in the middle");
    println!("Every pixel is equal.");
    batched
}

fn main() -> io::Result<()> {
    let image = check(&Camera { width: 640, height: 360, samples: 64, seed: 7 });
    let header = format!("P6 {} {} 255\n", image.width(), image.height());
    std::env::args().nth(1).map_or(Ok(()), |path| std::fs::write(path, [header.as_bytes(), &image].concat()))
}

#[test]
fn the_image_is_the_plain_one() {
    check(&Camera { width: 48, height: 27, samples: 8, seed: 7 });
}
