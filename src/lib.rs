#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub use batch_runtime::{Array, Coordinates, Error, ErrorKind, Grid, IntoShares, Source};
pub use batch_runtime::{cores, grid, items, run, serial};

/// Runs a `for` loop on every core.
///
/// The loop gives the plain loop's result, or does not compile, or panics and names the array and the index that
/// two iterations would share. Side effects happen in any order, and float sums across iterations are regrouped.
///
/// Options come before the loop. A *share* is the iterations that one thread is given.
///
/// | option | meaning |
/// |---|---|
/// | `min_batch = n` | no share has fewer than `n` iterations; without it, a loop is split if its timing shows a gain |
/// | `threads = n` | at most `n` threads, the caller included |
/// | `schedule = auto`, `even`, `stride` or `dynamic` | which thread runs which iterations |
/// | `collapse = k` | splits `k` perfectly nested loops as one space |
/// | `math = fast` | vectorised [maths functions](math), fused products and regrouped inner sums, with other rounding |
/// | `ordered(v, ..)` | the statements that use these variables run in order, on the calling thread |
/// | `local(v, ..)`, `local(v = expr, ..)` | a scratch variable for each thread: a clone of the outer `v`, or the value of `expr` |
/// | `state(v = &mut slice)` | one fixed share for each element of the slice, run in order with that element as `v` |
/// | `reduce(v, identity, combine)` | each share updates its own `v`, and `combine` joins them in index order |
/// | `accumulate(array, ..)` | `array[k] += ..` and its kin at any index, through private copies |
/// | `scatter(array, ..)` | access at any index, checked at run time |
/// | `mutate(array, ..)` | the body changes elements through methods, as in `cells[i].grow()` |
/// | `hide_communication(domain, array, ..)` | exchanges the arrays' [halos](halo) while the interior runs, and gives a `Result` |
/// | `device = &device` | runs on a GPU or the CPU, and gives a `Result`; see [`device`] |
///
/// Run a program with `BATCH_PROFILE=1` to see which loops ran in parallel, and why the others did not.
///
/// ```
/// use batch::batch;
///
/// let (a, x, mut y, mut norm) = (2.0, [1.0, 2.0, 3.0], [1.0; 3], 0.0);
/// batch!(for i in 0..3 {
///     y[i] = a * x[i] + y[i];
///     norm += y[i] * y[i];
/// });
/// assert_eq!((y, norm), ([3.0, 5.0, 7.0], 83.0));
///
/// let mut bins = [0; 2];
/// batch!(accumulate(bins), schedule = dynamic, for i in 0..3 {
///     bins[usize::from(y[i] > 4.0)] += 1;
/// });
/// assert_eq!(bins, [1, 2]);
/// ```
#[macro_export]
macro_rules! batch {
    ($($input:tt)*) => { $crate::__private::batch_loop! { $crate; $($input)* } };
}

/// Evaluates an expression for every element of its array operands, in one parallel pass with no temporaries.
///
/// A variable, field path or range-indexed slice that is an array stands for its element, and anything else for
/// itself. An operand in braces is evaluated once and passed whole. A scalar destination is a reduction, and
/// without a destination the result is a new array. It takes the options `min_batch`, `threads`, `schedule`
/// and `math`.
///
/// ```
/// use batch::broadcast;
///
/// let (a, x, mut y, mut dot) = (2.0, vec![1.0, 2.0, 3.0], vec![1.0; 3], 0.0);
/// broadcast!(y = a * x + y);
/// broadcast!(dot += x * y);
/// let steps: Vec<f64> = broadcast!((y[1..] - y[..2]) / { x[1] });
/// assert_eq!((y, dot, steps), (vec![3.0, 5.0, 7.0], 34.0, vec![1.0, 1.0]));
/// ```
///
/// # Panics
///
/// If the operands' shapes do not fit, before anything is written.
#[macro_export]
macro_rules! broadcast {
    ($($input:tt)*) => { $crate::__private::broadcast_expression! { $crate; $($input)* } };
}

/// Says, as a `&'static str` for people to read, what [`batch!`] makes of a loop. The loop does not run.
///
/// ```
/// let text = batch::explain!(for i in 0..n { y[i] = a * x[i]; sum += y[i]; });
/// assert!(text.contains("y: written; an iteration owns the element y[i]"));
/// assert!(text.contains("sum: sum"));
/// ```
#[macro_export]
macro_rules! explain {
    ($($input:tt)*) => { $crate::__private::explain_loop! { $crate; $($input)* } };
}

