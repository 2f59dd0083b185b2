//! The kernel that copies a box of an array to a stretch of a buffer, or back.

use batch_halo::__private::{Extent, Region, Way};
use batch_runtime::Error;

use crate::array::Array;
use crate::capture::{Argument, Capture};
use crate::grid::{Axis, Grid};
use crate::launch::launch;
use crate::plain::Plain;
use crate::site::Site;
use crate::syntax::{BinaryOp, Body, Expr, Pattern};
use crate::types::Scalar;

const SITE: Site = Site { location: "a halo exchange", names: &["to", "from", "places"], constants: &[] };

/// Where a box lies in a flat array: a stride for each axis, and its first cell.
type Place<const N: usize> = ([usize; N], usize);

fn place<const N: usize>(shape: [usize; N], first: [usize; N]) -> Place<N> {
    let strides: [usize; N] = std::array::from_fn(|axis| shape[axis + 1..].iter().product());
    (strides, strides.iter().zip(first).map(|(stride, position)| stride * position).sum())
}

/// `to[offset(places[0])] = from[offset(places[1])]`, over `rank` counters.
fn describe_copy(rank: usize) -> Body {
    let cell = |array: usize| {
        let field = |name| Expr::Field(Expr::Capture(2).item(array, "places").into(), name, None);
        let offset = (0..rank).fold(field("1"), |sum, axis| {
            let term =
                Expr::Binary(BinaryOp::Mul, Expr::Local(axis).into(), field("0").item(axis, "places").into());
            Expr::Binary(BinaryOp::Add, sum.into(), term.into())
        });
        Box::new(Expr::Index(Expr::Capture(array).into(), offset.into(), "a halo"))
    };
    let counters = (0..rank).map(|local| (Pattern::Bind { local, mutable: false }, Scalar::Usize));
    Body { counters: counters.collect(), expr: Expr::Assign(None, cell(0), cell(1)) }
}

/// Queues a copy between `cells` of `array` and the elements of `packed` from `at` on.
pub fn copy_box<T: Plain, const M: usize, const N: usize>(
    array: &Array<T, M>,
    (extent, cells): (Extent<N>, &Region<N>),
    (packed, at): (&Array<T, 1>, usize),
    way: Way,
) -> Result<(), Error> {
    let (shape, elements) = extent.in_elements(cells);
    let (lens, len) = (elements.clone().map(|range| range.len()), [array.len()]);
    let mut arrays = [packed.argument(), Argument::flattened(array, &len)];
    let mut places = [(place(lens, [0; N]).0, at), place(shape, elements.map(|range| range.start))];
    if way == Way::In {
        arrays.reverse();
        places.reverse();
    }
    let (arguments, axes) = ([arrays[0], arrays[1], places.argument()], lens.map(Axis::indices));
    launch(array.device(), &SITE, &arguments, Grid::Nest(&axes), || describe_copy(N)).map(drop)
}
