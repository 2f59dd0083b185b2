//! Compiling loops with `rustc`, against the library that cargo has just built for this test, or another.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::loops::Loop;

const PROGRAM: [(&str, &str); 8] = [
    ("extent.rs", include_str!("program/extent.rs")),
    ("foreign.rs", include_str!("program/foreign.rs")),
    ("impostors.rs", include_str!("program/impostors.rs")),
    ("main.rs", include_str!("program/main.rs")),
    ("meeting.rs", include_str!("../support/src/meeting.rs")),
    ("probes.rs", include_str!("program/probes.rs")),
    ("trial.rs", include_str!("program/trial.rs")),
    ("world.rs", include_str!("program/world.rs")),
];

pub struct Compiler {
    directory: PathBuf,
    library: PathBuf,
}

impl Compiler {
    /// Of the builds of the library in `builds`, the newest has the current source. One that another version
    /// of `rustc` left there is passed over.
    pub fn find(seed: u64, builds: &Path) -> Self {
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated-{seed}"));
        fs::create_dir_all(&directory).unwrap();
        PROGRAM.iter().for_each(|(name, text)| fs::write(directory.join(name), text).unwrap());
        let is_library = |path: &PathBuf| {
            let name = path.file_name().unwrap().to_string_lossy();
            name.starts_with("libbatch-") && name.ends_with(".rlib")
        };
        let files = fs::read_dir(builds).unwrap_or_else(|error| panic!("{}: {error}", builds.display()));
        let mut libraries: Vec<_> = files.map(|entry| entry.unwrap().path()).filter(is_library).collect();
        libraries.sort_by_key(|path| path.metadata().unwrap().modified().unwrap());
        let mut errors = String::from("there is none");
        for library in libraries.into_iter().rev() {
            let compiler = Self { directory: directory.clone(), library };
            match compiler.compile(&[], &BTreeMap::new(), "metadata") {
                Ok(()) => return compiler,
                Err(printed) => errors = printed,
            }
        }
        panic!("no build of the library can be used: {errors}")
    }

    /// Builds a program of the loops that compile. Returns it, and the first error of each of the others.
    pub fn build(&self, loops: &[Loop]) -> (PathBuf, BTreeMap<usize, String>) {
        let mut refused = BTreeMap::new();
        // The errors of one stage can hide those of a later one.
        while let Err(printed) = self.compile(loops, &refused, "link") {
            let known = refused.len();
            for error in printed.split("\nerror").skip(1) {
                let Some(line) = line_of(error) else { continue };
                assert!(line % 2 == 0, "a plain loop does not compile: error{error}");
                refused.entry(line / 2 - 1).or_insert_with(|| error.lines().next().unwrap().to_owned());
            }
            assert!(refused.len() > known, "no loop is to blame for these errors: {printed}");
        }
        (self.program(), refused)
    }

    fn program(&self) -> PathBuf {
        self.directory.join("program").with_extension(env::consts::EXE_EXTENSION)
    }

    /// Loop `n` has its plain version on line `2n + 1`, and its parallel one on the next.
    fn compile(&self, loops: &[Loop], refused: &BTreeMap<usize, String>, emit: &str) -> Result<(), String> {
        let (mut source, mut table) = (String::new(), String::new());
        for (number, each) in loops.iter().enumerate() {
            if refused.contains_key(&number) {
                source += &format!("{}\n\n", function("plain", number, &each.plain()));
                continue;
            }
            source += &format!("{}\n", function("plain", number, &each.plain()));
            source += &format!("{}\n", function("parallel", number, &each.parallel()));
            table +=
                &format!("({number}, plain_{number}, parallel_{number}, {}), ", each.leeway.may_stay_serial);
        }
        source += "use crate::{extent::Extent, impostors, probes::*, trial::meet, world::*};";
        source += &format!("pub const LOOPS: &[(usize, Run, Run, bool)] = &[{table}];");
        fs::write(self.directory.join("loops.rs"), source).unwrap();
        let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .arg(self.directory.join("main.rs"))
            .args(["--edition=2024", "--color=never", "--cap-lints=allow", "--emit", emit, "-o"])
            .arg(self.program())
            .arg(if cfg!(debug_assertions) { "-Copt-level=0" } else { "-Copt-level=3" })
            .arg(format!("--extern=batch={}", self.library.display()))
            .arg(format!("-Ldependency={}", self.library.parent().unwrap().display()))
            .output()
            .expect("`rustc` is on the path");
        output
            .status
            .success()
            .then_some(())
            .ok_or_else(|| format!("\n{}", String::from_utf8_lossy(&output.stderr)))
    }
}

fn function(version: &str, number: usize, body: &str) -> String {
    format!(
        "fn {version}_{number}(v: &mut World) -> Result<(), usize> {{ let (n, w, k) = v.sizes; {body} Ok(()) }}"
    )
}

/// The line of `loops.rs` that an error points at.
fn line_of(error: &str) -> Option<usize> {
    error.split_once("loops.rs:")?.1.split(':').next()?.parse().ok()
}
