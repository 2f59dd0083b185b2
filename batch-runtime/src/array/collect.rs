//! What a broadcast without a destination makes: a `Vec`, or an ndarray array if an operand is one.

/// The kind of operands among which there is no array.
#[derive(Clone, Copy, Default)]
pub struct NoArray;

/// The kind of operands whose arrays are slices, or a user's own.
#[derive(Clone, Copy, Default)]
pub struct VecKind;

/// The kind of two groups of operands together.
pub trait Join<K>: Sized {
    /// That kind.
    type Joined: Default;

    /// Makes it.
    #[inline(always)]
    fn __batch_join(self, _: K) -> Self::Joined {
        Self::Joined::default()
    }
}

impl<K: Default> Join<K> for NoArray {
    type Joined = K;
}

impl Join<NoArray> for VecKind {
    type Joined = Self;
}

impl Join<Self> for VecKind {
    type Joined = Self;
}

/// The kind of an operand that is passed whole.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` cannot see into this macro, where the array would stand for all its elements",
    note = "name the element first: `{{ let element = array; the_macro!(.. element ..) }}`"
)]
pub trait PassedWhole {}

#[diagnostic::do_not_recommend]
impl PassedWhole for NoArray {}

/// Checks an operand that is also named in tokens which cannot be rewritten.
#[inline(always)]
pub fn passed_whole(_: &impl PassedWhole) {}

/// A kind that says what the new array is.
#[diagnostic::on_unimplemented(
    message = "no operand of this `broadcast!` is an array, so its result has no shape",
    note = "use a slice, a `Vec`, an ndarray array or a `batch::Array`; for the elements of a `[T; N]`, write `a[..]`"
)]
pub trait Collects {
    /// The new array.
    type Array<T>;
    /// Whether it may be column-major.
    const HAS_LAYOUT: bool = false;
    /// Gives the elements their shape.
    fn shaped<T>(elements: Vec<T>, shape: &[usize], is_column_major: bool) -> Self::Array<T>;
}

#[diagnostic::do_not_recommend]
impl Collects for VecKind {
    type Array<T> = Vec<T>;

    #[inline(always)]
    fn shaped<T>(elements: Vec<T>, _: &[usize], _: bool) -> Vec<T> {
        elements
    }
}
