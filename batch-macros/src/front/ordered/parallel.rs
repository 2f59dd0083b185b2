//! The parallel stage as a loop over one wave, and the later stage, which reads what that records.
//!
//! Each block with later statements has a tuple of records: an `Option` for each such statement or branch, and a `Vec`
//! for each inner loop. A missing record means that the iteration left the block there.
//!
//! ```text
//! for x in 0..w { let c = trace(x, y); canvas.set(x, y, c); }
//!
//! in parallel:  for x in 0..w { let r1 = next_records(&mut r0.0, (None,)); let c = trace(x, y); r1.0 = Some((y, x, c)); }
//! later:        for r1 in r0.0 { 'b: { let Some((y, x, c)) = r1.0 else { break 'b }; canvas.set(x, y, c); } }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Index, Lifetime, Stmt, parse_quote};

use super::exits::{self, Stored};
use super::operands;
use super::records::Keep;
use super::request::Request;
use super::stages::{Part, Stages, Step};
use super::tree::{Origin, Statement, VariableId, blocks_of};
use crate::front::mentions::exit_named;
use crate::nest::Nest;
use crate::parse::Options;
use crate::parse::header::{Header, Node};
use crate::parse::options::Usage;
use crate::plan::Plan;
use crate::plan::arrays::Ownership;
use crate::scan::{KnownLocals, scan};
use crate::syntax::path::Path;
use crate::syntax::{Name, code, invented, lone_ident, on_behalf_of};

pub struct Parallel {
    header: Header,
    options: Options,
    block: TokenStream,
    pub exits: Stored,
    /// An iteration's records before it runs, and the later stage, which takes them as `__records0`.
    pub blank: TokenStream,
    pub later: TokenStream,
}

/// One block in both stages.
#[derive(Default)]
struct Halves {
    parallel: TokenStream,
    later: TokenStream,
    blanks: Vec<TokenStream>,
}

/// What an option's value is bound to, so that it is evaluated once.
pub fn setting(name: &str) -> Ident {
    invented(format!("__{name}"))
}

