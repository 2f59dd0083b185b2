//! Stencils over the inside of a grid. A size counts the cells that are written, so "rows of 16" hold 18.

use ndarray::Array3;

use crate::data::{array, singles, values};
use crate::report::Nests;
use crate::twin::twin;

macro_rules! seven_points {
    ($table:ident, $name:literal, $real:ty, $values:ident, $sizes:expr) => {
        twin!($table, $name, "{d}x{h}x{w}", for (d, h, w) in $sizes,
        (v: &mut [$real] = vec![0.0; u.len()], nz: usize = d + 2, ny: usize = h + 2, nx: usize = w + 2,
            u: &[$real] = &$values(nz * ny * nx)) {
            batch!(for k in 1..nz - 1 {
                for j in 1..ny - 1 {
                    for i in 1..nx - 1 {
                        let at = (k * ny + j) * nx + i;
                        v[at] = 0.4 * u[at]
                            + 0.1 * (u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx]
                                + u[at - nx * ny] + u[at + nx * ny]);
                    }
                }
            });
        });
    };
}

pub fn time(table: &mut Nests) {
    twin!(table, "stencil 2-D", "{n}x{n}", for n in [48, 1000],
    (v: &mut [f64] = vec![0.0; h * w], h: usize = n + 2, w: usize = n + 2, u: &[f64] = &values(h * w)) {
        batch!(for i in 1..h - 1 {
            for j in 1..w - 1 {
                v[i * w + j] =
                    0.25 * (u[(i - 1) * w + j] + u[(i + 1) * w + j] + u[i * w + j - 1] + u[i * w + j + 1]);
            }
        });
    });

    let short_rows = [(16, 16, 16), (128, 128, 16)];
    seven_points!(table, "stencil 3-D rows of 16", f64, values, short_rows);
    seven_points!(table, "stencil 3-D rows of 16 f32", f32, singles, short_rows);

    twin!(table, "stencil 3-D rows of 16 ndarray", "{d}x{h}x{w}", for (d, h, w) in short_rows,
    (v: &mut Array3<f64> = Array3::zeros(u.dim()), u: &Array3<f64> = &array((d + 2, h + 2, w + 2))) {
        let (nz, ny, nx) = u.dim();
        batch!(for k in 1..nz - 1 {
            for j in 1..ny - 1 {
                for i in 1..nx - 1 {
                    v[[k, j, i]] = 0.4 * u[[k, j, i]]
                        + 0.1 * (u[[k, j, i - 1]] + u[[k, j, i + 1]] + u[[k, j - 1, i]] + u[[k, j + 1, i]]
                            + u[[k - 1, j, i]] + u[[k + 1, j, i]]);
                }
            }
        });
    });

    seven_points!(table, "stencil 3-D long rows", f64, values, [(4, 4, 250), (64, 64, 250)]);
}
