//! A domain in a kernel, which knows just enough of it for `global_index`.

use batch_halo::__private::numbering;
use batch_halo::{Domain, InProcess, Layout};

use crate::capture::{Argument, Capture};
use crate::inference::Definition;
use crate::syntax::{BinaryOp, Expr, Function, Pattern, Receiver};

impl<const N: usize> Capture for Domain<N> {
    fn placeholder() -> Self {
        Self::new(InProcess::single(), Layout::local([3; N])).expect("one rank has room for one cell")
    }

    fn argument(&self) -> Argument<'_> {
        Argument::value(numbering(self))
    }
}

/// The companions of the methods that a domain has on a device.
pub trait DomainCompanions<const N: usize> {
    /// `[(self[0][0] + local[0]) % self[0][1], ..]`
    fn global_index_marked_as_function(&self, _: impl Sized) -> Definition<[usize; N]> {
        let along = |axis: usize| {
            let [start, period] = [0, 1].map(|part| Expr::Local(0).item(axis, "a cell").item(part, "a cell"));
            let unwrapped =
                Expr::Binary(BinaryOp::Add, start.into(), Expr::Local(1).item(axis, "a cell").into());
            Expr::Binary(BinaryOp::Rem, unwrapped.into(), period.into())
        };
        Definition::function(move || Function {
            name: "global_index",
            receiver: Receiver::Copied,
            params: (0..2).map(|local| Pattern::Bind { local, mutable: false }).collect(),
            body: Expr::Array((0..N).map(along).collect()),
        })
    }
}

impl<const N: usize> DomainCompanions<N> for Domain<N> {}
