//! Which of a kernel's compiled versions runs. Safety rests on the CPU having the features of the one chosen.

use crate::index::listed::Checks;

/// A way to compile a kernel. On x86-64 all but the first are for AVX2, and elsewhere all are for the baseline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// With every check.
    Baseline,
    /// With [`Checks::Doubtful`].
    PartlyChecked,
    /// With [`Checks::Strides`].
    Strided,
    /// With [`Checks::Unlisted`].
    Proved,
    /// The same, for AVX-512.
    Widest,
}

impl Version {
    /// The best one that makes these checks.
    #[inline(always)]
    pub(crate) fn choose(checks: Checks, makes_calls: bool) -> Self {
        let allowed = match checks {
            Checks::Unlisted => Self::Widest,
            Checks::Strides => Self::Strided,
            Checks::Doubtful => Self::PartlyChecked,
            Checks::All => Self::Baseline,
        };
        allowed.min(cpu::best(makes_calls))
    }

    /// For the profile.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            _ if cfg!(debug_assertions) => "no optimisation; build with --release",
            Self::Baseline if cpu::best(false) == Self::Baseline => {
                "every index checked, as the CPU lacks AVX2"
            }
            Self::Baseline => "every index checked, as a proof failed or segments are short",
            Self::PartlyChecked => "guarded indices checked",
            Self::Strided => "elements that are not adjacent",
            Self::Proved if cfg!(target_arch = "x86_64") => "AVX2",
            Self::Proved => "the target's vectors",
            Self::Widest => "AVX-512",
        }
    }
}

pub use cpu::limit_vectors;

#[cfg(not(target_arch = "x86_64"))]
mod cpu {
    #[inline(always)]
    pub(super) fn best(_makes_calls: bool) -> super::Version {
        super::Version::Proved
    }

    /// Keeps kernels to vectors of at most this many bits, so that tests can compare the versions.
    pub fn limit_vectors(_bits: u32) {}
}

#[cfg(target_arch = "x86_64")]
mod cpu {
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

    use super::Version;

    const UNKNOWN: u8 = 0;
    const SSE2: u8 = 1;
    const AVX2: u8 = 2;
    /// With 512-bit instructions the core slows down, and so does all the scalar code between them.
    const SLOWING_AVX512: u8 = 3;
    const AVX512: u8 = 4;

    static VECTORS: AtomicU8 = AtomicU8::new(UNKNOWN);

    #[inline(always)]
    pub(super) fn best(makes_calls: bool) -> Version {
        let mut vectors = VECTORS.load(Relaxed);
        if vectors < AVX2 {
            if vectors == UNKNOWN {
                vectors = detect(AVX512);
            }
            if vectors < AVX2 {
                return Version::Baseline;
            }
        }
        if vectors >= if makes_calls { AVX512 } else { SLOWING_AVX512 } {
            Version::Widest
        } else {
            Version::Proved
        }
    }

    /// Keeps kernels to vectors of at most this many bits, so that tests can compare the versions.
    pub fn limit_vectors(bits: u32) {
        detect(match bits {
            ..256 => SSE2,
            256..512 => AVX2,
            512.. => AVX512,
        });
    }

    #[cold]
    fn detect(limit: u8) -> u8 {
        macro_rules! has {
            ($($feature:tt)*) => { true $(&& is_x86_feature_detected!($feature))* };
        }
        let found = match () {
            () if !has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") => SSE2,
            () if !has!("avx512f" "avx512vl" "avx512dq" "avx512bw") => AVX2,
            // Intel's cores up to Ice Lake lack one of these. Its later ones and AMD's have both.
            () if !has!("avx512vbmi2" "avx512bf16") => SLOWING_AVX512,
            () => AVX512,
        };
        VECTORS.store(found.min(limit), Relaxed);
        found.min(limit)
    }
}
