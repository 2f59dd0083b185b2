//! The functions, for whichever float the parent module calls `F`.

pub mod arithmetic;
mod atan;
mod cbrt;
mod exp;
mod gamma;
mod ln;
mod pow;
pub mod rare;
mod trig;
pub mod wide;

pub use self::atan::atan2;
pub use self::cbrt::cbrt;
pub use self::exp::{erf, exp, exp_m1, exp2, tanh};
pub use self::gamma::gamma;
pub use self::ln::{ln, ln_1p, log2, log10};
pub use self::pow::powf;
pub use self::trig::{cos, cos_moderate, is_moderate, sin, sin_moderate, tan, tan_moderate};
use super::{
    Bits, ERF_LIMIT, EXP_LIMIT, EXP2_LIMIT, F, GAMMA_LIMIT, MODERATE_LIMIT, constants, consts, huge_both,
    huge_one, subtract_turns_unfused,
};
