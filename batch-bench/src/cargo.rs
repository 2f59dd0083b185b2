//! Running cargo and other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Fallible;
use crate::case::named;

named! {
    /// The compiler flags that all contenders are built with.
    Flags {
        Default = "default",
        Native = "native",
    }
}

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is inside the workspace")
}

/// Where builds of its own go.
pub fn scratch() -> PathBuf {
    workspace().join("target/batch-bench")
}

/// What a program prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Fallible<String> {
    let output =
        command.stderr(Stdio::inherit()).output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// A cargo command in the folder `package`, with these flags and none from the environment.
fn cargo(subcommand: &str, package: &Path, target: &Path, flags: Flags) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(package).args([subcommand, "--quiet", "--target-dir"]).arg(target);
    match flags {
        // To a build script, an empty `CFLAGS` differs from none, and would have this program built again.
        Flags::Default => {
            command.env("CARGO_ENCODED_RUSTFLAGS", "").env_remove("CFLAGS").env_remove("CXXFLAGS")
        }
        Flags::Native => command.envs([
            ("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-cpu=native"),
            ("CFLAGS", "-march=native"),
            ("CXXFLAGS", "-march=native"),
        ]),
    };
    command
}

pub fn release_build(package: &Path, target: &Path, flags: Flags) -> Command {
    let mut command = cargo("build", package, target, flags);
    command.arg("--release");
    command
}

/// Builds with default flags go where `cargo run` has put this program, and reuse what it has compiled.
fn target(flags: Flags) -> PathBuf {
    match flags {
        Flags::Default => workspace().join("target"),
        Flags::Native => scratch().join(flags.name()),
    }
}

/// Builds this program with these flags, and returns its path.
pub fn build_self(flags: Flags) -> Fallible<PathBuf> {
    output_of(&mut release_build(Path::new(env!("CARGO_MANIFEST_DIR")), &target(flags), flags))?;
    Ok(target(flags).join("release").join(env!("CARGO_PKG_NAME")))
}

/// `cargo bench` for these targets. All get the same features, so that they share their dependencies.
pub fn bench(names: &[&str]) -> Command {
    let mut command = cargo("bench", workspace(), &target(Flags::Default), Flags::Default);
    command.args(["--package", "batch-loops", "--features", "image,ndarray"]);
    command.args(names.iter().flat_map(|name| ["--bench", name]));
    command
}
