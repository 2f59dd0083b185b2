//! Which device is opened.

use batch::ErrorKind::NoDevice;
use batch::device::Device;

use crate::support::{assert_fails, in_a_child};

#[test]
fn each_name_has_its_number() {
    let names = Device::names();
    assert!(Device::nth(names.len() - 1).unwrap().is_cpu());
    assert_fails(Device::nth(names.len()), NoDevice, &format!("{}: CPU)", names.len() - 1));
}

#[test]
fn the_environment_chooses() {
    let chosen = |value: &str| {
        in_a_child(&[("BATCH_DEVICE", value)], || match Device::new() {
            Ok(device) => println!("opened {}.", device.name()),
            Err(error) => println!("{:?}: {error}", error.kind()),
        })
    };
    let mut expected = vec![("Cpu".to_owned(), "opened CPU.".to_owned())];
    expected.push(("abacus".to_owned(), "NoDevice: `BATCH_DEVICE=abacus` is none of the devices".to_owned()));
    expected.push(("99".to_owned(), "NoDevice: `BATCH_DEVICE=99` is none of the devices".to_owned()));
    let names = Device::names();
    let last_gpu = names.len().saturating_sub(2);
    for value in [last_gpu.to_string(), names[last_gpu][1..].to_uppercase()] {
        expected.push((value, format!("opened {}.", names[last_gpu])));
    }
    for (value, words) in expected {
        let Some(output) = chosen(&value) else { return };
        assert!(output.contains(&words), "{value}: {output}");
    }
}

#[test]
#[cfg(all(target_os = "linux", feature = "gpu"))]
fn no_driver() {
    let hidden = [("VK_ICD_FILENAMES", "none"), ("VK_DRIVER_FILES", "none"), ("CUDA_VISIBLE_DEVICES", "")];
    in_a_child(&hidden, || {
        assert_fails(Device::new(), NoDevice, "install a driver");
        assert_eq!(Device::all(), [Device::cpu()]);
    });
}
