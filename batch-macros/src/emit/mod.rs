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

mod accumulate;
mod arrays;
mod best;
mod bounds;
mod checked;
mod chunks;
pub mod exits;
mod fields;
mod footprints;
mod guards;
pub mod header;
pub mod kernel;
mod lockstep;
mod order;
mod outside;
mod prefixes;
mod proofs;
mod reads;
pub mod reductions;
mod scatter;
mod scratch;
mod segments;
mod tree;

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::Expr;

use crate::nest::Preamble;
use crate::parse::{Facade, Options};
use crate::plan::Plan;
use crate::scan::{Body, Mark};
use crate::syntax::calls::calls_only;
use crate::syntax::code;
use crate::syntax::methods::Role;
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
    let body = plan.nest.algebra.body;
    let mut emitter = Emitter { plan, body, outside: Outside::new(plan), kernel: Kernel::default() };
    emitter.kernel.site.clone_from(&plan.nest.options.site);
    emitter.kernel.is_light = only_calls(body, Role::Light);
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
    emitter.exits();
    let after_macro_jumps = emitter.after_macro_jumps();
    for &id in &plan.flattened {
        if let Mark::Nested { plain: Some(plain), .. } = &body.marks[id] {
            emitter.kernel.rewrites.insert(id, plain.clone());
        }
    }

    let Emitter { mut kernel, .. } = emitter;
    let (pattern, (counter_types, space)) = (&plan.nest.header.pattern, header::space(plan));
    let rewrite = |id| kernel.rewrites.get(&id).cloned();
    let block = lockstep::with_inner_lanes(plan, &kernel);
    let lanes = lockstep::outer(plan, &kernel, &block);
    let lanes = lanes.map(|(width, lanes, rest)| (width, lanes, body.resolve(rest, &rewrite)));
    let (prologue, block) = (body.resolve(&kernel.prologue, &rewrite), body.resolve(block, &rewrite));
    kernel.lanes = lanes;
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
    let run = kernel.run(code!(#prologue #bind), block, body.has_loops(), plan.nest.header.span);
    let (imports, options) = (imports(facade), schedule(plan.nest.options));
    let weight = weight(body, !kernel.grouped.is_empty());
    code!({
        #imports
        let __options = #options #weight;
        #counter_types
        match #space {
            __space => if __batch::iterations(&__space) != 0 { #run }
        }
    })
}

/// The calls that tell the options what the body calls: whether a reduction's is certainly cheap, and whether it may
/// leave the kernel's vector code.
pub fn weight(body: &Body, reduces: bool) -> TokenStream {
    let light = (reduces && only_calls(body, Role::Light)).then(|| code!(.light()));
    let calling = (!only_calls(body, Role::Inlined)).then(|| code!(.calling()));
    code!(#light #calling)
}

fn only_calls(body: &Body, role: Role) -> bool {
    !body.has_loops() && calls_only(body.source(&body.block), &|name| role.has(name))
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
