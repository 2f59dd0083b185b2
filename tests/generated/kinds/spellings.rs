//! Writes that are spelt as methods, or whose indices and bounds come from data.

use crate::templates::{Family, doubtful, parallel};

pub const ACCESSORS: Family = Family {
    templates: &[
        parallel("", "@for { v.y.swap(@own); }", ""),
        parallel("", "@for { if let Some(cell) = v.y.get_mut(@cell) { *cell += e; } }", ""),
        parallel("", "@for { v.y[2 * i] += v.y.get(2 * i + 1).map_or(e, |next| next % 5); }", ""),
        parallel("", "for i in 0..n { meet(); for j in 0..w / 2 { v.y.swap(@mirrored); } }", ""),
        doubtful("", "@for { v.y.swap(i, @other); }", ""),
        doubtful("", "@for { v.y[i] += e; v.y.swap(i, @other); }", ""),
        doubtful("", "scatter(v.y), for i in 0..n { meet(); v.y.swap(v.table[i], @other); }", ""),
        doubtful(
            "",
            "@for { let seen = v.y.get(@other).copied(); *v.y.get_mut(i).unwrap() += seen.unwrap_or(e) % 5; }",
            "",
        ),
    ],
    holes: &[
        ("@own", &["2 * i, 2 * i + 1", "3 * i + 2, 3 * i", "i, i"]),
        ("@cell", &["i", "2 * i + k", "i * 40"]),
        ("@mirrored", &["i * w + j, i * w + w - 1 - j", "j * n + i, (w - 1 - j) * n + i"]),
        ("@other", &["i + 1", "i + n", "i + k", "2 * n - i", "0", "v.table[i]", "i ^ 1"]),
    ],
};

/// In odd trials `table` repeats and `starts` are out of order.
pub const DATA: Family = Family {
    templates: &[
        parallel(
            "let starts = v.offsets(n);",
            "for @bounds { meet(); for at in lo..hi { v.y[at] += (at - lo) as i64 + 1; } }",
            "",
        ),
        doubtful(
            "let starts = v.starts[..=n].to_vec();",
            "for @bounds { meet(); for at in lo..hi { v.y[at] = 3 * v.y[at] + lo as i64; } }",
            "",
        ),
        doubtful(
            "",
            "for i in 0..n { meet(); v.y[2 * i..2 * i + 2].fill(1); v.y[v.table[@key]] += i as i64; }",
            "",
        ),
    ],
    holes: &[
        (
            "@bounds",
            &[
                "(&lo, &hi) in starts.iter().zip(&starts[1..])",
                "(lo, hi) in starts.iter().copied().zip(starts[1..].iter().copied())",
            ],
        ),
        ("@key", &["i", "2 * i % (n + 1)", "i / 2"]),
    ],
};
