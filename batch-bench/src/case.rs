//! What is measured: a kernel, its size, and the conditions that it runs under.

use std::fmt;

/// Declares an enum whose variants have names on the command line and in tables.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().copied().find(|variant| variant.name() == text);
                found.ok_or_else(|| format!("`{text}` is not one of {}", [$($text),*].join(", ")))
            }
        }
    };
}
pub(crate) use named;

named! {
    /// A computation that every contender implements.
    Kernel {
        Forced = "forced",
        Empty = "empty",
        Axpy = "axpy",
        Triad = "triad",
        Dot = "dot",
        Sin = "sin",
        Stencil2d = "stencil-2d",
        Stencil3d = "stencil-3d",
        Dense = "dense",
        Sparse = "csr",
        Columns = "columns",
        Histogram = "histogram",
        Triangle = "triangle",
        Mandelbrot = "mandelbrot",
        Solve = "cg",
    }
}

impl Kernel {
    /// The sizes that it is measured at, as powers of ten.
    fn exponents(self) -> std::ops::RangeInclusive<u32> {
        match self {
            Self::Forced => 2..=2,
            Self::Solve => 2..=5,
            // The largest size is for those that memory then bounds.
            Self::Axpy | Self::Dot | Self::Stencil2d | Self::Dense => 2..=7,
            _ => 2..=6,
        }
    }

    /// Whether it is one loop, scheduled as its contender sees fit.
    pub fn is_single_loop(self) -> bool {
        !matches!(self, Self::Forced | Self::Solve)
    }
}

named! {
    /// What goes on around the calls, and so what the figure means.
    Condition {
        Stream = "stream",
        Gap5us = "gap-5us",
        Gap100us = "gap-100us",
        Gap20ms = "gap-20ms",
        Loaded = "loaded",
        Idle = "idle",
        Neighbour = "neighbour",
    }
}

impl Condition {
    /// Whether the figure is the time of a call on an otherwise quiet machine.
    pub fn is_quiet_timing(self) -> bool {
        matches!(self, Self::Stream | Self::Gap5us | Self::Gap100us | Self::Gap20ms)
    }
}

/// One row of the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub kernel: Kernel,
    /// The kernel has about ten to this power of elements.
    pub exponent: u32,
    pub condition: Condition,
}

impl Case {
    pub fn all() -> Vec<Self> {
        use {Condition::*, Kernel::*};
        let case = |condition| move |(kernel, exponent)| Self { kernel, exponent, condition };
        let sizes =
            Kernel::ALL.iter().flat_map(|&kernel| kernel.exponents().map(move |exponent| (kernel, exponent)));
        let gaps =
            [Gap5us, Gap100us, Gap20ms].into_iter().flat_map(|gap| [(Axpy, 4), (Sin, 4)].map(case(gap)));
        let loaded = [(Axpy, 4), (Sin, 4), (Sin, 6)].map(case(Loaded));
        let others = [case(Idle)((Axpy, 4)), case(Neighbour)((Sin, 4))];
        sizes.map(case(Stream)).chain(gaps).chain(loaded).chain(others).collect()
    }

    pub fn elements(self) -> usize {
        10usize.pow(self.exponent)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} 1e{}", self.kernel.name(), self.exponent)?;
        match self.condition {
            Condition::Stream => Ok(()),
            condition => write!(f, " {}", condition.name()),
        }
    }
}
