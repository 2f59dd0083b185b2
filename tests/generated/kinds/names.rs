//! Operations that look like the usual ones and obey other laws.

use crate::templates::{Family, accepted, doubtful};

/// The names are those of `program/impostors.rs`.
pub const NAMES: Family = Family {
    templates: &[
        doubtful("use impostors::{max, min}; let mut m = 3;", "@for { m = @pick(@operands); }", "v.show(m);"),
        doubtful(
            "use impostors::{max, min}; let mut m = [3; 3];",
            "accumulate(m), @for { m[i % 3] = @pick(m[i % 3], @term); }",
            "v.show(m);",
        ),
        doubtful(
            "let @pick = |a: i64, b: i64| a ^ b; let mut m = 3;",
            "@for { m = @pick(@operands); }",
            "v.show(m);",
        ),
        doubtful(
            "use impostors::Flags; let mut m = Flags(0x0ff0);",
            "@for { m = m.@pick(Flags(@mask)); }",
            "v.show(m);",
        ),
        doubtful(
            "use impostors::Flags; let mut m = [Flags(0x0ff0); 2];",
            "accumulate(m), @for { m[i % 2] = m[i % 2].@pick(Flags(@mask)); }",
            "v.show(m);",
        ),
        doubtful(
            "use impostors::Hours; let mut t = Hours(5);",
            "@for { t = t.wrapping_add(Hours(@term)); }",
            "v.show(t);",
        ),
        doubtful(
            "use impostors::Degrees; let mut t = 5f64;",
            "@for { t = t.wrapping_add((e + 50) as f64); }",
            "v.show(t);",
        ),
        doubtful(
            "use impostors::Distinct; let mut list = std::collections::VecDeque::from([1i64]);",
            "@for { list.push(@term); }",
            "v.show(list);",
        ),
        doubtful(
            "use impostors::Distinct; let mut list = vec![1i64];",
            "@for { list.push_back(@term); }",
            "v.show(list);",
        ),
        doubtful("let mut list = impostors::Buffer(vec![1]);", "@for { list.push(@term); }", "v.show(list);"),
        doubtful(
            "let mut b = impostors::Buffer(v.x.clone());",
            "@for { b[i] += b.len() as i64; }",
            "v.show(b);",
        ),
        doubtful("let b = impostors::Buffer(v.x.clone());", "@for { v.y[i] = b[b.len() - 1 - i]; }", ""),
        doubtful(
            "let b = impostors::Buffer(v.x.clone());",
            "for (i, part) in b.@parts.enumerate() { meet(); v.y[i] = part.iter().sum(); }",
            "",
        ),
        doubtful(
            "let b = impostors::Buffer(v.x.clone());",
            "for (i, e) in b.iter().enumerate() { meet(); v.y[i] = *e; }",
            "",
        ),
        doubtful(
            "fn @pick(a: usize, b: usize) -> usize { a + b }",
            "@for { v.y[@pick(i, 2)] = v.x[@pick(i, k)]; }",
            "",
        ),
    ],
    holes: &[
        ("@pick", &["max", "min"]),
        ("@operands", &["m, @term", "@term, m"]),
        ("@term", &["e", "-e", "e - 5", "e * i as i64"]),
        ("@mask", &["1 << (i / 3 % 16)", "!(1 << (i / 3 % 16))", "e"]),
        ("@parts", &["chunks(9)", "chunks(w + 8)", "windows(w)"]),
    ],
};

/// Sums that saturate, and orders in which some values are neither less nor greater.
pub const ORDERS: Family = Family {
    templates: &[
        accepted(
            "use std::num::Saturating; let mut level = Saturating(3 as @small);",
            "@for { @saturate }",
            "v.show(level);",
        ),
        doubtful(
            "use std::num::Saturating; let mut levels = [Saturating(3 as @small); 2];",
            "accumulate(levels), @for { if @sometimes { levels[i % 2] -= Saturating(50); } else { levels[i % 2] += Saturating(40); } }",
            "v.show(levels);",
        ),
        doubtful(
            "let mut level = 3 as @small;",
            "@for { level = level.saturating_add((e * 20) as @small); }",
            "v.show(level);",
        ),
        doubtful(
            "let mut best = (0.0, 0.0); let keys: Vec<_> = (0..n + 4).map(|i| @partial).collect();",
            "@for { if keys[i] @beats best { best = keys[i]; @companion } }",
            "v.show(best);",
        ),
        doubtful(
            "let mut at = 0; let keys: Vec<_> = (0..n + 4).map(|i| @partial).collect();",
            "@for { if @compared[i] @beats @compared[at] { at = i; } }",
            "v.show(at);",
        ),
    ],
    holes: &[
        (
            "@saturate",
            &[
                "if @sometimes { level -= Saturating(30); } else { level += Saturating(20); }",
                "level += Saturating((e * 20) as @small);",
                "level = level + Saturating(70) - Saturating(e.unsigned_abs() as @small * 12);",
                "level -= Saturating((i % 2) as @small);",
            ],
        ),
        ("@small", &["u8", "i8", "u32"]),
        ("@sometimes", &["e < 0", "i < n / 2", "i % 7 < 3"]),
        ("@partial", &["(0.0, v.gaps[i])", "((v.x[i] / 4) as f64, v.gaps[i + 1])", "(v.gaps[i], i as f64)"]),
        ("@compared", &["keys", "v.gaps"]),
        ("@beats", &["<", "<=", ">", ">="]),
        ("@companion", &["", "v.at = i;"]),
    ],
};
