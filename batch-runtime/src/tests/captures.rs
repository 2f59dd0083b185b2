//! Under `#[batch]`, everything that a body uses is an argument of the kernel, which so captures nothing.

use std::cell::Cell;

use batch_macros::batch;

thread_local!(static CAPTURED_BYTES: Cell<Option<usize>> = const { Cell::new(None) });

/// The runtime, with an `assemble` that notes the size of each kernel.
mod spy {
    pub mod __private {
        pub use crate::__private::*;
        use crate::nest::{Nest, Point, Variables};
        use crate::raw::arg::Arg;
        use crate::raw::kernel::Loop;
        use crate::raw::space::Space;
        use crate::view::lent::Lent;

        #[allow(clippy::too_many_arguments)]
        pub fn assemble<'r, const NESTED: bool, const V: usize, S, N, A, L, I, O, G, K, E>(
            space: S,
            nest: Nest<N, V>,
            args: A,
            make_local: I,
            ordered: &'r mut O,
            grouped: G,
            exits: &Exits<E>,
            kernel: K,
        ) -> Loop<'r, S, N, A, I, O, G, K, E, NESTED, V>
        where
            S: Space,
            A: Arg,
            I: Fn() -> L,
            O: Reducer,
            G: Reducer,
            N: Variables,
            K: for<'v> Fn(
                S::Item,
                Lent<'v, A::View>,
                Point<'v, V>,
                &mut L,
                &mut O::Partial,
                &mut G::Partial,
            ) -> Flow<E>,
        {
            super::super::CAPTURED_BYTES.set(Some(size_of::<K>()));
            crate::raw::kernel::assemble(space, nest, args, make_local, ordered, grouped, exits, kernel)
        }
    }
}

#[test]
#[batch(crate = spy)]
#[allow(non_snake_case)]
fn variables_fields_and_closures_are_all_arguments() {
    struct Params {
        gain: usize,
        Tables: (Vec<usize>, &'static str),
    }
    let (a, Width, params) = (5, 2, Params { gain: 3, Tables: (vec![1; 8], "row") });
    let get = || a;
    let (mut y, mut labels, mut sum) = ([0; 16], Vec::new(), 0);
    #[batch(local(scratch = vec![a]))]
    for i in 0..8 {
        scratch[0] = get() + params.gain * params.Tables.0[i];
        for j in 0..Width {
            y[i * Width + j] = std::cmp::max(scratch[0], y.len());
        }
        labels.push(format!("{} {a}", params.Tables.1));
        sum += scratch[0];
    }
    assert_eq!(CAPTURED_BYTES.get(), Some(0));
    assert_eq!((y, labels.concat(), sum), ([16; 16], "row 5".repeat(8), 64));
}

/// Without the function around it, the macro cannot tell a local closure from a generic function.
#[test]
fn the_plain_macro_leaves_a_callee_to_be_captured() {
    let (a, mut sum) = (5, 0);
    let get = || a;
    batch_macros::batch_loop!(spy; for _ in 0..8 { sum += get(); });
    assert_eq!((CAPTURED_BYTES.get(), sum), (Some(size_of::<&()>()), 40));
}
