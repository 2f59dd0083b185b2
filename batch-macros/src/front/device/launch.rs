//! The expansion of a loop or a broadcast that has the option `device`.
//!
//! ```text
//! let argument0 = ..;                 // one for each capture
//! if device.is_cpu() { on_cpu(|| the ordinary expansion) } else { twin; launch(arguments, grid, || description) }
//! ```

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Ident, Pat, Result, Stmt, parse_quote};

use super::captures::{Capture, is_named_like_a_constant};
use super::control::JumpTarget;
use super::describer::{Describer, Subject};
use super::grid::{grid_of, is_constant};
use super::operators::operator;
use super::option::{for_a_device, refuse_cpu_options};
use super::runtime_of;
use crate::front::broadcast::escapes;
use crate::parse::options::Usage;
use crate::parse::perfect::PerfectNest;
use crate::parse::{Call, Facade, Options};
use crate::syntax::path::Path;
use crate::syntax::{bare, invented, refuse};

/// A described body, and the code that evaluates its grid.
struct Launch {
    describer: Describer,
    grid: TokenStream,
    twin: TokenStream,
    counters: Vec<TokenStream>,
    description: TokenStream,
}

/// `on_cpu` is the expansion without the option, so whatever the CPU refuses is refused for every device.
pub fn for_loop(
    facade: &Facade,
    device: &Expr,
    call: &Call,
    on_cpu: Result<TokenStream>,
) -> Result<TokenStream> {
    refuse_cpu_options(&call.options)?;
    Ok(Launch::of_loop(facade, &call.for_loop, &call.options)?.expand(device, on_cpu.map_err(for_a_device)?))
}

pub fn broadcast(
    facade: &Facade,
    (device, options): (&Expr, &Options),
    statement: &Expr,
    on_cpu: TokenStream,
) -> Result<TokenStream> {
    Ok(Launch::of_broadcast(facade, statement)?.directed(options).expand(device, on_cpu))
}

