//! Stands in for `launch` in a build with no GPU feature, where expansions still name it.

use batch_runtime::{Error, ErrorKind};

use crate::capture::{Argument, Totals};
use crate::device::Device;
use crate::grid::Grid;
use crate::site::{Site, check_owner};
use crate::syntax::Body;

/// Only a device from `with_backend` gets here, since every other is the CPU.
pub fn launch<'a, F: FnOnce() -> Body>(
    device: &'a Device,
    site: &'a Site,
    arguments: &'a [Argument<'a>],
    _: Grid<'a>,
    _: F,
) -> Result<Totals, Error> {
    arguments.iter().enumerate().try_for_each(|argument| check_owner(device, site, argument))?;
    let message = "this build compiles no kernels; turn on the feature `gpu` or `cuda`";
    Err(site.locate(Error::new(ErrorKind::Unsupported, message)))
}
