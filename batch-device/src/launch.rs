//! From a described loop and its arguments to a kernel that is checked, compiled and ready to run.

use std::cell::Cell;
use std::sync::Arc;

use batch_runtime::{Error, ErrorKind};

use crate::array::MAX_GPU_LEN;
use crate::backend::{GROUP_SIZE, Handle};
use crate::cache::{Compiled, Key, Lowered, Plan};
use crate::capture::{Argument, Content, Totals};
use crate::device::{Device, Gpu};
use crate::dispatch::{Pending, Ready};
use crate::emit::{emit, has_loop};
use crate::extras::ExtraBuffer;
use crate::grid::{Axis, Grid, MAX_RANK, OperandPart};
use crate::ir::{HostField, Origin, Program};
use crate::lower::lower;
use crate::ownership::obstacles;
use crate::ranges::Ranges;
use crate::relevance::UNKNOWN;
use crate::site::{Site, check_owner};
use crate::syntax::{BinaryOp, Body};
use crate::types::{Scalar, ScalarLayout};
use crate::variant::{Supply, Variant, group_shape, turns};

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
        let totals = match launch.gpu.is_interpreter {
            true => crate::interpreter::run(&launch).map_err(|error| site.locate(error)),
            false => launch
                .start(&launch.axes)
                .and_then(|pending| pending.map_or_else(|| Ok(Totals::default()), Pending::finish)),
        };
        // Nothing has run then. As on the CPU, each access to that array is checked instead.
        match launch.unproved.get() {
            Some(array) => claimed.push(array),
            None => return Ok(totals?.against(|argument| launch.scalars[argument][0])),
        }
    }
}

