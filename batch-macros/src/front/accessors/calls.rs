//! What each method stands for.
//!
//! ```text
//! img.get_pixel(x, y)      &img[(x, y)]
//! y.get_mut(i)             if holds(&i) { Some(&mut y[i]) } else { None }
//! y.swap(i, j)             y[i].swap(y[j].to_swap())
//! a.row_mut(i)             viewed(a[[i, ..]].part_mut(request((i,))))
//! ```
//!
//! The brackets of a part only guess what an iteration owns. The runtime makes the part from the real arguments.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Expr, ExprMethodCall};

use crate::parse::perfect::MOST_AXES;
use crate::plan::adapted::{AS_WRITTEN, Adapted, PART, PART_MUT, SWAP, TO_SWAP};
use crate::scan::{Body, Definition, MacroArguments, Mark, Step, Use, evaluated_arguments};
use crate::syntax::{bare, code, idents, integer_literal, invented, on_behalf_of};

/// Who reads a rewritten call. People get the user's own arguments between the brackets.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelt {
    ForRustc,
    ForPeople,
}

pub enum Accessor {
    Pixel,
    PutPixel,
    Get,
    Swap,
    /// The guess at each axis, and whether there may be further ones.
    Part(Vec<Guess>, bool),
}

#[derive(Clone)]
pub enum Guess {
    Any,
    /// The argument with this number.
    Argument(usize),
    /// From the first argument, as many as the second says.
    Counted,
    Written(TokenStream),
}

/// Whether the method of this name takes `&mut self`.
pub fn changes(method: &Ident) -> bool {
    method == "swap" || method == "put_pixel" || method.to_string().ends_with("_mut")
}

/// The number of indices between a pair of brackets.
pub fn rank_of_key(key: &Expr) -> usize {
    match key {
        Expr::Array(list) => list.elems.len(),
        Expr::Tuple(list) => list.elems.len(),
        _ => 1,
    }
}

impl Accessor {
    pub fn of(call: &ExprMethodCall, body: &Body) -> Option<Self> {
        let (name, arguments) = (call.method.to_string(), Vec::from_iter(call.args.iter().map(bare)));
        let stem = name.strip_suffix("_mut").unwrap_or(&name);
        let matrix = |down, across| Self::Part(vec![down, across], false);
        Some(match (stem, &arguments[..]) {
            _ if call.turbofish.is_some()
                || arguments.iter().any(|each| matches!(each, Expr::Closure(_))) =>
            {
                return None;
            }
            ("get_pixel", [_, _]) => Self::Pixel,
            ("put_pixel", [_, _, _]) if stem == name => Self::PutPixel,
            // A map's key is passed by reference, and no index is.
            ("get", [key]) if !matches!(body.through_lets(key), Expr::Reference(_)) => Self::Get,
            ("swap", [_, _]) if stem == name => Self::Swap,
            ("row", [_]) => matrix(Guess::Argument(0), Guess::Any),
            ("column", [_]) => matrix(Guess::Any, Guess::Argument(0)),
            ("rows", [_, _]) => matrix(Guess::Counted, Guess::Any),
            ("columns", [_, _]) => matrix(Guess::Any, Guess::Counted),
            ("view", [corner, shape]) => matrix(of_view(corner, shape, 0), of_view(corner, shape, 1)),
            ("index_axis", [axis, _]) => Self::Part(along(axis, body).unwrap_or_default(), true),
            ("slice", [info]) => {
                of_slice(info, body).map_or(Self::Part(Vec::new(), true), |axes| Self::Part(axes, false))
            }
            _ => return None,
        })
    }

    /// The number of the array's axes, if the call shows it.
    pub fn rank(&self, call: &ExprMethodCall, body: &Body) -> Option<usize> {
        match self {
            Self::Pixel | Self::PutPixel => Some(2),
            Self::Get | Self::Swap => Some(rank_of_key(body.through_lets(call.args.first()?))),
            Self::Part(axes, is_open) => (!is_open).then_some(axes.len()),
        }
    }

    /// Adds the axes that the call does not show.
    pub fn fill_axes(&mut self, rank: Option<usize>) {
        if let Self::Part(axes, true) = self {
            axes.resize(rank.unwrap_or(MOST_AXES).max(axes.len()), Guess::Any);
        }
    }

