//! What the user's variables become in the lanes, and how types are asked about them.

use std::ops::Range;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

use crate::emit::fast::type_of;
use crate::emit::kernel::{Kernel, placed};
use crate::plan::Plan;
use crate::plan::lockstep::{Across, Lanes, Property, Question, Storage, Subject, VariableId};
use crate::scan::{Body, Definition, Mark, MarkId};
use crate::syntax::{bare, code, idents, invented, on_behalf_of};

pub(super) struct Writer<'w> {
    pub plan: &'w Plan<'w>,
    pub body: &'w Body,
    pub kernel: &'w Kernel,
    pub lanes: &'w Lanes,
    /// The masks in force, from the outside in.
    pub masks: Vec<Ident>,
    /// Where among them that of the innermost loop is.
    pub loop_mask: usize,
    pub mask_count: usize,
    /// Inside a ragged loop, which member of a turn is its point.
    pub turn_point: Option<usize>,
    /// The variables that are plain ones, while a lane finishes a ragged loop alone.
    pub plain: Range<VariableId>,
}

/// Where tokens are to stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Lanes,
    /// Where an element is loaded or stored, before and after the lanes' own variables.
    Element,
    /// The same, in the rest of an iteration.
    Rest,
}

/// The value of a place that cannot be moved from.
pub(super) fn read(place: TokenStream) -> TokenStream {
    read_at(place, Span::mixed_site())
}