/// The attribute form of [`batch!`]. It has a module to itself, since one scope holds one macro of a name.
pub mod attr {
    /// Runs the marked `for` loops of a function on every core.
    ///
    /// Stable Rust allows no attribute macro on a `for`, so the function carries the attribute too. A loop takes
    /// the options of [`batch!`](crate::batch), which also works inside the function without a second import. If
    /// the crate is not called `batch` where you use it, give the function `#[batch(crate = path)]`.
    ///
    /// ```
    /// use batch::attr::batch;
    ///
    /// #[batch]
    /// fn relax(y: &mut [f64], x: &[f64]) {
    ///     for _step in 0..10 {
    ///         #[batch(min_batch = 256)]
    ///         for i in 1..x.len() - 1 {
    ///             y[i] += x[i - 1] + x[i + 1];
    ///         }
    ///     }
    /// }
    ///
    /// let mut y = [0.0; 3];
    /// relax(&mut y, &[1.0; 3]);
    /// assert_eq!(y, [0.0, 20.0, 0.0]);
    /// ```
    pub use batch_macros::batch;

    /// For modules under `#![no_implicit_prelude]`, which hides the compiler's own `diagnostic` attributes.
    ///
    /// Expansions use those to name your variables in type errors. With this import they compile without them.
    ///
    /// ```
    /// #[no_implicit_prelude]
    /// mod bare {
    ///     use ::batch::{attr::diagnostic, batch};
    ///
    ///     pub fn fill(y: &mut [u8], value: u8) {
    ///         batch!(for i in 0..y.len() { y[i] = value; });
    ///     }
    /// }
    ///
    /// let mut y = [0; 2];
    /// bare::fill(&mut y, 7);
    /// assert_eq!(y, [7, 7]);
    /// ```
    pub mod diagnostic {
        #[doc(hidden)]
        pub use batch_macros::{ignored as do_not_recommend, ignored as on_unimplemented};
    }
}

// A module, since rustc would name a re-exported crate `batch::batch_halo` in errors.
pub mod halo {
    //! Grids that are split over ranks, and the exchange of their halos.
    //!
    //! A [`Layout`] describes the grid, a [`Transport`] connects the ranks, and a [`Domain`] is one rank's part.
    //!
    //! ```
    //! use batch::halo::{Domain, InProcess, Layout};
    //!
    //! let parts = InProcess::run(2, |transport| {
    //!     let mut domain = Domain::new(transport, Layout::global([6]).periodic([true]))?;
    //!     let mut u = vec![domain.rank(); domain.local_shape()[0]];
    //!     domain.update(&mut u)?;
    //!     Ok::<_, batch::Error>(u)
    //! });
    //! assert_eq!(parts, [Ok(vec![1, 0, 0, 0, 1]), Ok(vec![0, 1, 1, 1, 0])]);
    //! ```

    pub use batch_halo::*;
}

#[doc = include_str!("../docs/devices.md")]
pub mod device {
    pub use batch_device::{Array, Device, Kernel, Plain, Real};
    pub use batch_macros::{Plain, function};
}

#[doc = include_str!("../docs/math.md")]
pub mod math {
    #[doc(hidden)]
    pub use batch_device::math::*;
    pub use batch_math::{Float, atan2, cbrt, cos, erf, exp, exp_m1, exp2, gamma};
    pub use batch_math::{ln, ln_1p, log2, log10, powf, sin, tan, tanh};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
mod guide_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/loops.md")]
mod loops_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/ordered.md")]
mod ordered_page {}

#[cfg(all(doctest, feature = "image", feature = "nalgebra", feature = "ndarray"))]
#[doc = include_str!("../docs/arrays.md")]
mod arrays_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/lockstep.md")]
mod lockstep_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/errors.md")]
mod errors_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/broadcast.md")]
mod broadcast_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/halos.md")]
mod halos_page {}

#[doc(hidden)]
pub mod __private {
    pub use batch_device::private as device;
    pub use batch_halo::__private as halo;
    pub use batch_macros::{batch_loop, broadcast_expression, explain_loop};
    pub use batch_runtime::__private::*;
}
