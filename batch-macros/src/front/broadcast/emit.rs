//! Writing out a broadcast.
//!
//! ```text
//! y = a * x + y
//!
//! broadcast((destination(&mut y), classify(&a), classify(&x)), (), |(y_, a_, x_), partial| {
//!     let (y_, a_, x_) = (y_.open(partial), a_.get(), x_.get());
//!     *y_ = *a_ * *x_ + *y_
//! }).run(&SITE, options)
//! ```

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::escapes::Escape;
use super::operands::{Operand, Operands, Passing};
use crate::emit::kernel::{Kernel, declare_site, dereferenced, label, placed};
use crate::emit::{fast, imports, reductions, schedule, weight};
use crate::nest::places::Occurrence;
use crate::nest::update::{Operation, Spelling, Update};
use crate::parse::{Facade, Options};
use crate::scan::{Body, Mode, Step, Use};
use crate::syntax::{bare, code, idents, on_behalf_of, parenthesised};

pub fn emit(
    facade: &Facade,
    options: &Options,
    body: &Body,
    escapes: &[Escape],
    operands: &Operands,
) -> TokenStream {
    let mut writer = Writer { body, kernel: Kernel::default(), kind: code!(__batch::NoArray) };
    escapes.iter().for_each(|escape| writer.escape(escape));
    let mut reducer = code!(());
    for destination in &operands.destinations {
        writer.destination(destination, operands.reduction.as_ref(), &mut reducer);
    }
    operands.reads.iter().for_each(|read| writer.read(read, escapes));
    writer.names_in_strings();

    let Writer { kernel, kind, .. } = writer;
    let Kernel { before_borrows, borrows, entry, finish, .. } = &kernel;
    let statement = body.resolve(body.block.stmts.last(), &|id| kernel.rewrites.get(&id).cloned());
    let (views, arguments) = kernel.arguments();
    let (count, is_nested) = (operands.destinations.len().max(1) + operands.reads.len(), body.has_loops());
    let run = match operands.destinations.is_empty() {
        true => code!(__broadcast.collect(#kind, &__BATCH_SITE, __options)),
        false => code!(let __partial = __broadcast.run(&__BATCH_SITE, __options); #finish),
    };
    let fuses = options.is_fast_math().then(|| code!(let __fuses = __fuses;));
    let statement = fast::rewritten(options, code!(#fuses #statement));
    let weight = weight(body, options, operands.reduction.is_some());
    let (imports, options, declare_site) = (
        imports(facade),
        schedule(options),
        declare_site(&label(body.source(body.block.stmts.last()).span(), "")),
    );
    code!({
        #imports
        #declare_site
        let __options = #options #weight;
        #before_borrows
        #borrows
        let __broadcast = __batch::broadcast::<#count, #is_nested, _, _, _, _>(
            #arguments,
            #reducer,
            #[inline(always)]
            // A partial result has `+=` even where the variable has not.
            #[allow(clippy::assign_op_pattern)]
            |__views, __partial, __fuses| {
                #views
                #entry
                #statement
            },
        );
        #run
    })
}

struct Writer<'a> {
    body: &'a Body,
    kernel: Kernel,
    /// What kind of new array the operands so far would make.
    kind: TokenStream,
}

impl Writer<'_> {
    fn escape(&mut self, Escape { name, value }: &Escape) {
        // A variable in braces is lent, not moved.
        let is_place = matches!(bare(value), Expr::Path(_) | Expr::Field(_));
        let (result, value) = (self.kernel.name("whole"), bare(value));
        self.kernel.before_borrows.extend(match is_place {
            true => code!(let #name = &#value;),
            false => code!(let #result = #value; let #name = &#result;),
        });
    }

    /// The first steps of an operand's place, with its indices evaluated before anything is borrowed.
    fn place(&mut self, operand: &Operand, steps: usize) -> (TokenStream, Span) {
        let place = self.body.place(operand.occurrences[0].id);
        let mut tokens = place.root.to_token_stream();
        for step in &place.steps[..steps] {
            tokens = match step {
                Step::Index(index, span) => {
                    let (name, index) = (self.kernel.name("index"), self.body.source(bare(index)));
                    self.kernel.before_borrows.extend(code!(let #name = #index;));
                    quote_spanned!(*span=> #tokens[#name])
                }
                other => Use::extend(tokens, std::slice::from_ref(other)),
            };
        }
        (tokens, place.root.span())
    }

    fn rewrite(&mut self, operand: &Operand, element: impl Fn(Span) -> TokenStream) {
        for each in &operand.occurrences {
            let place = self.body.place(each.id);
            self.kernel
                .rewrites
                .insert(each.id, Use::extend(element(place.root.span()), &place.steps[each.taken..]));
        }
    }

    fn destination(&mut self, operand: &Operand, reduction: Option<&Update>, reducer: &mut TokenStream) {
        let ((place, span), name) = (self.place(operand, operand.occurrences[0].taken), &operand.name);
        let (element, ours) = (self.kernel.name(name), on_behalf_of(span));
        self.kernel.borrows.extend(quote_spanned! {ours=>
            let #element = #place.__batch_mut();
            let #element = (&&&&&__batch::Kind::of(#element)).__batch_destination(#element);
        });
        let argument = match reduction {
            None => quote_spanned!(ours=> #element.array(#name)),
            Some(update) => {
                self.kernel
                    .borrows
                    .extend(quote_spanned!(ours=> let (#element, __variable) = #element.split(#name);));
                *reducer = self.reducer(update, span);
                element.to_token_stream()
            }
        };
        let view = self.kernel.argument(argument);
        if let Some(update) =
            reduction.filter(|update| matches!(update.operation, Operation::Min | Operation::Max))
        {
            let best = parenthesised(quote_spanned!(ours=> *#view.open_best(__partial)), span);
            let picks = reductions::picks(update, &code!(__partial), &best, span);
            self.kernel.rewrites.insert(update.assignment, picks);
            return;
        }
        self.kernel.entry.extend(code!(let #element = #view.open(__partial);));
        self.rewrite(operand, |span| dereferenced(&element, span));
        if let Some(own_use) = reduction.and_then(|update| update.own_use) {
            let element = placed(&element, span);
            self.kernel
                .rewrites
                .insert(own_use, quote_spanned!(ours=> __batch::ReadBack(#element).__batch_read_back()));
        }
    }

    fn reducer(&mut self, update: &Update, span: Span) -> TokenStream {
        if !matches!(update.operation, Operation::Min | Operation::Max) {
            self.kernel.finish.extend(code!(__variable.finish(__partial);));
            return reductions::fold(
                code!(__variable.accumulator()),
                update.operation,
                update.terms.iter(),
                span,
            );
        }
        let marker = format_ident!("{}", if update.operation == Operation::Min { "Min" } else { "Max" });
        let method = Ident::new(&marker.to_string().to_lowercase(), on_behalf_of(span));
        let (earlier, later) = (code!(__earlier), code!(__later));
        let is_first = update.terms.iter().all(|term| term.spelling == Spelling::TargetFirst);
        let (a, b) = if is_first { (&earlier, &later) } else { (&later, &earlier) };
        let (make, pick) = match update.terms[0].function.as_ref().map(|function| self.body.source(function))
        {
            Some(function) if !update.terms[0].is_standard() => (code!(in_order), code!(#function(#a, #b))),
            Some(function) => (code!(extreme), code!(#function(#a, #b))),
            None => (code!(by_method::<__batch::#marker, _>), code!(#a.#method(#b))),
        };
        self.kernel.borrows.extend(quote_spanned! {on_behalf_of(span)=>
            let __reducer = (&&__variable.accumulator()).__batch_kind().#make(__variable.incoming(), |#earlier, #later| #pick);
            let __finisher = __batch::Clone::clone(&__reducer);
        });
        self.kernel.finish.extend(code!(__variable.replace(__finisher, __partial);));
        code!(__reducer)
    }

    /// Where an operand is also named in tokens that cannot be rewritten, and so would stand for the whole array.
    fn hidden_mention(&self, operand: &Operand) -> Option<&Ident> {
        let Occurrence { id, taken } = operand.occurrences[0];
        let ours = self.body.place(id).path(..taken);
        let is_ours = |place: &&Use| place.mode == Mode::Hidden && place.path(..).overlaps(&ours);
        self.body.uses().map(|(_, place)| place).find(is_ours).map(|place| &place.root)
    }

    /// Checks the variables that only the format string of an unknown macro names.
    fn names_in_strings(&mut self) {
        let mut seen: HashSet<Ident> = idents(self.body.source(&self.body.block)).into_iter().collect();
        for (_, Use { root, mode, .. }) in self.body.uses() {
            if *mode == Mode::Hidden && self.is_only_hidden(root) && seen.insert(root.clone()) {
                let (name, span) = (root.to_string(), on_behalf_of(root.span()));
                let share = placed(&self.kernel.sharer(&name, None, root.span()), root.span());
                self.kernel.borrows.extend(quote_spanned! {span=>
                    __batch::passed_whole(&(&&&&&__batch::Place(&#root)).__batch_classify().finish(#name, #share).1);
                });
            }
        }
    }

    fn is_only_hidden(&self, name: &Ident) -> bool {
        self.body.uses().all(|(_, place)| place.root != *name || place.mode == Mode::Hidden)
    }

    fn read(&mut self, operand: &Operand, escapes: &[Escape]) {
        let (name, first) = (&operand.name, self.body.place(operand.occurrences[0].id));
        let (span, ours) = (first.root.span(), on_behalf_of(first.root.span()));
        let (share, element) = (placed(&self.kernel.sharer(name, None, span), span), self.kernel.name(name));
        let argument = match operand.passing {
            Passing::Whole(number) => {
                let whole = &escapes[number].name;
                quote_spanned!(ours=> #share(#whole))
            }
            Passing::Path { borrowed } => {
                let (place, _) = self.place(operand, borrowed);
                let classify = |place| quote_spanned!(ours=> (&&&&&#place).__batch_classify());
                let root = classify(quote_spanned!(ours=> __batch::Place(&#place)));
                let class =
                    first.steps[borrowed..operand.occurrences[0].taken].iter().fold(root, |class, step| {
                        let field = Use::extend(code!(__value), std::slice::from_ref(step));
                        classify(quote_spanned!(ours=> #class.field(|__value| &#field)))
                    });
                let class = match operand.is_indexed {
                    true => quote_spanned!(ours=> (&&&&#class).__batch_before_index()),
                    false => class,
                };
                let kind = self.kernel.name("kind");
                self.kernel
                    .borrows
                    .extend(quote_spanned!(ours=> let (#element, #kind) = #class.finish(#name, #share);));
                if let Some(name) = self.hidden_mention(operand) {
                    self.kernel
                        .borrows
                        .extend(quote_spanned!(on_behalf_of(name.span())=> __batch::passed_whole(&#kind);));
                }
                self.kind.extend(code!(.__batch_join(#kind)));
                element.to_token_stream()
            }
        };
        let view = self.kernel.argument(argument);
        if first.name.text.starts_with(char::is_uppercase) && operand.occurrences[0].taken == 0 {
            let constant = &first.root;
            self.rewrite(operand, |span| {
                parenthesised(quote_spanned!(on_behalf_of(span)=> *#view.or_constant(&#constant)), span)
            });
        } else {
            self.kernel.entry.extend(code!(let #element = #view.get();));
            self.rewrite(operand, |span| dereferenced(&element, span));
        }
    }
}
