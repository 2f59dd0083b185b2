//! What surrounds the body: its function, the entry point that maps threads to iterations, and the buffers.

use super::{LOOP_CUT_SHORT, Printer, TOTAL_OVERFLOWED, library};
use crate::backend::GROUP_SIZE;
use crate::ir::{Origin, Sharing};
use crate::syntax::BinaryOp;
use crate::types::Scalar;
use crate::variant::Supply;

const DIMENSIONS: [&str; 3] = ["x", "y", "z"];

impl Printer<'_> {
    fn reduces(&self) -> bool {
        !self.program.reductions.is_empty()
    }

    fn has_status(&self) -> bool {
        self.variant.checks.contains(&true)
            || self.program.reductions.iter().any(|r| r.scalar == Scalar::Usize)
    }

    fn totals_name(&mut self) -> String {
        self.type_name(&self.program.totals_type())
    }

    fn grid_param(&mut self, origin: Origin) -> String {
        let param = self.program.params.iter().position(|&(known, _)| known == origin);
        self.param(param.expect("lowering adds the grid's parameters"))
    }

    /// CUDA has no global bindings, so its functions take the buffers. Gives each name with its type.
    fn cuda_buffers(&mut self) -> Vec<(String, String)> {
        let mut buffers = Vec::new();
        for binding in &self.program.bindings {
            let (constant, ty) =
                (if binding.written { "" } else { "const " }, self.type_name(&binding.element));
            buffers.push((format!("a{}", binding.argument), format!("{constant}{ty}* __restrict__")));
        }
        buffers.extend(self.has_status().then(|| ("status".to_owned(), "u32*".to_owned())));
        buffers
    }

    fn list(&self, params: &[(String, String)]) -> String {
        params.iter().map(|(name, ty)| self.typed(name, ty)).collect::<Vec<_>>().join(", ")
    }

    fn iteration_params(&mut self) -> Vec<(String, String)> {
        let counters = 0..self.program.counters.len();
        let mut params: Vec<_> = counters.map(|axis| (format!("i{axis}"), "u32".to_owned())).collect();
        if self.reduces() {
            let totals = self.totals_name();
            let ty = if self.is_wgsl() { format!("ptr<function, {totals}>") } else { format!("{totals}*") };
            params.push(("totals".to_owned(), ty));
        }
        params
            .push(("params".to_owned(), if self.is_wgsl() { "Params" } else { "const Params&" }.to_owned()));
        if !self.is_wgsl() {
            params.extend(self.cuda_buffers());
        }
        params
    }

    pub(super) fn iteration(&mut self) {
        let params = self.iteration_params();
        let keyword = if self.is_wgsl() { "fn" } else { "__device__ __forceinline__ void" };
        self.line(format!("{keyword} iteration({}) {{", self.list(&params)));
        for (variable, ty) in self.program.variables.iter().enumerate() {
            if let Some(ty) = ty {
                let ty = self.type_name(ty);
                let zeroed = if self.is_wgsl() { ";" } else { "{};" };
                self.line(self.mutable(&format!("x{variable}"), &ty) + zeroed);
            }
        }
        if self.is_wgsl() {
            self.line("hidden_zero = params.zero;");
        }
        self.statements(&self.program.body);
        self.line("}");
        self.line("");
    }

    pub(super) fn entry_point(&mut self) {
        self.signature();
        if self.reduces() {
            let reductions = self.program.reductions.iter();
            let identities: Vec<_> =
                reductions.map(|each| self.literal(each.scalar, each.identity())).collect();
            let (ty, start) =
                (self.totals_name(), self.compose(&self.program.totals_type(), &identities.join(", ")));
            self.line(format!("{} = {start};", self.mutable("totals", &ty)));
        }
        self.iterations_of_a_thread();
        if self.variant.watch_loops && self.is_wgsl() && library::has_loop(&self.text) {
            self.watch_loops();
        }
        if self.reduces() {
            self.combine_totals();
        }
        self.line("}");
    }

    fn signature(&mut self) {
        let [x, y, z] = self.variant.group;
        if self.is_wgsl() {
            self.line(format!("@compute @workgroup_size({x}, {y}, {z})"));
            let mut inputs = "@builtin(global_invocation_id) id: vec3u".to_owned();
            if self.reduces() {
                inputs += ", @builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u";
                inputs += ", @builtin(num_workgroups) groups: vec3u";
            }
            self.line(format!("fn run({inputs}) {{"));
            // Inside a branch llvmpipe would load each parameter for each thread apart.
            return self.line("let params = uniforms;");
        }
        let mut params = vec![("params".to_owned(), "const Params".to_owned())];
        params.extend(self.cuda_buffers());
        if self.reduces() {
            params.push(("results".to_owned(), self.totals_name() + "*"));
        }
        let params = self.list(&params);
        self.line(format!("extern \"C\" __global__ void __launch_bounds__({GROUP_SIZE}) run({params}) {{"));
        let id =
            [("x", x), ("y", y), ("z", z)].map(|(d, size)| format!("blockIdx.{d} * {size}u + threadIdx.{d}"));
        self.define("id", "uint3", &format!("{{{}}}", id.join(", ")));
        if self.reduces() {
            let totals = self.totals_name();
            self.line(format!("__shared__ {totals} lanes[{GROUP_SIZE}];"));
            self.define("lane", "u32", &format!("threadIdx.x + {x}u * (threadIdx.y + {y}u * threadIdx.z)"));
            self.define("group", "uint3", "blockIdx");
            self.define("groups", "dim3", "gridDim");
        }
    }

    fn iterations_of_a_thread(&mut self) {
        let (rank, mut inside) = (self.program.counters.len(), Vec::new());
        let mut turns = Vec::new();
        for (d, (&axis, dimension)) in self.variant.threaded.iter().zip(DIMENSIONS).enumerate() {
            let (first, count) =
                (self.grid_param(Origin::FirstThread(axis)), self.grid_param(Origin::Count(axis)));
            let (mut name, mut position) = (format!("k{axis}"), format!("{first} + id.{dimension}"));
            let (width, span) = (self.variant.group[d], self.variant.group[d] * self.variant.turns[d]);
            if span > width {
                let (counter, end) =
                    (self.mutable(&name, "u32"), format!("from{axis} + min({count} - from{axis}, {span}u)"));
                turns.push(format!("for ({counter} = from{axis}; {name} < {end}; {name} += {width}u) {{"));
                (name, position) =
                    (format!("from{axis}"), format!("{position} + group.{dimension} * {}u", span - width));
            }
            self.define(&name, "u32", &position);
            inside.push(format!("({name} < {count})"));
        }
        self.line(format!("if ({}) {{", inside.join(" & ")));
        turns.iter().rev().for_each(|header| self.line(header));
        for axis in (0..rank).filter(|axis| !self.variant.threaded.contains(axis)) {
            let (counter, count) =
                (self.mutable(&format!("k{axis}"), "u32"), self.grid_param(Origin::Count(axis)));
            self.line(format!("for ({counter} = 0u; k{axis} < {count}; k{axis}++) {{"));
        }
        for axis in 0..rank {
            let (start, step) = (self.grid_param(Origin::Start(axis)), self.grid_param(Origin::Step(axis)));
            self.define(&format!("i{axis}"), "u32", &format!("{start} + k{axis} * {step}"));
        }
        let names = self.iteration_params().into_iter().map(|(name, _)| name);
        let args: Vec<_> =
            names.map(|name| if name == "totals" { format!("&{name}") } else { name }).collect();
        self.line(format!("iteration({});", args.join(", ")));
        for _ in self.variant.threaded.len()..=rank + turns.len() {
            self.line("}");
        }
    }

    /// llvmpipe gives a thread 65,535 turns for all its loops, and after that runs each loop once.
    fn watch_loops(&mut self) {
        self.line("var turns = 1u;");
        self.line("while (turns < params.zero + 4u) {");
        self.line("turns *= 2u;");
        self.line("}");
        self.line("if (turns != 4u) {");
        self.fail(LOOP_CUT_SHORT, ["0u", "0u"]);
        self.line("}");
    }

    /// A tree over the group's threads. The host combines the groups.
    fn combine_totals(&mut self) {
        self.line("lanes[lane] = totals;");
        for distance in (0..GROUP_SIZE.ilog2()).rev().map(|level| 1 << level) {
            self.line(if self.is_wgsl() { "workgroupBarrier();" } else { "__syncthreads();" });
            self.line(format!("if (lane < {distance}u) {{"));
            for (k, reduction) in self.program.reductions.iter().enumerate() {
                if let Some(contest) = reduction.contest {
                    self.settle(contest, k, &format!("lanes[lane + {distance}u]"));
                    continue;
                }
                let (own, other) = (format!("lanes[lane].m{k}"), format!("lanes[lane + {distance}u].m{k}"));
                let combined = self.binary(reduction.combine, reduction.scalar, &own, &other);
                self.line(format!("{own} = {combined};"));
                if (reduction.scalar, reduction.combine) == (Scalar::Usize, BinaryOp::Add) {
                    self.line(format!("if ({own} < {other}) {{"));
                    self.fail(TOTAL_OVERFLOWED, ["0u", "0u"]);
                    self.line("}");
                }
            }
            self.line("}");
        }
        let first = self.grid_param(Origin::FirstGroup);
        self.line("if (lane == 0u) {");
        self.line(format!(
            "results[{first} + group.x + groups.x * (group.y + groups.y * group.z)] = lanes[0];"
        ));
        self.line("}");
    }

    pub(super) fn params(&self) -> Vec<usize> {
        let passed =
            |param: &usize| self.live.params[*param] && self.variant.supplies[*param] == Supply::Passed;
        (0..self.program.params.len()).filter(passed).collect()
    }

    pub(super) fn interface(&mut self, params: &[usize]) {
        self.can_fail |= self.has_status();
        // A zero that the compiler cannot see. WGSL has no other way to write an infinity.
        let mut members = vec![("zero".to_owned(), "u32".to_owned())];
        for &param in params {
            members.push((format!("p{param}"), self.scalar_name(self.program.params[param].1).to_owned()));
        }
        self.declare_struct("Params", &members);
        if !self.is_wgsl() {
            return;
        }
        let mut bindings = vec!["var<uniform> uniforms: Params".to_owned()];
        for binding in &self.program.bindings {
            let (access, ty) =
                (if binding.written { "read_write" } else { "read" }, self.type_name(&binding.element));
            let ty = if binding.sharing == Sharing::Atomic { "atomic<u32>".to_owned() } else { ty };
            bindings.push(format!("var<storage, {access}> a{}: array<{ty}>", binding.argument));
        }
        if self.can_fail {
            bindings.push("var<storage, read_write> status: array<atomic<u32>, 4>".to_owned());
        }
        if self.reduces() {
            let totals = self.totals_name();
            bindings.push(format!("var<storage, read_write> results: array<{totals}>"));
            self.line(format!("var<workgroup> lanes: array<{totals}, {GROUP_SIZE}>;"));
        }
        for (number, binding) in bindings.iter().enumerate() {
            self.line(format!("@group(0) @binding({number}) {binding};"));
        }
    }
}
