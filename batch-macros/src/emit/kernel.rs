//! The pieces of one call of the runtime, and how they are put together.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::quote_spanned;

use super::lockstep::Outer;
use super::tree;
use crate::nest::places::Occurrence;
use crate::scan::MarkId;
use crate::syntax::{code, invented, on_behalf_of, parenthesised};

/// The runtime spreads a tuple of up to this many arguments.
const WIDEST_TUPLE: usize = 16;

#[derive(Default)]
pub struct Kernel {
    /// Statements that run before the loop, while all that it writes can still be read.
    pub before_borrows: TokenStream,
    /// Statements that borrow what it reads and writes.
    pub borrows: TokenStream,
    /// Dead code that asks for the types of whole variables, if it must stand apart from the borrows.
    pub questions: Option<TokenStream>,
    /// Dead assignments that give slots their types. Repeated while the kernel lives, they also keep a macro in
    /// the body from using the original variables.
    pub ties: TokenStream,
    /// The number of the nest's variables, and their list.
    pub variables: (usize, TokenStream),
    /// A name in the kernel and a value outside it, for each argument, `local` and reduction.
    arguments: Vec<(TokenStream, TokenStream)>,
    /// Arguments that only save time. They come last, where a long list is no longer passed as parameters.
    spare_arguments: Vec<(TokenStream, TokenStream)>,
    pub locals: Vec<(TokenStream, TokenStream)>,
    pub ordered: Vec<(Ident, TokenStream)>,
    pub grouped: Vec<(Ident, TokenStream)>,
    /// The slot of each exit, and what the caller does with its `__carried`.
    pub exits: Vec<(Ident, TokenStream)>,
    /// Statements at the start and the end of each iteration.
    pub entry: TokenStream,
    pub leave: TokenStream,
    /// Statements right around the body, for variables that start without a value, which no closure can capture.
    pub witnesses: (TokenStream, TokenStream),
    /// What lanes repeat of the entry: the opening of what is read, the constants, and all up to the written arrays.
    pub readers: Vec<(Ident, TokenStream)>,
    pub constants: TokenStream,
    pub arrays_entry: TokenStream,
    /// The variable that holds the type of each callee that has been asked for it.
    pub callees: HashMap<MarkId, Ident>,
    /// For each listed read, its last index if that is proved.
    pub proved_indices: HashMap<MarkId, TokenStream>,
    /// The other indexed reads, each with the name of its array in the kernel.
    pub unproved: Vec<(Occurrence, Ident)>,
    pub lanes: Option<Outer>,
    /// What the profile says of them.
    pub remark: String,
    /// Statements just before the body, which may hold its marks.
    pub prologue: TokenStream,
    /// Statements after the loop. They see each partial under its name in the kernel.
    pub finish: TokenStream,
    pub rewrites: HashMap<MarkId, TokenStream>,
    /// The reads that may go through a [`Self::row_major`] view, with only the steps that the user wrote.
    pub bracketed: HashMap<MarkId, TokenStream>,
    /// For each update of a reduction by one term: that, and the statement that brings in `__term` in its place.
    pub terms: HashMap<MarkId, (TokenStream, TokenStream)>,
    /// Conditions, of which any makes the loop run in order.
    pub in_order: Vec<TokenStream>,
    /// Whether the body is only arithmetic, with no loop.
    pub is_light: bool,
    /// The `Site` to use in place of the loop's own.
    pub site: Option<TokenStream>,
    names: HashMap<String, usize>,
}

impl Kernel {
    /// A new name, made of the user's so that rustc's messages show it.
    pub fn name(&mut self, like: &str) -> Ident {
        let words = like.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        if syn::parse_str::<Ident>(&format!("{stem}_")).is_err() {
            stem = "value".to_owned();
        }
        let count = self.names.entry(stem.clone()).or_default();
        *count += 1;
        invented(if *count == 1 { format!("{stem}_") } else { format!("{stem}_{count}") })
    }

    /// A new name that the borrow checker will show. It leaves out those that a macro has invented, so this one
    /// has the hygiene of the user's token.
    pub fn shown_name(&mut self, variable: &str, remark: &str, span: Span) -> Ident {
        let name = self.name(&format!("{} {remark}", variable.to_lowercase())).to_string();
        Ident::new(name.trim_end_matches('_'), span)
    }

