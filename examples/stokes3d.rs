//! A light, runny blob rises through a viscous fluid in a box with free-slip walls.
//!
//!     cargo run --release --example stokes3d -- --ranks 4                  # on the CPU
//!     cargo run --release --features gpu --example stokes3d -- --ranks 4   # on a GPU
//!
//! The flow is steady and incompressible: `∇·τ - ∇p + f = 0` and `∇·v = 0`, with `τ = η (∇v + ∇vᵀ)`. Each equation
//! gets a derivative in a false time, which makes a damped wave that dies away into the solution:
//!
//!     ∂p/∂t = -K ∇·v        ∂τ/∂t = G (∇v + ∇vᵀ - τ / η)        ρ ∂v/∂t = ∇·τ - ∇p + f
//!
//! Pressure and normal stresses live in the cells, velocities on the faces, and shear stresses on the edges. A cell and
//! a step have the length 1. The checksum is the same on any number of ranks, on the CPU and on a GPU.

mod ranks;

use std::process::ExitCode;

use batch::device::{Array, Device};
use batch::halo::{Domain, Layout, Transport};
use batch::{Error, batch};
use ranks::display;

/// With a layer of ghost cells behind each wall. The last axis points up.
const GLOBAL_SHAPE: [usize; 3] = [42, 16, 28];
const STEPS: usize = 400;
/// Of the blob, where the fluid around it has 1.
const VISCOSITY: f64 = 0.1;
/// The cells that a pressure wave crosses in a step. The scheme is stable below 1/√3.
const COURANT: f64 = 0.5;
/// `K / G`, and the Reynolds number of the false waves. Both only change how soon those die away.
const BULK_RATIO: f64 = 0.7;
const REYNOLDS: f64 = 15.0;

type Field = Array<f64, 3>;

struct Fluid {
    device: Device,
    /// `G`, and `1 / ρ`.
    shear: f64,
    agility: f64,
    /// `1 / (1 + G / η)`: what a step leaves of a stress.
    memory: Field,
    lift: Field,
    p: Field,
    /// `τxx`, `τyy`, `τzz`.
    normal: [Field; 3],
    /// `τxy`, `τxz`, `τyz`, each on the edge at the low corner of its cell.
    edge: [Field; 3],
    v: [Field; 3],
}

fn main() -> ExitCode {
    ranks::launch(run)
}

fn run(transport: Box<dyn Transport>, hide: bool) -> Result<(), Error> {
    let device = Device::new().ok().filter(Device::supports_f64).unwrap_or(Device::cpu());
    let mut domain = Domain::new(transport, Layout::global(GLOBAL_SHAPE))?;
    let is_first = domain.rank() == 0;
    if is_first && !hide {
        eprintln!("this example always hides its exchange");
    }
    let mut fluid = Fluid::with_blob(&device, &domain)?;
    for step in 1..=STEPS {
        fluid.step(&mut domain)?;
        if is_first {
            display::progress(step, STEPS);
        }
    }

    let divergence = fluid.largest_divergence(&mut domain)?;
    if let Some(vz) = domain.gather(&fluid.v[2])? {
        let ([columns, rows, layers], [_, row, _]) = (GLOBAL_SHAPE, centre(GLOBAL_SHAPE));
        println!("the upward speed, on a cut through the blob:");
        display::picture([columns, layers], |i, k| vz[(i * rows + row) * (layers + 1) + layers - 1 - k]);
        println!(
            "{STEPS} steps of {GLOBAL_SHAPE:?} cells on {:?} ranks, on {}",
            domain.ranks(),
            device.name()
        );
        println!("largest divergence {divergence:.1e}");
        display::checksum(&vz);
    }
    Ok(())
}

/// Of the blob. It lies on no plane of symmetry, which would hide a mistake.
fn centre([nx, ny, nz]: [usize; 3]) -> [usize; 3] {
    [nx / 3, 2 * ny / 5, 2 * nz / 5]
}

impl Fluid {
    fn with_blob(device: &Device, domain: &Domain<3>) -> Result<Self, Error> {
        let (shape @ [nx, ny, nz], global) = (domain.local_shape(), domain.global_shape());
        let agility = COURANT * global[2] as f64 / REYNOLDS;
        let shear = COURANT * COURANT / agility / (BULK_RATIO + 2.0);
        let [outside, inside] = [1.0, VISCOSITY].map(|viscosity| 1.0 / (1.0 + shear / viscosity));
        let ([ci, cj, ck], radius) = (centre(global), global[1] / 4);
        let cells = || device.zeros::<f64, 3>(shape);
        let (mut memory, mut lift) = (cells()?, cells()?);
        batch!(
            device = device,
            for (i, j, k) in batch::grid((0..nx, 0..ny, 0..nz)) {
                let [gi, gj, gk] = domain.global_index([i, j, k]);
                let [x, y, z] = [gi.abs_diff(ci), gj.abs_diff(cj), gk.abs_diff(ck)];
                let is_inside = x * x + y * y + z * z <= radius * radius;
                memory[[i, j, k]] = if is_inside { inside } else { outside };
                lift[[i, j, k]] = if is_inside { 1.0 } else { 0.0 };
            }
        )?;
        Ok(Self {
            device: device.clone(),
            shear,
            agility,
            memory,
            lift,
            p: cells()?,
            normal: [cells()?, cells()?, cells()?],
            edge: [cells()?, cells()?, cells()?],
            v: [
                device.zeros([nx + 1, ny, nz])?,
                device.zeros([nx, ny + 1, nz])?,
                device.zeros([nx, ny, nz + 1])?,
            ],
        })
    }