/// The options with that in place of each value.
pub fn with_settings(options: &Options) -> Options {
    let bound = |name: &str, value: &Option<Expr>| {
        let name = Ident::new(&setting(name).to_string(), on_behalf_of(value.as_ref()?.span()));
        Some(parse_quote!(#name))
    };
    Options {
        min_batch: bound("min_batch", &options.min_batch),
        threads: bound("threads", &options.threads),
        // The whole expansion is rewritten afterwards, so that waves and plain turns give the same bits.
        math: None,
        ..options.clone()
    }
}

/// The names of the counters, which pass the first stage by.
pub fn counters(stages: &Stages<'_>) -> Vec<Ident> {
    let counters = stages.tree.variables.iter().filter(|variable| variable.origin == Origin::Counter);
    counters.map(|counter| counter.name.clone()).collect()
}

impl Parallel {
    pub fn new(request: &Request, stages: &Stages<'_>) -> Self {
        let Halves { parallel, later, blanks } = Writer { request, stages }.block(&stages.parts, 0);
        let (mut header, counters) = (request.header.clone(), counters(stages));
        header
            .counters
            .retain(|counter| counters.iter().any(|name| Name::of(name) == Name::of(&counter.name)));
        let (mut item, mut prologue) = (header.pattern.to_token_stream(), TokenStream::new());
        let skip = code!({
            *__is_done = true;
            continue '__parallel;
        });
        if !stages.first.is_empty() {
            let parcels = stages.carried.iter().map(|&variable| parcel(variable));
            let items = stages
                .carried
                .iter()
                .filter(|&&variable| stages.tree.variables[variable].origin == Origin::Item);
            let items = items.map(|&variable| opened(stages, variable, true));
            item = code!(((#(#counters,)*), __carried));
            prologue = code!(let __batch::Some((#(#parcels,)*)) = __carried else #skip; #(#items)*);
        }
        let pattern = code!((#item, (__is_done, __exits, __records0)));
        header.pattern = parse_quote!(#pattern);
        header.node = Node::Made(invented("__wave"));
        header.labels = vec![Some(Lifetime::new("'__parallel", proc_macro2::Span::mixed_site()))];

        let mut exits = Stored::default();
        let parallel = exits.rewrite(request, parallel, ("parallel", skip), |number, value| {
            let (number, span) = (Index::from(number), value.span());
            let value = quote_spanned!(on_behalf_of(span)=> __batch::record(#value));
            code!({ __exits.#number = __batch::Some(#value); return })
        });
        let slots = exits.actions.iter().map(|_| code!(__batch::None));
        let mut options = with_settings(&request.call.options);
        options.declared.retain(|declared| {
            let path = Path::all_in(&declared.place).into_iter().next();
            matches!(declared.usage, Usage::Mutate)
                && path.is_none_or(|path| !stages.ordered.iter().any(|ordered| ordered.overlaps(&path)))
        });
        Self {
            header,
            options,
            block: code!({ #prologue let () = { #parallel }; *__is_done = true; }),
            blank: code!((false, (#(#slots,)*), (#(#blanks,)*))),
            later: exits::in_later_stage(request, later),
            exits,
        }
    }

    /// What `finish` makes of the plan, unless the stage writes something that it should not.
    pub fn planned<R>(&self, known: &KnownLocals, finish: impl Fn(&Plan<'_>) -> R) -> syn::Result<Option<R>> {
        let body = scan(&self.header, &self.options, syn::parse2(self.block.clone())?, known)?;
        let plan = Plan::new(Nest::new(&self.header, &body, &self.options)?)?;
        let is_lent = |ownership: &Ownership| {
            matches!(ownership, Ownership::Blocks { .. } | Ownership::Footprints { .. })
        };
        let is_exact = plan.reductions.is_empty()
            && plan.accumulated.is_empty()
            && plan.arrays.iter().all(|array| {
                is_lent(&array.ownership)
                    && array.group().is_some_and(|group| !self.header.groups[group].is_presumed)
            });
        Ok(is_exact.then(|| finish(&plan)))
    }
}

pub fn parcel(variable: VariableId) -> Ident {
    invented(format!("__parcel{variable}"))
}

/// A variable, packed for another stage.
pub fn packed(stages: &Stages<'_>, variable: VariableId, keep: Keep) -> TokenStream {
    let name = &stages.tree.variables[variable].name;
    match keep {
        Keep::Cloned => quote_spanned!(on_behalf_of(name.span())=> __batch::record_clone(&#name)),
        Keep::Moved | Keep::Copied => quote_spanned!(on_behalf_of(name.span())=> __batch::record(#name)),
    }
}

/// The statement that binds a variable again. A copy is not `mut`, so that rustc proves that it stays as it is.
fn opened(stages: &Stages<'_>, id: VariableId, is_moved: bool) -> TokenStream {
    let (variable, parcel) = (&stages.tree.variables[id], parcel(id));
    let (name, mutability) = (&variable.name, (is_moved && variable.is_mut).then(|| code!(mut)));
    code!(let #mutability #name = #parcel.open();)
}

fn records(level: usize) -> (Ident, Lifetime) {
    (
        invented(format!("__records{level}")),
        Lifetime::new(&format!("'__block{level}"), proc_macro2::Span::mixed_site()),
    )
}

/// Whether a statement is a jump out of the iteration, and nothing else.
fn leaves(request: &Request, statement: &Statement) -> bool {
    match &statement.syntax {
        Stmt::Expr(Expr::Call(call), _) => lone_ident(&call.func)
            .and_then(exit_named)
            .and_then(|id| request.exit(id))
            .is_some_and(|exit| !exits::is_question(exit)),
        _ => false,
    }
}

struct Writer<'a> {
    request: &'a Request,
    stages: &'a Stages<'a>,
}

impl Writer<'_> {
    fn block(&self, parts: &[Part<'_>], level: usize) -> Halves {
        let (mut halves, mut may_have_jumped) = (Halves::default(), false);
        for part in parts {
            match part {
                Part::First(statement) => {
                    let carried =
                        statement.defines.iter().filter(|variable| self.stages.carried.contains(variable));
                    halves.parallel.extend(carried.map(|&variable| opened(self.stages, variable, true)));
                }
                Part::Parallel(statement) => {
                    statement.syntax.to_tokens(&mut halves.parallel);
                    may_have_jumped |= statement.uses.mentions.has_inner_jump;
                    // So that the borrow checker sees that what was moved here is not used further on.
                    if level > 0 && !may_have_jumped && leaves(self.request, statement) {
                        halves.later.extend(code!(break '__block0;));
                    }
                }
                Part::Later(step) => {
                    self.step(step, level, &mut halves);
                    may_have_jumped = false;
                }
                Part::Nested(statement, blocks) => {
                    self.nested(statement, blocks, level, &mut halves);
                    may_have_jumped |= statement.uses.mentions.has_inner_jump;
                }
            }
        }
        halves
    }

    fn step(&self, step: &Step<'_>, level: usize, halves: &mut Halves) {
        let ((records, label), slot) = (records(level), Index::from(halves.blanks.len()));
        halves.blanks.push(code!(__batch::None));
        let values = step.kept.iter().map(|&(variable, keep)| packed(self.stages, variable, keep));
        let operands = step
            .operands
            .iter()
            .map(|operand| quote_spanned!(on_behalf_of(operand.span())=> __batch::record(#operand)));
        halves.parallel.extend(code!(#records.#slot = __batch::Some((#(#values,)* #(#operands,)*));));
        // This ends the whole wave, so the later stage must be sure to take the exit.
        if step.is_reached
            && leaves(self.request, step.statement)
            && !step.uses.mentions.exits.iter().any(|&exit| self.request.is_continue(exit))
        {
            halves.parallel.extend(code!(return;));
        }

        let parcels = step.kept.iter().map(|&(variable, _)| parcel(variable));
        let variables =
            step.kept.iter().map(|&(variable, keep)| opened(self.stages, variable, keep == Keep::Moved));
        let (names, syntax) = (Vec::from_iter((0..step.operands.len()).map(operands::name)), &step.syntax);
        halves.later.extend(code! {
            let __batch::Some((#(#parcels,)* #(#names,)*)) = #records.#slot else { break #label };
            #(#variables)*
            #(let mut #names = #names.open();)*
            #syntax
        });
        if matches!(syntax, Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. })) {
            halves.later.extend(code!(;));
        }
    }

    fn nested(&self, statement: &Statement, blocks: &[Vec<Part<'_>>], level: usize, halves: &mut Halves) {
        let Some(inside) = &statement.inside else { return };
        let (mut shell, mut branches) = (inside.shell.clone(), Vec::new());
        let ((outer, _), (records, label)) = (records(level), records(level + 1));
        for (block, parts) in blocks_of(&mut shell).into_iter().flatten().zip(blocks) {
            let Halves { parallel, later, blanks } = self.block(parts, level + 1);
            let (slot, blank) = (Index::from(halves.blanks.len()), code!((#(#blanks,)*)));
            let mut begin = TokenStream::new();
            if !blanks.is_empty() && inside.is_loop {
                halves.blanks.push(code!(__batch::Vec::new()));
                begin = code!(let #records = __batch::next_records(&mut #outer.#slot, #blank););
                branches.push(code!(for #records in #outer.#slot { __count += 1; #label: { #later } }));
            } else if !blanks.is_empty() {
                halves.blanks.push(code!(__batch::None));
                begin = code!(let #records = #outer.#slot.insert(#blank););
                branches.push(code!(if let __batch::Some(#records) = #outer.#slot { #label: { #later } }));
            }
            block.stmts = vec![Stmt::Expr(Expr::Verbatim(code!(#begin #parallel)), None)];
        }
        halves.parallel.extend(code!(#shell;));
        halves.later.extend(code!(#(#branches)else*));
    }
}