    /// Passes an argument, and returns the name of its view.
    pub fn argument(&mut self, value: TokenStream) -> Ident {
        let view = invented(format!("__argument{}", self.arguments.len()));
        self.borrows.extend(code!(let #view = #value;));
        self.arguments.push((code!(mut #view), code!(#view)));
        view
    }

    /// Passes the elements of an indexed argument as a slice too, if its type allows. Returns the name of that view.
    pub fn row_major(&mut self, indexed: &Ident) -> Ident {
        let view = invented(format!("__elements{}", self.spare_arguments.len()));
        self.borrows.extend(code!(let #view = #indexed.__batch_row_major();));
        self.readers.push((view.clone(), code!()));
        self.spare_arguments.push((code!(#view), code!(#view)));
        view
    }

    /// The statements that take the kernel's `__views` apart, and the values of the arguments.
    pub fn arguments(&self) -> (TokenStream, TokenStream) {
        let mut splits = Vec::new();
        let (whole, values) =
            tuples(&[&self.arguments[..], &self.spare_arguments].concat(), &mut |pattern| {
                let name = invented(format!("__views{}", splits.len()));
                splits.push(code!(let #pattern = #name.split();));
                code!(#name)
            });
        splits.reverse();
        (code!(let #whole = __views; #(#splits)*), values)
    }

    /// The value that tells the types of the exits, and the `match` that takes `__exit` after the loop.
    fn exits(&self) -> (TokenStream, TokenStream) {
        let (types, actions): (Vec<_>, Vec<_>) = (self.exits.iter())
            .map(|(slot, action)| {
                (code!(__batch::Exits::of(&#slot)), code!(match __exit { __carried => { #action } }))
            })
            .unzip();
        let either = |here, later| code!(match __exit { __batch::Exit::Here(__exit) => #here, __batch::Exit::Later(__exit) => #later });
        (
            tree::join(&types, &code!(__batch::Exits::NONE), &|here, later| code!(#here.or(#later))),
            tree::join(&actions, &code!(match __exit {}), &either),
        )
    }

    /// The statements that run the loop over `__space` with `__options`. `bind` takes `__item` apart.
    pub fn run(&self, bind: TokenStream, block: TokenStream, is_nested: bool, span: Span) -> TokenStream {
        let Self {
            before_borrows, borrows, ties, entry, leave, finish, variables: (count, variables), ..
        } = self;
        let ((views, arguments), (declared, used)) = (self.arguments(), &self.witnesses);
        let (locals, local_values) = tuples(&self.locals, &mut |pattern| pattern);
        let (ordered, ordered_reducers) = lists(&self.ordered);
        let (grouped, grouped_reducers) = lists(&self.grouped);
        let (exit_types, exits) = self.exits();
        let site = self.site.clone().unwrap_or_else(|| code!(&__BATCH_SITE));
        let declare_site = declare_site(&label(span, &self.remark));
        let (in_order, is_light) = (&self.in_order, self.is_light);
        let run = quote_spanned!(on_behalf_of(span)=> __loop.run::<#is_light>(#site, __options #(.in_order(#in_order))*));
        let iteration = |block: &TokenStream| {
            let statements = code! {
                #views
                let (#locals, #ordered, #grouped) = (__locals, __ordered, __grouped);
                #entry
                #declared
                #bind
                let __flow = '__iteration: {
                    if true #block
                    __batch::Flow::Next
                };
                #used
                #leave
                __flow
            };
            let mut iteration = Group::new(Delimiter::Brace, statements);
            // The borrow checker names a closure's captures only if the closure seems to be the user's.
            iteration.set_span(span);
            iteration
        };
        let parameters = code!(__item, __views, __point, __locals, __ordered, __grouped);
        let local_values = local_values.into_iter().map(|mut tuple| {
            tuple.set_span(on_behalf_of(span));
            tuple
        });
        let make_locals = quote_spanned!(on_behalf_of(span)=> || #(#local_values)*);
        let with_lanes = self.lanes.as_ref().map(|outer| match outer {
            Outer::Groups(width, lanes, rest) => {
                let (lane, rest) = (code!((__results, __lane)), iteration(rest));
                let rest = quote_spanned!(span=> |#parameters, #lane| #rest);
                code!(.with_lanes::<#width, _, _, _>(#[inline(always)] #lanes, #[inline(always)] #rest))
            }
            Outer::Strips(strips) => code!(.with_strips(#[inline(always)] #strips)),
        });
        let iteration = iteration(&block);
        let kernel = quote_spanned!(span=> |#parameters| #iteration);
        code! {
            #declare_site
            #before_borrows
            let __nest = __batch::nest(#variables);
            #borrows
            #ties
            let mut __ordered = #ordered_reducers;
            let __loop = __batch::assemble::<#is_nested, #count, _, _, _, _, _, _, _, _, _>(
                __space,
                __nest,
                #arguments,
                #make_locals,
                &mut __ordered,
                #grouped_reducers,
                &#exit_types,
                #[inline(always)]
                #kernel,
            ) #with_lanes;
            #ties
            let (#ordered, #grouped, __flow) = #run;
            #finish
            if let __batch::Flow::Exit(__exit) = __flow { #exits }
        }
    }
}

/// Declares `__BATCH_SITE`. The last statement of its frame keeps that on the stack, and apart from other loops'.
pub fn declare_site(label: &TokenStream) -> TokenStream {
    code! {
        static __BATCH_SITE: __batch::Site = __batch::Site::of_loop(#label, __batch::Some(|__run| {
            __run();
            __batch::black_box(&__BATCH_SITE);
        }));
    }
}

/// What the profile shows of a loop. The span is the user's own, or its line would be that of an attribute.
pub fn label(span: Span, lanes: &str) -> TokenStream {
    let runtime = code!(__batch);
    quote_spanned!(span=> #runtime::Label::here(#lanes))
}

/// A tuple of the patterns and a tuple of the values. What does not fit is nested in the last member.
/// `stand_in` gives what is written for each tuple pattern, from the innermost outwards.
fn tuples(
    members: &[(TokenStream, TokenStream)],
    stand_in: &mut dyn FnMut(TokenStream) -> TokenStream,
) -> (TokenStream, TokenStream) {
    if members.len() > WIDEST_TUPLE {
        let direct = WIDEST_TUPLE - members.len().div_ceil(WIDEST_TUPLE).min(WIDEST_TUPLE);
        let size = (members.len() - direct).div_ceil(WIDEST_TUPLE - direct);
        let nested = members[direct..].chunks(size).map(|inner| tuples(inner, stand_in));
        let outer: Vec<_> = members[..direct].iter().cloned().chain(nested).collect();
        return tuples(&outer, stand_in);
    }
    let (patterns, values) = (members.iter().map(|member| &member.0), members.iter().map(|member| &member.1));
    (stand_in(code!((#(#patterns,)*))), code!((#(#values,)*)))
}

/// Nested pairs, of the patterns and of the values.
pub fn lists(members: &[(Ident, TokenStream)]) -> (TokenStream, TokenStream) {
    let (patterns, values): (Vec<_>, Vec<_>) =
        members.iter().map(|(pattern, value)| (code!(#pattern), value.clone())).unzip();
    let pairs = |members| tree::join(members, &code!(()), &|first, second| code!((#first, #second)));
    (pairs(&patterns), pairs(&values))
}

/// The field accesses that lead to a member of such a list.
pub fn member_of_list(at: usize) -> TokenStream {
    let fields = tree::way_to(at).map(|is_second| syn::Index::from(usize::from(is_second)));
    code!(#(.#fields)*)
}

/// An invented name, placed at the user's token.
pub fn placed(name: &Ident, span: Span) -> Ident {
    Ident::new(&name.to_string(), on_behalf_of(span))
}

/// `(*name)`, placed at the user's token.
pub fn dereferenced(name: &Ident, span: Span) -> TokenStream {
    let name = placed(name, span);
    parenthesised(quote_spanned!(on_behalf_of(span)=> *#name), span)
}

/// A name of [`Kernel::shown_name`], placed at the user's token.
pub fn shown_at(name: &Ident, span: Span) -> Ident {
    Ident::new(&name.to_string(), name.span().located_at(span))
}