    fn step(&mut self, domain: &mut Domain<3>) -> Result<(), Error> {
        self.strain()?;
        self.accelerate(domain)
    }

    /// Every velocity is up to date, halos included, so the pressure and the stresses need no exchange.
    fn strain(&mut self) -> Result<(), Error> {
        let Self { ref device, shear, ref memory, ref mut p, .. } = *self;
        let ([txx, tyy, tzz], [txy, txz, tyz], [vx, vy, vz]) = (&mut self.normal, &mut self.edge, &self.v);
        let ([nx, ny, nz], bulk, twice) = (p.shape(), BULK_RATIO * shear, 2.0 * shear);
        batch!(
            device = device,
            for i in 0..nx {
                for j in 0..ny {
                    for k in 0..nz {
                        let dx = vx[[i + 1, j, k]] - vx[[i, j, k]];
                        let dy = vy[[i, j + 1, k]] - vy[[i, j, k]];
                        let dz = vz[[i, j, k + 1]] - vz[[i, j, k]];
                        p[[i, j, k]] -= bulk * (dx + dy + dz);
                        txx[[i, j, k]] = memory[[i, j, k]] * (txx[[i, j, k]] + twice * dx);
                        tyy[[i, j, k]] = memory[[i, j, k]] * (tyy[[i, j, k]] + twice * dy);
                        tzz[[i, j, k]] = memory[[i, j, k]] * (tzz[[i, j, k]] + twice * dz);
                    }
                }
            }
        )?;
        batch!(
            device = device,
            for i in 1..nx {
                for j in 1..ny {
                    for k in 1..nz {
                        // An edge takes the runniest of its four cells.
                        let (here, west) = (memory[[i, j, k]], memory[[i - 1, j, k]]);
                        let (south, below) = (memory[[i, j - 1, k]], memory[[i, j, k - 1]]);
                        let mxy = here.min(west).min(south).min(memory[[i - 1, j - 1, k]]);
                        let mxz = here.min(west).min(below).min(memory[[i - 1, j, k - 1]]);
                        let myz = here.min(south).min(below).min(memory[[i, j - 1, k - 1]]);
                        let exy = (vx[[i, j, k]] - vx[[i, j - 1, k]]) + (vy[[i, j, k]] - vy[[i - 1, j, k]]);
                        let exz = (vx[[i, j, k]] - vx[[i, j, k - 1]]) + (vz[[i, j, k]] - vz[[i - 1, j, k]]);
                        let eyz = (vy[[i, j, k]] - vy[[i, j, k - 1]]) + (vz[[i, j, k]] - vz[[i, j - 1, k]]);
                        txy[[i, j, k]] = mxy * (txy[[i, j, k]] + shear * exy);
                        txz[[i, j, k]] = mxz * (txz[[i, j, k]] + shear * exz);
                        tyz[[i, j, k]] = myz * (tyz[[i, j, k]] + shear * eyz);
                    }
                }
            }
        )
    }