/// The same, but a `&mut` keeps its type.
pub(super) fn copy(place: TokenStream) -> TokenStream {
    code!(__batch::LaneValue(&#place).__batch_copy())
}

fn read_at(place: TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> __batch::LaneValue(&#place).__batch_read())
}

impl<'w> Writer<'w> {
    pub fn new(plan: &'w Plan<'w>, kernel: &'w Kernel, lanes: &'w Lanes) -> Self {
        let (body, masks) = (plan.nest.body, Vec::new());
        Self { plan, body, kernel, lanes, masks, loop_mask: 0, mask_count: 0, turn_point: None, plain: 0..0 }
    }

    pub fn name(&self, variable: VariableId) -> Ident {
        invented(format!("__lanes{variable}"))
    }

    pub fn resolve(&self, tokens: impl ToTokens, reading: Reading) -> TokenStream {
        self.resolve_as_place(tokens, reading, None)
    }

    fn resolve_as_place(&self, tokens: impl ToTokens, reading: Reading, root: Option<MarkId>) -> TokenStream {
        let rewrite = |id| {
            self.mention(id, reading, root == Some(id)).or_else(|| self.kernel.rewrites.get(&id).cloned())
        };
        self.body.resolve(tokens, &rewrite)
    }

    fn mention(&self, id: MarkId, reading: Reading, is_place: bool) -> Option<TokenStream> {
        let mention = self.lanes.mentions.get(&id)?;
        let is_plain =
            self.plain.contains(&mention.variable) && matches!(self.body.marks[id], Mark::Bound(..));
        let storage = match &self.lanes.variables[mention.variable].storage {
            Storage::Turn(_) if is_plain => &Storage::Named,
            Storage::Varying if is_plain => &Storage::Uniform,
            storage => storage,
        };
        let span = match (&self.body.marks[id], reading) {
            (Mark::Use(place), Reading::Lanes) => place.root.span(),
            (Mark::Bound(binding, name), _) => match &self.body.bindings[*binding].definition {
                // The index of an element is integer arithmetic, so a `let` can be written out in it.
                Definition::Let { init, .. } if reading != Reading::Lanes => return Some(code!((#init))),
                _ if reading == Reading::Rest => return None,
                _ => name.span(),
            },
            _ => return None,
        };
        let (span, columns) = (on_behalf_of(span), self.lanes.columns);
        let name = placed(&self.name(mention.variable), span);
        let place = match storage {
            Storage::Named => self.body.as_written(id),
            Storage::Uniform => name.into_token_stream(),
            Storage::Varying => quote_spanned!(span=> #name[__lane]),
            Storage::Column => {
                let column = self.column();
                return Some(quote_spanned!(span=> (*&__group.item(#column))));
            }
            Storage::Item(path, is_behind_reference) => {
                let path = path.iter().map(|&at| Literal::usize_unsuffixed(at));
                let star = is_behind_reference.then(|| quote_spanned!(span=> *));
                match self.lanes.across {
                    Across::Strip => quote_spanned!(span=> (#star (*__item) #(.#path)*)),
                    _ => quote_spanned!(span=> (#star __items[__lane / #columns] #(.#path)*)),
                }
            }
            Storage::Turn(at) => {
                let at = Literal::usize_unsuffixed(*at);
                quote_spanned!(span=> __turn[__lane].#at)
            }
        };
        Some(if mention.is_read && !is_place { read_at(place, span) } else { place })
    }

    /// The column of `__lane`. clippy denies `% 1`, even in an expansion.
    pub fn column(&self) -> TokenStream {
        let columns = self.lanes.columns;
        if columns == 1 { code!(0) } else { code!(__lane % #columns) }
    }

    /// An array of an expression's value in each lane.
    pub fn each(&self, value: TokenStream) -> TokenStream {
        let width = self.lanes.rows * self.lanes.columns;
        code!(__batch::Width::<#width>.__batch_each(#[inline(always)] |__lane| { #value }))
    }

    /// Marked tokens, for the lane `__lane`.
    pub fn in_lane(&self, tokens: impl ToTokens) -> TokenStream {
        let (tokens, columns) = (self.resolve(tokens, Reading::Lanes), self.lanes.columns);
        if !idents(&tokens).iter().any(|word| word == "__point") {
            return tokens;
        }
        let row = code!(__rows.at(__point, __lane / #columns));
        let point = match (self.turn_point.map(Literal::usize_unsuffixed), self.lanes.across) {
            (Some(at), _) => code!(__turn[__lane].#at),
            (_, Across::Strip) => return tokens,
            (_, Across::Rows) => row,
            (_, Across::Columns(_)) => code!(__group.at(__point, __lane)),
            (_, Across::Tile(_)) => code!(__group.at(#row, __lane % #columns)),
        };
        code!(let __point = #point; #tokens)
    }

    pub fn subject(&self, subject: &Subject, reading: Reading) -> TokenStream {
        match subject {
            Subject::Place(tokens, root) => self.resolve_as_place(tokens, reading, *root),
            Subject::Temporary(tokens) => self.resolve(code!(*&(#tokens)), reading),
            Subject::Part(id, dropped) => {
                let whole = self.kernel.bracketed.get(id).or(self.kernel.rewrites.get(id));
                let whole = whole.cloned().unwrap_or_else(|| self.body.as_written(*id));
                let parsed = syn::parse2::<Expr>(whole.clone()).ok().filter(|_| *dropped > 0);
                let part = (0..*dropped).try_fold(parsed.as_ref(), |place, _| match bare(place?) {
                    Expr::Field(field) => Some(Some(&*field.base)),
                    Expr::Index(index) => Some(Some(&*index.expr)),
                    Expr::Unary(unary) => Some(Some(&*unary.expr)),
                    _ => None,
                });
                self.resolve(part.flatten().map_or(whole, ToTokens::to_token_stream), reading)
            }
        }
    }

    /// Whether all the questions are answered with yes.
    pub fn answer(&self, questions: &[Question], reading: Reading) -> TokenStream {
        let answers = questions.iter().map(|question| self.answer_one(question, reading));
        code!((true #(&& #answers)*))
    }

    fn answer_one(&self, question: &Question, reading: Reading) -> TokenStream {
        match question {
            Question::Any(questions) => {
                let answers = questions.iter().map(|question| self.answer_one(question, reading));
                code!((false #(|| #answers)*))
            }
            Question::Proved(id) => {
                let index = &self.kernel.proved_indices[id];
                let index = self.in_lane(code!(#index.is_some()));
                code!(({ #index }))
            }
            Question::Is(property, subject) => {
                let peeled = code!(__batch_peel().__batch_peel());
                let call = match property {
                    Property::Number => code!(__batch_is_number()),
                    Property::Float => code!(__batch_is_float()),
                    Property::Copy => code!(__batch_is_copy()),
                    Property::Readable => code!(__batch_can_be_read()),
                    Property::FixedLength => code!(__batch_has_fixed_length()),
                    Property::Holds(index) => code!(__batch_holds(#index)),
                    Property::PlainPointer => code!(__batch_is_plain_pointer()),
                    Property::PlainlyIndexed => code!(#peeled.__batch_is_indexed_plainly()),
                    Property::Sequence => code!(#peeled.__batch_is_sequence()),
                    Property::OwnFields => code!(#peeled.__batch_has_own_fields()),
                };
                let of_type = type_of(&self.subject(subject, reading));
                code!(#of_type.#call)
            }
        }
    }
}
