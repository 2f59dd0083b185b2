//! Chooses how a launch runs: the axes that get threads, the checks that stay, and what is compiled in.

use std::sync::Arc;

use batch_runtime::{Error, ErrorKind};

use crate::backend::GROUP_SIZE;
use crate::cache::{Compiled, Plan};
use crate::emit::{emit, has_loop, require_atomics};
use crate::ir::Origin;
use crate::launch::Launch;
use crate::ownership::obstacles;
use crate::ranges::Ranges;
use crate::relevance::UNKNOWN;
use crate::syntax::BinaryOp;
use crate::types::{Scalar, ScalarLayout};
use crate::variant::{Supply, Variant, group_shape, turns};

impl Launch<'_> {
    /// That of an earlier launch with the same integers, or else a new one.
    pub fn plan(&self, params: &[u64]) -> Result<Arc<Plan>, Error> {
        let mut key = Vec::with_capacity(params.len() + 3 * self.axes.len());
        key.extend(self.visible(params));
        key.extend(
            self.axes.iter().flat_map(|axis| [axis.start as u64, axis.step as u64, axis.constant.into()]),
        );
        self.lowered.plan(key, || self.new_plan(params))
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
    fn new_plan(&self, params: &[u64]) -> Result<Plan, Error> {
        let (axes, visible) = (&self.axes, Vec::from_iter(self.visible(params)));
        let ranges = Ranges::new(self.program(), axes, &visible);
        let threaded = self.threaded_axes(&ranges)?;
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
            supplies: (0..params.len()).map(|param| self.supply(param, params, one_dispatch)).collect(),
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

    /// Compiles in what seldom changes. Equal extents let the compiler share the arithmetic of their indices.
    fn supply(&self, param: usize, params: &[u64], one_dispatch: bool) -> Supply {
        let (program, axes, bits) = (self.program(), &self.axes, params[param]);
        let (origin, scalar) = program.params[param];
        let is_constant = match origin {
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
        let twin = |&earlier: &usize| match (origin, program.params[earlier].0) {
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
    fn threaded_axes(&self, ranges: &Ranges) -> Result<Vec<usize>, Error> {
        let obstacles = obstacles(self.program(), &self.axes, ranges);
        if let Some(array) = obstacles[0] {
            self.unproved.set(Some(array));
            return Err(Error::new(ErrorKind::Conflict, "no proof keeps the iterations apart"));
        }
        Ok((0..self.axes.len()).rev().filter(|&axis| obstacles[axis].is_none()).take(3).collect())
    }

    fn compile(&self, variant: &Variant) -> Result<Compiled, Error> {
        let properties = self.gpu.backend.properties();
        require_atomics(self.program(), properties)?;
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
