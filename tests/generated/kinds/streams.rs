//! Loops whose items the caller takes in order.

use crate::templates::{Family, accepted, doubtful, parallel};

const LOG: &str = "let (mut log, mut seed) = (Vec::<i64>::new(), 7i64);";
const SHOW_LOG: &str = "v.show((log, seed));";

/// Random statements before, around and after ordered ones.
pub const ORDERED: Family = Family {
    templates: &[
        parallel(LOG, "ordered(log), @for { @work @note @write }", SHOW_LOG),
        parallel(LOG, "ordered(log), @for { @work @write @around { @note } @note }", SHOW_LOG),
        parallel(LOG, "ordered(log), @for { @work @around { @note @jump @write } @note @write }", SHOW_LOG),
        parallel(LOG, "ordered(log, seed), @for { @draw @work @write @note }", SHOW_LOG),
        parallel(LOG, "ordered(log, seed), @for { @work @note @draw @around { @write } }", SHOW_LOG),
        parallel(LOG, "ordered(log, v.y), @for { @work @note v.y[i + 1] = v.y[i] % 9 + t; }", SHOW_LOG),
        // Under a step that the macro cannot see, an unnamed recurrence is a conflict.
        doubtful(LOG, "ordered(log), @for { @work @note v.y[i + 1] = v.y[i] % 9 + t.pow(2); }", SHOW_LOG),
        // An ordered test, or an item that can be written through, may keep all of it in order.
        accepted(LOG, "ordered(log, seed), @for { @draw @work @note @leave @write @note }", SHOW_LOG),
        accepted(LOG, "ordered(log), @for { @work @around { @write @note @leave } @note }", SHOW_LOG),
    ],
    holes: &[
        (
            "@draw",
            &[
                "let e = { seed = (seed * 5 + 3) % 101; e + seed % 3 };",
                "seed = (seed * 7 + e) % 101; let drawn = seed; let e = e + drawn % 2;",
                "let e = e + std::mem::replace(&mut seed, i as i64) % 4;",
            ],
        ),
        (
            "@work",
            &[
                "let mut t = e.pow(2); let token = Token::new(t);",
                "let token = Token::new(e); let mut t = token.0; t += i as i64;",
                "let (mut t, token) = (e.abs(), Token::new(1)); for j in 0..w { t += j as i64; }",
            ],
        ),
        (
            "@around",
            &[
                "if e > 0",
                "for _ in 0..w",
                "for t in [t, 1]",
                "if let Some(e) = v.x.get(i + k).copied()",
                "if log.len() % 2 == 0",
            ],
        ),
        (
            "@note",
            &[
                "log.push(t);",
                "log.insert(log.len() / 2, token.0 + e);",
                "if log.last() != Some(&t) { log.push(t + token.0); }",
                "let t = t + log.len() as i64; log.push(t);",
                "match e % 3 { 0 => log.push(t), 1 => {} _ => log.push(token.0) }",
                "log.extend([t, i as i64]); let mut t = t; t += log[log.len() / 2] % 5;",
            ],
        ),
        (
            "@write",
            &[
                "v.y[i] += t;",
                "for j in 0..w { v.y[i * w + j] += t; }",
                "v.a[k][i] ^= t;",
                "v.sum += t.pow(2) + token.0;",
                "if t.abs() > v.best { v.best = t.abs(); v.at = i; }",
                "v.bins[i % 4] += t;",
            ],
        ),
        ("@jump", &["", "if e == 1 { continue; }", "if log.len() % 5 == 4 { continue; }"]),
        (
            "@leave",
            &[
                "if i == n / 2 + k { break; }",
                "if log.len() > n { break; }",
                "if t == 9 && i > 3 { return Err(i); }",
                "(if log.len() > n { Err(log.len()) } else { Ok(()) })?;",
            ],
        ),
    ],
};

const ITEMS: &str = "let items = std::collections::VecDeque::from(v.x[..n].to_vec());";

/// Headers that cannot be split, or that have closures.
pub const ITERATORS: Family = Family {
    templates: &[
        parallel(ITEMS, "for (i, e) in @source@before.enumerate()@after { meet(); @update }", ""),
        parallel(ITEMS, "for (i, e) in (k..n + k).zip(@source)@after { meet(); @update }", ""),
        parallel(
            ITEMS,
            "for (i, e) in items.iter().copied().enumerate().rev()@after { meet(); @update }",
            "",
        ),
        parallel(
            ITEMS,
            "for (i, e) in v.x[..n].iter().copied().enumerate()@after.filter(|(_, e)| *e != 1) { meet(); @update }",
            "",
        ),
        parallel(
            ITEMS,
            "for (i, e) in (0..n)@after.map(|at| items[at] * 2).enumerate() { meet(); @update }",
            "",
        ),
        parallel(
            ITEMS,
            "for e in @source@before { meet(); v.out.push(e); if e == 6 { @leave } v.total += e as f64; }",
            "",
        ),
        parallel(
            "let tokens = std::collections::VecDeque::from(Token::each_of(&v.x[..n])); let mut kept = Vec::new();",
            "for token in tokens.into_iter()@after { meet(); if token.0 == 6 { @leave } kept.push(token); }",
            "v.show(kept);",
        ),
    ],
    holes: &[
        (
            "@source",
            &[
                "items.iter().copied()",
                "items.clone().into_iter()",
                "items.iter().chain(&items).take(n).cloned()",
                "items.iter().scan(0, |sum, e| { *sum += e; Some(*sum % 7) })",
                "std::iter::successors(Some(1i64), |e| Some(e * 3 % 7)).take(n)",
            ],
        ),
        ("@before", &["", "", ".skip(k)", ".step_by(2)", ".filter(|e| *e != 0)", ".skip_while(|e| *e < 0)"]),
        ("@after", &["", "", ".skip(1)", ".step_by(k + 1)", ".take(n - n / 4)"]),
        (
            "@update",
            &[
                "v.y[i] += e;",
                "for j in 0..w { v.y[i * w + j] -= e; }",
                "for j in 0..w { v.a[j][i] += e; }",
                "v.total += e as f64; v.out.push(e + i as i64);",
                "if e > v.best { v.best = e; v.at = i; }",
                "v.last = e; v.all = v.all && e != 6;",
                "if i == n / 2 { return Err(i); } v.sum += e;",
            ],
        ),
        ("@leave", &["break;", "continue;", "return Err(0);"]),
    ],
};
