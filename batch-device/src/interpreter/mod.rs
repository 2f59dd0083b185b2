//! Runs a lowered program on the host, so that the lowering is tested where there is no driver.
//!
//! It also tests the analyses: a check that was proved but fails, or a race between threads, is a `Driver` error.

mod memory;
mod scalars;

use batch_runtime::{Error, ErrorKind};

pub use self::memory::interpreter;
use crate::backend::GROUP_SIZE;
use crate::capture::Totals;
use crate::dispatch::Ready;
use crate::grid::Axis;
use crate::ir::{Id, Op, Place, Program, Projection, Root, Sharing, Statement};
use crate::reduction::{join, sum_overflowed};
use crate::types::{Scalar, ScalarLayout, Type};

/// The banks of memory. Those of the bindings follow.
const VALUES: usize = 0;
const VARIABLES: usize = 1;
const TOTALS: usize = 2;
const ARRAYS: usize = 3;

/// A bank, and the position of a scalar in it.
type Address = (usize, usize);

enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

/// Who has used an element.
#[derive(Clone, Copy)]
enum Users {
    Nobody,
    One { thread: usize, has_written: bool },
    Readers,
}

struct Machine<'a> {
    program: &'a Program,
    params: &'a [u64],
    unproved: &'a [bool],
    banks: Vec<Vec<u64>>,
    /// Where each starts in its bank, and then where the last ends.
    values: Vec<usize>,
    variables: Vec<usize>,
    /// For each binding and element.
    users: Vec<Vec<Users>>,
    thread: usize,
    counters: Vec<u64>,
}

