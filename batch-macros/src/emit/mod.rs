//! Writing out an accepted loop. Nothing here can fail, and nothing that it writes is `unsafe`.
//!
//! ```text
//! for i in 0..n { y[i] = a * x[i]; s += y[i]; }
//!
//! match space(0..n) { space => if iterations(&space) != 0 {
//!     let s_held = &mut s;
//!     let (_, (s_, ()), _) = assemble(space, (Read(&a), Read(&x[..]), blocks("y", ..)), .., (sum, ()),
//!         |i, (a_, x_, y_), .., (s_, ())| {
//!             let (y_, window) = y_.open();
//!             y_[window.index(i)] = *a_ * x_[i];
//!             s_.apply(y_[window.index(i)]);
//!         })
//!         .run(&SITE, options);
//!     s_.finish(s_held);
//! } }
//! ```

mod accessors;
mod accumulate;
mod arrays;
mod best;
mod bounds;
mod checked;
mod chunks;
pub mod exits;
pub mod fast;
mod fields;
mod footprints;
mod guards;
pub mod header;
mod inner_loops;
pub mod kernel;
mod lockstep;
mod order;
mod outside;
mod pointers;
mod prefixes;
mod presumed;
mod proofs;
mod reads;
pub mod reductions;
mod returns;
mod scatter;
mod scratch;
mod segments;
pub mod sharing;
mod spans;
mod sums;
mod tree;
mod updates;

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::Expr;

use crate::nest::Preamble;
use crate::parse::{Facade, Options};
use crate::plan::Plan;
use crate::plan::arrays::Ownership;
use crate::plan::scalars::Kind;
use crate::scan::{Body, Mark};
use crate::syntax::calls::calls_only;
use crate::syntax::methods::Role;
use crate::syntax::{code, idents, invented};
use kernel::Kernel;
use outside::Outside;

/// What the parts of an expansion are written from, and into.
struct Emitter<'a> {
    plan: &'a Plan<'a>,
    body: &'a Body,
    outside: Outside<'a>,
    kernel: Kernel,
}

pub fn emit(facade: &Facade, plan: &Plan<'_>) -> TokenStream {
    expansion(facade, plan, None)
}

/// For a loop that will stand in a closure: statements to put before that, and the loop. They ask for the types of whole
/// variables, of which the closure should capture only fields.
pub fn emit_for_closure(facade: &Facade, plan: &Plan<'_>) -> (TokenStream, TokenStream) {
    let mut questions = TokenStream::new();
    let run = expansion(facade, plan, Some(&mut questions));
    (questions, run)
}

