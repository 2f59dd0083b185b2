//! Device arrays in a halo exchange. A kernel gathers each box of cells, so that only those cross to the host.

use batch_halo::__private::{Field, FieldMut, Region};
use batch_halo::Element;
use batch_runtime::{Error, ErrorKind};

use crate::array::Array;
use crate::capture::{Argument, Capture};
use crate::grid::{Axis, Grid};
use crate::launch::launch;
use crate::plain::Plain;
use crate::site::Site;
use crate::syntax::{BinaryOp, Body, Expr, Pattern};
use crate::types::{Scalar, Type};

const SITE: Site = Site { location: "a halo exchange", names: &["to", "from", "places"], constants: &[] };

/// Where a box lies in a flat array: a stride for each axis, and its first cell.
type Place<const N: usize> = ([usize; N], usize);

fn place<const N: usize>(shape: [usize; N], first: [usize; N]) -> Place<N> {
    let strides: [usize; N] = std::array::from_fn(|axis| shape[axis + 1..].iter().product());
    (strides, strides.iter().zip(first).map(|(stride, position)| stride * position).sum())
}

/// `to[offset(places[0])] = from[offset(places[1])]`, over `rank` counters.
fn describe_copy(rank: usize) -> Body {
    let item = |base: Expr, position: usize| {
        let position = Expr::Constant(Type::Scalar(Scalar::Usize), vec![position as u64]);
        Expr::Index(base.into(), position.into(), "places")
    };
    let cell = |array: usize| {
        let field = |name| Expr::Field(item(Expr::Capture(2), array).into(), name, None);
        let offset = (0..rank).fold(field("1"), |sum, axis| {
            let term = Expr::Binary(BinaryOp::Mul, Expr::Local(axis).into(), item(field("0"), axis).into());
            Expr::Binary(BinaryOp::Add, sum.into(), term.into())
        });
        Box::new(Expr::Index(Expr::Capture(array).into(), offset.into(), "a halo"))
    };
    let counters = (0..rank).map(|local| (Pattern::Bind { local, mutable: false }, Scalar::Usize));
    Body { counters: counters.collect(), expr: Expr::Assign(None, cell(0), cell(1)) }
}

impl<T: Plain, const M: usize> Array<T, M> {
    /// Queues a copy between a box of this array and `packed`, which holds just that box.
    fn copy_box<const N: usize>(
        &self,
        shape: [usize; N],
        cells: &Region<N>,
        packed: &Array<T, 1>,
        unpacks: bool,
    ) -> Result<(), Error> {
        let (lens, len) = (cells.clone().map(|range| range.len()), [self.len()]);
        let mut arrays = [packed.argument(), Argument::flattened(self, &len)];
        let mut places = [place(lens, [0; N]), place(shape, cells.clone().map(|range| range.start))];
        if unpacks {
            arrays.reverse();
            places.reverse();
        }
        let (arguments, axes) = ([arrays[0], arrays[1], places.argument()], lens.map(Axis::indices));
        launch(self.device(), &SITE, &arguments, Grid::Nest(&axes), || describe_copy(N)).map(drop)
    }
}

impl<T: Plain + Element, const M: usize, const N: usize> Field<N> for Array<T, M> {
    type Element = T;
    type Gathered = Vec<T>;

    /// An array with one axis is flat, like a slice.
    fn shape(&self, local: [usize; N]) -> Result<[usize; N], Error> {
        let own = Array::shape(self);
        match own[..].try_into() {
            Ok(shape) => Ok(shape),
            Err(_) if M == 1 && self.len() == local.iter().product() => Ok(local),
            Err(_) => Err(Error::new(
                ErrorKind::Shape,
                format!(
                    "an array of shape {own:?} does not fit the local grid of {local:?}; give it {N} axes"
                ),
            )),
        }
    }

    fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        if self.device().is_cpu() {
            return self.host.pack(shape, cells, bytes);
        }
        let packed = self.device().zeros::<T, 1>([bytes.len() / T::BYTES])?;
        self.copy_box(shape, cells, &packed, false)?;
        let values = packed.download()?;
        values
            .into_iter()
            .zip(bytes.chunks_exact_mut(T::BYTES))
            .for_each(|(value, bytes)| value.write(bytes));
        Ok(())
    }

    fn gathered(_: [usize; N], cells: Vec<T>) -> Vec<T> {
        cells
    }
}

impl<T: Plain + Element, const M: usize, const N: usize> FieldMut<N> for Array<T, M> {
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        if self.device().is_cpu() {
            return self.host.unpack(shape, cells, bytes);
        }
        let values: Vec<T> = bytes.chunks_exact(T::BYTES).map(T::read).collect();
        self.copy_box(shape, cells, &self.device().upload(&values)?, true)
    }
}