pub struct Launch<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) site: &'a Site,
    /// The given ones, then their parts.
    pub(crate) arguments: Vec<Argument<'a>>,
    pub(crate) lowered: Arc<Lowered>,
    pub(crate) axes: Vec<Axis>,
    /// The scalars of each argument that is a value.
    scalars: Vec<Vec<u64>>,
    windows: Vec<OperandPart>,
    extras: Vec<Arc<ExtraBuffer>>,
    /// An array of which two iterations may share an element, once `prepare` has failed for that reason.
    unproved: Cell<Option<usize>>,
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

    pub(crate) fn program(&self) -> &Program {
        &self.lowered.program
    }

    fn name(&self, argument: usize) -> &str {
        let given = self.site.names;
        given.get(argument).copied().unwrap_or_else(|| &self.program().parts[argument - given.len()].name)
    }

    /// The buffer of an array that the kernel uses, and how many elements it has.
    pub(crate) fn buffer(&self, array: usize) -> Option<(&Handle, usize)> {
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

    /// Queues these iterations, if there are any.
    pub(crate) fn start(&self, axes: &[Axis]) -> Result<Option<Pending<'_>>, Error> {
        if axes.iter().any(Axis::is_empty) {
            return Ok(None);
        }
        self.prepare(axes).and_then(Ready::dispatch).map(Some).map_err(|error| self.site.locate(error))
    }

    pub(crate) fn prepare(&self, axes: &[Axis]) -> Result<Ready<'_>, Error> {
        let program = self.program();
        for (axis, scalar) in axes.iter().zip(&program.counters) {
            let ((least, greatest), ends) = (scalar.limits(), [axis.start, axis.last()]);
            if axis.count > MAX_GPU_LEN || ends.iter().any(|end| !(least..=greatest).contains(end)) {
                let message =
                    format!("a loop from {} to {} needs more than a GPU's 32 bits", ends[0], ends[1]);
                return Err(Error::new(ErrorKind::Limit, message));
            }
        }
        let params: Vec<u64> = program.params.iter().map(|&(source, _)| self.param(source, axes)).collect();
        let mut key = Vec::with_capacity(params.len() + 3 * axes.len());
        key.extend(self.visible(&params));
        key.extend(axes.iter().flat_map(|axis| [axis.start as u64, axis.step as u64, axis.constant.into()]));
        let plan = self.lowered.plan(key, || self.plan(axes, &params))?;
        for &param in &plan.compiled.source.params {
            if let ((Origin::Scalar { argument, .. }, scalar), bits) = (program.params[param], params[param])
                && !scalar.fits(bits)
            {
                return Err(scalar.too_wide(&format!("`{}`", self.name(argument)), bits));
            }
        }
        Ok(Ready { launch: self, plan, params })
    }

    /// The parameters, without the captured values that make no difference to a plan.
    fn visible(&self, params: &[u64]) -> impl Iterator<Item = u64> {
        let described = self.program().params.iter().zip(&self.lowered.relevant_params);
        described.zip(params).map(|((&(origin, scalar), &is_relevant), &bits)| match origin {
            _ if scalar.is_float() => UNKNOWN,
            Origin::Scalar { argument, .. } if !is_relevant && !self.site.constants.contains(&argument) => {
                UNKNOWN
            }
            _ => bits,
        })
    }

    /// This is kept for later launches, so it must depend only on the axes and on what is visible.
    fn plan(&self, axes: &[Axis], params: &[u64]) -> Result<Plan, Error> {
        let (program, visible): (_, Vec<u64>) = (self.program(), self.visible(params).collect());
        let ranges = Ranges::new(program, axes, &visible);
        let threaded = self.threaded_axes(axes, &ranges)?;
        let (group, properties) = (group_shape(&threaded, axes), self.gpu.backend.properties());
        let mut groups: [u32; 3] = std::array::from_fn(|d| {
            threaded.get(d).map_or(1, |&axis| (axes[axis].count as u32).div_ceil(group[d]))
        });
        let one_dispatch = groups.iter().zip(&properties.max_groups).all(|(groups, limit)| groups <= limit);
        let mut variant = Variant {
            group,
            turns: [1; 3],
            threaded,
            checks: ranges.unproved_checks(),
            supplies: (0..params.len()).map(|param| self.supply(param, params, axes, one_dispatch)).collect(),
            watch_loops: properties.cuts_loops_short,
        };
        let mut fewer = groups;
        let turns = turns(&mut fewer, properties.reduction_groups);
        if turns != variant.turns && self.may_take_turns(&variant) {
            (groups, variant.turns, variant.watch_loops) = (fewer, turns, false);
        }
        let compile = || self.compile(&variant);
        let compiled = self.gpu.cache.compiled(self.site.location, &self.lowered, &variant, compile)?;
        Ok(Plan { compiled, variant, groups })
    }

    /// Turns spare a reduction most of its barriers, and the host most of its totals. They must not make it fail:
    /// a group's `usize` sum has 32 bits, and a driver that cuts loops short counts all those of a thread together.
    fn may_take_turns(&self, variant: &Variant) -> bool {
        let (program, language) = (self.program(), self.gpu.backend.properties().language);
        !program.reductions.is_empty()
            && program
                .reductions
                .iter()
                .all(|each| (each.scalar, each.combine) != (Scalar::Usize, BinaryOp::Add))
            && !(variant.watch_loops && has_loop(&emit(program, variant, language).text))
    }

    fn param(&self, source: Origin, axes: &[Axis]) -> u64 {
        match source {
            Origin::Scalar { argument, position } => self.scalars[argument][position],
            Origin::Rounded { argument, position } => {
                Scalar::F32.bits(f64::from_bits(self.scalars[argument][position]))
            }
            Origin::Extent { argument, axis } => {
                self.arguments[argument].array().map_or(0, |a| a.shape[axis] as u64)
            }
            Origin::Offset { operand } => self.windows[operand].offset as u64,
            Origin::Advance { operand, axis } => (self.windows[operand].shape[axis] != 1).into(),
            Origin::Start(axis) => (axes[axis].start as u32).into(),
            Origin::Step(axis) => (axes[axis].step as u32).into(),
            Origin::Count(axis) => axes[axis].count as u64,
            Origin::FirstThread(_) | Origin::FirstGroup => 0,
        }
    }

    /// Compiles in what seldom changes. Equal extents let the compiler share the arithmetic of their indices.
    fn supply(&self, param: usize, params: &[u64], axes: &[Axis], one_dispatch: bool) -> Supply {
        let (program, bits) = (self.program(), params[param]);
        let (source, scalar) = program.params[param];
        let is_constant = match source {
            Origin::Scalar { argument, .. } => {
                let is_size = scalar == Scalar::Usize && self.scalars[argument].len() == 1;
                is_size && scalar.fits(bits) && self.site.constants.contains(&argument)
            }
            Origin::Advance { .. } => true,
            Origin::Offset { .. } => bits == 0,
            Origin::Count(axis) => axes[axis].constant,
            Origin::Start(axis) | Origin::Step(axis) => axes[axis].constant || bits <= 1,
            Origin::FirstThread(_) | Origin::FirstGroup => one_dispatch,
            Origin::Rounded { .. } | Origin::Extent { .. } => false,
        };
        let twin = |&earlier: &usize| match (source, program.params[earlier].0) {
            (Origin::Extent { axis, .. }, Origin::Extent { axis: other, .. } | Origin::Count(other)) => {
                axis == other && params[earlier] == bits
            }
            _ => false,
        };
        if is_constant {
            Supply::Constant(bits)
        } else {
            (0..param).find(twin).map_or(Supply::Passed, Supply::SameAs)
        }
    }

    /// The innermost three that can run in parallel. As on the CPU, the outermost has to be able to.
    fn threaded_axes(&self, axes: &[Axis], ranges: &Ranges) -> Result<Vec<usize>, Error> {
        let obstacles = obstacles(self.program(), axes, ranges);
        if let Some(array) = obstacles[0] {
            self.unproved.set(Some(array));
            return Err(Error::new(ErrorKind::Conflict, "no proof keeps the iterations apart"));
        }
        Ok((0..axes.len()).rev().filter(|&axis| obstacles[axis].is_none()).take(3).collect())
    }

    fn compile(&self, variant: &Variant) -> Result<Compiled, Error> {
        let properties = self.gpu.backend.properties();
        crate::emit::require_atomics(self.program(), properties)?;
        let source = emit(self.program(), variant, properties.language);
        if source.uses_f64 {
            self.gpu.require_f64("the loop")?;
        }
        let totals = ScalarLayout::of(&self.program().totals_type()).size * GROUP_SIZE as usize;
        let needs = [
            (totals, properties.max_group_bytes, "bytes in a group for its reductions; split the loop"),
            (source.buffers.len(), properties.max_buffers, "buffers; split the loop"),
            (source.param_layout.size, properties.max_param_bytes, "bytes of values; upload the tables"),
        ];
        if let Some((needed, limit, what)) = needs.into_iter().find(|(needed, limit, _)| needed > limit) {
            let message = format!("{} takes {limit}, but the loop needs {needed} {what}", properties.name);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(Compiled { handle: self.gpu.backend.compile(&source)?, source })
    }
}