fn starts<'a>(types: impl Iterator<Item = Option<&'a Type>>) -> Vec<usize> {
    let ends = types.scan(0, |end, ty| {
        *end += ty.map_or(0, Type::scalar_count);
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

fn unsound(what: &str) -> Error {
    Error::new(ErrorKind::Driver, format!("the analysis was wrong: {what}"))
}

pub fn run(ready: &Ready) -> Result<Totals, Error> {
    let (launch, program, backend) = (ready.launch, ready.launch.program(), &ready.launch.gpu.backend);
    let values = starts(program.values.iter().map(|value| Some(&value.ty)));
    let variables = starts(program.variables.iter().map(Option::as_ref));
    let mut banks =
        vec![vec![0; values[values.len() - 1]], vec![0; variables[variables.len() - 1]], Vec::new()];
    let buffers: Vec<_> =
        program.bindings.iter().filter_map(|binding| launch.buffer(binding.argument)).collect();
    for (binding, &(buffer, len)) in program.bindings.iter().zip(&buffers) {
        let layout = ScalarLayout::of(&binding.element);
        let mut bytes = vec![0; len * layout.size];
        backend.read(buffer, 0, &mut bytes)?;
        banks.push(layout.places(len).map(|(at, scalar)| scalar.load(&bytes[at..])).collect());
    }
    let mut machine = Machine {
        program,
        params: &ready.params,
        unproved: &ready.plan.variant.checks,
        banks,
        values,
        variables,
        users: buffers.iter().map(|&(_, len)| vec![Users::Nobody; len]).collect(),
        thread: 0,
        counters: vec![0; launch.axes.len()],
    };
    let totals = machine.grid(&launch.axes, &ready.plan.variant.threaded);
    for ((binding, (buffer, len)), bank) in program.bindings.iter().zip(buffers).zip(&machine.banks[ARRAYS..])
    {
        if binding.written {
            backend.write(buffer, 0, &ScalarLayout::of(&binding.element).encode(bank, len))?;
        }
    }
    totals.map(|totals| Totals(program.reductions.iter().copied().zip(totals).collect()))
}

impl Machine<'_> {
    /// Runs every iteration, and gives the totals or the first failure.
    fn grid(&mut self, axes: &[Axis], threaded: &[usize]) -> Result<Vec<u64>, Error> {
        let serial: Vec<usize> = (0..axes.len()).rev().filter(|axis| !threaded.contains(axis)).collect();
        let count = |chosen: &[usize]| chosen.iter().map(|&axis| axes[axis].count).product::<usize>();
        let (reductions, mut shares, mut outcome) = (&self.program.reductions, Vec::new(), Ok(()));
        // Backwards, so that a result cannot lean on the order of a plain loop.
        for thread in (0..count(threaded)).rev() {
            self.thread = thread;
            self.count(axes, threaded, thread);
            self.banks[TOTALS] = reductions.iter().map(|reduction| reduction.identity()).collect();
            for turn in 0..count(&serial) {
                self.count(axes, &serial, turn);
                self.banks[VARIABLES].fill(0);
                outcome = outcome.and(self.block(&self.program.body).map(drop));
            }
            shares.extend_from_slice(&self.banks[TOTALS]);
        }
        outcome?;
        for group in shares.chunks((GROUP_SIZE as usize * reductions.len()).max(1)) {
            if reductions
                .iter()
                .zip(join(reductions, group))
                .any(|(each, total)| each.scalar == Scalar::Usize && !each.scalar.fits(total))
            {
                return Err(sum_overflowed());
            }
        }
        Ok(join(reductions, &shares))
    }

    /// Sets the counters of these axes, the first of which varies fastest.
    fn count(&mut self, axes: &[Axis], chosen: &[usize], mut number: usize) {
        for &axis in chosen {
            let Axis { start, step, count, .. } = axes[axis];
            self.counters[axis] = (start + step * (number % count) as i128) as u64;
            number /= count;
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Result<Flow, Error> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Flow, Error> {
        match statement {
            Statement::Let(id) => self.evaluate(*id)?,
            Statement::Store(place, value) => {
                let to = self.locate(place, true)?;
                self.copy((VALUES, self.values[*value]), to, *value);
            }
            Statement::Check(number) => {
                let check = &self.program.checks[*number];
                if self.get(check.holds) == 0 {
                    let shown = |at: usize| check.shown().get(at).map_or(0, |&id| self.get(id) as u32);
                    let is_kept = self.unproved[*number];
                    return Err(if is_kept {
                        check.error(shown(0), shown(1))
                    } else {
                        unsound(&check.fault)
                    });
                }
            }
            Statement::If(condition, then, otherwise) => {
                return self.block(if self.get(*condition) != 0 { then } else { otherwise });
            }
            Statement::Loop(body) => loop {
                match self.block(body)? {
                    Flow::Break => break,
                    Flow::Return => return Ok(Flow::Return),
                    Flow::Next | Flow::Continue => {}
                }
            },
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return => return Ok(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn get(&self, id: Id) -> u64 {
        self.banks[VALUES][self.values[id]]
    }

    /// As many scalars as the value `like` has.
    fn copy(&mut self, from: Address, to: Address, like: Id) {
        for k in 0..self.values[like + 1] - self.values[like] {
            self.banks[to.0][to.1 + k] = self.banks[from.0][from.1 + k];
        }
    }

    fn follow(&self, mut ty: &Type, steps: &[Projection]) -> usize {
        let mut position = 0;
        for step in steps {
            (ty, position) = match (ty, *step) {
                (Type::Struct(fields), Projection::Member(member)) => {
                    (&fields[member].1, position + ty.scalars_before(member))
                }
                (Type::Array(item, _), Projection::Index(index)) => {
                    (&**item, position + self.get(index) as usize * item.scalar_count())
                }
                _ => unreachable!("a place follows its type"),
            };
        }
        position
    }

    fn locate(&mut self, place: &Place, writes: bool) -> Result<Address, Error> {
        let (array, element) = match place.root {
            Root::Total(total) => return Ok((TOTALS, total)),
            Root::Variable(variable) => {
                let inside =
                    self.program.variables[variable].as_ref().map_or(0, |ty| self.follow(ty, &place.steps));
                return Ok((VARIABLES, self.variables[variable] + inside));
            }
            Root::Element { array, offset, .. } => (array, self.get(offset) as usize),
        };
        let number = self.program.bindings.iter().take_while(|binding| binding.argument != array).count();
        let binding = &self.program.bindings[number];
        let users =
            self.users[number].get_mut(element).ok_or_else(|| unsound("an access is out of bounds"))?;
        *users = match *users {
            _ if binding.sharing == Sharing::Atomic => Users::Nobody,
            Users::Nobody => Users::One { thread: self.thread, has_written: writes },
            Users::One { thread, has_written } if thread == self.thread => {
                Users::One { thread, has_written: has_written || writes }
            }
            Users::One { has_written: false, .. } | Users::Readers if !writes => Users::Readers,
            _ => return Err(unsound("two threads race on an element")),
        };
        let inside = self.follow(&binding.element, &place.steps);
        Ok((ARRAYS + number, element * binding.element.scalar_count() + inside))
    }

    fn evaluate(&mut self, id: Id) -> Result<(), Error> {
        let (program, here) = (self.program, self.values[id]);
        let scalar = |id| program.scalar(id).unwrap_or(Scalar::U32);
        let from = match &program.values[id].op {
            Op::Load(place) => self.locate(place, false)?,
            Op::Within { value, .. } => (VALUES, self.values[*value]),
            Op::Extract(base, step) => {
                (VALUES, self.values[*base] + self.follow(&program.values[*base].ty, &[*step]))
            }
            Op::Select { condition, then, otherwise } => {
                (VALUES, self.values[if self.get(*condition) != 0 { *then } else { *otherwise }])
            }
            Op::Compose(parts) => {
                parts.iter().fold(here, |to, &part| {
                    self.copy((VALUES, self.values[part]), (VALUES, to), part);
                    to + self.values[part + 1] - self.values[part]
                });
                return Ok(());
            }
            op => return self.compute(op, scalar(id)).map(|bits| self.banks[VALUES][here] = bits),
        };
        self.copy(from, (VALUES, here), id);
        Ok(())
    }

    /// An operation that gives a scalar of the type `result`.
    fn compute(&mut self, op: &Op, result: Scalar) -> Result<u64, Error> {
        let program = self.program;
        let scalar = |id| program.scalar(id).unwrap_or(Scalar::U32);
        Ok(match *op {
            Op::Constant(bits) => bits,
            Op::Param(param) => result.wrap(self.params[param]),
            Op::Counter(axis) => result.wrap(self.counters[axis]),
            Op::Neg(operand) => self.get(operand) ^ 1 << (result.width() - 1),
            Op::Binary(op, left, right) => scalars::binary(op, scalar(left), self.get(left), self.get(right)),
            Op::Cast(operand) => scalars::cast(scalar(operand), result, self.get(operand)),
            Op::Math(name, ref args) => scalars::math(
                name,
                scalar(args[0]),
                [0, 1, 2].map(|k| args.get(k).map_or(0, |&id| self.get(id))),
            ),
            Op::Update(op, ref place, value) => {
                let ((bank, at), value) = (self.locate(place, true)?, self.get(value));
                let new = scalars::binary(op, result, self.banks[bank][at], value);
                std::mem::replace(&mut self.banks[bank][at], new)
            }
            // No other thread runs meanwhile.
            Op::Replace { ref place, new, .. } => {
                let (bank, at) = self.locate(place, true)?;
                self.banks[bank][at] = self.get(new);
                1
            }
            _ => unreachable!("`evaluate` copies the other values"),
        })
    }
}
