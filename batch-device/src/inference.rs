//! Learns from rustc what a macro cannot see: the type of a literal, and the definition behind a call.
//!
//! The macros emit a twin of the body, which is type-checked but never runs, with a [`Slot`] around each
//! expression whose type they need. The code that describes the body then asks those slots.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::rc::Rc;

use crate::capture::{Capture, Elements, Scalars};
use crate::plain::{Plain, ScalarType};
use crate::syntax::{Callee, Expr, Function};
use crate::types::{Scalar, Type};

/// Ends a path in a twin. What follows it is neither run nor borrow-checked.
pub fn unreachable() -> ! {
    unreachable!("the twin of a device loop is never run")
}

pub struct Slot<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> Slot<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn is(self, value: T) -> T {
        value
    }

    pub fn like(self, _: &T) -> T {
        unreachable()
    }

    pub fn value(self) -> T {
        unreachable()
    }

    pub fn at<'a>(self, _: &T) -> &'a mut T {
        unreachable()
    }

    pub fn place<'a>(self) -> &'a mut T {
        unreachable()
    }

    pub fn returned_by(self, definition: Definition<T>) -> Callee {
        definition.callee
    }
}

pub fn constant<T: Plain>(_: Slot<T>, value: T) -> Expr {
    Expr::Constant(T::device_type(), value.scalars())
}

pub fn type_in<T: Plain>(_: Slot<T>) -> Type {
    T::device_type()
}

pub fn scalar_in<T: ScalarType>(_: Slot<T>) -> Scalar {
    T::SCALAR
}

pub fn placeholder<T: Capture>(_: Slot<T>) -> T {
    T::placeholder()
}

/// The value of a `local`, which is a copy.
pub fn copied<T: Plain>(value: T) -> T {
    value
}

/// What the companion of a function that returns `R` gives.
pub struct Definition<R> {
    callee: Callee,
    /// The type of the function, if it is a free one.
    original: Option<(TypeId, &'static str)>,
    rival: Option<Rival>,
    result: PhantomData<R>,
}

/// An unmarked inherent method that hides a trait's marked one. A call of it finds the companion of the trait's.
pub struct Rival {
    path: &'static str,
}

impl Rival {
    /// Each pair has the path that a name leads to on the type, and where it leads if the type has no such method.
    pub fn of(method: [&'static str; 2], companion: [&'static str; 2]) -> Option<Self> {
        (method[0] != method[1] && companion[0] == companion[1]).then_some(Self { path: method[0] })
    }
}

impl<R> Definition<R> {
    pub(crate) fn new(callee: Callee) -> Self {
        Self { callee, original: None, rival: None, result: PhantomData }
    }

    pub fn function(describe: impl Fn() -> Function + 'static) -> Self {
        Self::new(Callee::Function(Rc::new(describe)))
    }

    pub fn constructor() -> Self
    where
        R: Plain,
    {
        Self::new(Callee::Construct(R::device_type()))
    }

    pub fn variant(name: &'static str) -> Self
    where
        R: Plain,
    {
        Self::new(Callee::Variant(R::device_type(), name))
    }

    pub(crate) fn builtin(name: &'static str) -> Self {
        Self::new(Callee::Builtin(name))
    }

    pub fn describing<F: 'static>(self, _: Slot<F>) -> Self {
        Self { original: Some((TypeId::of::<F>(), type_name::<F>())), ..self }
    }

    pub fn hidden_by(self, rival: Option<Rival>) -> Self {
        Self { rival, ..self }
    }

    /// For a call by path, whose type tells what it calls.
    pub fn called_as<F>(self, _: Slot<F>) -> Self {
        self.unless_rival(|rival| rival.path == type_name::<F>())
    }

    /// For a method call. On a type parameter it reaches the trait's method, whatever else the type has.
    pub fn called_on(self, is_known: bool) -> Self {
        self.unless_rival(|_| is_known)
    }

    fn unless_rival(self, is_called: impl FnOnce(&Rival) -> bool) -> Self {
        match &self.rival {
            Some(rival) if is_called(rival) => Self { callee: Callee::Unmarked(rival.path), ..self },
            _ => self,
        }
    }

    /// An unmarked function can hide a marked one, and leave the type beside that one visible.
    pub fn of<F: 'static>(self, _: Slot<F>, name: &'static str) -> Self {
        let foreign = self.original.is_some_and(|(original, _)| original != TypeId::of::<F>());
        if foreign { Self { callee: Callee::Unmarked(name), ..self } } else { self }
    }

    /// The same by path alone, where a closure stood in for the real one and so changed the function's type.
    pub fn of_any<F>(self, _: Slot<F>, name: &'static str) -> Self {
        let path = |full: &'static str| full.split('<').next();
        let foreign = self.original.is_some_and(|(_, original)| path(original) != path(type_name::<F>()));
        if foreign { Self { callee: Callee::Unmarked(name), ..self } } else { self }
    }
}

impl<T: Plain> Definition<Option<T>> {
    pub fn some() -> Self {
        Self::variant("Some")
    }
}

/// Asks about a type that may lack a trait. An inherent method applies if it has it, [`ProbeFallback`] if not.
pub struct Probe<T>(pub Slot<T>);

impl<T: Elements> Probe<T> {
    pub fn element(&self) -> T::Element {
        unreachable()
    }

    pub fn dereferenced(&self) -> T::Element {
        unreachable()
    }

    pub fn written(&self) {}
}

impl<T: Capture> Probe<T> {
    pub fn pointee(&self) -> Option<Type> {
        Some((T::placeholder().argument().ty)())
    }
}

/// All plain data has this auto trait, but rustc cannot tell so of a type parameter.
impl<T: RefUnwindSafe> Probe<T> {
    pub fn is_concrete(&self) -> bool {
        true
    }
}

/// A struct or an enum that derives `Plain`. `Leaf<T>` is one even in generic code, and a type parameter is not.
pub trait Struct {}

impl<T: Struct> Struct for &T {}

impl<T: Struct> Probe<T> {
    pub fn is_struct(&self) -> bool {
        true
    }
}

pub trait ProbeFallback<T> {
    fn is_struct(&self) -> bool {
        false
    }

    fn is_concrete(&self) -> bool {
        false
    }

    fn pointee(&self) -> Option<Type> {
        None
    }

    fn element(&self) -> T {
        unreachable()
    }

    /// A warning and no error, since such a loop runs on the CPU.
    #[deprecated = "a GPU cannot write this array, which is on the host; upload it to a `batch::device::Array`"]
    fn written(&self) {}

    fn dereferenced(&self) -> T::Target
    where
        T: Deref<Target: Sized>,
    {
        unreachable()
    }
}

impl<T> ProbeFallback<T> for Probe<T> {}

pub fn element_of<T: Elements>(_: Slot<T>) -> T::Element {
    unreachable()
}
