//! Uses every macro inside a nested module and in generic functions, which only its caller instantiates.

#![forbid(unsafe_code)]
#![deny(warnings)]

pub mod offloaded;

/// Models of physical processes.
pub mod physics {
    /// Heat on a ring.
    pub mod ring {
        use std::ops::{Add, Mul};

        use batch::attr::batch;
        use batch::broadcast;
        use batch::halo::{Domain, Element, InProcess, Layout};

        /// A number that heat can be measured in.
        pub trait Heat: Element + From<f32> + Add<Output = Self> + Mul<Output = Self> + Send + Sync {}

        impl<T: Element + From<f32> + Add<Output = T> + Mul<Output = T> + Send + Sync> Heat for T {}

        /// Smooths `initial` twice on `ranks` ranks, and multiplies the result by `scale`.
        pub fn smooth<T: Heat>(initial: &[T], scale: T, ranks: usize) -> Result<Vec<T>, String> {
            let mut gathered = InProcess::run(ranks, |transport| {
                let mut domain = Domain::new(transport, Layout::global([initial.len()]).periodic([true]))?;
                let mut u = scatter(&domain, initial);
                let mut between = u.clone();
                step(&mut domain, &mut between, &u)?;
                marked_step(&mut domain, &mut u, &between)?;
                broadcast!(u = u * scale);
                domain.gather(&u)
            });
            gathered.swap_remove(0).map(Option::unwrap_or_default).map_err(|error| error.to_string())
        }

        fn scatter<T: Heat>(domain: &Domain<1>, global: &[T]) -> Vec<T> {
            let mut local = vec![T::from(0.0); domain.local_shape()[0]];
            batch::batch!(
                min_batch = 1,
                for i in 0..local.len() {
                    local[i] = global[domain.global_index([i])[0]];
                }
            );
            local
        }

        fn step<T: Heat>(domain: &mut Domain<1>, next: &mut [T], u: &[T]) -> Result<(), batch::Error> {
            batch::batch!(
                min_batch = 1,
                hide_communication(domain, next),
                for i in 1..u.len() - 1 {
                    next[i] = T::from(0.25) * (u[i - 1] + u[i + 1]) + T::from(0.5) * u[i];
                }
            )
        }

        #[batch]
        fn marked_step<T: Heat>(domain: &mut Domain<1>, next: &mut [T], u: &[T]) -> Result<(), batch::Error> {
            let mut sides = u.to_vec();
            #[batch(min_batch = 1)]
            for i in 1..u.len() - 1 {
                sides[i] = u[i - 1] + u[i + 1];
            }
            #[batch(min_batch = 1, hide_communication(domain, next))]
            for i in 1..u.len() - 1 {
                next[i] = T::from(0.25) * sides[i] + T::from(0.5) * u[i];
            }
        }
    }
}
