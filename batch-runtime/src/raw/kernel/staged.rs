//! Copies of a body for the usual states of `accumulate` and `scatter`.
//!
//! Each of their accesses asks where it goes. The compiler moves such a test out of a small loop only, so it is made
//! once before each iteration, and those in the body that follows are then known.

/// Evaluates `$iteration`, in a function whose arguments are `A` and whose ordered reducer is `O`.
macro_rules! by_stage {
    ($view:expr, $ordered:expr, $iteration:expr) => {{
        use $crate::reduce::Stage;
        if const { A::HAS_USUAL || O::HAS_STAGES } && A::is_usual($view) && O::is_in($ordered, Stage::InArray)
        {
            $iteration
        } else if const { O::HAS_STAGES } && O::is_in($ordered, Stage::InCopy) {
            $iteration
        } else if const { O::HAS_STAGES && NESTED && !O::EXACT } && O::is_in($ordered, Stage::Counted) {
            $iteration
        } else {
            $iteration
        }
    }};
}

pub(super) use by_stage;
