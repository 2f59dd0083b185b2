use std::fmt::Debug;
use std::sync::LazyLock;

use batch::device::Device;
use batch::{Error, ErrorKind};

pub type Outcome = Result<(), Error>;

static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    match std::env::var("BATCH_DEVICE") {
        #[cfg(feature = "cuda")]
        Ok(name) if name.starts_with("NVRTC") => {
            let device = crate::host_cuda::device();
            assert!(device.name().starts_with(&name), "the library path has {}", device.name());
            return vec![device];
        }
        Ok(_) => return vec![Device::new().unwrap()],
        Err(_) => {}
    }
    let devices = Device::all();
    let has_adapter = devices.iter().any(|device| !device.is_cpu() && !device.name().ends_with("CUDA"));
    assert!(has_adapter || !cfg!(feature = "gpu"), "the feature `gpu` is on, but wgpu has no adapter");
    #[cfg(feature = "cuda")]
    let devices = [devices, vec![crate::host_cuda::device()]].concat();
    [devices, vec![batch::__private::device::interpreter()]].concat()
});

pub fn on_each_device(test: impl Fn(&Device) -> Outcome) {
    for device in &*DEVICES {
        println!("on {}", device.name());
        test(device).unwrap_or_else(|error| panic!("on {}: {error}", device.name()));
    }
}

pub fn on_each_gpu(test: impl Fn(&Device) -> Outcome) {
    on_each_device(|device| if device.is_cpu() { Ok(()) } else { test(device) });
}

pub fn on_each_with_f64(test: impl Fn(&Device) -> Outcome) {
    on_each_device(|device| if device.supports_f64() { test(device) } else { Ok(()) });
}

const CHILD: &str = "DEVICE_TEST_CHILD";

pub fn is_a_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// Starts the current test again with these variables. That process runs `test`, and this one gets what it printed.
pub fn in_a_child(environment: &[(&str, &str)], test: impl FnOnce()) -> Option<String> {
    if is_a_child() {
        test();
        return None;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["--nocapture", "--exact", std::thread::current().name().unwrap()]);
    let output =
        again.env_remove("BATCH_DEVICE").env(CHILD, "1").envs(environment.to_vec()).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(printed.contains("1 passed"), "{printed}");
    Some(printed)
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// Small multiples of a quarter, whose sums and products are exact.
pub fn quarters(len: usize) -> Vec<f32> {
    (0..len).map(|k| ((k * 37 + 11) % 101) as f32 / 4.0 - 12.0).collect()
}

/// Runs one loop on the device and as a plain loop, and compares the arrays.
macro_rules! assert_same {
    ($device:expr, [$($name:ident = $host:expr),*], $($code:tt)*) => {{
        #[allow(unused_mut)]
        let expected = {
            $(let mut $name = $host.to_vec();)*
            $($code)*
            ($($name,)*)
        };
        $(#[allow(unused_mut)] let mut $name = $device.upload(&$host)?;)*
        batch::batch!(device = $device, $($code)*)?;
        // As text, so that a NaN equals itself.
        assert_eq!(format!("{:?}", ($($name.download()?,)*)), format!("{expected:?}"));
    }};
}

pub(crate) use assert_same;
