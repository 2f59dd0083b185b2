//! Writing out lanes: where they stand in the kernel, and how the rest of an iteration gets their results.
//!
//! ```text
//! for j in 0..n { start; rest }
//!
//! let mut columns = Over(0..n).moves(point);
//! while let Some(group) = columns.group::<16>() {
//!     in_lockstep(&mut results, point, || { start, in each lane; Some((s,)) });
//!     let Some(results) = &results else { break };
//!     for lane in group.finished() { let j = group.item(lane); let s = results.0[lane]; rest }
//!     columns.pass(&group);
//! }
//! for (j, point) in columns { start; rest }
//! ```
//!
//! For the parallel loop the runtime does the same, with a closure for the lanes and one for the rest.

mod names;
mod ragged;
mod steps;
mod strips;

use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::{ExprForLoop, Stmt};

use super::kernel::Kernel;
use crate::nest::exact::Variable;
use crate::plan::Plan;
use crate::plan::lockstep::{Across, HandedOn, Lanes, Property, Question, Storage, Subject};
use crate::scan::{Body, LoopId};
use crate::syntax::{bound_by, code};
use names::{Reading, Writer, copy, read};

/// The slot of a loop that no proof follows.
const NO_SLOT: usize = 63;

/// Gives lanes to the inner loops of the marked body.
pub fn add_inner_lanes(plan: &Plan<'_>, kernel: &Kernel, block: &mut syn::Block) {
    if !plan.lockstep.inner.is_empty() {
        super::inner_loops::replace(plan.nest.body, block, |id, inner| {
            let lanes = plan.lockstep.inner.iter().find(|it| it.across == Across::Columns(id))?;
            Some(Writer::new(plan, kernel, lanes).inner(id, inner))
        });
    }
}

/// The lanes of the parallel loop, as they are given to the runtime.
pub enum Outer {
    /// Their number, their closure, and the block that finishes an iteration.
    Groups(usize, TokenStream, TokenStream),
    /// The closure that runs a strip.
    Strips(TokenStream),
}

