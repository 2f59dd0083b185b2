//! The typed program that both back ends print: calls inlined, references resolved, every check explicit.

use std::any::TypeId;

use batch_runtime::{Error, ErrorKind};

use crate::parts::Getter;
use crate::reduction::Reduction;
use crate::site::{CURES, INDEX_CURE};
use crate::syntax::BinaryOp;
use crate::types::{Scalar, Type};

/// A position in [`Program::values`]. Each value is computed in one place, after its operands.
pub type Id = usize;

pub struct Value {
    pub op: Op,
    pub ty: Type,
    /// A check follows at once, and fails if the operation wrapped.
    pub checked: bool,
}

/// No operation can fail. Integers wrap, and what has to hold first is a [`Check`].
#[derive(Clone)]
pub enum Op {
    Constant(u64),
    Param(usize),
    /// The loop variable on an axis of the grid.
    Counter(usize),
    /// `value`, which is known to lie between the other two.
    Within {
        value: Id,
        start: Id,
        end: Id,
        inclusive: bool,
    },
    Load(Place),
    Compose(Vec<Id>),
    Extract(Id, Projection),
    /// Of a float.
    Neg(Id),
    Binary(BinaryOp, Id, Id),
    Cast(Id),
    Select {
        condition: Id,
        then: Id,
        otherwise: Id,
    },
    /// A float method, by its name in Rust.
    Math(&'static str, Vec<Id>),
    /// Combines a value into an integer element, atomically. If that has 32 bits, gives what it held.
    Update(BinaryOp, Place, Id),
    /// Stores `new` in a scalar of an element if that still holds `old`, atomically, and tells whether it did.
    Replace {
        place: Place,
        old: Id,
        new: Id,
    },
}

#[derive(Clone, Copy)]
pub enum Projection {
    Member(usize),
    Index(Id),
}

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Projection>,
}

impl From<Root> for Place {
    fn from(root: Root) -> Self {
        Self { root, steps: Vec::new() }
    }
}

#[derive(Clone)]
pub enum Root {
    Variable(usize),
    /// This thread's share of a reduction.
    Total(usize),
    /// Of the array that is argument number `array`. `offset` is `index`, flattened.
    Element {
        array: usize,
        index: Vec<Id>,
        offset: Id,
    },
}

pub enum Statement {
    Let(Id),
    Store(Place, Id),
    Check(usize),
    If(Id, Vec<Statement>, Vec<Statement>),
    Loop(Vec<Statement>),
    Break,
    Continue,
    Return,
}

/// Ends the iteration, and makes the launch an `Err`, unless `holds` is true.
pub struct Check {
    pub holds: Id,
    pub proof: Proof,
    pub fault: String,
}

impl Check {
    /// The values that a failure reports, two at most.
    pub fn shown(&self) -> Vec<Id> {
        match self.proof {
            Proof::InBounds(index, len) => vec![index, len],
            Proof::Unclaimed(offset) => vec![offset],
            _ => Vec::new(),
        }
    }

    pub fn error(&self, first: u32, second: u32) -> Error {
        let fault = &self.fault;
        let (kind, message) = match self.proof {
            Proof::InBounds(..) => {
                (ErrorKind::Check, format!("{fault}: the len is {second} but the index is {first}"))
            }
            Proof::Unclaimed(_) => {
                (ErrorKind::Conflict, format!("{fault}: two iterations use its element {first}. {CURES}"))
            }
            Proof::Unchanged => (ErrorKind::Conflict, format!("{fault}; {INDEX_CURE}")),
            _ => (ErrorKind::Check, fault.clone()),
        };
        Error::new(kind, message)
    }
}

/// What makes a check needless, if it can be shown before the launch.
#[derive(Clone, Copy)]
pub enum Proof {
    None,
    /// The first is less than the second. A failure reports both.
    InBounds(Id, Id),
    /// The operation behind this value does not wrap.
    Exact(Id),
    Positive(Id),
    Ordered(Id, Id),
    /// The range from the first to the second has fewer than 2³² values.
    Short(Id, Id),
    /// Nothing does. A failure is a conflict on the element at this offset.
    Unclaimed(Id),
    /// Nothing does. A failure is a conflict: an update has read one element, and would write another.
    Unchanged,
}

/// Where a launch finds a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Scalar {
        argument: usize,
        position: usize,
    },
    /// An `f64` scalar as an `f32`.
    Rounded {
        argument: usize,
        position: usize,
    },
    Extent {
        argument: usize,
        axis: usize,
    },
    /// Where the range that indexes an operand starts.
    Offset {
        operand: usize,
    },
    /// 0 if an operand is repeated along this axis of its own, else 1.
    Advance {
        operand: usize,
        axis: usize,
    },
    Start(usize),
    Step(usize),
    Count(usize),
    /// The position on this axis of a dispatch's first thread.
    FirstThread(usize),
    /// How many groups the launch's earlier dispatches had.
    FirstGroup,
}

pub struct ElementUse {
    pub array: usize,
    pub index: Vec<Id>,
    pub writes: bool,
}

/// An array that the kernel touches.
pub struct Binding {
    pub argument: usize,
    pub element: Type,
    pub written: bool,
    pub sharing: Sharing,
}

/// What keeps iterations from racing on an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// A proof before the launch.
    Proved,
    /// Every access is atomic.
    Atomic,
    /// An iteration of the outermost axis claims each element before it uses it.
    Claimed,
}

/// An array that a launch supplies itself. These are numbered on from its arguments and their parts.
pub struct Extra {
    pub element: Type,
    pub content: ExtraContent,
}

#[derive(PartialEq)]
pub enum ExtraContent {
    /// Some scalars of a captured value.
    Captured {
        argument: usize,
        positions: std::ops::Range<usize>,
    },
    Constant(Vec<u64>),
    /// A zero for each element of this argument.
    Claims(usize),
}

/// A further argument, which lies in a struct that stays on the host.
#[derive(Clone)]
pub struct HostField {
    /// The argument that is that struct.
    pub whole: usize,
    pub getter: Getter,
    pub name: String,
    /// Of what the getter gave when the program was lowered.
    pub type_id: TypeId,
}

#[derive(Default)]
pub struct Program {
    pub counters: Vec<Scalar>,
    pub params: Vec<(Origin, Scalar)>,
    pub bindings: Vec<Binding>,
    /// These are numbered on from the given arguments.
    pub parts: Vec<HostField>,
    pub extras: Vec<Extra>,
    pub reductions: Vec<Reduction>,
    pub values: Vec<Value>,
    /// `None` for one that is never assigned.
    pub variables: Vec<Option<Type>>,
    pub checks: Vec<Check>,
    pub accesses: Vec<ElementUse>,
    pub body: Vec<Statement>,
    /// `math = fast`: a driver may regroup floats.
    pub is_fast: bool,
}

impl Program {
    pub fn scalar(&self, id: Id) -> Option<Scalar> {
        match self.values[id].ty {
            Type::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn binding(&self, array: usize) -> &Binding {
        let found = self.bindings.iter().find(|binding| binding.argument == array);
        found.expect("each array that is used is bound")
    }

    pub fn totals_type(&self) -> Type {
        Type::tuple(self.reductions.iter().map(|reduction| Type::Scalar(reduction.scalar)))
    }
}
