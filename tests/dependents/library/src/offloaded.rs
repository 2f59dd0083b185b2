//! Heat on a ring, on a device that the caller picks.

pub use batch::device::Device;
use batch::device::{Plain, Real, function};
use batch::halo::{Domain, Element, InProcess, Layout};
use batch::{Error, batch, broadcast};

/// How much of its heat a cell gives to each neighbour.
#[derive(Clone, Copy, Plain)]
pub struct Leak<T>(pub T);

impl<T: Real> Leak<T> {
    /// How much it keeps.
    #[function]
    pub fn kept(&self) -> T {
        T::ONE - twice(self.0)
    }
}

#[function]
fn twice<T: Real>(x: T) -> T {
    x + x
}

/// The heat of the middle cell after one step.
#[function]
pub fn spread<T: Real>(leak: &Leak<T>, [left, middle, right]: [T; 3]) -> T {
    leak.0 * (left + right) + leak.kept() * middle
}

/// Smooths `initial` twice on `ranks` ranks, and multiplies the result by `scale`.
pub fn smooth<T: Real + Element>(
    device: &Device,
    initial: &[T],
    scale: T,
    ranks: usize,
) -> Result<Vec<T>, Error> {
    let mut gathered = InProcess::run(ranks, |transport| {
        let mut domain = Domain::new(transport, Layout::global([initial.len()]).periodic([true]))?;
        let ([n], leak) = (domain.local_shape(), Leak(T::from_f64(0.25)));
        let local: Vec<T> = (0..n).map(|i| initial[domain.global_index([i])[0]]).collect();
        let (mut u, mut next) = (device.upload(&local)?, device.zeros::<T, 1>([n])?);
        for _step in 0..2 {
            batch! { device = device, hide_communication(domain, next), for i in 1..n - 1 {
                next[i] = spread(&leak, [u[i - 1], u[i], u[i + 1]]);
            } }?;
            std::mem::swap(&mut u, &mut next);
        }
        broadcast!(device = device, u *= scale)?;
        domain.gather(&u)
    });
    gathered.swap_remove(0).map(Option::unwrap_or_default)
}
