//! Writing out accepted nests. The ordinary pipeline makes the loop over each box.
//!
//! ```text
//! hide_communication(domain, u), for i in 1..n - 1 { for j in 1..m - 1 { u[i * m + j] = ..; } }
//!
//! let (rows, columns) = (counter(1..n - 1), counter(1..m - 1));
//! let mut overlap = Overlap::new(domain, &mut u);
//! let mut nest = Nest::new([rows.count(), columns.count()]);
//! overlap.writes(&mut nest, "u", |[i, j]| [rows.value(i) * m + columns.value(j)]);
//! while overlap.next_stage(&mut u) {
//!     while let Some(part) = overlap.next_box(&mut nest) {
//!         batch!(for i in rows.within(part[0]) { for j in columns.within(part[1]) { u[i * m + j] = ..; } });
//!     }
//! }
//! overlap.finish(&mut u)
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, RangeLimits, Stmt};

use super::axes::Axes;
use super::index::counter_value;
use super::order::{Dependence, Touches, dependences, written_by_others};
use super::request::Request;
use super::steps::{Branch, Steps, sides};
use super::survey::{Reduced, Survey};
use crate::front::{device, expanded_call};
use crate::parse::{Call, Facade};
use crate::scan::KnownLocals;
use crate::syntax::{bare, code, integer_literal, invented, on_behalf_of, parenthesised};

