//! The CUDA back end, with the real NVRTC and a stand-in for the driver.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::LazyLock;

use batch::ErrorKind::{Driver, NoDevice, OutOfMemory};
use batch::batch;
use batch::device::Device;

use crate::support::{Outcome, assert_fails, in_a_child, is_a_child};

static LIBRARY_PATH: LazyLock<String> = LazyLock::new(|| {
    let directory = concat!(env!("CARGO_TARGET_TMPDIR"), "/stand-in");
    if !is_a_child() {
        std::fs::create_dir_all(directory).unwrap();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/device/stand_in.c");
        let mut build = Command::new("cc");
        build.args(["-shared", "-fPIC", source, "-o", &format!("{directory}/libcuda.so")]);
        assert!(build.status().unwrap().success());
    }
    format!("{directory}:{}", std::env::var("LD_LIBRARY_PATH").unwrap_or_default())
});

#[track_caller]
fn assert_prints(settings: &[(&str, &str)], words: &str, test: impl FnOnce() -> Outcome) {
    let environment = [settings, &[("LD_LIBRARY_PATH", &LIBRARY_PATH)]].concat();
    let output = in_a_child(&environment, || test().unwrap());
    assert!(output.as_ref().is_none_or(|output| output.contains(words)), "{output:?}");
}

fn copy_and_launch(device: &Device) -> Outcome {
    let mut y = device.upload(&[7_u32; 600])?.try_clone()?;
    batch! { device = device, for i in 0..600 { y[i] *= 1; } }?;
    assert_eq!(y.download()?, [7; 600]);
    Ok(())
}

#[test]
fn one_card_is_opened_and_gets_machine_code() {
    let calls = "\n[open 1][up][wait][copy][wait][machine code][3 groups of 256][down][wait]";
    assert_prints(&[], calls, || {
        assert_eq!(Device::names()[..3], ["Card A on CUDA", "Card B on CUDA", "Card C on CUDA"]);
        copy_and_launch(&Device::nth(1)?)
    });
}

#[test]
fn a_card_that_is_newer_than_the_compiler_gets_ptx() {
    assert_prints(&[("BATCH_DEVICE", "card c")], "[PTX]", || copy_and_launch(&Device::new()?));
}

#[test]
fn a_compiler_that_is_newer_than_the_driver_is_named() {
    assert_prints(&[("STAND_IN_VERSION", "10020")], "[open 0]", || {
        assert_fails(Device::nth(0), NoDevice, "too new for a driver of CUDA 10");
        Ok(())
    });
}

#[test]
fn a_broken_driver_is_not_passed_over_in_silence() {
    let words = "CUDA does not open: the CUDA driver failed: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH";
    assert_prints(&[("STAND_IN_FAILURE", "803")], words, || {
        assert_fails(Device::nth(0), Driver, "MISMATCH");
        if let Err(error) = Device::new() {
            println!("{error}");
        }
        Ok(())
    });
}

#[test]
fn a_clone_with_no_room_fails() {
    assert_prints(&[], "cannot clone a device array: the CUDA driver failed", || {
        let array = Device::new()?.zeros::<f32, 1>([200_000])?;
        assert_fails(array.try_clone(), OutOfMemory, "OUT_OF_MEMORY");
        assert!(catch_unwind(AssertUnwindSafe(|| array.clone())).is_err());
        Ok(())
    });
}
