//! Syntax that the macro must pass on unchanged.

use crate::templates::{Family, doubtful, parallel};

pub const CFG: Family = Family {
    templates: &[
        parallel("", "@for { v.y[i] += e; @either @statement }", ""),
        parallel("", "@for { v.y[i] += e; @off @impossible }", ""),
        parallel("", "@for { v.y[i] += e; #[cfg_attr(all(), cfg(any()))] let e = absent; v.sum += e; }", ""),
        parallel("@either let bonus = 2;", "@for { v.y[i] += e; @either { v.sum += bonus; } }", ""),
        parallel("", "@for { @either let i = i + 1; v.y[i] += v.x[i]; }", ""),
        parallel(
            "",
            "@for { @on let size = w; @off let size = 1; for j in 0..w { v.y[i * size + j] += e; } }",
            "",
        ),
        parallel("", "@for { v.y[i] += match e { @either 1 => v.x[i + 1], @off 2 => absent, _ => e }; }", ""),
        doubtful("", "@for { v.y[i] += [e, @either @term, 1].iter().sum::<i64>(); }", ""),
        doubtful("", "@for { v.sum += (@either @term, e, 1).0; }", ""),
        doubtful("", "@for { v.y[i] = i64::max(e, @off @term, @on (k as i64)); }", ""),
        doubtful("", "@for { v.y[i] = Ranked { @off 0: @term, @on 0: e, 1: i }.0; }", ""),
        doubtful("", "@for { if e > v.best { v.best = e; @either { v.at = i; } } }", ""),
    ],
    holes: &[
        (
            "@statement",
            &[
                "{ v.sum += e; }",
                "{ v.y[i] *= 2; }",
                "v.out.push(7);",
                "if e > 0 { v.at = i; }",
                "for j in 0..w { v.a[i][j] = e; }",
                "let e = v.x[i + 1];",
            ],
        ),
        (
            "@impossible",
            &[
                "absent(i);",
                "absent.report(i);",
                "{ v.y[0] = e; }",
                "{ absent += 1; }",
                "let _ = absent[i];",
                "break;",
            ],
        ),
        ("@term", &["v.x[i]", "v.x[i + 1]", "v.a[k][i]", "v.last"]),
        ("@either", &["@on", "@off", "@off"]),
        ("@on", &["#[cfg(all())]", "#[cfg(not(any()))]"]),
        ("@off", &["#[cfg(any())]", "#[cfg(feature = \"absent\")]"]),
    ],
};

/// The macros are those of `program/foreign.rs`.
pub const MACROS: Family = Family {
    templates: &[
        parallel("", "@for { v.y[i] += fields!(@key = @value, other = e); }", ""),
        parallel("", "@for { record!(target: \"loop\", @key = @value; \"begun\"); v.y[i] += e; }", ""),
        parallel("", "@for { v.sum += describe!(\"{@key}\", @key = @value).len() as i64; }", ""),
        parallel("", "@for { v.y[i] += format!(\"{@key}{k}\", @key = @value).len() as i64; }", ""),
        parallel("", "@for { v.y[i] += choose!(e > 0 => twice!(@value) as i64; else e); }", ""),
        parallel(
            "let z = w as i64; macro_rules! run { ($e:expr) => {",
            "@for { @operand }",
            "} } run!(@loose);",
        ),
        parallel(
            "let z = k as i64; macro_rules! run { ($e:expr) => {",
            "@for { @operand }",
            "} } run!(@loose);",
        ),
        parallel(
            "macro_rules! run { ($e:expr) => {",
            "@for { for j in 0..$e { v.y[i * $e + j] += v.x[$e * 2 - j]; } }",
            "} } run!(@size);",
        ),
    ],
    holes: &[
        ("@key", &["step", "w", "e", "n"]),
        ("@value", &["i", "e + 1", "v.x[i]", "i * w"]),
        (
            "@operand",
            &[
                "v.y[i] += $e * e;",
                "v.sum += e - $e;",
                "v.y[i] += twice!($e);",
                "v.y[i] += twice!(e - $e);",
                "v.y[i] += matches!(e, found if found < $e * 3) as i64;",
                "v.y[i] += choose!(e > -$e => $e * 3; else 1);",
                "v.y[i] += fields!(step = 3 * $e, other = 1);",
                "v.y[i] += vec![$e * 3; 2][1];",
            ],
        ),
        ("@loose", &["z + 1", "1 - z", "z | 4", "z << 1"]),
        ("@size", &["k + 1", "w | 1", "4 - k"]),
    ],
};
