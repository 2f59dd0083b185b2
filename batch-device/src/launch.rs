//! From a described loop and its arguments to its totals: it is lowered, its arguments are checked, and it is run.

use std::cell::Cell;
use std::sync::Arc;

use batch_runtime::{Error, ErrorKind};

use crate::array::MAX_GPU_LEN;
use crate::backend::Handle;
use crate::cache::{Key, Lowered};
use crate::capture::{Argument, Content, Totals};
use crate::device::{Device, Gpu};
use crate::dispatch::Ready;
use crate::extras::ExtraBuffer;
use crate::grid::{Axis, Grid, MAX_RANK, Window};
use crate::interpreter;
use crate::ir::{HostField, Origin, Program};
use crate::lower::lower;
use crate::site::{Site, check_owner};
use crate::syntax::Body;
use crate::types::{Scalar, ScalarLayout};

/// Runs a loop on a GPU, and waits for it only if it reduces or may fail.
pub fn launch<'a, F: FnOnce() -> Body>(
    device: &'a Device,
    site: &'a Site,
    arguments: &'a [Argument<'a>],
    grid: Grid<'a>,
    describe: F,
) -> Result<Totals, Error> {
    fn call<F: FnOnce() -> Body>(describe: &mut Option<F>) -> Body {
        describe.take().expect("a body is described once")()
    }
    let (call, mut describe): (fn(&mut Option<F>) -> Body, _) = (call, Some(describe));
    run(device, site, arguments, grid, call as usize, &mut || call(&mut describe))
}

/// `describe` must give the same body every time that its function has this address.
fn run<'a>(
    device: &'a Device,
    site: &'a Site,
    arguments: &'a [Argument<'a>],
    grid: Grid<'a>,
    address: usize,
    describe: &mut dyn FnMut() -> Body,
) -> Result<Totals, Error> {
    arguments.iter().enumerate().try_for_each(|argument| check_owner(device, site, argument))?;
    let (mut body, mut claimed) = (None, Vec::new());
    loop {
        let mut lower_for = |key: &Key| {
            lower(body.get_or_insert_with(&mut *describe), arguments, site.names, &key.operands, &key.claimed)
        };
        let launch = Launch::lower(device, site, arguments, grid, (address, claimed.clone()), &mut lower_for)
            .map_err(|error| site.locate(error))?;
        let totals = launch.run().map_err(|error| site.locate(error));
        // Nothing has run then. As on the CPU, each access to that array is checked instead.
        match launch.unproved.get() {
            Some(array) => claimed.push(array),
            None => return Ok(totals?.against(|argument| launch.scalars[argument][0])),
        }
    }
}

/// One call of a loop that has been lowered.
pub struct Launch<'a> {
    pub gpu: &'a Gpu,
    pub site: &'a Site,
    /// The given ones, then their parts.
    pub arguments: Vec<Argument<'a>>,
    pub lowered: Arc<Lowered>,
    pub axes: Vec<Axis>,
    /// The scalars of each argument that is a value.
    pub scalars: Vec<Vec<u64>>,
    windows: Vec<Window>,
    extras: Vec<Arc<ExtraBuffer>>,
    /// An array of which two iterations may share an element, once `prepare` has failed for that reason.
    pub unproved: Cell<Option<usize>>,
}