/// The `let`s that each iteration starts with, where the counters are not in scope: descriptions and twins.
fn prelude(describer: &mut Describer, options: &Options) -> Result<(Vec<TokenStream>, Vec<Stmt>)> {
    let mut statements = options.closures.clone();
    let runtime = describer.runtime.clone();
    let (names, values): (Vec<_>, Vec<_>) =
        options.locals.iter().map(|local| (&local.name, &local.value)).unzip();
    if !names.is_empty() {
        statements.push(parse_quote!(let (#(mut #names,)*) = (#(#values,)*);));
    }
    let describe = |statement: &mut Stmt| match statement {
        Stmt::Local(local) => describer.declaration(local),
        // `#[batch]` leaves its refusal of a closure here.
        Stmt::Macro(refusal) => refuse(&refusal.mac, refusal.mac.parse_body::<syn::LitStr>()?.value()),
        other => refuse(other, "expected a closure"),
    };
    let descriptions = statements.iter_mut().map(describe).collect::<Result<_>>()?;
    for name in names {
        let copied = Ident::new("copied", name.span());
        statements
            .push(Stmt::Expr(Expr::Verbatim(quote!(#runtime::#copied(#name))), Some(Default::default())));
    }
    Ok((descriptions, statements))
}

impl Launch {
    /// Puts the options that the lowering needs before the description.
    fn directed(mut self, options: &Options) -> Self {
        let (describer, mut directives) =
            (&self.describer, Vec::from_iter(options.is_fast_math().then(|| quote!(FastMath))));
        for declared in &options.declared {
            let is_named = |k: &usize| {
                Path::of(&declared.place).is_some_and(|named| {
                    describer.captures[*k].path.as_ref().is_some_and(|path| path.may_be_within(&named))
                })
            };
            directives.extend((0..describer.captures.len()).filter(is_named).filter_map(|k| {
                match declared.usage {
                    Usage::Accumulate => Some(quote!(Accumulate(#k))),
                    Usage::Scatter => Some(quote!(Scatter(#k))),
                    _ => None,
                }
            }));
        }
        if !directives.is_empty() {
            let runtime = &describer.runtime;
            let steps = directives
                .iter()
                .map(|directive| describer.node("Directive", quote!(#runtime::Directive::#directive)));
            self.description =
                describer.node("Block", describer.list(&Vec::from_iter(steps.chain([self.description]))));
        }
        self
    }

    fn of_loop(facade: &Facade, repeat: &ExprForLoop, options: &Options) -> Result<Self> {
        // A `local` may carry a value along an inner loop.
        let nest = if options.locals.is_empty() { grid_of(repeat) } else { PerfectNest::new(repeat) };
        let mut describer = Describer::new(runtime_of(facade), Subject::Loop);
        let (mut steps, prelude) = prelude(&mut describer, options)?;
        let first_counter = describer.locals;
        let (axes, label, mut body) = (nest.axes(), &nest.innermost().label, nest.body().clone());
        let runtime = describer.runtime.clone();
        let (mut counters, mut bindings, mut headers) = (Vec::new(), Vec::new(), Vec::new());
        let names: Vec<Ident> = (0..axes.len()).map(|axis| invented(format!("axis{axis}"))).collect();
        for (axis, (pattern, header)) in axes.iter().enumerate() {
            if !matches!(pattern, Pat::Ident(_) | Pat::Wild(_)) {
                return refuse(
                    pattern,
                    "a device loop counts through a range; write `for i in a..b` and index",
                );
            }
            let (slot, described, constant) =
                (describer.slot(header.span()), describer.pattern(pattern)?, is_constant(header));
            let scalar = describer.ask("scalar_in", &slot, quote!());
            counters.push(quote!((#described, #scalar)));
            bindings.push(quote!(let #pattern = *#slot.place();));
            let evaluated = quote!(#runtime::Axis::of(#slot, #header, #constant));
            // A plain loop never evaluates the range inside an empty one.
            headers.push(match names[..axis].last() {
                Some(outer) => quote!(if #outer.is_empty() { #runtime::Axis::EMPTY } else { #evaluated }),
                None => evaluated,
            });
        }
        describer.targets.push(JumpTarget::iteration(label.as_ref()));
        describer.counters.extend(first_counter..describer.locals);
        steps.push(describer.block(&mut body)?);
        let description = describer.node("Block", describer.list(&steps));
        let grid = invented("grid");
        let grid = quote!(#(let #names = #headers;)* let #grid = #runtime::Grid::Nest(&[#(#names),*]););
        Ok(Self {
            describer,
            grid,
            twin: quote!(#(#prelude)* #(#bindings)* #label loop #body),
            counters,
            description,
        }
        .directed(options))
    }

    fn of_broadcast(facade: &Facade, expr: &Expr) -> Result<Self> {
        let (mut twin, escapes) = escapes::take(bare(expr).clone());
        if !matches!(&twin, Expr::Assign(_))
            && !matches!(&twin, Expr::Binary(binary) if operator(&binary.op).1)
        {
            return refuse(expr, "a broadcast on a device needs a destination; make one with `device.zeros`");
        }
        let mut describer = Describer::new(runtime_of(facade), Subject::Broadcast);
        let runtime = describer.runtime.clone();
        describer.escapes = escapes;
        let description = describer.expr(&mut twin)?;
        let operands = describer.operands.iter().map(|operand| {
            let (capture, assigned) = (operand.capture, operand.assigned);
            match &operand.range {
                Some(range) => quote!(#runtime::Operand::part(#capture, #assigned, #range)),
                None => quote!(#runtime::Operand::whole(#capture, #assigned)),
            }
        });
        let grid = invented("grid");
        let grid = quote!(let #grid = #runtime::Grid::Broadcast(&[#(#operands),*]););
        Ok(Self { describer, grid, twin: quote!(#twin;), counters: Vec::new(), description })
    }

    fn site(&self) -> TokenStream {
        let (runtime, captures) = (&self.describer.runtime, &self.describer.captures);
        let names = captures.iter().map(|capture| &capture.name);
        let constants = (0..captures.len()).filter(|&k| {
            let is_variable = captures[k].path.as_ref().is_some_and(|path| path.fields.is_empty());
            is_variable && is_named_like_a_constant(&captures[k].name)
        });
        quote!(&#runtime::Site {
            location: ::core::concat!(::core::file!(), ":", ::core::line!()),
            names: &[#(#names),*],
            constants: &[#(#constants),*],
        })
    }

    fn expand(self, device_expr: &Expr, cpu: TokenStream) -> TokenStream {
        let Self { describer, grid: evaluate_grid, counters, description, .. } = &self;
        let (runtime, captures) = (&describer.runtime, &describer.captures);
        let [device, site, grid, totals, error] = ["device", "site", "grid", "totals", "error"].map(invented);
        let arguments: Vec<Ident> =
            (0..captures.len()).map(|k| format_ident!("argument{k}", span = Span::mixed_site())).collect();
        // Braces are evaluated in one branch only, since the ordinary expansion has them too.
        let (places, braces): (Vec<usize>, Vec<usize>) =
            (0..captures.len()).partition(|&k| captures[k].path.is_some());
        let declare = |&k: &usize| captures[k].declare(&arguments[k], runtime);
        let (declare_places, declare_braces) = (places.iter().map(declare), braces.iter().map(declare));
        let place_arguments = places.iter().map(|&k| &arguments[k]);
        let receive =
            captures.iter().enumerate().filter(|(_, capture)| capture.assigned).map(|(k, capture)| {
                let place = &capture.expr;
                match capture.is_companion {
                    true => quote_spanned!(place.span()=> #place.receive_device_companion(&#totals, #k);),
                    false => quote_spanned!(place.span()=> #place.receive_device_total(&#totals, #k);),
                }
            });
        let written = captures
            .iter()
            .filter(|capture| capture.is_written)
            .map(|Capture { slot, .. }| quote_spanned!(slot.span()=> #runtime::Probe(#slot).written()));
        let twin = &self.twin;
        let (imports, slots, twin) =
            (describer.imports(), describer.declare_slots(), describer.twin(quote!(#(#written;)* #twin)));
        let site_value = self.site();
        quote!({
            #imports
            let (#device, #site): (&#runtime::Device, &#runtime::Site) = (#device_expr, #site_value);
            #slots
            #(#declare_places)*
            if #device.is_cpu() {
                match #runtime::check_on_cpu(#site, &[#((#places, #place_arguments)),*]) {
                    ::core::result::Result::Ok(()) => #runtime::on_cpu(#site, || { #cpu }),
                    ::core::result::Result::Err(#error) => ::core::result::Result::Err(#error),
                }
            } else {
                #(#declare_braces)*
                #evaluate_grid
                #twin
                let #totals = #runtime::launch(#device, #site, &[#(#arguments),*], #grid, move || #runtime::Body {
                    counters: #runtime::vec![#(#counters),*],
                    expr: #description,
                });
                #totals.map(|#totals| { let _ = &#totals; #(#receive)* })
            }
        })
    }
}
