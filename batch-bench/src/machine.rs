//! What the figures were measured on.

use std::fs;
use std::process::Command;

use crate::contender::cpus;
use crate::{Fallible, cargo};

fn cpu_name() -> Option<String> {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let field =
        |name: &str| Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim());
    let flags = Vec::from_iter(field("flags").unwrap_or_default().split(' '));
    let notes = [("avx2", ", AVX2"), ("avx512f", ", AVX-512"), ("hypervisor", ", virtual")];
    let notes: String =
        notes.iter().filter(|(flag, _)| flags.contains(flag)).map(|(_, note)| *note).collect();
    // The name of a virtual CPU often leaves out its generation.
    Some(format!(
        "{} (family {}, model {}{notes})",
        field("model name")?,
        field("cpu family")?,
        field("model")?
    ))
}

fn version(program: &str, option: &str) -> Fallible<String> {
    let output = cargo::output_of(Command::new(program).arg(option).current_dir(cargo::workspace()))?;
    Ok(output.trim().to_owned())
}

fn locked_version(lock: &str, name: &str) -> Option<String> {
    let (_, rest) = lock.split_once(&format!("name = \"{name}\"\nversion = \""))?;
    Some(format!("{name} {}", rest.split_once('"')?.0))
}

/// The CPU, the compilers and the peers' versions, as a list.
pub fn describe() -> Fallible<String> {
    let cpu = cpu_name().unwrap_or_else(|| format!("an unnamed {} CPU", std::env::consts::ARCH));
    let (rustc, gcc) = (version("rustc", "--version")?, version("gcc", "-dumpfullversion")?);
    let lock = fs::read_to_string(cargo::workspace().join("Cargo.lock"))?;
    let peers =
        ["rayon", "fork_union", "paralight", "matrixmultiply"].map(|name| locked_version(&lock, name));
    let peers = Vec::from_iter(peers.into_iter().flatten()).join(", ");
    Ok(format!(
        "- {} cores of {cpu}, under {}\n- {rustc}, gcc {gcc}\n- {peers}",
        cpus(),
        std::env::consts::OS
    ))
}
