//! Reading expressions: those that are arithmetic if their operands are numbers, which types are then asked.

use std::borrow::Cow;

use quote::ToTokens;
use syn::{BinOp, Expr, ExprCall, ExprMethodCall, Lit, Stmt, UnOp};

use super::model::*;
use super::places::is_shouted;
use super::statements::Reader;
use crate::scan::{Body, Mark, only_expression};
use crate::syntax::methods::Role;
use crate::syntax::{bare, is_compound_assignment};

const FLOATS: [&str; 2] = ["f32", "f64"];
const INTEGERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

impl Value {
    /// An expression that depends on nothing.
    pub(super) fn of(expr: impl ToTokens) -> Self {
        let (tokens, facts) = (expr.into_token_stream(), Facts::default());
        Self { tokens, facts, is_float: None, is_harmless: Some(Vec::new()), is_trivial: true }
    }

    /// An operation that cannot panic, on these operands.
    pub(super) fn made_of(expr: impl ToTokens, operands: &[Self]) -> Self {
        operands.iter().fold(Self::of(expr), |whole, part| Self {
            facts: whole.facts.and(part.facts),
            is_harmless: both(whole.is_harmless, part.is_harmless.clone()),
            is_trivial: whole.is_trivial && part.is_trivial,
            ..whole
        })
    }

    /// The same, for one that may panic unless something holds. If it is the same in all lanes, a lane that must
    /// compute it has done so.
    pub(super) fn risking(mut self, is_safe: Provided) -> Self {
        match self.facts.varies() {
            true => self.is_harmless = both(self.is_harmless, is_safe),
            false => self.is_trivial = false,
        }
        self
    }

    /// The same, where `test` decides whether `arms` are computed. A masked lane may take one that no other does.
    fn choosing(mut self, test: &Self, arms: &[Self]) -> Self {
        if test.facts.on_trust || test.facts.varies() && !arms.iter().all(|arm| arm.is_trivial) {
            self.is_harmless = None;
        }
        self
    }
}

/// Whether a name before `::` is a type without parameters. A longer one may be a trait's, or have some to infer.
fn is_whole_type(owner: &str) -> bool {
    owner.len() <= 2 && owner.starts_with(char::is_uppercase)
}

