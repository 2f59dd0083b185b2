//! Loops that go wrong if part of the body is evaluated outside its place.

use crate::templates::{Family, accepted, doubtful, parallel};

pub const SHADOWING: Family = Family {
    templates: &[
        doubtful(
            "const AIM: i64 = -3; fn warp(value: i64) -> i64 { value } let (p, q, mut at) = (4i64, -1i64, 0);",
            "@for { @rebind if (warp(v.x[i]) * q - p - AIM).abs() @beats (warp(v.x[at]) * q - p - AIM).abs() { at = i; } }",
            "v.show(at);",
        ),
        parallel("", "@for { @shift v.y[i] += e; }", ""),
        parallel("", "@for { v.y[{ @shift i }] += e; }", ""),
        parallel("", "@for { for j in 0..=i { v.y[{ @shift triangle(i) + j }] += e; } }", ""),
        parallel("", "@for { @widen for j in 0..w { v.y[i * w + j] += e; } }", ""),
        parallel("", "@for { for j in 0..w { v.y[{ @widen i * w + j }] += e; } }", ""),
        parallel("", "@for { { @shift v.sum += v.x[i]; } v.y[i] = v.x[i]; }", ""),
        parallel("const SPAN: usize = 1;", "@for { @item for j in 0..SPAN { v.y[i * SPAN + j] += e; } }", ""),
        parallel("const SPAN: usize = 1;", "@for { v.y[i] = v.x[i + SPAN]; @item }", ""),
        parallel(
            "",
            "@for { fn triangle(row: usize) -> usize { 5 * row } for j in 0..w { v.y[triangle(i) + j] += e; } }",
            "",
        ),
        parallel(
            "let mut sum = 0;",
            "@for { sum += e; let mut sum = 1; sum += e; v.y[i] = sum; }",
            "v.show(sum);",
        ),
        doubtful("", "@for { @row v.a[k][i] += e; }", ""),
    ],
    holes: &[
        (
            "@rebind",
            &[
                "let p = p - 6;",
                "let (p, q) = (q, p);",
                "let (q, p) = (p / 2, p * q);",
                "let [p, q] = [q - p, p];",
                "let p = q; let q = p + 3;",
                "const AIM: i64 = 1;",
                "static AIM: i64 = -8;",
                "fn warp(value: i64) -> i64 { -value }",
                "let warp = |value: i64| value * value;",
            ],
        ),
        ("@beats", &["<", "<=", ">", ">="]),
        (
            "@shift",
            &[
                "let i = i + 1;",
                "let i = i + k;",
                "let (i, _) = (i + 2, i);",
                "let was = i; let i = was + 1;",
                "let i = { let i = i + 1; i + 1 };",
            ],
        ),
        ("@widen", &["let w = w + 1;", "let (w, k) = (w + k, w);", "let k = w; let w = 2 * k;"]),
        ("@item", &["const SPAN: usize = 3;", "static SPAN: usize = 2;"]),
        (
            "@row",
            &[
                "let k = k + 1;",
                "let (k, _) = (w, k);",
                "let k = i % 2;",
                "let Some(k) = k.checked_add(2) else { continue };",
            ],
        ),
    ],
};

