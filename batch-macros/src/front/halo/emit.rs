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
use super::order::{shares_an_array, written_by_others};
use super::request::Request;
use super::survey::Survey;
use crate::front::expanded_call;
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
    let counters = surveys.iter().enumerate().map(|(at, survey)| counters(at, &survey.axes));
    let plans = surveys
        .iter()
        .enumerate()
        .map(|(at, survey)| plan(at, survey, shares_an_array(request, surveys, at)));
    let stages = (0..surveys.len()).map(|at| stage(facade, request, surveys, at, known));
    let stages = stages.collect::<syn::Result<Vec<_>>>()?;
    let unordered = surveys.iter().flat_map(|survey| &survey.reduced).map(|place| {
        let reference = quote_spanned!(place.span()=> &#place);
        quote_spanned!(on_behalf_of(place.span())=> __batch::halo::require_unordered(#reference);)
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
        let mut __overlap = #begin;
        #(#plans)*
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

/// Evaluates a nest's headers.
fn counters(at: usize, Axes { loops, grids, .. }: &Axes) -> TokenStream {
    let headers = loops.iter().enumerate().map(|(level, each)| {
        let (name, outer, header) =
            (counter(at, level), (0..level).map(|outer| counter(at, outer)), bare(&each.header));
        quote_spanned!(on_behalf_of(header.span())=> let #name = __batch::halo::counter(
            if false #(|| #outer.count() == 0)* { __batch::None } else { __batch::Some(#header) }
        );)
    });
    code! {
        // The axes of a grid are read from its tokens, so it had better be ours.
        #(if false { let _: __batch::halo::Grid<_> = #grids((0..0, 0..0)); })*
        #(#headers)*
    }
}

/// Finds a nest's boundary.
fn plan(at: usize, Survey { axes: nest, cells, .. }: &Survey, is_exact: bool) -> TokenStream {
    let levels: Vec<usize> = (0..nest.loops.len()).collect();
    let (boxes, counters): (_, Vec<Ident>) =
        (boxes(at), levels.iter().map(|&level| counter(at, level)).collect());
    let values: Vec<Ident> = levels.iter().map(|&level| counter_value(level)).collect();
    let writes = cells.iter().map(|cell| {
        let (name, axes, is_affine) = (&cell.name, &cell.axes, cell.is_affine);
        let exchanged = cell
            .exchanged
            .map_or(code!(__batch::None), |(array, axes)| code!(__batch::Some((#array, #axes))));
        code! {
            #[allow(unused)]
            __overlap.writes(
                &mut #boxes,
                __batch::halo::Written { name: #name, exchanged: #exchanged, is_affine: #is_affine },
                #[inline(always)]
                |__position| {
                    #(let #values = #counters.value(__position[#levels]);)*
                    [#(#axes),*]
                },
            );
        }
    });
    let exact = is_exact.then(|| code!(#boxes.keep_exact();));
    code! {
        let mut #boxes = __batch::halo::Nest::new([#(#counters.count()),*]);
        #exact
        #(#writes)*
    }
}

/// Runs the boxes that a nest has in the current stage.
fn stage(
    facade: &Facade,
    request: &Request,
    surveys: &[Survey],
    at: usize,
    known: &KnownLocals,
) -> syn::Result<TokenStream> {
    let nest = &surveys[at].axes;
    let (mut ends, mut body) = (TokenStream::new(), surveys[at].sealed.clone());
    let mut for_loop = request.loops[at].clone();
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

    let mut options = request.options_for(&request.loops[at])?;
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
    let mut run = expanded_call(facade, &Call { options, for_loop }, known)?;
    if can_fail {
        run = code!(let __outcome = #run; __overlap.check(__outcome););
    }

    // These borrows make rustc refuse a use that a macro or a `Deref` hides from us.
    let is_unwritten =
        |path| !surveys.iter().any(|survey| survey.written.iter().any(|written| written.may_be(path)));
    let unwritten = request.arrays.iter().filter(|array| is_unwritten(&array.path)).map(|array| &array.place);
    let foreign = written_by_others(request, surveys, at).into_iter().map(lent);
    let boxes = boxes(at);
    Ok(code! {
        while let __batch::Some(__box) = __overlap.next_box(&mut #boxes) {
            static __BATCH_SITES: __batch::halo::Sites = __batch::halo::Sites::new();
            #ends
            let __held = (#(&#unwritten,)* #(#foreign,)*);
            #run
            let _ = &__held;
        }
    })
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