impl Reader<'_> {
    /// The expression that a mark has replaced, unless it is a variable or a captured place.
    pub fn opened<'e>(&self, expr: &'e Expr) -> Cow<'e, Expr> {
        let opened = match self.body.mark_in(expr).map(|id| (id, &self.body.marks[id])) {
            Some((_, Mark::Call(call))) => Some(Expr::MethodCall(call.call.clone())),
            Some((id, Mark::Piece(tokens))) if !self.body.flow.item_marks.contains(&id) => {
                syn::parse2(tokens.clone()).ok()
            }
            _ => None,
        };
        opened.map_or(Cow::Borrowed(bare(expr)), Cow::Owned)
    }

    pub fn ask(&mut self, property: Property, subject: Subject) {
        let (identity, dropped) = match &subject {
            Subject::Place(tokens, _) | Subject::Temporary(tokens) => (self.body.identity(tokens), 0),
            Subject::Part(id, dropped) => (self.body.identity(Body::token(*id)), *dropped),
        };
        if self.asked.insert((property, identity, dropped)) {
            self.pending.push(Question::Is(property, subject));
        }
    }

    /// An operand.
    pub fn number(&mut self, expr: &Expr) -> Result<Value, Refusal> {
        if self.is_place(expr) {
            return self.read(expr, Property::Number);
        }
        let tokens = bare(expr).to_token_stream();
        if self.body.mark_in(expr).is_some_and(|id| self.plan.nest.algebra.written.queries.contains(&id)) {
            self.ask(Property::Number, Subject::Place(tokens.clone(), None));
            return Ok(Value { is_trivial: false, ..Value::of(tokens) });
        }
        let value = match bare(&self.opened(expr)) {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(_) => Value { is_float: Some(Vec::new()), ..Value::of(expr) },
                Lit::Int(_) | Lit::Bool(_) | Lit::Byte(_) => Value::of(expr),
                _ => return self.not_arithmetic(expr),
            },
            Expr::Path(_) => self.constant(expr, Property::Number)?,
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                let operand = self.number(&unary.expr)?;
                let is_safe = matches!(unary.op, UnOp::Not(_)) || matches!(&*unary.expr, Expr::Lit(_));
                let value = Value { is_float: operand.is_float.clone(), ..Value::made_of(expr, &[operand]) };
                if is_safe { value } else { value.clone().risking(value.is_float) }
            }
            Expr::Binary(binary) if !is_compound_assignment(&binary.op) => self.binary(binary)?,
            Expr::Cast(cast) => {
                let to = cast.ty.to_token_stream().to_string();
                self.converted(&cast.expr, &to)?
            }
            Expr::MethodCall(call) => self.method(call)?,
            Expr::Call(call) => self.function(call)?,
            Expr::Block(inner) if inner.label.is_none() => self.arm(&inner.block)?,
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                let parts = [self.number(cond)?, self.arm(then_branch)?, self.stored_number(otherwise)?];
                Value { is_float: parts[1].is_float.clone(), ..Value::made_of(expr, &parts) }
                    .choosing(&parts[0], &parts[1..])
            }
            _ => return self.not_arithmetic(expr),
        };
        Ok(Value { tokens, ..value })
    }

    /// A cast, or a call of `from`.
    fn converted(&mut self, operand: &Expr, to: &str) -> Result<Value, Refusal> {
        let (mut value, is_float) = (self.number(operand)?, FLOATS.contains(&to));
        if is_float && value.facts.on_trust {
            value.is_harmless = None;
        }
        Ok(Value { is_float: is_float.then(Vec::new), ..value })
    }

    fn arm(&mut self, block: &syn::Block) -> Result<Value, Refusal> {
        let is_plain = block.stmts.iter().all(|statement| !matches!(statement, Stmt::Local(_)));
        match only_expression(block).filter(|_| is_plain) {
            Some(only) => self.stored_number(only),
            None => self.not_arithmetic(block),
        }
    }

    /// A number that is kept in a variable, so it must not be a reference to what the lanes hold.
    pub fn stored_number(&mut self, expr: &Expr) -> Result<Value, Refusal> {
        match self.variable_in(expr) {
            Some(variable) if self.variables[variable].kind == Kind::Borrowed => self.not_arithmetic(expr),
            _ => self.number(expr),
        }
    }

    /// The value of a `let`.
    pub fn initial(&mut self, expr: &Expr) -> Result<(Value, Kind), Refusal> {
        let expr = bare(expr);
        if self.is_place(expr) {
            let kind =
                self.variable_in(expr).map_or(Kind::Compound, |variable| self.variables[variable].kind);
            return Ok((self.read(expr, Property::Copy)?, kind));
        }
        let parts: Vec<&Expr> = match expr {
            Expr::Reference(reference) if reference.mutability.is_none() => {
                return Ok((
                    Value { tokens: expr.to_token_stream(), ..self.borrow(&reference.expr)? },
                    Kind::Borrowed,
                ));
            }
            Expr::Path(_) => return Ok((self.constant(expr, Property::Copy)?, Kind::Compound)),
            Expr::Array(array) => array.elems.iter().collect(),
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            Expr::Repeat(repeat) if !matches!(*repeat.len, Expr::Infer(_)) => vec![&repeat.expr],
            _ => return Ok((self.number(expr)?, Kind::Number)),
        };
        let parts: Vec<_> =
            parts.into_iter().map(|part| self.stored_number(part)).collect::<Result<_, _>>()?;
        if let Expr::Repeat(_) = expr {
            self.ask(Property::Copy, Subject::Temporary(expr.to_token_stream()));
        }
        Ok((Value::made_of(expr, &parts), Kind::Compound))
    }

    /// A path such as `f64::INFINITY`.
    fn constant(&mut self, path: &Expr, property: Property) -> Result<Value, Refusal> {
        let has_own_type = |path: &syn::ExprPath| {
            let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
            let (name, owner) = (names.next(), names.next().map(ToString::to_string).unwrap_or_default());
            name.is_some_and(is_shouted)
                && (owner == "Self" || is_whole_type(&owner) || !owner.starts_with(char::is_uppercase))
        };
        if self.body.mark_in(path).is_some() || matches!(bare(path), Expr::Path(path) if !has_own_type(path))
        {
            return self.not_arithmetic(path);
        }
        let subject = Subject::Temporary(path.to_token_stream());
        self.ask(property, subject.clone());
        Ok(Value { is_float: Some(vec![Question::Is(Property::Float, subject)]), ..Value::of(path) })
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Result<Value, Refusal> {
        use BinOp::*;
        let operands = [self.number(&binary.left)?, self.number(&binary.right)?];
        // Both have one type, unless it is a shift.
        let is_float = operands.iter().filter_map(|operand| operand.is_float.clone()).min_by_key(Vec::len);
        let value = Value::made_of(binary, &operands);
        self.tally.has_slow_operations |= matches!(binary.op, Div(_)) && value.facts.on_data;
        Ok(match binary.op {
            // An index that overflows in a tile or a strip does so as it would in the plain loop.
            Add(_) | Sub(_) | Mul(_) if self.across.writes() && !value.facts.on_data => {
                let on_trust = value.facts.varies() && is_float.as_ref().is_none_or(|it| !it.is_empty());
                Value { is_float, facts: value.facts.and(Facts { on_trust, ..Facts::default() }), ..value }
            }
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) => {
                Value { is_float: is_float.clone(), ..value }.risking(is_float)
            }
            Shl(_) | Shr(_) => value.risking(None),
            And(_) | Or(_) => value.choosing(&operands[0], &operands[1..]),
            _ => value,
        })
    }

    fn method(&mut self, call: &ExprMethodCall) -> Result<Value, Refusal> {
        if Role::Measures.has(&call.method) && call.args.is_empty() {
            let container = self.container(&call.receiver)?;
            return Ok(Value { is_trivial: false, ..Value::made_of(call, &[container]) });
        }
        let operands = std::iter::once(&*call.receiver).chain(&call.args);
        self.operation(call, &call.method, operands.collect())
    }

    fn function(&mut self, call: &ExprCall) -> Result<Value, Refusal> {
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = &*call.func else {
            return self.not_arithmetic(call);
        };
        let [owner, name] = &path.segments.iter().map(|segment| &segment.ident).collect::<Vec<_>>()[..]
        else {
            return self.not_arithmetic(call);
        };
        let (owner, arguments) = (owner.to_string(), call.args.iter().collect::<Vec<_>>());
        let is_primitive = FLOATS.contains(&&*owner) || INTEGERS.contains(&&*owner);
        let is_type = is_primitive || is_whole_type(&owner);
        match arguments[..] {
            [] if is_type && Role::Constants.has(name) => {
                self.constant(&Expr::Call(call.clone()), Property::Number)
            }
            [only] if is_primitive && *name == "from" => self.converted(only, &owner),
            [_, ..] if is_primitive => self.operation(call, name, arguments),
            _ => self.not_arithmetic(call),
        }
    }

    fn operation(
        &mut self,
        call: impl ToTokens,
        name: &syn::Ident,
        operands: Vec<&Expr>,
    ) -> Result<Value, Refusal> {
        let is_elementary = Role::Elementary.has(name);
        if is_elementary && self.within.any_loop {
            return Err(match self.plan.nest.options.is_fast_math() {
                true => format!("`{name}` is vectorised along its own loop"),
                false => {
                    format!("`{name}` is a call of the C library, unless the option `math = fast` is given")
                }
            });
        }
        let needs_floats = is_elementary || Role::OfFloats.has(name);
        if !needs_floats && !Role::OfNumbers.has(name) {
            return self.not_arithmetic(call);
        }
        let operands: Vec<_> =
            operands.into_iter().map(|each| self.number(each)).collect::<Result<_, _>>()?;
        let is_float = operands[0].is_float.clone();
        match (needs_floats, &is_float) {
            (true, Some(questions)) => self.pending.extend(questions.iter().cloned()),
            (true, None) => return self.not_arithmetic(call),
            (false, _) => {}
        }
        self.tally.has_slow_operations |= name == "sqrt";
        let value = Value::made_of(call, &operands).risking(is_float.clone().filter(|_| name != "clamp"));
        Ok(Value { is_float: is_float.filter(|_| !name.to_string().starts_with("is_")), ..value })
    }
}