impl<'a> Launch<'a> {
    fn lower(
        device: &'a Device,
        site: &'a Site,
        arguments: &'a [Argument<'a>],
        grid: Grid<'a>,
        (address, claimed): (usize, Vec<usize>),
        lower: &mut dyn FnMut(&Key) -> Result<Program, Error>,
    ) -> Result<Self, Error> {
        let gpu = device.require_gpu()?;
        let (axes, windows) = grid.resolve(arguments, site.names)?;
        let key = Key {
            describe: address,
            claimed,
            location: site.location,
            types: arguments.iter().map(|argument| argument.type_id).collect(),
            operands: grid.operands().iter().map(|operand| operand.argument).collect(),
        };
        let lowered = gpu.cache.lowered(&key, || lower(&key))?;
        let scalars = arguments.iter().map(|argument| match argument.content {
            Content::Value(value) => value.scalars(),
            _ => Vec::new(),
        });
        let (mut scalars, mut arguments): (Vec<_>, _) = (scalars.collect(), arguments.to_vec());
        for HostField { whole, getter, name, type_id } in &lowered.program.parts {
            let part = getter.apply(&arguments[*whole]).expect("the key has the types of the arguments");
            // A getter is safe code, and an array of another rank would have fewer elements than the proofs take it to.
            assert!(part.argument.type_id == *type_id, "`{name}` changed its type");
            part.argument
                .array()
                .map_or(Ok(()), |array| array.require_device(device, format_args!("`{name}`")))?;
            arguments.push(part.argument);
            scalars.push(part.scalars);
        }
        let extras = lowered.tables.supply(gpu, &lowered.program, &arguments, &scalars)?;
        let launch =
            Self { gpu, site, arguments, lowered, axes, scalars, windows, extras, unproved: Cell::new(None) };
        launch.check_buffers()?;
        Ok(launch)
    }

    pub fn program(&self) -> &Program {
        &self.lowered.program
    }

    fn name(&self, argument: usize) -> &str {
        let given = self.site.names;
        given.get(argument).copied().unwrap_or_else(|| &self.program().parts[argument - given.len()].name)
    }

    /// The buffer of an array that the kernel uses, and how many elements it has.
    pub fn buffer(&self, array: usize) -> Option<(&Handle, usize)> {
        let Some(argument) = self.arguments.get(array) else {
            return self.extras.get(array - self.arguments.len()).map(|extra| (&extra.handle, extra.len));
        };
        argument.array().and_then(|array| Some((&array.buffer?.0, array.shape.iter().product())))
    }

    /// The kernel's safety rests on these. Code that the macros wrote never trips the assertions.
    fn check_buffers(&self) -> Result<(), Error> {
        let (program, rank) = (self.program(), self.axes.len());
        assert!(
            rank == program.counters.len() && (1..=MAX_RANK).contains(&rank),
            "the grid does not fit the body"
        );
        let buffer = |argument: usize| self.arguments.get(argument)?.array().and_then(|array| array.buffer);
        let address = |argument| buffer(argument).map(std::ptr::from_ref);
        for binding in program.bindings.iter().filter(|binding| binding.argument < self.arguments.len()) {
            let layout = buffer(binding.argument).map(|(_, layout)| layout);
            assert!(
                layout == Some(&ScalarLayout::of(&binding.element)),
                "an element type changed its layout"
            );
            let mut others = program.bindings.iter().filter(|other| other.argument != binding.argument);
            if binding.written && others.any(|other| address(other.argument) == address(binding.argument)) {
                let name = self.name(binding.argument);
                let message =
                    format!("`{name}` is written, and also used under another name; use one name for it");
                return Err(Error::new(ErrorKind::Conflict, message));
            }
        }
        Ok(())
    }

    fn run(&self) -> Result<Totals, Error> {
        if self.axes.iter().any(Axis::is_empty) {
            return Ok(Totals::default());
        }
        let ready = self.prepare()?;
        if self.gpu.is_interpreter { interpreter::run(&ready) } else { ready.run() }
    }

    fn prepare(&self) -> Result<Ready<'_>, Error> {
        let program = self.program();
        for (axis, scalar) in self.axes.iter().zip(&program.counters) {
            let ((least, greatest), ends) = (scalar.limits(), [axis.start, axis.last()]);
            if axis.count > MAX_GPU_LEN || ends.iter().any(|end| !(least..=greatest).contains(end)) {
                let message =
                    format!("a loop from {} to {} needs more than a GPU's 32 bits", ends[0], ends[1]);
                return Err(Error::new(ErrorKind::Limit, message));
            }
        }
        let params: Vec<u64> = program.params.iter().map(|&(origin, _)| self.param(origin)).collect();
        let plan = self.plan(&params)?;
        for &param in &plan.compiled.source.params {
            if let ((Origin::Scalar { argument, .. }, scalar), bits) = (program.params[param], params[param])
                && !scalar.fits(bits)
            {
                return Err(scalar.too_wide(&format!("`{}`", self.name(argument)), bits));
            }
        }
        Ok(Ready { launch: self, plan, params })
    }

    fn param(&self, origin: Origin) -> u64 {
        match origin {
            Origin::Scalar { argument, position } => self.scalars[argument][position],
            Origin::Rounded { argument, position } => {
                Scalar::F32.bits(f64::from_bits(self.scalars[argument][position]))
            }
            Origin::Extent { argument, axis } => {
                self.arguments[argument].array().map_or(0, |a| a.shape[axis] as u64)
            }
            Origin::Offset { operand } => self.windows[operand].offset as u64,
            Origin::Advance { operand, axis } => (self.windows[operand].shape[axis] != 1).into(),
            Origin::Start(axis) => (self.axes[axis].start as u32).into(),
            Origin::Step(axis) => (self.axes[axis].step as u32).into(),
            Origin::Count(axis) => self.axes[axis].count as u64,
            Origin::FirstThread(_) | Origin::FirstGroup => 0,
        }
    }
}