/// Each guard is false, in some trial, exactly where what it protects would panic.
pub const GUARDS: Family = Family {
    templates: &[
        parallel("", "@for { if @positive { v.a[k - 1][i] += e; } }", ""),
        parallel("", "@for { if k == 0 { continue; } @protected }", ""),
        parallel("", "@for { if @positive { @protected } }", ""),
        parallel("", "@for { match k { 0 => {} _ => { @protected } } }", ""),
        parallel("", "@for { for _ in 0..k { @protected } }", ""),
        parallel("", "@for { if i >= @few { v.y[i - @few] += v.x[i - @few]; } }", ""),
        parallel(
            "let short = v.x[..n / 2].to_vec();",
            "@for { if i < short.len() && short[i] > 0 { v.y[i] = short[i]; } }",
            "",
        ),
        parallel(
            "let mut short = vec![0; n / 2];",
            "@for { if i < short.len() { short[i] = e; } }",
            "v.show(short);",
        ),
        parallel(
            "#[derive(Clone, Debug)] struct Layer { cells: Vec<i64> } let mut layers = vec![Layer { cells: v.x.clone() }; k];",
            "@for { v.y[i] = e; if @positive { layers[@layer].cells[i] += e; } }",
            "v.show(layers);",
        ),
        parallel(
            "let lazy = std::sync::LazyLock::new(|| Particle::each_of(&v.x[..k]).remove(0));",
            "@for { if @positive { v.y[i] += lazy.@member; } }",
            "",
        ),
        parallel(
            "let extra = k.checked_sub(1);",
            "@for { if extra.is_some() { v.y[i + extra.unwrap()] += e; } }",
            "",
        ),
    ],
    holes: &[
        (
            "@protected",
            &[
                "v.y[i + (k - 1)] += e;",
                "v.y[i + w / k] += e;",
                "v.y[i] += v.x[i % k];",
                "v.y[i] += v.a[k - 1][i];",
                "v.y[i * (w / k + 1)] = e;",
                "v.a[i][k - 1] += e;",
                "v.y[i + v.table[k - 1]] ^= e;",
            ],
        ),
        ("@positive", &["k > 0", "k != 0 && e > 0", "!(k < 1)"]),
        ("@few", &["1", "k", "w"]),
        ("@layer", &["k - 1", "0", "w % k"]),
        ("@member", &["place", "pair.1", "spin[0]"]),
    ],
};

pub const LOCKS: Family = Family {
    templates: &[
        parallel("let width = Lock::new(w);", "@for { @read for j in 0..size { v.y[@cell] += e; } }", ""),
        parallel("let width = Lock::new(w);", "@for { @read v.y[i + size] += e; }", ""),
        doubtful(
            "let width = Lock::new(w);",
            "@for { let held = width.lock().unwrap(); for j in 0..*held { v.y[i * *held + j] += e; } }",
            "",
        ),
        parallel(
            "let count = Lock::new(0);",
            "@for { *count.lock().unwrap() += e; v.y[i] = e; }",
            "v.show(*count.lock().unwrap());",
        ),
        parallel(
            "let cells = Lock::new(v.x.clone()); let mut held = cells.lock().unwrap();",
            "@for { held[i] += e; }",
            "v.show(&*held);",
        ),
        doubtful(
            "let (aim, mut at) = (Lock::new(2i64), 0);",
            "@for { let held = aim.lock().unwrap(); if (v.x[i] - *held).abs() < (v.x[at] - *held).abs() { at = i; } }",
            "v.show(at);",
        ),
    ],
    holes: &[
        (
            "@read",
            &[
                "let size = *width.lock().unwrap();",
                "let size = { let held = width.lock().unwrap(); *held };",
                "let size = { let held = width.lock().unwrap(); *held + k };",
                "let held = width.lock().unwrap(); let size = *held; drop(held);",
            ],
        ),
        ("@cell", &["i * size + j", "(i + 1) * size - 1 - j", "j + size * i"]),
    ],
};

/// Segments whose start cannot be read in some iterations. Those after an exit take it too, so none panics.
pub const HOOK: Family = Family {
    templates: &[
        accepted(
            "let (starts, y) = (v.offsets(n), &mut v.y); let mut fill = || {",
            "for i in 0.. { if i >= n { return; } meet(); @segment }",
            "}; fill();",
        ),
        parallel(
            "let (starts, y) = (v.offsets(n), &mut v.y); let mut fill = || {",
            "for i in 0..n + @spare { meet(); if i >= n { return; } @segment }",
            "}; fill();",
        ),
        parallel(
            "let (starts, y) = (v.offsets(n / 2), &mut v.y);",
            "@for { if i >= n / 2 { continue; } @segment }",
            "",
        ),
        parallel(
            "let (starts, y) = (v.offsets(n / 2), &mut v.y);",
            "@for { if i + 1 < starts.len() { @segment } }",
            "",
        ),
        parallel(
            "let (starts, y) = (v.offsets(n + 4), &mut v.y);",
            "@for { if i > 0 { let i = i - 1; @segment } }",
            "",
        ),
    ],
    holes: &[
        (
            "@segment",
            &[
                "for j in starts[i]..starts[i + 1] { y[j] += i as i64; }",
                "for j in 0..starts[i + 1] - starts[i] { y[starts[i] + j] = -1; }",
                "y[starts[i]..starts[i + 1]].fill(i as i64);",
            ],
        ),
        ("@spare", &["1", "5", "n"]),
    ],
};