    pub fn rewrite(
        &self,
        call: &ExprMethodCall,
        body: &Body,
        adapted: &Adapted,
        spelt: Spelt,
    ) -> TokenStream {
        let (method, given) = (&call.method, Vec::from_iter(call.args.iter().map(ToTokens::to_token_stream)));
        if spelt == Spelt::ForPeople {
            let accesses = self.accesses(method, adapted, &given);
            return code!(({ #accesses }));
        }
        // Each argument is evaluated once and in order, as in a call.
        let span = on_behalf_of(method.span());
        let names = Vec::from_iter(
            (0..given.len()).map(|at| format_ident!("__given{at}", span = span).into_token_stream()),
        );
        let (accesses, handle) = (self.accesses(method, adapted, &names), &adapted.handle);
        let as_written = format_ident!("{method}{AS_WRITTEN}", span = method.span());
        let mut bound = Vec::from_iter(names.iter().zip(&given));
        let repeated =
            bound.split_off(if adapted.is_certain { given.len() } else { self.bindable(call, body) });
        let arguments = bound.iter().map(|(name, _)| name).chain(repeated.iter().map(|(_, value)| value));
        let own = quote_spanned!(span=> #handle.#as_written(#(#arguments),*));
        let ours = match repeated.is_empty() {
            true => accesses,
            false => {
                let accesses = self.with_values(&repeated, true, accesses, span);
                quote_spanned!(span=> #[allow(unreachable_code)] let __value = { #handle.if_adapted(); #accesses }; __value)
            }
        };
        let either = quote_spanned!(span=> if #handle.is_adapted() { #ours } else { #own });
        self.with_values(&bound, repeated.is_empty(), either, span)
    }

    /// How many arguments are bound ahead of both readings. The user's own method must get the others as they are
    /// written: a `let` would move a `&mut`, drop a temporary or lose a coercion.
    fn bindable(&self, call: &ExprMethodCall, body: &Body) -> usize {
        let is_counter = |id| {
            matches!(body.marks[id], Mark::Bound(binding, _)
            if matches!(body.bindings[binding].definition, Definition::Counter { .. } | Definition::Inner { .. }))
        };
        let is_value = |(at, argument): &(usize, &Expr)| match body.through_lets(argument) {
            Expr::Lit(_) | Expr::Cast(_) | Expr::Binary(_) => true,
            Expr::Call(_) => matches!(self, Self::PutPixel) && *at == 2,
            other => body.mark_in(other).is_some_and(is_counter),
        };
        // Repeating such calls at each depth would take exponential time.
        let nests = |argument: &Expr| {
            let is_accessor =
                |id| matches!(&body.marks[id], Mark::Call(inner) if Self::of(&inner.call, body).is_some());
            body.marks_within(argument).into_iter().any(is_accessor)
        };
        match call.args.iter().any(nests) {
            true => call.args.len(),
            false => call.args.iter().enumerate().take_while(is_value).count(),
        }
    }

    /// Code that sees some arguments under their names. `has_last` says that they end the call.
    fn with_values(
        &self,
        values: &[(&TokenStream, &TokenStream)],
        has_last: bool,
        mut code: TokenStream,
        span: Span,
    ) -> TokenStream {
        let mut bound = values.to_vec();
        // A pixel is no index, so it needs no `let`, which would drop its temporaries.
        if let Some((name, value)) =
            (has_last && matches!(self, Self::PutPixel)).then(|| bound.pop()).flatten()
        {
            code = quote_spanned!(span=> match (#value,) { (#name,) => { #code } });
        }
        let lets = bound.iter().map(|(name, value)| quote_spanned!(span=> let #name = #value;));
        quote_spanned!(span=> ({ #(#lets)* #code }))
    }

    fn accesses(
        &self,
        method: &Ident,
        Adapted { place, handle, .. }: &Adapted,
        given: &[TokenStream],
    ) -> TokenStream {
        // The user's span makes a panic name the line of the call.
        let at = |key: &TokenStream| quote_spanned!(method.span()=> #place[#key]);
        let (mutable, span) = (changes(method).then(|| code!(mut)), on_behalf_of(method.span()));
        let named = |name: &str| Ident::new(name, method.span());
        match (self, given) {
            (Self::Pixel, [x, y]) => {
                let pixel = at(&code!((#x, #y)));
                quote_spanned!(span=> #handle.value(&#mutable #pixel))
            }
            (Self::PutPixel, [x, y, value]) => {
                let pixel = at(&code!((#x, #y)));
                quote_spanned!(span=> #pixel = #handle.value(#value); #handle.value(()))
            }
            (Self::Get, [key]) => {
                let element = at(key);
                quote_spanned!(span=>
                    #handle.value(if #handle.holds(&#key) { __batch::Some(&#mutable #element) } else { __batch::None })
                )
            }
            (Self::Swap, [a, b]) => {
                let (a, b, swap, to_swap) = (at(a), at(b), named(SWAP), named(TO_SWAP));
                quote_spanned!(span=> #handle.value(#a.#swap(#b.#to_swap())))
            }
            (Self::Part(axes, _), _) => {
                let guesses = axes.iter().map(|guess| match (guess, given) {
                    (Guess::Argument(at), _) => given[*at].clone(),
                    (Guess::Counted, [first, count]) => code!(#first..(#first) + (#count)),
                    (Guess::Written(index), _) => index.clone(),
                    _ => code!(..),
                });
                let (part, take) =
                    (at(&code!([#(#guesses),*])), named(if changes(method) { PART_MUT } else { PART }));
                let request = named("request");
                quote_spanned!(span=>
                    #handle.viewed(#part.#take(#handle.#request::<__batch::names::calls::#method, _>((#(#given,)*))))
                )
            }
            _ => TokenStream::new(),
        }
    }
}

/// Brackets that only read a place whose methods may be its own.
pub fn read(place: &Use, Adapted { handle, place: array, .. }: &Adapted) -> TokenStream {
    let at = place.next_index(0);
    let Step::Index(index, span) = &place.steps[at] else { return TokenStream::new() };
    let key = invented("__given");
    let (ours, own) =
        (quote_spanned!(*span=> #array[#key]), quote_spanned!(*span=> (*#handle.receiver())[#key]));
    let element = quote_spanned!(on_behalf_of(*span)=> (*{
        let #key = #index;
        if #handle.is_adapted() { #handle.value(&#ours) } else { &#own }
    }));
    Use::extend(element, &place.steps[at + 1..])
}

/// One axis of `view((row, column), (rows, columns))`.
fn of_view(corner: &Expr, shape: &Expr, axis: usize) -> Guess {
    let member = |pair: &Expr| match pair {
        Expr::Tuple(pair) => pair.elems.get(axis).map(ToTokens::to_token_stream),
        other => Some(syn::Index::from(axis)).map(|axis| code!((#other).#axis)),
    };
    member(corner)
        .zip(member(shape))
        .map_or(Guess::Any, |(first, count)| Guess::Written(code!(#first..(#first) + (#count))))
}

/// The axes of `index_axis(Axis(k), i)`, up to `k`.
fn along(axis: &Expr, body: &Body) -> Option<Vec<Guess>> {
    let Expr::Call(call) = axis else { return None };
    let axis = usize::try_from(integer_literal(call.args.first()?)?).ok()?;
    let guesses = (0..=axis).map(|at| if at == axis { Guess::Argument(1) } else { Guess::Any });
    (axis < MOST_AXES && *idents(body.source(&call.func)).last()? == "Axis").then(|| guesses.collect())
}

/// The axes of `s![..]`, without their steps. A range with a negative end is guessed to be all of its axis.
fn of_slice(info: &Expr, body: &Body) -> Option<Vec<Guess>> {
    let Expr::Macro(call) = body.through_lets(info) else { return None };
    let MacroArguments::List(list) = evaluated_arguments(&call.mac)? else { return None };
    let is_negative = |end: &Expr| integer_literal(end).is_some_and(|end| end < 0);
    let (mut axes, mut is_step) = (Vec::new(), false);
    for (index, after) in list {
        let is_before_step = matches!(&after, Some(TokenTree::Punct(sign)) if sign.as_char() == ';');
        match bare(&index) {
            _ if std::mem::replace(&mut is_step, is_before_step) => {}
            other if idents(body.source(other)).last().is_some_and(|word| word == "NewAxis") => {}
            Expr::Range(range) if range.start.iter().chain(&range.end).any(|end| is_negative(end)) => {
                axes.push(Guess::Any)
            }
            other if is_negative(other) => axes.push(Guess::Any),
            other => axes.push(Guess::Written(other.to_token_stream())),
        }
    }
    (1..=MOST_AXES).contains(&axes.len()).then_some(axes)
}