    /// The three velocities and their boundary conditions, around one exchange.
    fn accelerate(&mut self, domain: &mut Domain<3>) -> Result<(), Error> {
        let Self { ref device, agility, ref lift, ref p, .. } = *self;
        let ([txx, tyy, tzz], [txy, txz, tyz], [vx, vy, vz]) = (&self.normal, &self.edge, &mut self.v);
        let [nx, ny, nz] = domain.local_shape();
        // Nothing flows through a wall, so the first and the last face within the ghost cells stay at rest.
        let [x0, y0, z0] = domain.walls().map(|[is_wall, _]| 1 + usize::from(is_wall));
        batch!(device = device, hide_communication(domain, vx, vy, vz), {
            for i in x0..nx - 1 {
                for j in 1..ny - 1 {
                    for k in 1..nz - 1 {
                        let along = (txx[[i, j, k]] - txx[[i - 1, j, k]]) - (p[[i, j, k]] - p[[i - 1, j, k]]);
                        let across =
                            (txy[[i, j + 1, k]] - txy[[i, j, k]]) + (txz[[i, j, k + 1]] - txz[[i, j, k]]);
                        vx[[i, j, k]] += agility * (along + across);
                    }
                }
            }
            for i in 1..nx - 1 {
                for j in y0..ny - 1 {
                    for k in 1..nz - 1 {
                        let along = (tyy[[i, j, k]] - tyy[[i, j - 1, k]]) - (p[[i, j, k]] - p[[i, j - 1, k]]);
                        let across =
                            (txy[[i + 1, j, k]] - txy[[i, j, k]]) + (tyz[[i, j, k + 1]] - tyz[[i, j, k]]);
                        vy[[i, j, k]] += agility * (along + across);
                    }
                }
            }
            for i in 1..nx - 1 {
                for j in 1..ny - 1 {
                    for k in z0..nz - 1 {
                        let along = (tzz[[i, j, k]] - tzz[[i, j, k - 1]]) - (p[[i, j, k]] - p[[i, j, k - 1]]);
                        let across =
                            (txz[[i + 1, j, k]] - txz[[i, j, k]]) + (tyz[[i, j + 1, k]] - tyz[[i, j, k]]);
                        vz[[i, j, k]] +=
                            agility * (along + across + 0.5 * (lift[[i, j, k]] + lift[[i, j, k - 1]]));
                    }
                }
            }
            // Free slip: a ghost cell moves along the wall as its neighbour does. Where a face is no wall, the
            // exchange overwrites it.
            for j in 0..ny {
                for k in 0..nz {
                    vy[[0, j, k]] = vy[[1, j, k]];
                    vy[[nx - 1, j, k]] = vy[[nx - 2, j, k]];
                    vz[[0, j, k]] = vz[[1, j, k]];
                    vz[[nx - 1, j, k]] = vz[[nx - 2, j, k]];
                }
            }
            for i in 0..nx {
                for k in 0..nz {
                    vx[[i, 0, k]] = vx[[i, 1, k]];
                    vx[[i, ny - 1, k]] = vx[[i, ny - 2, k]];
                    vz[[i, 0, k]] = vz[[i, 1, k]];
                    vz[[i, ny - 1, k]] = vz[[i, ny - 2, k]];
                }
            }
            for i in 0..nx {
                for j in 0..ny {
                    vx[[i, j, 0]] = vx[[i, j, 1]];
                    vx[[i, j, nz - 1]] = vx[[i, j, nz - 2]];
                    vy[[i, j, 0]] = vy[[i, j, 1]];
                    vy[[i, j, nz - 1]] = vy[[i, j, nz - 2]];
                }
            }
        })
    }

    /// Over the cells between the walls of all ranks. It is 0 for the solution.
    fn largest_divergence(&self, domain: &mut Domain<3>) -> Result<f64, Error> {
        let ([nx, ny, nz], [vx, vy, vz], mut largest) = (domain.local_shape(), &self.v, 0.0_f64);
        batch!(
            device = &self.device,
            for (i, j, k) in batch::grid((1..nx - 1, 1..ny - 1, 1..nz - 1)) {
                let inflow = vx[[i, j, k]] + vy[[i, j, k]] + vz[[i, j, k]];
                let outflow = vx[[i + 1, j, k]] + vy[[i, j + 1, k]] + vz[[i, j, k + 1]];
                largest = largest.max((outflow - inflow).abs());
            }
        )?;
        domain.all_reduce(largest, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use batch::halo::InProcess;

    use super::*;

    const SHAPE: [usize; 3] = [11, 8, 9];

    /// The upward speed everywhere, and the largest divergence.
    fn solve(device: &Device, ranks: [usize; 3], steps: usize) -> (Vec<f64>, f64) {
        let solved = InProcess::run(ranks.iter().product(), |transport| {
            let mut domain = Domain::new(transport, Layout::global(SHAPE).ranks(ranks))?;
            let mut fluid = Fluid::with_blob(device, &domain)?;
            (0..steps).try_for_each(|_| fluid.step(&mut domain))?;
            Ok::<_, Error>((
                domain.gather(&fluid.v[2])?.unwrap_or_default(),
                fluid.largest_divergence(&mut domain)?,
            ))
        });
        solved.into_iter().next().unwrap().unwrap()
    }

    #[test]
    fn the_blob_rises_in_a_steady_flow_that_slips_along_the_walls() {
        let ((vz, divergence), (later, _)) =
            (solve(&Device::cpu(), [1; 3], 300), solve(&Device::cpu(), [1; 3], 310));
        let (at, [i, j, k]) =
            (|i: usize, j: usize, k: usize| vz[(i * SHAPE[1] + j) * (SHAPE[2] + 1) + k], centre(SHAPE));
        let speed = at(i, j, k);
        assert!(speed > 0.1 && divergence < 1e-5 * speed, "{speed}, {divergence}");
        assert!(vz.iter().zip(later).all(|(before, after)| (after - before).abs() < 1e-5 * speed));
        let far = SHAPE[0] - 1;
        assert!(at(far, j, k) < -0.01 * speed && at(far, j, k) == at(far - 1, j, k));
        assert_eq!([at(i, j, 1), at(i, j, SHAPE[2] - 1)], [0.0; 2]);
    }

    #[test]
    fn the_bits_are_the_same_on_any_ranks_and_any_device() {
        let bits =
            |device: &Device, ranks| Vec::from_iter(solve(device, ranks, 6).0.into_iter().map(f64::to_bits));
        let expected = bits(&Device::cpu(), [1; 3]);
        for device in Device::all().iter().filter(|device| device.supports_f64()) {
            for ranks in [[1; 3], [2, 2, 2]] {
                assert!(bits(device, ranks) == expected, "on {ranks:?} ranks of {}", device.name());
            }
        }
    }
}