pub fn outer(plan: &Plan<'_>, kernel: &Kernel, block: &syn::Block) -> Option<Outer> {
    let lanes = plan.lockstep.outer.as_ref()?;
    let mut writer = Writer::new(plan, kernel, lanes);
    let (views, constants) = (kernel.arguments().0, &kernel.constants);
    let readers = kernel.readers.iter().map(|(view, open)| code!(let #view = #view.reader(); #open));
    let (together, rest) = match lanes.across {
        Across::Strip => {
            let strip = writer.strip();
            return Some(Outer::Strips(code!(|mut __strip| {
                let (__views, __point) = (__strip.views(), __strip.start(0));
                #views
                #(#readers)*
                #constants
                #strip
            })));
        }
        Across::Tile(id) => (writer.tile(id), code!()),
        _ => {
            let (load, steps, results) = (writer.load_elements(), writer.steps(), writer.results());
            (code!(#load #steps __batch::Some(#results)), writer.rest(&block.stmts))
        }
    };
    let closure = code!(|mut __together, __items| {
        let __views = __together.views();
        #views
        #(#readers)*
        let ((__point, __rows), __lane) = (__together.points(), 0_usize);
        #constants
        #together
    });
    let names = bound_by(&plan.nest.header.pattern);
    let rest = plan.nest.body.resolve(rest, &|id| kernel.rewrites.get(&id).cloned());
    Some(Outer::Groups(lanes.rows, closure, code!({ #(let _ = &#names;)* #rest })))
}

/// The name of a counted loop's item, and its items, each with its point.
pub fn columns(plan: &Plan<'_>, id: LoopId) -> (TokenStream, TokenStream) {
    let (body, counted) = (plan.nest.body, plan.nest.body.loops[id].counted.as_ref());
    let [name, range] = [counted.map(|it| it.pattern), counted.map(|it| it.range)]
        .map(|mark| mark.map(|mark| body.as_written(mark)));
    let is_counter =
        |variable: &Variable| matches!(variable, Variable::Inner { id: other, .. } if *other == id);
    let slot = plan.proofs.variables.list.iter().position(is_counter).unwrap_or(NO_SLOT);
    (code!(#name), code!(__batch::Over(#range).__batch_moves::<#slot, _>(__point)))
}

impl Writer<'_> {
    fn inner(&mut self, id: LoopId, inner: &ExprForLoop) -> TokenStream {
        let (mut absent, mut counters) = (0_u64, 0_u64);
        let around: Vec<_> =
            std::iter::successors(self.body.loops[id].parent, |&id| self.body.loops[id].parent).collect();
        for (slot, variable) in self.plan.proofs.variables.list.iter().enumerate() {
            let moved_by = if let Variable::Inner { id, .. } = variable { Some(id) } else { None };
            counters |= u64::from(moved_by.is_some()) << slot;
            absent |= u64::from(moved_by.is_some_and(|id| !around.contains(id))) << slot;
        }
        let ((name, columns), width, block) = (columns(self.plan, id), self.lanes.columns, &inner.body);
        let ((views, readers), constants) =
            (self.kernel.readers.iter().cloned().unzip::<_, _, Vec<_>, Vec<_>>(), &self.kernel.constants);
        let (load, steps, results) = (self.load_elements(), self.steps(), self.results());
        let (rest, has_axes) = (self.rest(&block.stmts), !self.kernel.bracketed.is_empty());
        code!({
            let mut __columns = #columns;
            while let __batch::Some(__group) = __columns.group::<#width>() {
                // As dead code, the rest takes no stack in a debug build.
                if !__batch::HAS_LANES { break }
                let (mut __lanes, __shared) = (__batch::None, (__point, __group, #(#views.reader(),)*));
                __batch::in_lockstep::<#has_axes, _, _>(&mut __lanes, __point, #[inline(always)] |__is_usual| {
                    let (__point, __group, #(#views,)*) = { __shared };
                    let (__point, __lane) = (__point.settled::<#absent, #counters>(__is_usual)?, 0_usize);
                    #constants
                    #(#readers)*
                    #load
                    #steps
                    __batch::Some(#results)
                });
                let __batch::Some(__results) = &__lanes else { break };
                for __lane in __group.finished() {
                    let (#name, __point) = (__group.item(__lane), __group.at(__point, __lane));
                    let _ = &#name;
                    #rest
                }
                __columns.pass(&__group);
            }
            for (#name, __point) in __columns #block
        })
    }

    fn tile(&mut self, id: LoopId) -> TokenStream {
        let (columns, width) = (self.resolve(columns(self.plan, id).1, Reading::Lanes), self.lanes.columns);
        let mut steps = self.lanes.steps.iter();
        let of_columns = steps.next().map(|step| self.step(step));
        let (load, steps) = (self.load_elements(), self.block(steps.as_slice()));
        let (results, enter) = (self.results(), self.enter_row());
        let stores = self.stores(Reading::Element, &code!(__row * #width + __column));
        code! {
            #of_columns
            let mut __columns = #columns;
            __columns.group::<#width>()?;
            while let __batch::Some(__group) = __columns.group::<#width>() {
                #load
                #steps
                let __results = #results;
                for __row in __together.finished() {
                    __together.commit(__row, #[inline(always)] |__views, __point| {
                        #enter
                        for __column in __group.finished() {
                            let (__lane, __point) = (__row * #width + __column, __group.at(__point, __column));
                            #stores
                        }
                    });
                }
                __columns.pass(&__group);
            }
            __batch::Some(())
        }
    }

    /// Opens the arguments for one row's iteration.
    fn enter_row(&self) -> TokenStream {
        let (views, entry) = (self.kernel.arguments().0, &self.kernel.arrays_entry);
        let group = self.lanes.is_tile().then(|| code!(let __group = __group.for_points_like(__point);));
        code!(#views #entry #group)
    }

    /// Declares the variables that hold elements.
    fn load_elements(&self) -> TokenStream {
        let Lanes { elements, across, rows, columns, .. } = self.lanes;
        if elements.is_empty() {
            return code!();
        }
        let questions: Vec<_> = elements.iter().flat_map(|element| element.questions.clone()).collect();
        let are_plain = self.answer(&questions, Reading::Element);
        let values = elements.iter().map(|element| {
            let whole = self.subject(&Subject::Part(element.place, element.parts), Reading::Element);
            let steps = &self.body.place(element.place).steps;
            match &steps[steps.len() - element.parts..] {
                [] => read(whole),
                // A part is not borrowed, since its struct may be packed. If it cannot be copied, its move is dead.
                parts => {
                    let part = self.body.source(crate::scan::Use::extend(code!(__whole), parts));
                    let of_type = super::fast::type_of(&part);
                    code!({
                        let __whole = &#whole;
                        #[allow(unreachable_code)]
                        let __part = { #of_type.__batch_if_copy(); #part };
                        __part
                    })
                }
            }
        });
        let at_column =
            (*across != Across::Rows).then(|| code!(let __point = __group.at(__point, __column);));
        let of_row = code!(__batch::Width::<#columns>.__batch_each(#[inline(always)] |__column| {
            let __lane = __row * #columns + __column;
            #at_column
            (#(#values,)*)
        }));
        let (mut are_plain, mut of_row) = (are_plain, of_row);
        if !matches!(across, Across::Columns(_)) {
            let enter = self.enter_row();
            let visit = |row, value| code!(__together.visit(#row, #[inline(always)] |__views, __point| { #enter #value }));
            let (first, each) = (visit(code!(0), are_plain), visit(code!(__row), of_row));
            (are_plain, of_row) = (code!(__together.can_visit() && #first), each);
        }
        let variables = elements.iter().enumerate().map(|(at, element)| {
            let (name, at) = (self.name(element.variable), Literal::usize_unsuffixed(at));
            let column = self.column();
            let value = self.each(read(code!(__held[__lane / #columns][#column].#at)));
            code!(let mut #name = #value;)
        });
        code! {
            if !(#are_plain) { return __batch::None; }
            let __held = __batch::Width::<#rows>.__batch_each(#[inline(always)] |__row| #of_row);
            #(#variables)*
        }
    }

    /// The variables that leave the lanes: those of assigned elements, and then those that the rest needs.
    fn leaving(&self) -> impl Iterator<Item = usize> {
        let elements = self.lanes.elements.iter().filter(|element| element.is_assigned);
        let handed_on = self.lanes.handed_on.iter();
        let values =
            handed_on.filter_map(|each| if let HandedOn::Value(id) = each { Some(*id) } else { None });
        elements.map(|element| element.variable).chain(values)
    }

    /// Copies of them. The originals are then never indexed by a variable, and can stay in registers.
    fn results(&self) -> TokenStream {
        let place = |variable: usize| {
            let is_uniform = matches!(self.lanes.variables[variable].storage, Storage::Uniform);
            let (name, lane) = (self.name(variable), (!is_uniform).then(|| code!([__lane])));
            code!(#name #lane)
        };
        let copyable = self.leaving().map(|it| Question::Is(Property::Copy, Subject::Place(place(it), None)));
        let are_copyable = self.answer(&copyable.collect::<Vec<_>>(), Reading::Lanes);
        let copies = self.leaving().map(|variable| self.each(copy(place(variable))));
        code!(if #are_copyable { (#(#copies,)*) } else { return __batch::None })
    }

    fn result(&self, variable: usize, lane: &TokenStream) -> TokenStream {
        let at = self.leaving().position(|other| other == variable).map(Literal::usize_unsuffixed);
        copy(code!(__results.#at[#lane]))
    }

    fn stores(&self, reading: Reading, lane: &TokenStream) -> TokenStream {
        let stores = self.lanes.elements.iter().filter(|element| element.is_assigned).map(|element| {
            let (place, value) =
                (self.resolve(Body::token(element.place), reading), self.result(element.variable, lane));
            code!(#place = #value;)
        });
        stores.collect()
    }

    /// What is left of an iteration, given the `__results` and its `__lane`. It is still marked.
    fn rest(&self, statements: &[Stmt]) -> TokenStream {
        let handed_on = self.lanes.handed_on.iter().map(|each| match *each {
            HandedOn::Repeated(at) => {
                let names =
                    if let Stmt::Local(local) = &statements[at] { bound_by(&local.pat) } else { Vec::new() };
                let statement = &statements[at];
                code!(#statement #(let _ = &#names;)*)
            }
            HandedOn::Value(id) => {
                let (variable, value) = (&self.lanes.variables[id], self.result(id, &code!(__lane)));
                let (name, mutable) = (&variable.name, variable.is_mutable.then(|| code!(mut)));
                code!(let #mutable #name = #value; let _ = &#mutable #name;)
            }
        });
        let (stores, rest) = (self.stores(Reading::Rest, &code!(__lane)), &statements[self.lanes.taken..]);
        let rest = rest.iter().map(ToTokens::to_token_stream);
        code!(#stores #(#handed_on)* #(#rest)*)
    }
}
