//! Heat spreads from two hot spots through a block that is split over ranks.
//!
//!     cargo run --release --features ndarray --example diffusion3d -- --ranks 4
//!
//!     cargo build --release --features mpi,ndarray --example diffusion3d
//!     mpiexec -n 4 target/release/examples/diffusion3d
//!
//! The checksum is the same on any number of ranks, with or without `--no-hide`.

mod ranks;

use std::process::ExitCode;
use std::time::Instant;

use batch::halo::{Domain, Layout, Transport};
use batch::{Error, batch};
use ndarray::Array3;
use ranks::display;

const GLOBAL_SHAPE: [usize; 3] = [63, 37, 20];
const STEPS: usize = 50;
/// Diffusivity times the time step, over the square of the cell size. The scheme is stable below 1/6.
const RATE: f64 = 0.15;

fn main() -> ExitCode {
    ranks::launch(solve)
}

fn solve(transport: Box<dyn Transport>, hide: bool) -> Result<(), Error> {
    let mut domain = Domain::new(transport, Layout::global(GLOBAL_SHAPE))?;
    let [nx, ny, nz] = domain.local_shape();
    let mut t = Array3::from_shape_fn([nx, ny, nz], |(i, j, k)| initial(domain.global_index([i, j, k])));
    let mut t2 = t.clone();

    let start = Instant::now();
    for step in 1..=STEPS {
        if hide {
            batch!(
                hide_communication(domain, t2),
                for i in 1..nx - 1 {
                    for j in 1..ny - 1 {
                        for k in 1..nz - 1 {
                            t2[[i, j, k]] = diffused(&t, i, j, k);
                        }
                    }
                }
            )?;
        } else {
            batch!(for i in 1..nx - 1 {
                for j in 1..ny - 1 {
                    for k in 1..nz - 1 {
                        t2[[i, j, k]] = diffused(&t, i, j, k);
                    }
                }
            });
            domain.update(&mut t2)?;
        }
        std::mem::swap(&mut t, &mut t2);
        if domain.rank() == 0 {
            display::progress(step, STEPS);
        }
    }
    let seconds = domain.all_reduce(start.elapsed().as_secs_f64(), f64::max)?;

    if let Some(whole) = domain.gather(&t)? {
        let [columns, rows, layers] = GLOBAL_SHAPE;
        display::picture([columns, rows], |i, j| whole[[i, j, layers / 2]]);
        println!("{STEPS} steps of {GLOBAL_SHAPE:?} cells on {:?} ranks took {seconds:.2} s", domain.ranks());
        display::checksum(&whole);
    }
    Ok(())
}

fn initial(cell: [usize; 3]) -> f64 {
    let spot = |centre: [f64; 3], radius: f64| {
        let squared_distance: f64 = (0..3).map(|axis| (cell[axis] as f64 - centre[axis]).powi(2)).sum();
        (1.0 - squared_distance / (radius * radius)).max(0.0)
    };
    100.0 * spot([20.0, 15.0, 10.0], 9.0) + 140.0 * spot([44.0, 23.0, 10.0], 7.0)
}

#[inline(always)]
fn diffused(t: &Array3<f64>, i: usize, j: usize, k: usize) -> f64 {
    let along_x = t[[i - 1, j, k]] + t[[i + 1, j, k]];
    let along_y = t[[i, j - 1, k]] + t[[i, j + 1, k]];
    let along_z = t[[i, j, k - 1]] + t[[i, j, k + 1]];
    t[[i, j, k]] + RATE * (along_x + along_y + along_z - 6.0 * t[[i, j, k]])
}
