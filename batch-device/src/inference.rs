//! Learns from rustc what a macro cannot see: the type of a literal, and the definition behind a call.
//!
//! The macros emit a twin of the body, which is type-checked but never runs, with a [`Slot`] around each
//! expression whose type they need. The code that describes the body then asks those slots.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::rc::Rc;

use crate::array::Array;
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
    fn new(callee: Callee) -> Self {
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

macro_rules! builtins {
    ($($companion:ident($($arg:ident),*))*) => {$(
        fn $companion<R>(self, $($arg: impl Sized),*) -> Definition<R> {
            $(let _ = $arg;)*
            let name = stringify!($companion).trim_end_matches("_marked_as_function");
            Definition::new(Callee::Builtin(name))
        }
    )*};
}

macro_rules! conversions {
    ($($companion:ident)*) => {$(
        fn $companion<R>(_: impl ScalarType) -> Definition<R> {
            Definition::new(Callee::Convert(Self::SCALAR))
        }
    )*};
}

/// The companions of the methods that primitives have on a device. The twin checks their types.
#[allow(clippy::wrong_self_convention)]
pub trait PrimitiveCompanions: ScalarType {
    conversions! {
        from_marked_as_function from_f32_marked_as_function from_f64_marked_as_function
        from_usize_marked_as_function
    }
    builtins! {
        abs_marked_as_function() signum_marked_as_function() copysign_marked_as_function(a)
        recip_marked_as_function() min_marked_as_function(a) max_marked_as_function(a)
        clamp_marked_as_function(a, b) floor_marked_as_function() ceil_marked_as_function()
        round_marked_as_function() trunc_marked_as_function() fract_marked_as_function()
        mul_add_marked_as_function(a, b) rem_euclid_marked_as_function(a) sqrt_marked_as_function()
        cbrt_marked_as_function() hypot_marked_as_function(a) powi_marked_as_function(a)
        powf_marked_as_function(a) exp_marked_as_function() exp2_marked_as_function()
        exp_m1_marked_as_function() ln_marked_as_function() ln_1p_marked_as_function()
        log_marked_as_function(a) log2_marked_as_function() log10_marked_as_function()
        sin_marked_as_function() cos_marked_as_function() tan_marked_as_function()
        sin_cos_marked_as_function() asin_marked_as_function() acos_marked_as_function()
        atan_marked_as_function() atan2_marked_as_function(a) sinh_marked_as_function()
        cosh_marked_as_function() tanh_marked_as_function() to_degrees_marked_as_function()
        to_radians_marked_as_function() is_nan_marked_as_function() is_finite_marked_as_function()
        is_infinite_marked_as_function() to_f32_marked_as_function() to_f64_marked_as_function()
        pow_marked_as_function(a) abs_diff_marked_as_function(a) saturating_sub_marked_as_function(a)
        wrapping_add_marked_as_function(a) wrapping_sub_marked_as_function(a)
        wrapping_mul_marked_as_function(a) rotate_left_marked_as_function(a)
        is_multiple_of_marked_as_function(a) unsigned_abs_marked_as_function()
        rotate_right_marked_as_function(a) saturating_add_marked_as_function(a) then_some_marked_as_function(a)
    }
}

impl<T: ScalarType> PrimitiveCompanions for T {}

/// The companions of the methods of fixed arrays and device arrays.
pub trait ArrayCompanions: Sized {
    builtins! { len_marked_as_function() shape_marked_as_function() }
}

impl<T, const N: usize> ArrayCompanions for &[T; N] {}
impl<T: Plain, const N: usize> ArrayCompanions for &Array<T, N> {}

/// The companions of the methods of `Option`.
#[allow(clippy::wrong_self_convention)]
pub trait OptionCompanions: Sized {
    builtins! {
        is_some_marked_as_function() is_none_marked_as_function() unwrap_marked_as_function()
        unwrap_or_marked_as_function(a) unwrap_or_else_marked_as_function(a) or_marked_as_function(a)
        map_marked_as_function(a) map_or_marked_as_function(a, b) and_then_marked_as_function(a)
        filter_marked_as_function(a) is_some_and_marked_as_function(a) is_none_or_marked_as_function(a)
    }
}

impl<T> OptionCompanions for &Option<T> {}
