//! Common loops whose iterations never meet, though the indices do not make that plain, and racy ones like them.

use crate::templates::{Family, doubtful, parallel};

const PARTICLES: &str = "let mut ps = Particle::each_of(&v.x);";

pub const FIELDS: Family = Family {
    templates: &[
        parallel(PARTICLES, "@for { ps[i].@written @assign ps[@other].@read + e; }", "v.show(ps);"),
        parallel(
            PARTICLES,
            "@for { for j in @partners { ps[i].@written += ps[j].@read - ps[i].charge; } }",
            "v.show(ps);",
        ),
        parallel(
            PARTICLES,
            "@for { let mut near = 0; for j in @partners { near += ps[j].@read; } ps[i].@written @assign near; }",
            "v.show(ps);",
        ),
        doubtful(PARTICLES, "@for { ps[i].@written += ps[@other].@written % 5 + 1; }", "v.show(ps);"),
        doubtful(
            PARTICLES,
            "@for { let seen = ps[@other].clone(); ps[i].@written += seen.@written % 5 + 1; }",
            "v.show(ps);",
        ),
    ],
    holes: &[
        ("@written", &["force", "force", "pair.0", "spin[1]"]),
        ("@read", &["place", "charge", "pair.1"]),
        ("@assign", &["=", "+=", "^="]),
        ("@other", &["i + 1", "0", "n + 3 - i", "v.table[i]", "(i + k) % ps.len()"]),
        ("@partners", &["0..ps.len().min(20)", "i + 1..i + 4", "i.saturating_sub(2)..i"]),
    ],
};

pub const FLAT: Family = Family {
    templates: &[
        parallel("", "for i in @cells { meet(); @split @distinct += i as i64 + 1; }", ""),
        parallel("", "for i in @cells { meet(); @split @distinct = v.x[r] - v.x[c]; }", ""),
        parallel(
            "",
            "for i in 0..n * w * 2 { meet(); let (r, c, d) = (i / (2 * w), i / 2 % w, i % 2); v.y[(d * n + r) * w + c] += i as i64; }",
            "",
        ),
        doubtful("", "for i in @cells { meet(); @split @repeated += i as i64 + 1; }", ""),
    ],
    holes: &[
        ("@cells", &["0..n * w", "(0..n * w).rev()", "k..n * w", "(0..n * w).step_by(2)"]),
        (
            "@split",
            &[
                "let (r, c) = (i / w, i % w);",
                "let c = i % w; let r = i / w;",
                "let r = i / w; let c = i - r * w;",
            ],
        ),
        (
            "@distinct",
            &[
                "v.y[r * w + c]",
                "v.y[c * n + r]",
                "v.y[(n - 1 - r) * w + c]",
                "v.y[r * w + (w - 1 - c)]",
                "v.y[(r + 1) * (w + 2) + c + 1]",
                "v.a[r][c]",
                "v.a[c][r]",
                "v.a[i / w][i % w]",
            ],
        ),
        ("@repeated", &["v.y[r + c]", "v.y[r * k + c]", "v.y[c]", "v.a[r][c / 2]"]),
    ],
};

/// One level of a tree in an array, made from the next.
pub const PARENTS: Family = Family {
    templates: &[
        parallel(
            "",
            "for c in (n + 1..2 * n + 1).step_by(2) { meet(); v.y[(c - n) / 2] = v.y[c] @join v.y[c + 1]; }",
            "",
        ),
        parallel(
            "",
            "for c in (2 * n..4 * n).step_by(2) { meet(); v.y[@half] = v.y[c] @join v.y[c + 1]; }",
            "",
        ),
        parallel("", "for p in n..2 * n { meet(); v.y[p] = v.y[2 * p] @join v.y[2 * p + 1]; }", ""),
        doubtful(
            "",
            "for c in (2..2 * n).step_by(2).rev() { meet(); v.y[@half] = v.y[c] @join v.y[c + 1]; }",
            "",
        ),
    ],
    holes: &[("@half", &["c / 2", "c >> 1", "(c + 1) / 2"]), ("@join", &["+", "-", "^"])],
};

/// Counters so large that a guess in `i64` overflows.
pub const COUNTERS: Family = Family {
    templates: &[parallel(
        "let first = @first;",
        "for t in @times { meet(); for j in 0..w { @cell += t as i64 % 9 + 1; } }",
        "",
    )],
    holes: &[
        ("@first", &["(1 as @wide) << 62", "i64::MAX as @wide - 300", "@wide::MAX - 300", "@wide::MIN"]),
        ("@times", &["first..first + n as @wide", "(first..first + n as @wide).rev()"]),
        ("@wide", &["u64", "i64", "i128"]),
        (
            "@cell",
            &[
                "v.y[(t - first) as usize]",
                "v.a[j][(t - first) as usize]",
                "v.a[(t - first) as usize][j]",
                "v.y[(t - first) as usize * w + j]",
            ],
        ),
    ],
};
