//! A loop's body as the macros describe it: Rust's tree with its names resolved and its leaves typed.

use std::rc::Rc;

use crate::parts::Getter;
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Min,
    Max,
}

impl BinaryOp {
    pub(crate) fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

/// Names a loop, a labelled block or a function's body, within one function.
pub type Label = usize;

/// What `continue` names to end an iteration of the parallel loop.
pub const ITERATION: Label = 0;

pub enum Expr {
    Constant(Type, Vec<u64>),
    Local(usize),
    /// An argument of the launch, whole.
    Capture(usize),
    /// An operand of a broadcast: its element if it is an array, else itself.
    Operand(usize),
    Neg(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Scalar),
    /// With the type that rustc found for the base, behind any pointers, if that is `Plain`.
    Field(Box<Expr>, &'static str, Option<Type>),
    /// With its text, for the error.
    Index(Box<Expr>, Box<Expr>, &'static str),
    Share(Box<Expr>),
    BorrowMut(Box<Expr>),
    Deref(Box<Expr>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, usize),
    /// With the last name of its path, which is that of the variant if the type is an enum.
    Struct(Type, &'static str, Vec<(&'static str, Expr)>, Option<Box<Expr>>),
    /// A method's receiver is the first argument.
    Call(Callee, Vec<Expr>),
    Let(Pattern, Option<Box<Expr>>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// Has the value of its last expression.
    Block(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Labelled(Label, Box<Expr>),
    Loop(Label, Box<Expr>),
    For(Label, Pattern, Box<Range>, Box<Expr>),
    /// A `for` over the items of a fixed array.
    Each(Label, Pattern, Box<Expr>, Box<Expr>),
    Break(Label, Box<Expr>),
    Continue(Label),
    /// Runs the first arm whose conditions hold: a `match`, or an `if let`.
    Arms(Vec<Arm>),
    /// Makes a local stand for a place, without copying it.
    Alias(usize, Box<Expr>),
    LetElse(Pattern, Box<Expr>, Box<Expr>),
    Closure(Rc<Closure>),
    /// A call of a closure.
    Apply(Box<Expr>, Vec<Expr>),
    /// Fields of this local, and how to get them on the host if it is a struct that stays there.
    Part(usize, Getter, Box<Expr>),
    Best(Box<Best>),
    /// An option of the loop. These come before the body.
    Directive(Directive),
}

impl Expr {
    /// `self[position]`, which an error calls `text`.
    pub(crate) fn item(self, position: usize, text: &'static str) -> Self {
        let position = Self::Constant(Type::Scalar(Scalar::Usize), vec![position as u64]);
        Self::Index(self.into(), position.into(), text)
    }
}

pub struct Arm {
    /// Each is a `bool`, or a value that has to match a pattern.
    pub conditions: Vec<(Option<Pattern>, Expr)>,
    pub body: Expr,
}

pub struct Closure {
    pub params: Vec<Pattern>,
    pub body: Expr,
    /// The locals of which `move` gives it a copy.
    pub moved: Vec<usize>,
}

/// `if value > best { best = value; at = i; }`, with any comparison and any companions.
pub struct Best {
    pub target: Expr,
    pub value: Expr,
    /// Of the value with the target.
    pub comparison: BinaryOp,
    /// Each target with its value.
    pub companions: Vec<(Expr, Expr)>,
}

/// The numbers are those of arguments.
pub enum Directive {
    FastMath,
    Accumulate(usize),
    Scatter(usize),
}

pub struct Range {
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    pub adapters: Vec<Adapter>,
}

pub enum Adapter {
    Rev,
    StepBy(Expr),
}

pub enum Pattern {
    Ignore,
    Bind {
        local: usize,
        mutable: bool,
    },
    Deref(Box<Pattern>),
    /// Of a struct or a tuple.
    Fields(Vec<(&'static str, Pattern)>),
    Items(Vec<Pattern>),
    /// Of the variant with this name, or of a struct.
    Variant(&'static str, Vec<(&'static str, Pattern)>),
    /// A variant without fields.
    Unit(&'static str),
    /// Each comparison has to hold: one for a constant, two for a range.
    Compare(Vec<(BinaryOp, Limit)>),
    /// Its alternatives bind nothing.
    Any(Vec<Pattern>),
    /// `name @ pattern`.
    Both(Box<Pattern>, Box<Pattern>),
}

/// What a pattern compares with.
pub enum Limit {
    /// In decimal. It has the type of what is matched.
    Literal(&'static str),
    Constant(Expr),
}

#[derive(Clone)]
pub enum Callee {
    /// A method of a primitive, an array or an `Option`.
    Builtin(&'static str),
    Convert(Scalar),
    /// A tuple struct's constructor.
    Construct(Type),
    /// The constructor of the tuple variant with this name.
    Variant(Type, &'static str),
    /// Described on demand, so that lowering can stop a recursion.
    Function(Rc<dyn Fn() -> Function>),
    /// An unmarked function, of this name, that hides a marked one.
    Unmarked(&'static str),
    /// An unmarked operator of the type with this name.
    UnmarkedOperator(&'static str),
}

/// How a function takes its first argument.
#[derive(Clone, Copy)]
pub enum Receiver {
    /// It is no method.
    None,
    /// `self` or `&self`, which a call may reach through a `&mut`.
    Copied,
    BorrowedMutably,
}

pub struct Function {
    pub name: &'static str,
    pub receiver: Receiver,
    pub params: Vec<Pattern>,
    pub body: Expr,
}

pub struct Body {
    /// The variables of a nest's loops, outermost first. A broadcast has none.
    pub counters: Vec<(Pattern, Scalar)>,
    pub expr: Expr,
}
