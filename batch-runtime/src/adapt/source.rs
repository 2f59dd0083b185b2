//! A user's `Source` as a space.

use crate::one_error::Once;
use crate::raw::computed::Sourced;
use crate::source::Source;
use crate::space::IntoSpace;

#[diagnostic::do_not_recommend]
impl<S: Source> IntoSpace for S {
    type Space = <S::Item as Once<Sourced<S>>>::Out;

    #[inline]
    fn into_space(self) -> Sourced<S> {
        Sourced::new(self)
    }
}