pub fn emit(
    facade: &Facade,
    request: &Request,
    surveys: &[Survey],
    known: &KnownLocals,
) -> syn::Result<TokenStream> {
    let (private, options) = (facade.private(), request.all_options()?);
    let settings =
        [("__min_batch", &options.min_batch), ("__threads", &options.threads), ("__device", &options.device)];
    let settings = settings.into_iter().filter_map(|(name, value)| {
        let (name, value) = (invented(name), bare(value.as_ref()?));
        Some(code!(let #name = #value;))
    });
    let (shapes, arrays) = arrays(request);
    let counters = surveys.iter().enumerate().map(|(at, survey)| counters(&request.block, at, &survey.axes));
    let last_tests = tests(&request.block, surveys.len());
    let plans = surveys.iter().enumerate().map(|(at, survey)| plan(at, survey, request.block.is_block()));
    // From the last nest backwards, as each boundary has to be final before an earlier nest makes room for it.
    let orders = (0..surveys.len()).rev().map(|at| order(surveys, at));
    let stages = (0..surveys.len()).map(|at| stage(facade, request, surveys, at, known));
    let stages = stages.collect::<syn::Result<Vec<_>>>()?;
    let unordered = surveys.iter().flat_map(|survey| &survey.reduced).map(|Reduced { place, is_extreme }| {
        let (reference, span) = (quote_spanned!(place.span()=> &#place), on_behalf_of(place.span()));
        let require = Ident::new(if *is_extreme { "require_extreme" } else { "require_unordered" }, span);
        quote_spanned!(span=> __batch::halo::#require(#reference);)
    });
    let (domain, span) = (lent(bare(&request.domain)), request.domain.span());
    let begin = quote_spanned!(on_behalf_of(span)=> __batch::halo::Overlap::new(#domain, &mut #arrays));
    Ok(code!({
        use #private as __batch;
        use #private::halo::methods::*;
        #(#settings)*
        #shapes
        // Headers come first, as they may call the domain themselves.
        #(#counters)*
        #last_tests
        let mut __overlap = #begin;
        #(#plans)*
        #(#orders)*
        while __overlap.next_stage(&mut #arrays) { #(#stages)* }
        #(#unordered)*
        __overlap.finish(&mut #arrays)
    }))
}

/// The statements that evaluate the shapes, and an expression that borrows all the arrays.
fn arrays(request: &Request) -> (TokenStream, TokenStream) {
    let (mut shapes, mut list) = (TokenStream::new(), None);
    for (at, array) in request.arrays.iter().enumerate().rev() {
        let mut borrowed = lent(&array.place);
        if let Some((shaped, shape)) = &array.shaped {
            let name = invented(format!("__shape{at}"));
            shapes = code!(let #name = #shape; #shapes);
            borrowed = quote_spanned!(on_behalf_of(shaped.span())=> #shaped(#borrowed, #name));
        }
        list = Some(list.map_or(borrowed.clone(), |later| code!((#borrowed, #later))));
    }
    (shapes, list.unwrap_or_default())
}

fn lent(place: impl ToTokens) -> TokenStream {
    let span = place.span();
    let place = parenthesised(place, span);
    quote_spanned!(on_behalf_of(span)=> #place.__batch_lend())
}

fn counter(nest: usize, level: usize) -> Ident {
    invented(format!("__counter{nest}_{level}"))
}

fn boxes(nest: usize) -> Ident {
    invented(format!("__nest{nest}"))
}

/// Whether the block gets to a branch.
fn is_taken(branch: Branch) -> TokenStream {
    let Some((test, outcome)) = branch else { return code!(true) };
    let (name, outcome) = (invented(format!("__test{test}")), usize::from(outcome));
    code!(#name[#outcome])
}

/// Evaluates the conditions that follow this many steps.
fn tests(block: &Steps, after: usize) -> TokenStream {
    let tests = block.tests.iter().enumerate().filter(|(_, test)| test.after == after).map(|(at, test)| {
        let (name, is_reached, condition) = (invented(format!("__test{at}")), is_taken(test.branch), &test.condition);
        code!(let #name = if !#is_reached { [false; 2] } else if __batch::halo::evaluate(|| #condition) { [false, true] } else { [true, false] };)
    });
    tests.collect()
}

/// Evaluates a nest's headers, after the conditions before it. In a branch that is not taken it has no iterations.
fn counters(block: &Steps, at: usize, Axes { loops, grids, .. }: &Axes) -> TokenStream {
    let branch = block.steps[at].branch;
    let is_skipped = branch.map_or(code!(false), |_| {
        let is_taken = is_taken(branch);
        code!(!#is_taken)
    });
    let headers = loops.iter().enumerate().map(|(level, each)| {
        let (name, outer, header) =
            (counter(at, level), (0..level).map(|outer| counter(at, outer)), bare(&each.header));
        quote_spanned!(on_behalf_of(header.span())=> let #name = __batch::halo::counter(
            if #is_skipped #(|| #outer.count() == 0)* { __batch::None } else { __batch::Some(#header) }
        );)
    });
    let tests = tests(block, at);
    code! {
        #tests
        // The axes of a grid are read from its tokens, so it had better be ours.
        #(if false { let _: __batch::halo::Grid<_> = #grids((0..0, 0..0)); })*
        #(#headers)*
    }
}

/// A closure from a position in a nest to an index with these components.
fn index(at: usize, nest: &Axes, components: impl Iterator<Item = TokenStream>) -> TokenStream {
    let levels = 0..nest.loops.len();
    let (values, counters) =
        (levels.clone().map(counter_value), levels.clone().map(|level| counter(at, level)));
    code! {
        #[inline(always)]
        |__position| {
            #(let #values = #counters.value(__position[#levels]);)*
            [#(#components),*]
        }
    }
}

/// Finds the boundary that a nest needs for its own cells.
fn plan(at: usize, Survey { axes: nest, cells, uncut, .. }: &Survey, is_in_block: bool) -> TokenStream {
    let (boxes, counters) = (boxes(at), (0..nest.loops.len()).map(|level| counter(at, level)));
    let writes = cells.iter().map(|cell| {
        let (name, is_affine) = (&cell.name, cell.is_affine);
        let loose = cell.axes.iter().take(64).rev().fold(0, |bits: u64, axis| bits << 1 | u64::from(axis.is_none()));
        let exchanged = cell.exchanged.map_or(code!(__batch::None), |(array, [outer, inner])| {
            code!(__batch::Some(__batch::halo::Exchanged { name: #array, brackets: [#outer, #inner], loose: #loose }))
        });
        let index = index(at, nest, cell.axes.iter().map(|axis| axis.clone().unwrap_or_else(|| code!(0i64))));
        code! {
            #[allow(unused)]
            __overlap.writes(
                &mut #boxes,
                __batch::halo::Written {
                    name: #name,
                    exchanged: #exchanged,
                    is_affine: #is_affine,
                    is_in_block: #is_in_block,
                },
                #index,
            );
        }
    });
    let whole = uncut.as_ref().map(|_| code!(#boxes.keep_whole();));
    code! {
        let mut #boxes = __batch::halo::Nest::new([#(#counters.count()),*]);
        #whole
        #(#writes)*
    }
}

/// Widens a nest's boundary by what has to run before the boundaries of later ones.
fn order(surveys: &[Survey], at: usize) -> TokenStream {
    let sampled = |at: usize, touches: &Touches<'_>| {
        let boxes = boxes(at);
        let touches = touches.iter().map(|&components| {
            let known = |value: &TokenStream| code!(__batch::Some(#value));
            let values = components.iter().map(|value| value.as_ref().map_or(code!(__batch::None), known));
            let index = index(at, &surveys[at].axes, values);
            if components.is_empty() {
                code!(__batch::halo::Touch::ANY)
            } else {
                code!(__batch::halo::Touch::new(&#boxes, #index))
            }
        });
        code!([#(#touches),*])
    };
    let precede = |Dependence { later, touches: [ours, theirs], .. }: Dependence<'_>| {
        let (ours, theirs, boxes, later) =
            (sampled(at, &ours), sampled(later, &theirs), boxes(at), boxes(later));
        code! {
            #[allow(unused)]
            let __touches = (#ours, #theirs);
            __overlap.precede((&mut #boxes, &__touches.0), (&mut #later, &__touches.1));
        }
    };
    dependences(surveys, at).into_iter().filter(|_| surveys[at].uncut.is_none()).map(precede).collect()
}

/// Runs the boxes that a nest has in the current stage.
fn stage(
    facade: &Facade,
    request: &Request,
    surveys: &[Survey],
    at: usize,
    known: &KnownLocals,
) -> syn::Result<TokenStream> {
    let (nest, step) = (&surveys[at].axes, &request.block.steps[at]);
    let (mut ends, mut body) = (TokenStream::new(), surveys[at].sealed.clone());
    let mut for_loop = step.for_loop.clone();
    for (level, each) in nest.loops.iter().enumerate().rev() {
        let (declarations, header) = header(&each.header, &counter(at, level), level);
        ends.extend(declarations);
        for_loop = ExprForLoop {
            label: each.label.clone().filter(|_| nest.loops.len() == 1),
            pat: Box::new(each.pattern.clone()),
            expr: Box::new(syn::parse2(header)?),
            body: body.clone(),
            attrs: Vec::new(),
            ..for_loop
        };
        body.stmts = vec![Stmt::Expr(Expr::ForLoop(for_loop.clone()), None)];
    }

    let mut options = request.options_for(&step.for_loop)?;
    for (name, setting) in [
        ("__min_batch", &mut options.min_batch),
        ("__threads", &mut options.threads),
        ("__device", &mut options.device),
    ] {
        if let Some(value) = setting {
            *value = syn::parse2(Ident::new(name, on_behalf_of(value.span())).into_token_stream())?;
        }
    }
    options.site = Some(code!(__BATCH_SITES.of(&__box)));
    let can_fail = options.device.is_some();
    let call = Call { options, for_loop };
    let mut run = match (step.assignment.as_ref().map(assignment), &call.options.device) {
        (None, _) => expanded_call(facade, &call, known)?,
        (Some(plain), None) => plain,
        (Some(plain), Some(value)) => device::for_loop(facade, value, &call, Ok(plain))?,
    };
    if can_fail {
        run = code!(let __outcome = #run; __overlap.check(__outcome););
    }

    // These borrows make rustc refuse a use that a macro or a `Deref` hides from us.
    let is_unwritten =
        |path| !surveys.iter().any(|survey| survey.written.iter().any(|written| written.path.overlaps(path)));
    let unwritten = request.arrays.iter().filter(|array| is_unwritten(&array.path)).map(|array| &array.place);
    let foreign = written_by_others(surveys, at).into_iter().map(lent);
    let boxes = boxes(at);
    let sites = step.assignment.is_none().then(|| {
        let label = crate::emit::kernel::label(step.for_loop.for_token.span, "");
        code!(static __BATCH_SITES: __batch::halo::Sites = __batch::halo::Sites::new(#label);)
    });
    Ok(code! {
        while let __batch::Some(__box) = __overlap.next_box(&mut #boxes) {
            #sites
            #ends
            let __held = (#(&#unwritten,)* #(#foreign,)*);
            #run
            let _ = &__held;
        }
    })
}

/// An assignment between nests, as the host runs it.
fn assignment(expr: &Expr) -> TokenStream {
    let Some((target, value)) = sides(expr) else { return expr.to_token_stream() };
    let operator = if let Expr::Binary(binary) = expr { binary.op.to_token_stream() } else { code!(=) };
    code!(let __value = __batch::halo::evaluate(|| #value); #target #operator __value;)
}

/// The header of one loop of a box, after the variables that it needs. A range keeps its form, which the analysis reads.
fn header(written: &Expr, counter: &Ident, level: usize) -> (TokenStream, TokenStream) {
    let [first, end, step] = ["first", "end", "step"].map(|name| invented(format!("__{name}{level}")));
    let (range, stride) = match forwards(written) {
        Expr::MethodCall(call) if call.method == "step_by" => (forwards(&call.receiver), call.args.first()),
        other => (other, None),
    };
    let positions = code!(__box.positions[#level]);
    let Expr::Range(range) = range else {
        let part = code!(let (#first, #end) = (#positions.start, #positions.end););
        return (part, code!(#counter.part(#first..#end)));
    };
    let (limits, past) = (range.limits, i128::from(matches!(range.limits, RangeLimits::HalfOpen(_))));
    let declarations = code! {
        let (#first, #step) = (#counter.value(#positions.start), #counter.step());
        let #end = __batch::Int::plus(#counter.value(#positions.end - 1), #past);
    };
    let header = match stride {
        None => code!(#first #limits #end),
        Some(literal) if integer_literal(literal).is_some() => code!((#first #limits #end).step_by(#literal)),
        Some(_) => code!((#first #limits #end).step_by(#step)),
    };
    (declarations, header)
}

/// A header without `.rev()`: order does not matter where each iteration has a cell to itself.
fn forwards(header: &Expr) -> &Expr {
    match bare(header) {
        Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty() => forwards(&call.receiver),
        other => other,
    }
}
