//! Reading places: variables, and the fields and elements of what the loop shares.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, UnOp};

use super::model::*;
use super::statements::Reader;
use crate::nest::exact::{Formula, Slot, Variable as NestVariable};
use crate::scan::{Mark, MarkId, Step as PlaceStep};
use crate::syntax::bare;
use crate::syntax::methods::Operator;

/// A read that differs from lane to lane and from turn to turn.
pub(super) struct Load {
    pub facts: Facts,
    pub is_listed: bool,
    /// Whether the next lane reads the next element.
    pub is_adjacent: bool,
}

/// How an index changes from one lane to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stride {
    Zero,
    One,
    Other,
}

fn stride(index: &Formula, moves: &impl Fn(Slot) -> bool) -> Stride {
    match index {
        Formula::Variable(slot) if moves(*slot) => Stride::One,
        Formula::Variable(_) | Formula::Literal(_) => Stride::Zero,
        Formula::Cast(operand, _) => stride(operand, moves),
        Formula::Binary(operator, operands) => {
            match (operator, operands.each_ref().map(|it| stride(it, moves))) {
                (_, [Stride::Zero, Stride::Zero]) => Stride::Zero,
                (Operator::Add | Operator::Sub, [Stride::One, Stride::Zero]) => Stride::One,
                (Operator::Add, [Stride::Zero, Stride::One]) => Stride::One,
                _ => Stride::Other,
            }
        }
    }
}

/// Whether the next lane has the next element.
pub(super) fn are_adjacent(strides: &[Stride]) -> bool {
    matches!(strides.split_last(), Some((Stride::One, outer)) if outer.iter().all(|&it| it == Stride::Zero))
}

/// One step of a place, and what it is applied to.
struct Link<'e> {
    base: Subject,
    index: Option<&'e Expr>,
    is_deref: bool,
}

/// The expression that a place starts from, and its steps from there.
fn chain(expr: &Expr) -> (&Expr, Vec<&Expr>) {
    let (mut root, mut steps) = (bare(expr), Vec::new());
    while let Some(base) = base_of(root) {
        steps.insert(0, root);
        root = bare(base);
    }
    (root, steps)
}

fn base_of(step: &Expr) -> Option<&Expr> {
    match step {
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    }
}

