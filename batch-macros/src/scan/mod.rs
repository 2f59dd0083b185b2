//! Marking what a loop's body uses.
//!
//! ```text
//! y[i] += a * x[i]      becomes      M6      with   M6 = M5 += M0 * M2,   M5 = y[M3],   M3 = i,   ..
//! ```
//!
//! Each use of a variable, assignment and exit is replaced by a *mark*: an identifier that stands for an entry of a
//! table. Scopes are resolved here, once. Later stages read the table, and say what each mark is rewritten to.

mod assigned;
mod flow;
mod identity;
mod macros;
mod marks;
mod reach;
mod scope;
mod walk;

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{BinOp, Block, Expr, ExprMethodCall, Lifetime, Member, Pat};

use crate::parse::Options;
use crate::parse::header::Header;
use crate::syntax::Name;
pub use flow::{ConditionId, Flow, Mutation, MutationKind, Rebinding};
pub use identity::Identity;
pub use macros::{MacroArguments, evaluated_arguments, is_standard_macro, may_bind_names};
pub use marks::only_expression;
pub use reach::{Claim, TestId};
pub use scope::Scopes;

/// How many `let`s deep an index is followed. The bound keeps the work linear in the size of the body.
pub const LONGEST_CHAIN: usize = 64;

pub type MarkId = usize;
pub type BindingId = usize;
pub type LoopId = usize;

/// A marked body.
pub struct Body {
    pub block: Block,
    pub marks: Vec<Mark>,
    pub bindings: Vec<Binding>,
    pub branches: Vec<Branch>,
    pub flow: Flow,
    /// The loops inside it, each after those around it.
    pub loops: Vec<Loop>,
}

/// An inner loop of any kind, or a closure.
pub struct Loop {
    pub parent: Option<LoopId>,
    pub counted: Option<Counted>,
    /// Whether each of its iterations runs all that is not under a condition: it is a `for`, and no jump skips any.
    pub runs_whole: bool,
}

/// `for name in start..end`, where the range may be reversed or stepped.
pub struct Counted {
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    /// Whether it takes every value of the range.
    pub is_dense: bool,
    /// The argument of a `step_by` that is called on the range itself.
    pub step: Option<Expr>,
    /// The marks of the range and of the name.
    pub range: MarkId,
    pub pattern: MarkId,
}

/// The variables of the function around a loop, where `#[batch]` has seen it.
pub type KnownLocals = HashSet<Name>;

pub fn scan(header: &Header, options: &Options, block: Block, known: &KnownLocals) -> syn::Result<Body> {
    let known = known.iter().cloned().chain(assigned::names_in(&block)).collect();
    walk::Walker::new(header, options, &known).finish(block)
}

/// Marks an expression that stands in no loop.
pub fn scan_expression(expr: Expr) -> syn::Result<Body> {
    let block = Block { brace_token: Default::default(), stmts: vec![syn::Stmt::Expr(expr, None)] };
    scan(&Header::none(), &Options::default(), block, &KnownLocals::new())
}

pub enum Mark {
    /// A name that the loop binds.
    Bound(BindingId, Ident),
    Use(Use),
    Assignment(Assignment),
    /// A method call on a captured place.
    Call(Call),
    Exit(Exit),
    /// Tokens that later stages may add to: a part of an inner loop's header, a condition, or nothing before a statement.
    Piece(TokenStream),
    /// A `batch!` inside this one: its marks, the call, and its loop if that means the same alone.
    Nested {
        marks: std::ops::Range<MarkId>,
        call: TokenStream,
        plain: Option<TokenStream>,
    },
}

/// A place that starts at a captured variable.
pub struct Use {
    pub root: Ident,
    pub name: Name,
    pub steps: Vec<Step>,
    pub mode: Mode,
    pub guard: Guard,
    /// Whether the name is certainly a variable, or at least something that can be borrowed once.
    pub can_hoist: bool,
    pub in_move_closure: bool,
    /// The innermost loop around it.
    pub within: Option<LoopId>,
    /// Whether it stands in plain code, where names mean what the scan found and the kernel's own can be used: not
    /// in a closure or a macro, nor after a macro or an import that could bind a name.
    pub is_transparent: bool,
}

