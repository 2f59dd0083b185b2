//! The part of a body that runs in lanes, as steps that each lane takes.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use syn::{BinOp, Pat};

use crate::scan::{LoopId, MarkId};

/// Why a loop has no lanes.
pub type Refusal = String;
pub type VariableId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Across {
    /// Iterations of the parallel loop.
    Rows,
    /// Those of an inner loop.
    Columns(LoopId),
    /// Both. A tile takes the whole body, in which nothing can panic, and stores its elements itself.
    Tile(LoopId),
    /// Many iterations of the parallel loop. Like a tile, a strip takes the whole body, but it writes as it goes.
    Strip,
}

impl Across {
    /// Whether the lanes store their own results, and so cannot be repeated.
    pub fn writes(self) -> bool {
        matches!(self, Self::Tile(_) | Self::Strip)
    }
}

pub struct Lanes {
    pub across: Across,
    pub rows: usize,
    pub columns: usize,
    /// How many statements of the loop's body they take.
    pub taken: usize,
    pub steps: Vec<Step>,
    pub variables: Vec<Variable>,
    /// What the marks of variables and held elements stand for.
    pub mentions: HashMap<MarkId, Mention>,
    pub elements: Vec<Element>,
    /// How the rest of an iteration gets the variables that it needs.
    pub handed_on: Vec<HandedOn>,
    /// The loops that they run at any length, whose sums are therefore not regrouped.
    pub kept: Vec<LoopId>,
}

impl Lanes {
    pub fn is_tile(&self) -> bool {
        matches!(self.across, Across::Tile(_))
    }
}

pub struct Variable {
    pub name: Ident,
    pub storage: Storage,
    pub is_mutable: bool,
    /// Whether its `let` only takes or borrows a place, so that a second one infers the same type.
    pub names_place: bool,
    pub kind: Kind,
    pub facts: Facts,
}

#[derive(Clone)]
pub enum Storage {
    /// One value, under the user's name.
    Named,
    /// One value for all lanes.
    Uniform,
    /// A value for each lane.
    Varying,
    /// This part of the item of the parallel loop: fields of tuples, and then perhaps a `*`.
    Item(Vec<usize>, bool),
    /// The counter of the inner loop that the lanes go across.
    Column,
    /// This member of what a ragged loop binds in each lane.
    Turn(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    /// Anything that is `Copy`.
    Compound,
    /// It may borrow from what the lanes hold, so it cannot leave them.
    Borrowed,
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub variable: VariableId,
    /// Whether its value is taken, and not its place.
    pub is_read: bool,
}

/// What a value depends on.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub on_row: bool,
    pub on_column: bool,
    /// A mutable variable, which is never the same in all lanes.
    pub on_mutable: bool,
    /// The turn of a loop in the lanes.
    pub on_turn: bool,
    /// An array's contents.
    pub on_data: bool,
    /// A variable that holds another lane's value in the lanes that are masked.
    pub on_masked: bool,
    /// Arithmetic on counters, which is only known not to overflow if it ends in a proved index.
    pub on_trust: bool,
}

impl Facts {
    pub fn varies(self) -> bool {
        self.on_row || self.on_column || self.on_mutable
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            on_row: self.on_row || other.on_row,
            on_column: self.on_column || other.on_column,
            on_mutable: self.on_mutable || other.on_mutable,
            on_turn: self.on_turn || other.on_turn,
            on_data: self.on_data || other.on_data,
            on_masked: self.on_masked || other.on_masked,
            on_trust: self.on_trust || other.on_trust,
        }
    }
}

/// An element of a written array, which the lanes hold in a variable.
pub struct Element {
    pub variable: VariableId,
    /// A use of it, and whether that assigns.
    pub place: MarkId,
    pub is_assigned: bool,
    /// How many fields and literal indices of that place follow the element.
    pub parts: usize,
    pub questions: Vec<Question>,
}

pub enum HandedOn {
    Value(VariableId),
    /// This statement of the body is a `let` that the rest repeats.
    Repeated(usize),
}

/// What types are asked.
#[derive(Clone)]
pub enum Question {
    Is(Property, Subject),
    /// Whether a read is proved in bounds.
    Proved(MarkId),
    Any(Vec<Question>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Number,
    Float,
    /// `Copy`, and small.
    Copy,
    /// `Copy`, or a `&mut`.
    Readable,
    PlainlyIndexed,
    /// As a row of a written array, its length is proved.
    Sequence,
    FixedLength,
    /// An array that has this index.
    Holds(i64),
    PlainPointer,
    /// No `Deref` of the user's leads to its fields.
    OwnFields,
}

#[derive(Clone)]
pub enum Subject {
    /// A place, and the mark of its variable.
    Place(TokenStream, Option<MarkId>),
    Temporary(TokenStream),
    /// A use of a captured place, without its last so many steps.
    Part(MarkId, usize),
}

/// True if all the questions are answered so. `None` is never true.
pub type Provided = Option<Vec<Question>>;

pub fn both(first: Provided, second: Provided) -> Provided {
    first.zip(second).map(|(first, second)| [first, second].concat())
}

#[derive(Clone)]
pub struct Value {
    pub tokens: TokenStream,
    pub facts: Facts,
    pub is_float: Provided,
    /// Whether any lane may compute it, as long as one lane must.
    pub is_harmless: Provided,
    /// Whether that holds even if no lane must.
    pub is_trivial: bool,
}

pub enum Condition {
    Value(Value),
    Not(Box<Condition>),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}

pub enum Step {
    /// The lanes decline unless all of these hold.
    Require(Vec<Question>),
    /// They decline if a loop over these items has so many turns that its sums are regrouped.
    Shorter {
        items: TokenStream,
        than: usize,
    },
    Let {
        pattern: Box<Pat>,
        variables: Vec<VariableId>,
        value: Value,
    },
    Assign {
        target: TokenStream,
        op: Option<BinOp>,
        value: Value,
        is_harmless: Provided,
    },
    If {
        condition: Condition,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// A loop that takes the same turns in all lanes.
    For {
        pattern: TokenStream,
        items: TokenStream,
        body: Vec<Step>,
    },
    /// One that does not. The lanes take the turns that all have, and then each finishes alone.
    Ragged {
        pattern: TokenStream,
        items: TokenStream,
        body: Vec<Step>,
        /// With fewer common turns, the lanes decline.
        least: usize,
        /// The variables that it declares.
        own: std::ops::Range<VariableId>,
    },
    While {
        condition: Option<Condition>,
        body: Vec<Step>,
    },
    Break,
    Continue,
}

impl Step {
    /// Whether it holds a jump that belongs to the loop around it.
    pub fn jumps(&self) -> bool {
        match self {
            Self::Break | Self::Continue => true,
            Self::If { then, otherwise, .. } => then.iter().chain(otherwise).any(Self::jumps),
            _ => false,
        }
    }
}
