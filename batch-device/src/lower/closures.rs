//! Closures. Which one a call reaches is always known, so it is inlined like a function.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Frame, Lowering, Result, Term, unsupported};
use crate::syntax::{Closure, Expr};

/// A closure, with what its names stood for when it was made.
#[derive(Clone)]
pub struct Instance {
    code: Rc<Closure>,
    locals: HashMap<usize, Term>,
    /// It is behind a `&mut`, so passing it on does not copy what it owns.
    pub is_borrowed: bool,
}

impl Lowering<'_> {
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