fn expansion(facade: &Facade, plan: &Plan<'_>, questions: Option<&mut TokenStream>) -> TokenStream {
    let body = plan.nest.algebra.body;
    let mut emitter = Emitter { plan, body, outside: Outside::new(plan), kernel: Kernel::default() };
    emitter.kernel.questions = questions.is_some().then(TokenStream::new);
    emitter.kernel.site.clone_from(&plan.nest.options.site);
    let is_fast = plan.nest.options.is_fast_math();
    // Only a kernel is compiled for a fused multiply-add, and a light body may run outside one.
    emitter.kernel.is_light = only_calls(body, &[Role::Light]) && !is_fast;
    if is_fast && may_fuse(plan) {
        emitter.kernel.constants = code!(let __fuses = __point.fuses(););
        emitter.kernel.entry = emitter.kernel.constants.clone();
    }
    emitter.adapt();
    emitter.preamble();
    emitter.scratch();
    emitter.exposures();
    emitter.variables();
    emitter.reads();
    plan.arrays.iter().zip(&plan.proofs.of_arrays).for_each(|(array, list)| emitter.array(array, list));
    emitter.kernel.arrays_entry = emitter.kernel.entry.clone();
    emitter.explain_mutating_methods();
    plan.reductions.iter().enumerate().for_each(|(number, reduction)| emitter.reduction(number, reduction));
    plan.accumulated.iter().for_each(|array| emitter.accumulated(array));
    emitter.keep_probes();
    emitter.check_presumed();
    emitter.exits();
    let after_macro_jumps = emitter.after_macro_jumps();
    for &id in &plan.flattened {
        if let Mark::Nested { plain: Some(plain), .. } = &body.marks[id] {
            emitter.kernel.rewrites.insert(id, plain.clone());
        }
    }
    let catcher = emitter.catcher();

    let Emitter { mut kernel, .. } = emitter;
    questions.into_iter().for_each(|questions| questions.extend(kernel.questions.take()));
    let (pattern, (counter_types, space)) = (&plan.nest.header.pattern, header::space(plan));
    let rewrite = |id| kernel.rewrites.get(&id).cloned();
    let mut block = body.block.clone();
    sums::regroup(plan, &kernel, &mut block);
    lockstep::add_inner_lanes(plan, &kernel, &mut block);
    let lanes = lockstep::outer(plan, &kernel, &block);
    spans::check_once(plan, &kernel, &mut block);
    let (prologue, block) = (body.resolve(&kernel.prologue, &rewrite), body.resolve(block, &rewrite));
    (kernel.lanes, kernel.remark) = (lanes, plan.lockstep.remark());
    // A `let` that only a fixed index uses has no use left in the kernel.
    let has_lets = |index: &TokenStream| !plan.nest.algebra.replay(index).bindings.is_empty();
    let block = match plan.nest.preamble.iter().map(Preamble::evaluated).any(|index| has_lets(&index)) {
        true => code!({ #[allow(unused_variables)] let () = #block; }),
        false => block,
    };
    let bind = code!(let #pattern = __item;);
    let (bind, block) = match after_macro_jumps {
        Some(after) => (code!(), exits::in_one_turn(&bind, &block, &after)),
        None => (bind, block),
    };
    // Lanes need no catcher, since a loop that may end early has none.
    let block = match catcher {
        Some(catcher) => catcher.around(&block),
        None => block,
    };
    let run = kernel.run(code!(#prologue #bind), block, body.has_loops(), plan.nest.header.span);
    let run = fast::rewritten(plan.nest.options, run);
    let (imports, options) = (imports(facade), schedule(plan.nest.options));
    let weight = weight(body, plan.nest.options, !kernel.grouped.is_empty());
    let mut run = code!(match #space { __space => if __batch::iterations(&__space) != 0 { #run } });
    if let Some(table) = &plan.nest.options.item_table {
        let name = invented(header::ITEM_TABLE);
        run = code!(match #table { #name => #run });
    }
    code!({
        #imports
        let __options = #options #weight;
        #counter_types
        #run
    })
}

/// Whether the kernel alone computes the body's floats. A key or an index that is computed again outside it would
/// not be fused there, and the boxes of a hidden loop may each get another version.
fn may_fuse(plan: &Plan<'_>) -> bool {
    let has_key = |kind: &Kind<'_>| match kind {
        Kind::BestBy { beats, .. } => !beats.is_direct,
        other => matches!(other, Kind::Kept { .. }),
    };
    !plan.reductions.iter().any(|each| has_key(&each.kind))
        && plan.arrays.iter().all(|array| !matches!(array.ownership, Ownership::Segments(_)))
        && plan.nest.options.site.is_none()
}

/// The calls that tell the options what the body calls: whether a reduction's is certainly cheap, and whether it may
/// leave the kernel's vector code.
pub fn weight(body: &Body, options: &Options, reduces: bool) -> TokenStream {
    let light = (reduces && only_calls(body, &[Role::Light])).then(|| code!(.light()));
    let inlined: &[Role] =
        if options.is_fast_math() { &[Role::Inlined, Role::Elementary] } else { &[Role::Inlined] };
    let calls_for_huge_angles =
        || idents(body.source(&body.block)).iter().any(|word| Role::Circular.has(word));
    let calling = (!only_calls(body, inlined) || (options.is_fast_math() && calls_for_huge_angles()))
        .then(|| code!(.calling()));
    code!(#light #calling)
}

fn only_calls(body: &Body, roles: &[Role]) -> bool {
    !body.has_loops() && calls_only(body.source(&body.block), &|name| roles.iter().any(|role| role.has(name)))
}

/// Brings the runtime into scope, as `__batch`.
pub fn imports(facade: &Facade) -> TokenStream {
    let private = facade.private();
    code!(use #private as __batch; use __batch::methods::*;)
}

/// The value of the scheduling options.
pub fn schedule(options: &Options) -> TokenStream {
    let set = |name: &str, value: &Option<Expr>| {
        let value = value.as_ref()?;
        // The user's span makes a panic name the option's line.
        let span = syn::spanned::Spanned::span(value);
        let (name, value) = (Ident::new(name, span), crate::syntax::bare(value));
        Some(quote::quote_spanned!(span=> .#name(#value)))
    };
    let (min_batch, threads) = (set("min_batch", &options.min_batch), set("threads", &options.threads));
    let schedule = options.schedule.as_ref().map(|word| {
        let word = word.to_string();
        let variant = format_ident!("{}{}", word[..1].to_uppercase(), word[1..]);
        code!(.schedule(__batch::Schedule::#variant))
    });
    code!(__batch::Options::DEFAULT #min_batch #threads #schedule)
}
