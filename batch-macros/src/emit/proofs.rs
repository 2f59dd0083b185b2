//! The variables and the accesses that the runtime proves, written as types.
//!
//! ```text
//! for j in 0..w { .. x[i * w + j] .. }
//!
//! nest((Counter::<0, 0>, (Probe(&w).number(), (Inner::<Lit<0>, Var<1>, false>, ()))))
//! x.accesses::<(Entry<(Add<Mul<Var<0>, Var<1>>, Var<2>>, ()), true>, ())>()
//! for (j, point) in Over(0..w).moves::<2>(point) { .. x[Given(i * w + j).or(x_view.index::<First<Here>, 0>(point))] .. }
//! ```

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

use super::{Emitter, tree};
use crate::nest::early::{Fixed, Question};
use crate::nest::exact::{Formula, Variable};
use crate::nest::levels::{Brackets, Level};
use crate::plan::proofs::{Entry, List};
use crate::scan::MarkId;
use crate::syntax::methods::Operator;
use crate::syntax::{code, invented, on_behalf_of};

/// `(a, (b, ()))`, as a type or as a value.
fn chain(members: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    members.rfold(code!(()), |rest, member| code!((#member, #rest)))
}

fn formula(index: &Formula) -> TokenStream {
    match index {
        Formula::Literal(value) => {
            let value = Literal::i64_unsuffixed(*value);
            code!(__batch::Lit<{ #value }>)
        }
        Formula::Variable(slot) => {
            let slot = Literal::usize_unsuffixed(*slot);
            code!(__batch::Var<#slot>)
        }
        Formula::Cast(operand, to) => {
            let operand = formula(operand);
            code!(__batch::Cast<#operand, #to>)
        }
        Formula::Binary(operator, operands) => {
            let name = invented(match operator {
                Operator::Min => "Least".to_owned(),
                Operator::Max => "Greatest".to_owned(),
                other => format!("{other:?}"),
            });
            let right = match (operator, &operands[1]) {
                (Operator::Shl | Operator::Shr, Formula::Literal(bits)) => {
                    Literal::i64_unsuffixed(*bits).into_token_stream()
                }
                (_, other) => formula(other),
            };
            let left = formula(&operands[0]);
            code!(__batch::#name<#left, #right>)
        }
    }
}

impl List {
    /// The type of all its entries.
    pub(super) fn as_type(&self) -> TokenStream {
        let entry = |Entry { indices, is_sure, footprint }: &Entry| {
            let indices = chain(indices.iter().map(formula));
            let footprint = footprint.as_ref().map(|(number, steps)| {
                let steps = chain(steps.iter().map(|&slot| formula(&Formula::Variable(slot))));
                code!(, #number, #steps)
            });
            code!(__batch::Entry<#indices, #is_sure #footprint>)
        };
        tree::join(&self.entries.iter().map(entry).collect::<Vec<_>>(), &code!(()), &|a, b| code!((#a, #b)))
    }

    /// The path to the entry of a use, and how many axes that has.
    pub(super) fn find(&self, id: MarkId) -> Option<(TokenStream, usize)> {
        self.numbers.get(&id).map(|&number| (path_to(number), self.entries[number].indices.len()))
    }

    /// The calls that take in the axes of its further levels.
    pub(super) fn further_levels(&self) -> TokenStream {
        (1..self.depth).map(|_| code!(.__batch_rows())).collect()
    }
}

pub(super) fn path_to(entry: usize) -> TokenStream {
    tree::way_to(entry).rfold(code!(__batch::Here), |path, is_second| match is_second {
        true => code!(__batch::Second<#path>),
        false => code!(__batch::First<#path>),
    })
}

/// An array followed by one pair of brackets, in which each index gives way to the proved one.
pub(super) fn through_proof(
    array: TokenStream,
    level: &Level,
    mut proved: impl FnMut() -> TokenStream,
) -> TokenStream {
    let span = on_behalf_of(level.span);
    let indices = level.axes.iter().map(|axis| {
        let (given, proved) = (&axis.value, proved());
        quote_spanned!(span=> __batch::Given(#given).__batch_or(#proved))
    });
    let key = match level.brackets {
        Brackets::One => quote_spanned!(span=> #(#indices)*),
        Brackets::Array => quote_spanned!(span=> [#(#indices),*]),
        Brackets::Tuple => quote_spanned!(span=> (#(#indices,)*)),
    };
    // The user's span makes a panic name the line of the access.
    quote_spanned!(level.span=> #array[#key])
}

impl Emitter<'_> {
    /// Declares the nest's variables, and has the inner loops among them move the point.
    pub(super) fn variables(&mut self) {
        let mut values = Vec::new();
        for (slot, variable) in self.plan.proofs.variables.list.iter().enumerate() {
            values.push(match variable {
                Variable::Counter((group, axis)) => code!(__batch::Counter::<#group, #axis>),
                Variable::Fixed(fixed) => {
                    let number = self.outside.invariant(probe(fixed));
                    if let Fixed::Constant(_) = fixed {
                        let constant = code!(let __point = __point.with::<#slot>(#number););
                        self.kernel.constants.extend(constant.clone());
                        self.kernel.entry.extend(constant);
                    }
                    number
                }
                Variable::Inner { id, ends, step } => {
                    let Some(counted) = &self.body.loops[*id].counted else { continue };
                    let [range, pattern] =
                        [counted.range, counted.pattern].map(|id| self.body.as_written(id));
                    let moves = invented(if step.is_some() { "__batch_steps" } else { "__batch_moves" });
                    self.kernel.rewrites.extend([
                        (counted.range, code!(__batch::Over(#range).#moves::<#slot, _>(__point))),
                        (counted.pattern, code!((#pattern, __point))),
                    ]);
                    let ([start, end], inclusive) = (ends.each_ref().map(formula), counted.inclusive);
                    let step = step.iter().map(formula);
                    code!(__batch::Inner::<#start, #end, #inclusive #(, #step)*>(__batch::PhantomData))
                }
            });
        }
        self.kernel.variables = (values.len(), chain(values.into_iter()));
    }
}

/// Reads a number, if types confirm that doing so has no effect.
fn probe(fixed: &Fixed) -> TokenStream {
    let span = Span::mixed_site();
    let (value, questions) = match fixed {
        Fixed::Constant(value) | Fixed::Variable(value) => (value, &[][..]),
        Fixed::Asked { value, questions } => (value, &questions[..]),
    };
    questions.iter().rfold(
        quote_spanned!(span=> __batch::Probe(&(#value)).__batch_number()),
        |answer, (array, question)| {
            let question = match question {
                Question::Length => code!(Length),
                Question::Shape => code!(Shape),
                Question::Element(index) => code!(Element(#index)),
            };
            code!(__batch::Probe(&#array).__batch_ask(__batch::Question::#question, || #answer))
        },
    )
}
