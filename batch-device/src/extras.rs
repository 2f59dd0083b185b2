//! The buffers that a launch adds to its arguments: large tables, and the claims of `scatter`.

use std::sync::{Arc, Mutex};

use batch_runtime::Error;

use crate::backend::Handle;
use crate::cache::lock;
use crate::capture::Argument;
use crate::device::Gpu;
use crate::ir::{Extra, ExtraContent, Program};
use crate::types::{Scalar, ScalarLayout};

pub struct ExtraBuffer {
    pub handle: Handle,
    pub len: usize,
    /// What was uploaded to it.
    scalars: Vec<u64>,
}

/// The tables of a program's last launch. One that has not changed is not uploaded again.
#[derive(Default)]
pub struct Tables(Mutex<Vec<Option<Arc<ExtraBuffer>>>>);

impl Tables {
    /// A buffer for each of the program's extras. `scalars` are those of each argument.
    pub fn supply(
        &self,
        gpu: &Gpu,
        program: &Program,
        arguments: &[Argument],
        scalars: &[Vec<u64>],
    ) -> Result<Vec<Arc<ExtraBuffer>>, Error> {
        if program.extras.is_empty() {
            return Ok(Vec::new());
        }
        let mut last = lock(&self.0);
        let buffer = |(number, extra): (usize, &Extra)| {
            let table = match &extra.content {
                ExtraContent::Captured { argument, positions } => &scalars[*argument][positions.clone()],
                ExtraContent::Constant(table) => table,
                ExtraContent::Claims(array) => {
                    let len = arguments[*array].array().map_or(0, |array| array.shape.iter().product());
                    let handle = gpu.allocate(len, Scalar::U32.size())?;
                    return Ok(Arc::new(ExtraBuffer { handle, len, scalars: Vec::new() }));
                }
            };
            match last.get(number).and_then(Option::as_ref).filter(|known| known.scalars == table) {
                Some(known) => Ok(Arc::clone(known)),
                None => upload(gpu, &ScalarLayout::of(&extra.element), table).map(Arc::new),
            }
        };
        let buffers: Vec<_> = program.extras.iter().enumerate().map(buffer).collect::<Result<_, _>>()?;
        // Claims are as long as their array, and of no use again.
        *last =
            buffers.iter().map(|buffer| (!buffer.scalars.is_empty()).then(|| Arc::clone(buffer))).collect();
        Ok(buffers)
    }
}

fn upload(gpu: &Gpu, layout: &ScalarLayout, scalars: &[u64]) -> Result<ExtraBuffer, Error> {
    let mut types = layout.scalars.iter().cycle().zip(scalars);
    if let Some(((_, scalar), bits)) = types.find(|((_, scalar), bits)| !scalar.fits(**bits)) {
        return Err(scalar.too_wide("a table", *bits));
    }
    let len = scalars.len() / layout.scalars.len();
    let handle = gpu.allocate(len, layout.size)?;
    gpu.backend.write(&handle, 0, &layout.encode(scalars, len))?;
    Ok(ExtraBuffer { handle, len, scalars: scalars.to_vec() })
}
