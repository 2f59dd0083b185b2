//! Queues a compiled kernel, in as many dispatches as its grid needs, and collects what it reports.

use std::sync::Arc;

use batch_runtime::{Error, ErrorKind};

use crate::backend::{Dispatch, Handle};
use crate::cache::Compiled;
use crate::capture::Totals;
use crate::emit::{LOOP_CUT_SHORT, TOTAL_OVERFLOWED};
use crate::ir::Origin;
use crate::launch::Launch;
use crate::reduction::join;
use crate::types::{Scalar, ScalarLayout};
use crate::variant::Variant;

const STATUS_BYTES: usize = 16;

pub struct Ready<'a> {
    pub launch: &'a Launch<'a>,
    pub compiled: Arc<Compiled>,
    pub variant: Variant,
    pub groups: [u32; 3],
    pub params: Vec<u64>,
}

/// A kernel that may still be running.
pub struct Pending<'a> {
    launch: &'a Launch<'a>,
    status: Option<Handle>,
    /// The totals of each group, and how many groups there are.
    results: Option<(Handle, usize)>,
}

impl<'a> Ready<'a> {
    pub fn dispatch(self) -> Result<Pending<'a>, Error> {
        let (launch, group, total) = (self.launch, self.variant.group, self.groups);
        let (gpu, program) = (launch.gpu, launch.program());
        let status = self.compiled.source.can_fail.then(|| gpu.allocate(1, STATUS_BYTES)).transpose()?;
        let mut results = None;
        if !program.reductions.is_empty() {
            let count = total.iter().try_fold(1_u32, |count, &groups| count.checked_mul(groups));
            let count =
                count.ok_or_else(|| Error::new(ErrorKind::Limit, "too many iterations for one reduction"))?;
            results = Some((
                gpu.allocate(count as usize, ScalarLayout::of(&program.totals_type()).size)?,
                count as usize,
            ));
        }
        let arrays = program.bindings.iter().filter_map(|binding| launch.buffer(binding.argument));
        let reports = status.iter().chain(results.iter().map(|(buffer, _)| buffer));
        let buffers: Vec<&Handle> = arrays.map(|(buffer, _)| buffer).chain(reports).collect();

        let (limit, mut first_group) = (gpu.backend.properties().max_groups, 0_u32);
        let firsts = |d: usize| (0..total[d]).step_by(limit[d] as usize);
        for first in firsts(2).flat_map(|z| firsts(1).flat_map(move |y| firsts(0).map(move |x| [x, y, z]))) {
            let groups = std::array::from_fn(|d| limit[d].min(total[d] - first[d]));
            let params = self.param_bytes(first, first_group);
            let kernel = &self.compiled.handle;
            gpu.backend.dispatch(&Dispatch { kernel, params: &params, buffers: &buffers, groups, group })?;
            first_group = first_group.wrapping_add(groups.into_iter().fold(1, u32::wrapping_mul));
        }
        Ok(Pending { launch, status, results })
    }

    fn param_bytes(&self, first: [u32; 3], first_group: u32) -> Vec<u8> {
        let (program, source) = (self.launch.program(), &self.compiled.source);
        let mut bytes = vec![0; source.param_layout.size];
        for (&param, &(offset, scalar)) in source.params.iter().zip(&source.param_layout.scalars[1..]) {
            let bits = match program.params[param].0 {
                Origin::FirstGroup => first_group.into(),
                Origin::FirstThread(axis) => {
                    let dimension = self.variant.threaded.iter().position(|&threaded| threaded == axis);
                    dimension.map_or(0, |d| first[d] * self.variant.group[d]).into()
                }
                _ => self.params[param],
            };
            scalar.store(bits, &mut bytes[offset..]);
        }
        bytes
    }
}

impl Pending<'_> {
    /// Waits, if there is anything to learn.
    pub fn finish(self) -> Result<Totals, Error> {
        self.check_status().and_then(|()| self.totals()).map_err(|error| self.launch.site.locate(error))
    }

    fn check_status(&self) -> Result<(), Error> {
        let Some(status) = &self.status else { return Ok(()) };
        let mut bytes = [0; STATUS_BYTES];
        self.launch.gpu.backend.read(status, 0, &mut bytes)?;
        let [failed, fault, index, len] =
            [0, 4, 8, 12].map(|offset| Scalar::U32.load(&bytes[offset..]) as u32);
        let (kind, message) = match fault {
            _ if failed == 0 => return Ok(()),
            LOOP_CUT_SHORT => {
                (ErrorKind::Limit, "llvmpipe ends a thread's loops after 65,535 turns".to_owned())
            }
            TOTAL_OVERFLOWED => {
                (ErrorKind::Check, "a `usize` sum overflowed; on a GPU it has 32 bits".to_owned())
            }
            _ => return Err(self.launch.program().checks[fault as usize].error(index, len)),
        };
        Err(Error::new(kind, message))
    }

    fn totals(&self) -> Result<Totals, Error> {
        let Some((results, count)) = &self.results else { return Ok(Totals::default()) };
        let program = self.launch.program();
        let layout = ScalarLayout::of(&program.totals_type());
        let mut bytes = vec![0; count * layout.size];
        self.launch.gpu.backend.read(results, 0, &mut bytes)?;
        let rows: Vec<u64> = layout.places(*count).map(|(at, scalar)| scalar.load(&bytes[at..])).collect();
        Ok(Totals(program.reductions.iter().copied().zip(join(&program.reductions, &rows)).collect()))
    }
}