impl Reader<'_> {
    fn root_mark(&self, expr: &Expr) -> Option<MarkId> {
        let (root, steps) = chain(expr);
        self.body.mark_in(root).filter(|&id| match self.body.marks[id] {
            Mark::Bound(..) => true,
            Mark::Use(_) => steps.is_empty(),
            _ => false,
        })
    }

    pub fn is_place(&self, expr: &Expr) -> bool {
        self.root_mark(expr).is_some()
    }

    /// The variable of the lanes that an expression consists of.
    pub fn variable_in(&self, expr: &Expr) -> Option<VariableId> {
        match &self.body.marks[self.body.mark_in(expr)?] {
            Mark::Bound(_, name) => self.scopes.variable(name),
            _ => None,
        }
    }

    /// How each index of an access changes between lanes that are next to each other.
    pub fn strides(&self, indices: &[Formula]) -> Vec<Stride> {
        let groups = &self.plan.nest.header.groups;
        let moves = |slot: Slot| match (&self.plan.proofs.variables.list[slot], self.across) {
            (NestVariable::Counter((group, axis)), Across::Rows | Across::Strip) => {
                axis + 1 == groups[*group].rank
            }
            (NestVariable::Inner { id, .. }, Across::Columns(laned) | Across::Tile(laned)) => *id == laned,
            _ => false,
        };
        indices.iter().map(|index| stride(index, &moves)).collect()
    }

    /// Takes the value of a place, which must have a property.
    pub fn read(&mut self, expr: &Expr, property: Property) -> Result<Value, Refusal> {
        let (value, subject) = self.place(expr, true, false)?;
        self.ask(property, subject.clone());
        Ok(Value { is_float: Some(vec![Question::Is(Property::Float, subject)]), ..value })
    }

    /// A place under `&`, which may end in a range.
    pub fn borrow(&mut self, expr: &Expr) -> Result<Value, Refusal> {
        self.place(expr, false, true).map(|(value, _)| value)
    }

    /// The same, for one that is measured or iterated over.
    pub fn container(&mut self, expr: &Expr) -> Result<Value, Refusal> {
        let (value, subject) = self.place(expr, false, true)?;
        self.ask(Property::PlainlyIndexed, subject);
        Ok(value)
    }

    /// What an assignment changes: the variable, the place, and that place in the first element of any array.
    pub fn target(&mut self, expr: &Expr) -> Result<(Option<VariableId>, Subject, Subject), Refusal> {
        let Some(id) = self.root_mark(expr) else { return self.not_arithmetic(expr) };
        let whole = Subject::Place(bare(expr).to_token_stream(), Some(id));
        if let Mark::Use(_) = self.body.marks[id] {
            return Ok((self.written(id, true)?.0, whole.clone(), whole));
        }
        let (root, steps) = chain(expr);
        let Some(variable) = self.variable_in(root).filter(|&variable| self.variables[variable].is_mutable)
        else {
            let name = self.body.spell(id);
            return Err(format!("it assigns to `{name}` before its inner loops have ended"));
        };
        let mut sample = root.to_token_stream();
        for step in steps {
            let base = Subject::Place(base_of(step).to_token_stream(), Some(id));
            match step {
                Expr::Field(syn::ExprField { member, .. }) => {
                    self.ask(Property::OwnFields, base);
                    sample = quote!(#sample.#member);
                }
                Expr::Index(index) if !self.number(&index.index)?.facts.varies() => {
                    self.ask(Property::FixedLength, base);
                    sample = quote!(#sample[0]);
                }
                _ => return self.not_arithmetic(expr),
            }
        }
        self.mentions.insert(id, Mention { variable, is_read: false });
        self.ask(Property::Copy, Subject::Place(root.to_token_stream(), Some(id)));
        self.ask(Property::Copy, whole.clone());
        self.ask(Property::Number, whole.clone());
        Ok((Some(variable), whole, Subject::Place(sample, Some(id))))
    }

    fn place(&mut self, expr: &Expr, is_read: bool, takes_range: bool) -> Result<(Value, Subject), Refusal> {
        let Some(id) = self.root_mark(expr) else { return self.not_arithmetic(expr) };
        let tokens = bare(expr).to_token_stream();
        match self.body.marks[id] {
            Mark::Use(_) if self.plan.nest.algebra.written.uses.contains(&id) && is_read => {
                let value = Value { facts: self.written(id, false)?.1, ..Value::of(&tokens) };
                Ok((value, Subject::Place(tokens, Some(id))))
            }
            Mark::Use(_) => self.shared(id, tokens, takes_range),
            _ => self
                .local(expr, id, is_read, takes_range)
                .map(|value| (value, Subject::Place(tokens, Some(id)))),
        }
    }

    fn local(&mut self, expr: &Expr, id: MarkId, is_read: bool, takes_range: bool) -> Result<Value, Refusal> {
        let (root, steps) = chain(expr);
        let mut value = Value::of(bare(expr));
        if let Some(variable) = self.variable_in(root) {
            let Variable { is_mutable, facts, kind, ref storage, .. } = self.variables[variable];
            let stays_put = !is_mutable && !matches!(storage, Storage::Column);
            if !stays_put && !is_read || kind == Kind::Number && !steps.is_empty() {
                return self.not_arithmetic(expr);
            }
            // What an index leads to is `Copy`, or the plain loop could not take it either.
            let is_read = is_read && !steps.iter().any(|step| matches!(step, Expr::Index(_)));
            if is_read {
                let property = if steps.is_empty() { Property::Copy } else { Property::Readable };
                self.ask(property, Subject::Place(root.to_token_stream(), Some(id)));
            }
            self.mentions.insert(id, Mention { variable, is_read });
            value.facts = facts;
        } else if let Mark::Bound(binding, name) = &self.body.marks[id] {
            if !matches!(self.across, Across::Columns(_)) {
                return Err(format!("`{name}` is not to be had for several iterations at once"));
            }
            self.outside.push((*binding, id, !steps.is_empty() || !is_read));
        }
        let links = steps.iter().map(|&step| Link {
            base: Subject::Place(base_of(step).to_token_stream(), Some(id)),
            index: if let Expr::Index(index) = step { Some(&*index.index) } else { None },
            is_deref: matches!(step, Expr::Unary(_)),
        });
        let links: Vec<_> = links.collect();
        let is_own =
            self.variable_in(root).is_some_and(|variable| self.variables[variable].kind == Kind::Compound);
        let (mut value, indices) = self.follow(value, &links, takes_range)?;
        value.facts.on_data |= !steps.is_empty();
        if let Some(indices) = indices {
            // An array of a lane's own, at the same index in all lanes.
            let fixed = links.iter().filter(|link| link.index.is_some());
            let fixed = fixed.map(|link| Question::Is(Property::FixedLength, link.base.clone()));
            let is_safe = (!indices.varies()).then(|| fixed.collect());
            if !(is_own && is_safe.is_some()) {
                self.note_load(value.facts, false, false);
            }
            value = Value { is_trivial: false, ..value.risking(is_safe) };
        }
        Ok(value)
    }

    fn shared(
        &mut self,
        id: MarkId,
        tokens: TokenStream,
        takes_range: bool,
    ) -> Result<(Value, Subject), Refusal> {
        let (plan, place) = (self.plan, self.body.place(id));
        let mut reads = plan.reads.iter().zip(&plan.proofs.of_reads);
        let hoisted =
            reads.find_map(|(read, list)| Some((read.occurrences.iter().find(|each| each.id == id)?, list)));
        let is_constant = !place.can_hoist && is_shouted(&place.root);
        if !place.is_transparent
            || hoisted.is_none() && (!is_constant || plan.nest.algebra.written.uses.contains(&id))
        {
            return self.not_arithmetic(tokens);
        }
        // What is not hoisted is a constant or a static.
        let part = |dropped: usize| match hoisted {
            Some(_) => Subject::Part(id, dropped),
            None if place.steps[..place.steps.len() - dropped]
                .iter()
                .any(|step| matches!(step, PlaceStep::Index(..))) =>
            {
                Subject::Part(id, dropped)
            }
            None => Subject::Temporary(place.prefix(place.steps.len() - dropped)),
        };
        let steps = place.steps.iter().enumerate().skip(hoisted.map_or(0, |(each, _)| each.taken));
        let links = steps.map(|(at, step)| Link {
            base: part(place.steps.len() - at),
            index: if let PlaceStep::Index(index, _) = step { Some(&**index) } else { None },
            is_deref: matches!(step, PlaceStep::Deref(_)),
        });
        let links: Vec<_> = links.collect();
        let (mut value, indices) = self.follow(Value::of(tokens), &links, takes_range)?;
        // A step may force a lazy value.
        value.is_trivial &= place.steps.is_empty();
        let Some(indices) = indices else { return Ok((value, part(0))) };
        value.facts.on_data = true;
        let entry = hoisted.and_then(|(_, list)| Some(&list.entries[*list.numbers.get(&id)?].indices));
        let (further, is_proved) = self.beyond(&links, entry.map_or(0, Vec::len));
        let is_listed = entry.is_some()
            && further.iter().all(|link| link.index.is_none_or(|index| self.is_uniform(index)));
        let strides = self.strides(entry.map_or(&[], Vec::as_slice));
        let is_adjacent = further.is_empty() && are_adjacent(&strides);
        self.note_load(value.facts, is_listed, is_adjacent);
        let fixed = further.iter().filter(|link| link.index.is_some());
        let fixed = fixed.map(|link| Question::Is(Property::FixedLength, link.base.clone()));
        if is_listed && is_proved && !indices.on_masked {
            // The proof covers the arithmetic of the index too.
            value.is_harmless = Some(fixed.chain([Question::Proved(id)]).collect());
        } else if indices.varies() {
            value.is_harmless = None;
        }
        if !indices.varies() {
            value.is_harmless = Some(Vec::new());
        }
        Ok((value, part(0)))
    }

    /// The links after the brackets that hold so many axes, and whether these end with a pair of brackets.
    fn beyond<'l, 'e>(&self, links: &'l [Link<'e>], mut axes: usize) -> (&'l [Link<'e>], bool) {
        let mut at = 0;
        while let Some(index) = links.get(at).and_then(|link| link.index).filter(|_| axes > 0) {
            let Some(left) = axes.checked_sub(axes_of(index).len()) else { break };
            (axes, at) = (left, at + 1);
        }
        (&links[at..], axes == 0)
    }

    fn is_uniform(&self, index: &Expr) -> bool {
        let mentioned = self.body.marks_within(index).into_iter().filter_map(|id| self.mentions.get(&id));
        mentioned.into_iter().all(|mention| !self.variables[mention.variable].facts.varies())
    }

    fn note_load(&mut self, facts: Facts, is_listed: bool, is_adjacent: bool) {
        if facts.varies() && facts.on_turn {
            self.loads.push(Load { facts, is_listed, is_adjacent });
        }
    }

    /// Asks that each step runs nothing of the user's. Also returns what the indices depend on, if there are any.
    fn follow(
        &mut self,
        root: Value,
        links: &[Link<'_>],
        takes_range: bool,
    ) -> Result<(Value, Option<Facts>), Refusal> {
        let mut indices = Vec::new();
        for (at, link) in links.iter().enumerate() {
            let Some(index) = link.index else {
                let property = if link.is_deref { Property::PlainPointer } else { Property::OwnFields };
                self.ask(property, link.base.clone());
                continue;
            };
            self.ask(Property::PlainlyIndexed, link.base.clone());
            let operands = match bare(index) {
                Expr::Range(range) if takes_range && at + 1 == links.len() => {
                    range.start.iter().chain(&range.end).map(|end| &**end).collect()
                }
                other => axes_of(other),
            };
            let operands: Vec<_> =
                operands.into_iter().map(|each| self.number(each)).collect::<Result<_, _>>()?;
            let mut index = Value::made_of(index, &operands);
            index.facts.on_trust = false;
            indices.push(index);
        }
        let facts = indices.iter().map(|index| index.facts).reduce(Facts::and);
        indices.push(root.clone());
        Ok((Value::made_of(root.tokens, &indices), facts))
    }
}

/// The indices within one pair of brackets.
pub(super) fn axes_of(index: &Expr) -> Vec<&Expr> {
    match bare(index) {
        Expr::Array(array) => array.elems.iter().collect(),
        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
        other => vec![other],
    }
}

/// Whether a name is spelt as constants are. Others, such as `None`, may take their type from where they stand.
pub(super) fn is_shouted(name: &syn::Ident) -> bool {
    !name.to_string().contains(char::is_lowercase)
}
