//! Calls, which are all inlined. Which closure a call reaches is always known.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Frame, Lowering, Result, Term, unsupported};
use crate::ir::Op;
use crate::syntax::{Callee, Closure, Expr, Function, Receiver};

const MAX_CALL_DEPTH: usize = 32;

/// A closure, with what its names stood for when it was made.
#[derive(Clone)]
pub struct Instance {
    code: Rc<Closure>,
    locals: HashMap<usize, Term>,
    /// It is behind a `&mut`, so passing it on does not copy what it owns.
    pub is_borrowed: bool,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, callee: &Callee, args: &[Expr]) -> Result<Term> {
        match callee {
            Callee::Builtin(name) => self.builtin(name, args),
            Callee::Variant(ty, name) => {
                let content = self.values(args).map(|items| self.tuple(items))?;
                self.variant(ty, name, content).map(Term::Value)
            }
            Callee::Convert(scalar) => {
                self.read(&args[0]).and_then(|x| self.cast(x, *scalar)).map(Term::Value)
            }
            Callee::Construct(ty) => {
                self.values(args).map(|ids| Term::Value(self.op(Op::Compose(ids), ty.clone())))
            }
            Callee::Function(describe) => self.inline(&describe(), args),
            Callee::Unmarked(name) => Err(unsupported(format!(
                "`{name}` is not marked `#[function]`, though a function that it hides is; mark or rename it"
            ))),
            Callee::UnmarkedOperator(owner) => Err(unsupported(format!(
                "an operator of `{owner}` is not marked `#[function]`; mark its `impl`"
            ))),
        }
    }

    fn inline(&mut self, function: &Function, args: &[Expr]) -> Result<Term> {
        if self.call_depth == MAX_CALL_DEPTH {
            let name = function.name;
            return Err(unsupported(format!(
                "`{name}` is recursive or {MAX_CALL_DEPTH} calls deep, which a device cannot run; use a loop"
            )));
        }
        let mut terms = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            terms.push(match (position, function.receiver) {
                (0, Receiver::Copied) => self.share(arg)?,
                (0, Receiver::BorrowedMutably) => self.borrow_mut(arg)?,
                _ => self.term(arg).and_then(|term| self.moved(term))?,
            });
        }
        let caller = std::mem::take(&mut self.frame);
        self.call_depth += 1;
        for (pattern, term) in function.params.iter().zip(terms) {
            self.bind(pattern, term)?;
        }
        let result = self.term(&function.body)?;
        self.call_depth -= 1;
        self.frame = caller;
        self.moved(result)
    }

    pub(super) fn instantiate(&mut self, code: &Rc<Closure>) -> Result<Term> {
        self.duplicate(Instance {
            code: Rc::clone(code),
            locals: self.frame.locals.clone(),
            is_borrowed: false,
        })
    }

    /// With variables of its own for those that it has moved in.
    pub(super) fn duplicate(&mut self, mut closure: Instance) -> Result<Term> {
        for local in closure.code.moved.iter().filter(|_| !closure.is_borrowed) {
            let copy = match closure.locals.get(local).cloned() {
                Some(place @ Term::Place(_)) => {
                    self.load(place).and_then(|value| self.variable_holding(value)).map(Term::Place)?
                }
                Some(Term::Closure(inner)) => self.duplicate(inner)?,
                _ => continue,
            };
            closure.locals.insert(*local, copy);
        }
        Ok(Term::Closure(closure))
    }

    pub(super) fn apply_to(&mut self, callee: &Expr, args: &[Expr]) -> Result<Term> {
        let callee = self.term(callee)?;
        let args = args.iter().map(|arg| self.term(arg).and_then(|term| self.moved(term)));
        let args = args.collect::<Result<_>>()?;
        self.apply(callee, args)
    }

    pub(super) fn apply(&mut self, callee: Term, args: Vec<Term>) -> Result<Term> {
        let Term::Closure(Instance { code, locals, .. }) = callee else {
            return Err(unsupported("a device calls only closures and `#[function]`s"));
        };
        let caller = std::mem::replace(&mut self.frame, Frame { locals, loops: Vec::new() });
        code.params.iter().zip(args).try_for_each(|(pattern, term)| self.bind(pattern, term))?;
        let result = self.term(&code.body)?;
        self.frame = caller;
        self.moved(result)
    }
}
