//! The partial results that a float reduction keeps in vector lanes.

use crate::reduce::Reducer;
use crate::schedule::cuts::LANES;

#[inline(always)]
pub(crate) fn identities<G: Reducer>(reducer: &G) -> [G::Partial; LANES] {
    macro_rules! sixteen {
        ($($lane:tt)*) => { [$({ let _ = $lane; reducer.identity() }),*] };
    }
    sixteen!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// Folds halves onto each other, as vector registers of any width can.
#[inline(always)]
pub(crate) fn fold_lanes<G: Reducer>(reducer: &G, lanes: [G::Partial; LANES]) -> G::Partial {
    macro_rules! halve {
        ($lanes:expr, $($low:ident)* / $($high:ident)*) => {{
            let [$($low,)* $($high),*] = $lanes;
            [$(reducer.merge($low, $high)),*]
        }};
    }
    let lanes = halve!(lanes, a b c d e f g h / i j k l m n o p);
    let lanes = halve!(lanes, a b c d / e f g h);
    let [total] = halve!(halve!(lanes, a b / c d), a / b);
    total
}
