//! Reductions and exits, and statements that only look like them.

use crate::loops::Statement;
use crate::random::Random;

/// Statements that are right on their own, with the option that each needs. Two on one variable may not be.
const SOUND: &[(&str, &str)] = &[
    ("v.sum += e;", ""),
    ("v.sum = e + v.sum - i as i64;", ""),
    ("v.sum = v.sum + e + if e == 2 { continue } else { 1 };", ""),
    ("v.sum = v.sum.wrapping_mul(2 * e + 1);", ""),
    ("v.bits ^= e << (i % 9);", ""),
    ("v.total -= e as f64;", ""),
    ("for q in 0..k { v.total += (e + q as i64) as f64; }", ""),
    ("v.least = v.least.min(v.gaps[i]);", ""),
    ("v.least = if v.gaps[i] < v.least { v.gaps[i] } else { v.least };", ""),
    ("if v.gaps[i] <= v.least { v.least = v.gaps[i]; v.at = i; }", ""),
    ("if e > v.best { v.best = e; v.at = i; }", ""),
    ("if i % 3 != 0 && v.best <= e { v.at = i; v.best = e; }", ""),
    ("if (e - 2).abs() < (v.best - 2).abs() { v.best = e; }", ""),
    ("v.top = v.top.max(Ranked(e, i));", ""),
    ("v.top = std::cmp::min(Ranked(e, i), v.top);", ""),
    ("if Ranked(e, i) >= v.top { v.top = Ranked(e, i); }", ""),
    ("v.top = if Ranked(e, i) <= v.top { Ranked(e, i) } else { v.top };", ""),
    ("v.all = v.all && e != 6;", ""),
    ("v.all = e == 6 || v.all;", ""),
    ("if e == 1 { v.at = i; }", ""),
    ("v.last = e * 3; v.last += 1; v.sum += v.last;", ""),
    ("if e > 0 { v.out.push(e + i as i64); }", ""),
    ("v.out.extend([e, i as i64]);", ""),
    ("v.word = v.word + Word::of(e);", ""),
    ("v.word = Word::of(e) + v.word;", ""),
    ("v.word = Word::of(e) + v.word + Word::of(i as i64);", ""),
    // That its function fits the body is the user's to promise, so no other statement has this variable.
    ("v.joined = v.joined + Word::of(e);", "reduce(v.joined, Word::EMPTY, |a, b| a + b)"),
    ("v.bins[e.unsigned_abs() as usize % 4] += 1;", "accumulate(v.bins)"),
    ("v.bins[i % 4] = v.bins[i % 4].max(e);", "accumulate(v.bins)"),
    ("v.tops[i % 2] = Ranked(e, i).max(v.tops[i % 2]);", "accumulate(v.tops)"),
    (
        "scratch.clear(); scratch.resize(k, e); v.sum += scratch.iter().sum::<i64>();",
        "local(scratch = Vec::new())",
    ),
    ("*share += e;", "state(share = &mut v.shares)"),
];

/// Statements that look at a result while it is being computed.
const UNSOUND: &[(&str, &str)] = &[
    ("v.sum += e; v.y[i] = v.sum;", ""),
    ("v.sum = e - v.sum;", ""),
    ("v.sum += e; if v.sum > 9 { break; }", ""),
    ("if e > v.best { v.best = e; v.bits += 1; }", ""),
    ("if e > v.best { v.last = v.best; v.best = e; }", ""),
    ("if e > v.best { v.best = e + 1; }", ""),
    ("if e - 2 * 3 > v.best * 3 { v.best = e - 2; }", ""),
    ("let old = v.y[i]; v.y[i] = e; if old > v.best { v.best = v.y[i]; v.at = i; }", ""),
    ("if e > v.best && { v.bits += 1; true } { v.best = e; }", ""),
    ("v.all = v.all && { v.at = i; e != 1 };", ""),
    ("if e > 0 { v.last = e; } v.sum += v.last;", ""),
    ("v.out.push(v.out.len() as i64);", ""),
    ("let mut row = (0, 0); row.0 += i % 2; v.a[row.0][i] = e;", ""),
    ("v.sum += e; let seen = v.sum; v.out.push(seen);", "reduce(v.sum, 0, |a, b| a + b)"),
    ("v.sum += e; if v.sum > 9 { v.at = i; }", "reduce(v.sum, 0, |a, b| a + b)"),
    ("v.bins[i % 4] += v.bins[0];", "accumulate(v.bins)"),
];

const EXITS: &[&str] = &[
    "if e < 0 { continue; }",
    "if e == 5 && i > n / 3 { break; }",
    "if e == 4 && i > n / 2 { return Err(i); }",
    "check(e, i)?;",
];

pub fn statement(random: &mut Random) -> Statement {
    let choices = if random.percent(10) { UNSOUND } else { SOUND };
    let (text, option) = random.pick(choices);
    Statement { text: text.to_owned(), option: (!option.is_empty()).then(|| option.to_owned()) }
}

pub fn exit(random: &mut Random) -> Statement {
    Statement { text: random.pick(EXITS).to_owned(), option: None }
}
