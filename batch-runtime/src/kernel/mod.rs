//! What a loop's kernel may hold and return, and which of its versions runs. `raw::kernel` runs it.

pub mod exit;
pub mod lanes;
pub mod returns;
pub mod version;

use crate::reduce::Reducer;
use exit::Flow;

/// What a loop leaves: the partials of its ordered and its grouped reductions, and how it ended.
pub type Outcome<O, G, E> = (<O as Reducer>::Partial, <G as Reducer>::Partial, Flow<E>);

/// A closure that the threads of a loop may share.
#[diagnostic::on_unimplemented(
    message = "this loop uses a closure, or a name inside a macro, that cannot be shared between threads",
    note = "name it in the option `ordered(..)`; or replace any `Rc` in it by `Arc` or a reference, and any `Cell` or \
            `RefCell` by an atomic or a `Mutex`; a type parameter needs a bound, as in `F: Sync` or `impl Fn() + Sync`"
)]
pub trait Shared: Sync {}

#[diagnostic::do_not_recommend]
impl<T: Sync> Shared for T {}

/// A value that a loop hands from one thread to another.
#[diagnostic::on_unimplemented(
    message = "a reduction, `state`, `return` or `?` of this loop carries a value that cannot go to another thread",
    note = "use a type that is `Send`: `Arc` in place of `Rc`, `Box<dyn Error + Send + Sync>` in place of `Box<dyn Error>`; \
            a type parameter needs a bound, as in `T: Send`"
)]
pub trait Carried: Send {}

#[diagnostic::do_not_recommend]
impl<T: Send> Carried for T {}

/// An element that any thread may write.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` would make elements of type `{Self}`, which cannot go to another thread",
    note = "use elements that are `Send`: `Arc` in place of `Rc`"
)]
pub trait SentElement: Send {}

#[diagnostic::do_not_recommend]
impl<T: Send> SentElement for T {}
