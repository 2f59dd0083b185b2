//! Which device to open.

use batch_runtime::{Error, ErrorKind};

use crate::backend::{Candidate, candidates};
use crate::device::{CPU, Device, with_backend};

fn open(candidate: Candidate) -> Result<Device, Error> {
    (candidate.open)().map(with_backend)
}

fn names(gpus: &[Candidate]) -> Vec<String> {
    gpus.iter().map(|gpu| gpu.name.clone()).chain([CPU.to_owned()]).collect()
}

/// Opens the first device whose number and name `matches`.
fn find(wanted: &str, matches: impl Fn(usize, &str) -> bool) -> Result<Device, Error> {
    let (gpus, errors) = candidates();
    let names = names(&gpus);
    if let Some(number) = (0..names.len()).find(|&number| matches(number, &names[number])) {
        return gpus.into_iter().nth(number).map_or(Ok(Device::cpu()), open);
    }
    let listed: Vec<_> = names.iter().enumerate().map(|(number, name)| format!("{number}: {name}")).collect();
    let reasons: String = errors.iter().map(|error| format!("; {error}")).collect();
    let message = format!("{wanted} is none of the devices here ({}){reasons}", listed.join(", "));
    Err(Error::new(ErrorKind::NoDevice, message))
}

fn named_by_the_environment(value: &str) -> Result<Device, Error> {
    let (wanted, part) = (format!("`BATCH_DEVICE={value}`"), value.to_lowercase());
    match value.parse::<usize>() {
        _ if part == "cpu" => Ok(Device::cpu()),
        Ok(chosen) => find(&wanted, |number, _| number == chosen),
        Err(_) => find(&wanted, |_, name| name.to_lowercase().contains(&part)),
    }
}

fn best() -> Result<Device, Error> {
    let (gpus, absent) = candidates();
    let mut failures = Vec::new();
    for gpu in gpus {
        let name = gpu.name.clone();
        match open(gpu) {
            Ok(device) => {
                // The next best may be a software adapter, which would look like a very slow GPU.
                for failure in failures {
                    eprintln!("batch: {failure}; using {}. Set BATCH_DEVICE to choose", device.name());
                }
                return Ok(device);
            }
            Err(error) => failures.push(format!("{name} does not open: {error}")),
        }
    }
    failures.extend(absent.iter().map(Error::to_string));
    if failures.is_empty() {
        return Ok(Device::cpu());
    }
    let reasons = failures.join(", and ");
    Err(Error::new(ErrorKind::NoDevice, format!("{reasons}; install a driver, or use `Device::cpu()`")))
}

impl Device {
    /// Opens the best GPU present: CUDA, then discrete, integrated and software adapters. Each call opens it
    /// anew, as another device. If a better one fails to open, a line on standard error says why.
    ///
    /// With the feature `gpu` or `cuda`, finding none is an error of the kind `NoDevice`. With neither, this is
    /// [`Device::cpu`].
    ///
    /// The environment variable `BATCH_DEVICE` overrides the choice. It holds `cpu`, a number as for
    /// [`nth`](Self::nth), or a part of a name in any case. No other device is then tried.
    ///
    /// ```
    /// match batch::device::Device::new() {
    ///     Ok(device) => println!("running on {}", device.name()),
    ///     Err(error) => assert_eq!(error.kind(), batch::ErrorKind::NoDevice),
    /// }
    /// ```
    pub fn new() -> Result<Self, Error> {
        match std::env::var_os("BATCH_DEVICE").filter(|value| !value.is_empty()) {
            Some(value) => named_by_the_environment(&value.to_string_lossy()),
            None => best(),
        }
    }

    /// The name of each device, the best first and the CPU last, without opening any. A card that two back ends
    /// reach is listed for each.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::names().last().unwrap(), "CPU");
    /// ```
    pub fn names() -> Vec<String> {
        names(&candidates().0)
    }

    /// Opens the device at this position in [`names`](Self::names), and no other. So each rank on a node can
    /// take a card of its own.
    ///
    /// ```
    /// use batch::device::Device;
    ///
    /// let count = Device::names().len();
    /// assert!(Device::nth(count - 1)?.is_cpu());
    /// assert_eq!(Device::nth(count).unwrap_err().kind(), batch::ErrorKind::NoDevice);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn nth(position: usize) -> Result<Self, Error> {
        find(&format!("number {position}"), |number, _| number == position)
    }

    /// Opens every device that will, the best first. The last is [`Device::cpu`].
    ///
    /// ```
    /// assert!(batch::device::Device::all().last().unwrap().is_cpu());
    /// ```
    pub fn all() -> Vec<Self> {
        candidates().0.into_iter().filter_map(|gpu| open(gpu).ok()).chain([Self::cpu()]).collect()
    }
}
