//! Nests that may run in lockstep, on floats whose sums depend on their order.

use crate::templates::{Family, accepted, parallel};

const ARRAYS: &str = "let m = 5 * w + k; let rough = |len: usize| Vec::from_iter((0..len).map(|at| \
    ((at * 7919 % 1009) as @float + 0.3).sqrt() - 15.7)); let (a, b) = (rough(n * m + m), rough(m * m + m)); \
    let (mut c, mut y) = (rough(n * m), rough(n));";
const SHOW: &str = "v.show((c, y));";

/// `meet()` follows the inner loops, since lanes stop at a call.
pub const LANES: Family = Family {
    templates: &[
        parallel(
            ARRAYS,
            "for i in @rows { let (j, h) = (k % m, 0.1); let (mut s, mut t): (@float, @float) = (0.0, h);
            @turns { @load @update } meet(); y[i] = s * h + t; }",
            SHOW,
        ),
        parallel(
            ARRAYS,
            "for i in @rows { meet(); for j in @columns { let mut s = y[i] * 0.0; let mut t = s + 0.1;
            @turns { @load @update } c[i * m + j] = s - t; } }",
            SHOW,
        ),
        parallel(
            ARRAYS,
            "for i in @rows { meet(); for j in @columns { let (mut s, mut t): (@float, @float) = (0.0, 0.1);
            @turns { @load @update } @turns { @load c[i * m + j] += e * s; } y[i] = y[i] * 0.5 + t; } }",
            SHOW,
        ),
        parallel(
            ARRAYS,
            "for i in @rows { let j = i % m; @turns { @load if e > -5.0 { y[i] += e; } else { y[i] *= 0.9; } } meet(); }",
            SHOW,
        ),
        // A strip takes the whole body, so no call can show its threads.
        accepted(
            ARRAYS,
            "for i in @rows { let j = k; let mut s = y[i]; @turns { @load s = s * 0.5 + e; c[p * n + i] += s; } @after }",
            SHOW,
        ),
        parallel(
            ARRAYS,
            "for i in @rows { let (mut s, mut steps) = (a[i], 0); while s.abs() < 500.0 && steps < m {
            s = s * 1.5 + b[k]; steps += 1; if s < -99.0 { @jump; } s -= 1.0; } meet(); y[i] = s + steps as @float; }",
            SHOW,
        ),
    ],
    holes: &[
        ("@rows", &["0..n", "0..n", "(0..n).rev()", "(k..n).step_by(2)"]),
        ("@columns", &["0..m", "1..m", "0..i % m", "k..=m - 1"]),
        (
            "@turns",
            &["for p in 0..m", "for p in 0..m", "for p in (1..m).rev()", "for p in 0..i % m", "for p in j..m"],
        ),
        (
            "@load",
            &[
                "let e = a[i * m + p] * b[p * m + j];",
                "let e = a[i + p] - b[j + p];",
                "let (row, at) = (&a[i * m..(i + 1) * m], p); let e = row[at] * b[j];",
                "let e = if p > j { a[i * m + p - 1] } else { b[p].abs().sqrt() };",
            ],
        ),
        (
            "@update",
            &[
                "s += e;",
                "s = s * 0.5 + e; t = t.max(e);",
                "if e < t { t = e; s = p as @float; }",
                "if e > 0.0 && s < 50.0 { s += e; } else if i > 3 { t -= e / 3.0; }",
                "let e = e * e; s += e; t += s;",
            ],
        ),
        ("@after", &["", "y[i] = s;", "for p in (1..m).rev() { c[(p - 1) * n + i] -= s * c[p * n + i]; }"]),
        ("@jump", &["break", "continue"]),
        ("@float", &["f32", "f64"]),
    ],
};
