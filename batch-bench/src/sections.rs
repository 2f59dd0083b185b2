//! The measured sections of the results page, and how each is measured.

use crate::cargo::{self, Flags};
use crate::contender::Contender;
use crate::options::Options;
use crate::report::{chart, tables};
use crate::table::speed_headline;
use crate::{Fallible, builds, rounds};

#[derive(Clone, Copy)]
enum Source {
    /// What a target of `cargo bench` prints when it gets these arguments.
    Bench(&'static str, &'static [&'static str]),
    Peers(Flags),
    Builds,
}
use Source::{Bench, Builds, Peers};

#[derive(Clone, Copy)]
pub struct Section {
    /// The anchor of its heading, and its name on the command line and in the template.
    pub name: &'static str,
    source: Source,
}

pub const SECTIONS: [Section; 15] = [
    Section { name: "nests", source: Bench("nests", &["nests", "--openmp"]) },
    Section { name: "matrix-product", source: Bench("nests", &["ceiling"]) },
    Section { name: "maths-functions", source: Bench("nests", &["functions"]) },
    Section { name: "short-loops", source: Bench("nests", &["short"]) },
    Section { name: "peers", source: Peers(Flags::Default) },
    Section { name: "native-flags", source: Peers(Flags::Native) },
    Section { name: "unpinned-loops", source: Bench("loops", &[]) },
    Section { name: "writes", source: Bench("shapes", &[]) },
    Section { name: "options", source: Bench("options", &["--summary"]) },
    Section { name: "ordered", source: Bench("ordered", &[]) },
    Section { name: "pixels", source: Bench("pixels", &[]) },
    Section { name: "broadcast", source: Bench("broadcast", &[]) },
    Section { name: "halos", source: Bench("halo", &[]) },
    Section { name: "devices", source: Bench("device", &["cpu", "host"]) },
    Section { name: "build-time", source: Builds },
];

/// Builds all that these sections run, so that no compiler runs between their timings.
pub fn build(sections: &[Section]) -> Fallible<()> {
    let mut benches = Vec::new();
    for section in sections {
        match section.source {
            Bench(name, _) => benches.push(name),
            Peers(flags) => _ = cargo::build_self(flags)?,
            Builds => {}
        }
    }
    if !benches.is_empty() {
        cargo::output_of(cargo::bench(&benches).arg("--no-run"))?;
    }
    Ok(())
}

impl Section {
    /// Its tables, in Markdown.
    pub fn measure(self, is_quick: bool) -> Fallible<String> {
        match self.source {
            Bench(name, arguments) => cargo::output_of(
                cargo::bench(&[name]).arg("--").args(arguments).args(is_quick.then_some("--quick")),
            ),
            Peers(flags) => peers(flags, is_quick),
            Builds => Ok(tables::of_builds(&builds::measure()?).to_string()),
        }
    }
}

/// With default flags, this also draws the chart. Native flags get only the sizes that the means are of.
fn peers(flags: Flags, is_quick: bool) -> Fallible<String> {
    let mut options = Options::parse(if is_quick { &["--rounds", "1"] } else { &[] })?;
    if flags == Flags::Native {
        options.cases.retain(|&case| tables::is_ordinary(case) && tables::MID_SIZES.contains(&case.exponent));
    }
    let rows = rounds::measure(&cargo::build_self(flags)?, &options)?;
    let summary = tables::by_contender(&rows);
    if flags == Flags::Native {
        return Ok(summary.to_string());
    }
    let path = cargo::workspace().join("docs/figures/time-against-size.svg");
    std::fs::write(path, chart::draw(&rows, &options.contenders))?;

    let special =
        tables::of_rows(rows.iter().filter(|row| !tables::is_ordinary(row.case)), &options.contenders);
    let measure = "Single loops of 1,000 to 100,000 elements: geometric mean";
    let headlines =
        [(Contender::OpenMp, "OpenMP at `-O3`"), (Contender::RayonInPool, "tuned rayon inside its pool")]
            .map(|(other, name)| speed_headline(measure, tables::mean_ratio(&rows, other), name));
    Ok(format!("{summary}{}{special}{}", tables::by_kernel(&rows), headlines.concat()))
}
