//! Queues a compiled kernel, in as many dispatches as its grid needs, and collects what it reports.

use std::sync::Arc;

use batch_runtime::{Error, ErrorKind};

use crate::backend::{Dispatch, Handle};
use crate::cache::Plan;
use crate::capture::Totals;
use crate::emit::{LOOP_CUT_SHORT, TOTAL_OVERFLOWED};
use crate::ir::Origin;
use crate::launch::Launch;
use crate::reduction::{join, sum_overflowed};
use crate::spares::Spare;
use crate::types::{Scalar, ScalarLayout};

const STATUS_BYTES: usize = 16;

/// A launch with its plan, and the value of each parameter of its program.
pub struct Ready<'a> {
    pub launch: &'a Launch<'a>,
    pub plan: Arc<Plan>,
    pub params: Vec<u64>,
}

impl Ready<'_> {
    /// Waits only if there is anything to learn.
    pub fn run(&self) -> Result<Totals, Error> {
        let (launch, group, total) = (self.launch, self.plan.variant.group, self.plan.groups);
        let (gpu, program) = (launch.gpu, launch.program());
        let can_fail = self.plan.compiled.source.can_fail;
        let status = can_fail.then(|| gpu.cache.statuses.take(gpu, 1, STATUS_BYTES)).transpose()?;
        let mut results = None;
        if !program.reductions.is_empty() {
            let count = total.iter().try_fold(1_u32, |count, &groups| count.checked_mul(groups));
            let count =
                count.ok_or_else(|| Error::new(ErrorKind::Limit, "too many iterations for one reduction"))?;
            results = Some((
                gpu.cache.totals.take(gpu, count as usize, ScalarLayout::of(&program.totals_type()).size)?,
                count as usize,
            ));
        }
        let arrays = program.bindings.iter().filter_map(|binding| launch.buffer(binding.argument));
        let reports = status.iter().chain(results.iter().map(|(spare, _)| spare)).map(|spare| &spare.buffer);
        let buffers: Vec<&Handle> = arrays.map(|(buffer, _)| buffer).chain(reports).collect();

        let (limit, mut first_group) = (gpu.backend.properties().max_groups, 0_u32);
        let firsts = |d: usize| (0..total[d]).step_by(limit[d] as usize);
        for first in firsts(2).flat_map(|z| firsts(1).flat_map(move |y| firsts(0).map(move |x| [x, y, z]))) {
            let groups = std::array::from_fn(|d| limit[d].min(total[d] - first[d]));
            let params = self.param_bytes(first, first_group);
            #[allow(unsafe_code, reason = "vouches for the kernel")]
            // SAFETY: the launch has checked that the arrays are this device's, and these are the inputs that the
            // emitter declared. The plan was made for these very integers: each index is checked in the kernel or
            // was proved in bounds, and no thread writes an element that another touches.
            let dispatch =
                unsafe { Dispatch::new(&self.plan.compiled.handle, &params, &buffers, groups, group) };
            gpu.backend.dispatch(&dispatch)?;
            first_group = first_group.wrapping_add(groups.into_iter().fold(1, u32::wrapping_mul));
        }
        if let Some(status) = status {
            self.check_status(status)?;
        }
        results.map_or_else(|| Ok(Totals::default()), |(results, count)| self.totals(results, count))
    }

    fn param_bytes(&self, first: [u32; 3], first_group: u32) -> Vec<u8> {
        let (program, source, variant) =
            (self.launch.program(), &self.plan.compiled.source, &self.plan.variant);
        let mut bytes = vec![0; source.param_layout.size];
        for (&param, &(offset, scalar)) in source.params.iter().zip(&source.param_layout.scalars[1..]) {
            let bits = match program.params[param].0 {
                Origin::FirstGroup => first_group.into(),
                Origin::FirstThread(axis) => {
                    let dimension = variant.threaded.iter().position(|&threaded| threaded == axis);
                    dimension.map_or(0, |d| first[d] * variant.group[d] * variant.turns[d]).into()
                }
                _ => self.params[param],
            };
            scalar.store(bits, &mut bytes[offset..]);
        }
        bytes
    }

    fn check_status(&self, status: Spare) -> Result<(), Error> {
        let mut bytes = [0; STATUS_BYTES];
        self.launch.gpu.backend.read(&status.buffer, 0, &mut bytes)?;
        let [failed, fault, index, len] =
            [0, 4, 8, 12].map(|offset| Scalar::U32.load(&bytes[offset..]) as u32);
        if failed == 0 {
            self.launch.gpu.cache.statuses.give_back(status);
            return Ok(());
        }
        Err(match fault {
            LOOP_CUT_SHORT => {
                Error::new(ErrorKind::Limit, "llvmpipe ends a thread's loops after 65,535 turns")
            }
            TOTAL_OVERFLOWED => sum_overflowed(),
            _ => self.launch.program().checks[fault as usize].error(index, len),
        })
    }

    /// Joins the totals of `count` groups.
    fn totals(&self, results: Spare, count: usize) -> Result<Totals, Error> {
        let program = self.launch.program();
        let layout = ScalarLayout::of(&program.totals_type());
        let mut bytes = vec![0; count * layout.size];
        self.launch.gpu.backend.read(&results.buffer, 0, &mut bytes)?;
        self.launch.gpu.cache.totals.give_back(results);
        let rows: Vec<u64> = layout.places(count).map(|(at, scalar)| scalar.load(&bytes[at..])).collect();
        Ok(Totals(program.reductions.iter().copied().zip(join(&program.reductions, &rows)).collect()))
    }
}
