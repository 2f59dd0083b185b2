//! What `#[function]` would declare beside each function of `batch::math`. A GPU has its own version of each.

use batch_math::Float;

use crate::inference::{Definition, Slot};
use crate::plain::Plain;

macro_rules! companions {
    ($($name:ident($($arg:tt),*))*) => {$(
        #[allow(non_camel_case_types, missing_debug_implementations)]
        pub struct $name {}

        impl $name {
            pub fn call_marked_as_function<T: Float + Plain>($($arg: Option<T>),*) -> Definition<T> {
                let original = Slot::NEW;
                original.is(batch_math::$name::<T>);
                Definition::builtin(stringify!($name)).describing(original)
            }
        }
    )*};
}

companions! {
    atan2(_, _) cbrt(_) cos(_) erf(_) exp(_) exp_m1(_) exp2(_) gamma(_) ln(_) ln_1p(_) log2(_) log10(_) powf(_, _)
    sin(_) tan(_) tanh(_)
}
