//! Making and comparing enums, and the methods of `Option`.

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Id, Op, Projection, Proof};
use crate::syntax::BinaryOp;
use crate::types::{Scalar, Type};

/// The struct of a variant's fields.
pub fn content_type(ty: &Type, variant: &str) -> Type {
    let Type::Struct(fields) = ty else { return Type::tuple([]) };
    fields.iter().find(|(name, _)| name == variant).map_or(Type::tuple([]), |(_, content)| content.clone())
}

fn number_of(ty: &Type, variant: &str) -> Result<f64> {
    let number = ty.variants().and_then(|variants| variants.iter().position(|(name, _)| *name == variant));
    number.map(|number| number as f64).ok_or_else(|| {
        unsupported(format!("a device finds no variant `{variant}` here; write a variant's own name, or a constant's in capitals"))
    })
}

impl Lowering<'_> {
    pub(super) fn variant(&mut self, ty: &Type, name: &str, content: Id) -> Result<Id> {
        let mut parts = vec![self.number(number_of(ty, name)?, Scalar::U32)];
        if let Type::Struct(fields) = ty {
            for (variant, ty) in &fields[1..] {
                parts.push(match variant == name {
                    true => content,
                    false => self.assemble(ty, &mut |this, scalar| this.number(0.0, scalar)),
                });
            }
        }
        Ok(self.op(Op::Compose(parts), ty.clone()))
    }

    fn tag(&mut self, term: Term) -> Result<Id> {
        let tag = self.project(term, Projection::Member(0), &Type::Scalar(Scalar::U32))?;
        self.load(tag)
    }

    pub(super) fn is_variant(&mut self, term: &Term, name: &str) -> Result<Id> {
        let number = number_of(&self.type_of(term).unwrap_or(Type::tuple([])), name)?;
        let tag = self.tag(term.clone())?;
        Ok(self.raw_with(BinaryOp::Eq, tag, number))
    }

    /// `value as to`, if it is an enum.
    pub(super) fn discriminant(&mut self, value: Id, to: Scalar) -> Option<Result<Id>> {
        let ty = self.ty(value);
        let variants = ty.variants()?;
        Some(self.tag(Term::Value(value)).and_then(|tag| {
            let mut result = self.number(0.0, to);
            for (number, (_, discriminant)) in variants.into_iter().enumerate() {
                let bits = if to.is_narrowed() { discriminant as u64 } else { to.wrap(discriminant as u64) };
                if !to.fits(bits) {
                    return Err(to.too_wide("a discriminant", bits));
                }
                let (is_it, own) =
                    (self.raw_with(BinaryOp::Eq, tag, number as f64), self.scalar_op(Op::Constant(bits), to));
                result = self.select(is_it, own, result);
            }
            Ok(result)
        }))
    }

    /// Whether all their scalars are. The fields of the variants that were not chosen are zero in both.
    pub(super) fn equal(&mut self, left: Id, right: Id) -> Result<Id> {
        if self.ty(left) != self.ty(right) {
            return Err(unsupported("a device compares only values of one type"));
        }
        let mut all = self.number(1.0, Scalar::Bool);
        for (left, right) in self.scalars_of(left).into_iter().zip(self.scalars_of(right)) {
            let same = self.raw(BinaryOp::Eq, left, right);
            all = self.raw(BinaryOp::BitAnd, all, same);
        }
        Ok(all)
    }

    /// `Some(value)` where the condition holds, else `None`.
    pub(super) fn some_if(
        &mut self,
        condition: Id,
        value: impl FnOnce(&mut Self) -> Result<Id>,
    ) -> Result<Term> {
        self.option_if(condition, |this| {
            let value = value(this)?;
            let (ty, content) = (Type::option(this.ty(value)), this.tuple(vec![value]));
            this.variant(&ty, "Some", content)
        })
    }

    fn option_if(&mut self, condition: Id, option: impl FnOnce(&mut Self) -> Result<Id>) -> Result<Term> {
        let ty = std::cell::OnceCell::new();
        self.choose(
            condition,
            |this| option(this).inspect(|&option| drop(ty.set(this.ty(option)))),
            |this| {
                Ok(this.assemble(ty.get_or_init(|| Type::tuple([])), &mut |this, scalar| {
                    this.number(0.0, scalar)
                }))
            },
        )
    }

    pub(super) fn option_method(&mut self, name: &str, option: Id, args: &[Term]) -> Result<Term> {
        let is_some = self.is_variant(&Term::Value(option), "Some")?;
        let content = self.field(Term::Value(option), "Some").and_then(|fields| self.field(fields, "0"))?;
        let call = |this: &mut Self, closure: &Term| {
            this.apply(closure.clone(), vec![content.clone()]).and_then(|result| this.storable(result))
        };
        let truth =
            |value: bool| move |this: &mut Self| Ok(this.number(u8::from(value).into(), Scalar::Bool));
        match (name, args) {
            ("is_some", []) => Ok(Term::Value(is_some)),
            ("is_none", []) => self.not(is_some).map(Term::Value),
            ("unwrap", []) => {
                self.check(is_some, Proof::None, "called `Option::unwrap()` on a `None` value");
                Ok(content)
            }
            ("unwrap_or", [other]) => {
                self.choose(is_some, |this| this.load(content.clone()), |this| this.storable(other.clone()))
            }
            ("unwrap_or_else", [other]) => self.choose(
                is_some,
                |this| this.load(content.clone()),
                |this| this.apply(other.clone(), Vec::new()).and_then(|result| this.storable(result)),
            ),
            ("or", [other]) => self.choose(is_some, |_| Ok(option), |this| this.storable(other.clone())),
            ("map", [closure]) => self.some_if(is_some, |this| call(this, closure)),
            ("and_then", [closure]) => self.option_if(is_some, |this| call(this, closure)),
            ("map_or", [other, closure]) => {
                self.choose(is_some, |this| call(this, closure), |this| this.storable(other.clone()))
            }
            ("is_some_and", [closure]) => self.choose(is_some, |this| call(this, closure), truth(false)),
            ("is_none_or", [closure]) => self.choose(is_some, |this| call(this, closure), truth(true)),
            ("filter", [_]) => {
                let stays =
                    self.option_method("is_some_and", option, args).and_then(|stays| self.load(stays))?;
                self.option_if(stays, |_| Ok(option))
            }
            _ => Err(super::builtins::no_method(name)),
        }
    }
}
