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

/// Where builds and results go.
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

/// A release build of the package in `package`, with these flags and none from the environment.
pub fn release_build(package: &Path, target: &Path, flags: Flags) -> Command {
    let (rust, c) = match flags {
        Flags::Default => ("", ""),
        Flags::Native => ("-Ctarget-cpu=native", "-march=native"),
    };
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(package).args(["build", "--release", "--quiet", "--target-dir"]).arg(target);
    command.env("CARGO_ENCODED_RUSTFLAGS", rust).env("CFLAGS", c).env("CXXFLAGS", c);
    command
}

/// Builds this program with these flags, and returns its path.
pub fn build_self(flags: Flags) -> Fallible<PathBuf> {
    let target = scratch().join(flags.name());
    eprintln!("building with {} flags", flags.name());
    output_of(&mut release_build(Path::new(env!("CARGO_MANIFEST_DIR")), &target, flags))?;
    Ok(target.join("release").join(env!("CARGO_PKG_NAME")))
}