pub enum Step {
    Field(Member),
    Deref(Span),
    Index(Box<Expr>, Span),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    /// Called, or passed whole to a call: it might be a generic function.
    Passed,
    /// The target of this assignment.
    Assigned(MarkId),
    /// Under `&mut`.
    Borrowed,
    /// The receiver of this call.
    Receiver(MarkId),
    /// The first argument of `write!`.
    Formatted,
    /// A whole argument of a macro that we do not know.
    MacroArgument,
    /// Inside tokens that could not be parsed, and so cannot be rewritten.
    Hidden,
}

/// The conditions under which an expression runs.
#[derive(Clone, Copy, Default)]
pub struct Guard {
    pub is_conditional: bool,
    /// Whether one of them tests a counter, and so may be what keeps an index in range.
    pub tests_counter: bool,
    /// The last of the tests on the way to it, which inner loops and earlier jumps are among.
    pub test: Option<TestId>,
}

pub struct Assignment {
    pub target: MarkId,
    /// `None` for `=`.
    pub op: Option<BinOp>,
    pub span: Span,
    pub value: Expr,
    /// The first mark of the value and the target.
    pub first_mark: MarkId,
    /// The plain `if` of which it is a statement.
    pub branch: Option<usize>,
}

/// An `if` without `else`, of nothing but assignments to captured places.
pub struct Branch {
    /// Its last change, in its test or a value, to a variable of the body that outlives it.
    pub last_change: Option<MarkId>,
    pub condition: Expr,
    /// The mark of that.
    pub mark: MarkId,
    pub assignments: Vec<MarkId>,
    /// What its assignments and `let`s evaluate.
    pub values: Vec<TokenStream>,
}

pub struct Call {
    pub receiver: MarkId,
    pub call: ExprMethodCall,
    pub is_statement: bool,
}

pub struct Exit {
    pub kind: ExitKind,
    pub span: Span,
    /// Whether it is a `break` or `continue` without a label in the arguments of a macro, whose own loop it may mean.
    pub is_in_macro: bool,
    /// If it is a macro that may return. It counts as a `?` on the call.
    pub hidden: Option<Bail>,
}

pub struct Bail {
    /// The call, without marks.
    pub written: TokenStream,
    /// Whether it has a condition and no message.
    pub may_quote: bool,
}

pub enum ExitKind {
    Continue,
    Break,
    /// `break` or `continue` of a loop around ours.
    Jump {
        keyword: Ident,
        label: Lifetime,
        value: Option<Expr>,
    },
    Return(Option<Expr>),
    Question(Expr),
}

pub struct Binding {
    pub name: Ident,
    pub definition: Definition,
    pub guard: Guard,
    /// Whether it is computed from counters alone, without looking into an array.
    pub is_counter_like: bool,
    pub change: Change,
    /// What it moves by: the argument of its loop's `step_by`, or the value of each assignment to it.
    pub increments: Vec<Expr>,
    /// The [`Counted`] loop of which it is the counter.
    pub counts: Option<LoopId>,
    /// The first mark after its scope.
    pub scope_end: MarkId,
}

/// How a variable changes after it is bound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Never,
    Falls,
    Otherwise,
}

pub enum Definition {
    /// `axis` is `None` for the whole tuple of a grid.
    Counter {
        group: usize,
        axis: Option<usize>,
    },
    /// `let pattern = init`. `is_whole` says that the name is all of the pattern.
    Let {
        pattern: Box<Pat>,
        /// The first binding of that pattern.
        first: BindingId,
        init: Expr,
        is_whole: bool,
    },
    /// The variable of an inner loop over a range.
    Inner {
        start: Expr,
        end: Option<Expr>,
        inclusive: bool,
    },
    /// An item of the parallel loop that is no counter.
    Item,
    /// A name bound by `local`, which the body sees as the value itself.
    Scratch,
    Opaque,
}
