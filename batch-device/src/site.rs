//! What every call with the option `device` does: check whose its arrays are, and say where an error came from.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use batch_runtime::{Error, ErrorKind};

use crate::capture::Argument;
use crate::device::Device;

/// What cures a conflict on a device.
pub(crate) const CURES: &str = "To add into shared elements, use the option `accumulate`; if iterations depend on each other, write to a second array";

/// The same, where an index under `accumulate` changes within its update.
pub(crate) const INDEX_CURE: &str = "compute the index once, with a `let`";

/// What a macro knows about its own call.
pub struct Site {
    pub location: &'static str,
    /// Of the arguments.
    pub names: &'static [&'static str],
    /// The arguments that are named like constants.
    pub constants: &'static [usize],
}

impl Site {
    pub(crate) fn locate(&self, error: Error) -> Error {
        Error::new(error.kind(), format!("{}: {error}", self.location))
    }
}

/// Checks that the argument, if it is an array, belongs to the device.
pub(crate) fn check_owner(
    device: &Device,
    site: &Site,
    (position, argument): (usize, &Argument),
) -> Result<(), Error> {
    let Some(array) = argument.array() else { return Ok(()) };
    array
        .require_device(device, format_args!("`{}`", site.names[position]))
        .map_err(|error| site.locate(error))
}

pub fn check_on_cpu(site: &Site, arguments: &[(usize, Argument)]) -> Result<(), Error> {
    arguments
        .iter()
        .try_for_each(|(position, argument)| check_owner(&Device::cpu(), site, (*position, argument)))
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("the loop panicked")
}

/// Runs the ordinary loop, and makes its panic the `Err` that a GPU would give.
pub fn on_cpu<R>(site: &Site, run: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let message = panic_message(&*payload);
        let kinds = [("conflict on ", ErrorKind::Conflict), ("broadcast: ", ErrorKind::Shape)];
        let kind = kinds
            .iter()
            .find(|(start, _)| message.starts_with(start))
            .map_or(ErrorKind::Check, |(_, kind)| *kind);
        site.locate(Error::new(kind, for_a_device(message)))
    })
}

/// The CPU's message for a conflict advises `ordered`, which a device refuses.
fn for_a_device(message: &str) -> String {
    if let Some((fault, _)) =
        message.split_once("; write `ordered(").filter(|(fault, _)| fault.ends_with("no update"))
    {
        return format!("{fault}; {INDEX_CURE}");
    }
    match message.split_once(". ") {
        Some((fault, cures)) if cures.contains("`ordered(") => {
            let scatter =
                if cures.contains("`scatter(") { "; if they share none, use `scatter`" } else { "" };
            format!("{fault}. {CURES}{scatter}")
        }
        _ => message.to_owned(),
    }
}
