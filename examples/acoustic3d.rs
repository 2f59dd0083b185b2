//! A pressure pulse spreads through a closed room that is split over ranks.
//!
//!     cargo run --release --example acoustic3d -- --ranks 4
//!
//! The grid is staggered: pressure lives in the cells, and each velocity on the faces across its own axis, so
//! its array is one longer there. The checksum is the same on any number of ranks, with or without `--no-hide`.

mod ranks;

use std::process::ExitCode;

use batch::halo::{Domain, Layout, Transport, shaped};
use batch::{Error, batch};
use ranks::display;

const GLOBAL_SHAPE: [usize; 3] = [75, 49, 60];
const STEPS: usize = 60;
/// The cells that sound crosses in a step. The scheme is stable below 1/√3.
const COURANT: f64 = 0.4;

/// Flat arrays in row-major order. The outermost faces are walls, where the velocity stays zero.
struct Air {
    shape: [usize; 3],
    p: Vec<f64>,
    vx: Vec<f64>,
    vy: Vec<f64>,
    vz: Vec<f64>,
}

fn main() -> ExitCode {
    ranks::launch(solve)
}

fn solve(transport: Box<dyn Transport>, hide: bool) -> Result<(), Error> {
    let mut domain = Domain::new(transport, Layout::global(GLOBAL_SHAPE))?;
    let mut air = Air::with_pulse(&domain);
    for step in 1..=STEPS {
        if hide {
            air.accelerate_while_exchanging(&mut domain)?;
        } else {
            air.accelerate_then_exchange(&mut domain)?;
        }
        air.compress();
        if domain.rank() == 0 {
            display::progress(step, STEPS);
        }
    }

    if let Some(p) = domain.gather(&air.p)? {
        let [columns, rows, layers] = GLOBAL_SHAPE;
        display::picture([columns, rows], |i, j| p[(i * rows + j) * layers + layers / 2].abs());
        println!("{STEPS} steps of {GLOBAL_SHAPE:?} cells on {:?} ranks", domain.ranks());
        display::checksum(&p);
    }
    Ok(())
}

impl Air {
    fn with_pulse(domain: &Domain<3>) -> Self {
        let shape @ [nx, ny, nz] = domain.local_shape();
        let pulse = |cell: usize| {
            let global = domain.global_index([cell / nz / ny, cell / nz % ny, cell % nz]);
            let squared_distance: f64 =
                (0..3).map(|axis| (global[axis] as f64 - [30.0, 22.0, 30.0][axis]).powi(2)).sum();
            (1.0 - squared_distance / 36.0).max(0.0).powi(3)
        };
        Self {
            shape,
            p: (0..nx * ny * nz).map(pulse).collect(),
            vx: vec![0.0; (nx + 1) * ny * nz],
            vy: vec![0.0; nx * (ny + 1) * nz],
            vz: vec![0.0; nx * ny * (nz + 1)],
        }
    }

    /// Three nests run around one exchange of all three velocities.
    fn accelerate_while_exchanging(&mut self, domain: &mut Domain<3>) -> Result<(), Error> {
        let Self { shape: [nx, ny, nz], ref p, ref mut vx, ref mut vy, ref mut vz } = *self;
        batch!(
            hide_communication(
                domain,
                shaped(vx, [nx + 1, ny, nz]),
                shaped(vy, [nx, ny + 1, nz]),
                shaped(vz, [nx, ny, nz + 1])
            ),
            {
                for i in 1..nx {
                    for j in 0..ny {
                        for k in 0..nz {
                            let cell = (i * ny + j) * nz + k;
                            vx[cell] -= COURANT * (p[cell] - p[cell - ny * nz]);
                        }
                    }
                }
                for i in 0..nx {
                    for j in 1..ny {
                        for k in 0..nz {
                            let cell = (i * ny + j) * nz + k;
                            vy[(i * (ny + 1) + j) * nz + k] -= COURANT * (p[cell] - p[cell - nz]);
                        }
                    }
                }
                for i in 0..nx {
                    for j in 0..ny {
                        for k in 1..nz {
                            let cell = (i * ny + j) * nz + k;
                            vz[(i * ny + j) * (nz + 1) + k] -= COURANT * (p[cell] - p[cell - 1]);
                        }
                    }
                }
            }
        )
    }

    fn accelerate_then_exchange(&mut self, domain: &mut Domain<3>) -> Result<(), Error> {
        let Self { shape: [nx, ny, nz], ref p, ref mut vx, ref mut vy, ref mut vz } = *self;
        batch!(for i in 1..nx {
            for j in 0..ny {
                for k in 0..nz {
                    let cell = (i * ny + j) * nz + k;
                    vx[cell] -= COURANT * (p[cell] - p[cell - ny * nz]);
                }
            }
        });
        batch!(for i in 0..nx {
            for j in 1..ny {
                for k in 0..nz {
                    let cell = (i * ny + j) * nz + k;
                    vy[(i * (ny + 1) + j) * nz + k] -= COURANT * (p[cell] - p[cell - nz]);
                }
            }
        });
        batch!(for i in 0..nx {
            for j in 0..ny {
                for k in 1..nz {
                    let cell = (i * ny + j) * nz + k;
                    vz[(i * ny + j) * (nz + 1) + k] -= COURANT * (p[cell] - p[cell - 1]);
                }
            }
        });
        domain.update((
            shaped(vx, [nx + 1, ny, nz]),
            shaped(vy, [nx, ny + 1, nz]),
            shaped(vz, [nx, ny, nz + 1]),
        ))
    }

    /// Every face of every local cell is up to date, so the pressure needs no exchange.
    fn compress(&mut self) {
        let Self { shape: [nx, ny, nz], ref mut p, ref vx, ref vy, ref vz } = *self;
        batch!(for i in 0..nx {
            for j in 0..ny {
                for k in 0..nz {
                    let out_x = vx[((i + 1) * ny + j) * nz + k] - vx[(i * ny + j) * nz + k];
                    let out_y = vy[(i * (ny + 1) + j + 1) * nz + k] - vy[(i * (ny + 1) + j) * nz + k];
                    let out_z = vz[(i * ny + j) * (nz + 1) + k + 1] - vz[(i * ny + j) * (nz + 1) + k];
                    p[(i * ny + j) * nz + k] -= COURANT * (out_x + out_y + out_z);
                }
            }
        });
    }
}
