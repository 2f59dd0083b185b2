//! Effects that must happen exactly as often as in the plain loop. `program/probes.rs` counts them.

use crate::templates::{Family, accepted, doubtful, parallel};

const TASKS: &str =
    "let (mut tasks, mut best, mut any, mut held) = (Task::each_of(&v.x), 5, false, None::<usize>);";
const SHOW_TASKS: &str = "v.show((tasks, best, any, held));";

/// Mutations that depend on a partial result.
pub const MUTATIONS: Family = Family {
    templates: &[
        doubtful(TASKS, "@each if task.cost @beats best && @poll { best = task.cost; } }", SHOW_TASKS),
        doubtful(TASKS, "@each if @poll && task.cost @beats best { best = task.cost; } }", SHOW_TASKS),
        doubtful(TASKS, "@each if task.cost @beats best { best = task.cost; held = @take; } }", SHOW_TASKS),
        doubtful(TASKS, "@each any = any || @poll; }", SHOW_TASKS),
        doubtful(TASKS, "@each v.all = v.all && @poll; }", SHOW_TASKS),
        doubtful(
            TASKS,
            "reduce(best, 0, |a, b| a + b), @each best += 1; if best % 4 == 0 { @poll; } }",
            SHOW_TASKS,
        ),
        doubtful(
            TASKS,
            "reduce(best, 0, |a, b| a + b), @each best += 1; let mut slot = &mut task.cost; *slot = best; }",
            SHOW_TASKS,
        ),
    ],
    holes: &[
        (
            "@each",
            &[
                "for (i, task) in tasks.iter_mut().enumerate() { meet();",
                "for task in tasks.iter_mut().rev() { meet();",
                "for mut task in &mut tasks { meet();",
                "for i in 0..n { meet(); let task = &mut tasks[i];",
            ],
        ),
        ("@beats", &["<", "<=", ">="]),
        ("@poll", &["task.poll()", "poll(task)", "Task::poll(task)", "task.ticket.take().is_some()"]),
        (
            "@take",
            &[
                "task.ticket.take()",
                "task.ticket.replace(0)",
                "std::mem::take(&mut task.ticket)",
                "task.poll().then_some(1)",
            ],
        ),
    ],
};

const CALLS: &str = "let (calls, mut at) = (Calls::default(), 0usize);";
const SHOW_CALLS: &str = "v.show((calls, at));";

/// Effects through a shared reference, which the types do not show.
pub const ATOMICS: Family = Family {
    templates: &[
        parallel(CALLS, "@for { v.y[i] += calls.pass(e); }", SHOW_CALLS),
        parallel(CALLS, "@for { v.best = v.best.max(calls.pass(e)); }", SHOW_CALLS),
        accepted(CALLS, "@for { v.all = v.all @lazily { @count; e != 2 }; }", SHOW_CALLS),
        doubtful(CALLS, "@for { if e @beats v.best { v.best = e; at = @count; } }", SHOW_CALLS),
        doubtful(CALLS, "@for { if e @beats v.best { v.best = e; @count; } }", SHOW_CALLS),
        doubtful(CALLS, "@for { if e @beats v.best && @count % 3 > 0 { v.best = e; } }", SHOW_CALLS),
        accepted(
            CALLS,
            "reduce(at, 0, |a, b| a + b), @for { at += 1; if at % 3 == 0 { @count; } }",
            SHOW_CALLS,
        ),
    ],
    holes: &[
        ("@lazily", &["&&", "||"]),
        ("@beats", &["<", "<=", ">"]),
        ("@count", &["calls.0.fetch_add(1, std::sync::atomic::Ordering::SeqCst)", "calls.count()"]),
    ],
};

/// Every trial compares the number of tokens that are left.
pub const DROPS: Family = Family {
    templates: &[
        parallel(
            "let tokens = Token::each_of(&v.x);",
            "for (i, token) in tokens.into_iter()@adaptor.enumerate() { meet(); @consume }",
            "",
        ),
        accepted(
            "let (tokens, limit) = (Token::each_of(&v.x), k.checked_sub(1)); let run = || {",
            "for (i, token) in tokens.into_iter()@leaving.enumerate() { meet(); @consume }",
            "Some(()) }; let exit = { run }(); v.show(exit);",
        ),
        parallel(
            "let (tokens, mut kept) = (Token::each_of(&v.x), Vec::new());",
            "for (i, token) in tokens.into_iter()@adaptor.enumerate() { meet(); if i == n / 2 + k { @exit } kept.push(token); }",
            "v.show(kept);",
        ),
        parallel(
            "let tokens = Token::each_of(&v.x); let run = std::panic::AssertUnwindSafe(|| {",
            "for (i, token) in tokens.into_iter()@adaptor.enumerate() { meet(); if i == n / 2 { std::panic::resume_unwind(Box::new(token)); } }",
            "}); v.show(std::panic::catch_unwind(run).is_ok());",
        ),
        parallel(
            "let mut last = None;",
            "@for { if e > 0 { last = Some(Token::new(e)); } }",
            "v.show(last);",
        ),
        // Tokens are counted, so making one for each improvement keeps the loop in order.
        accepted(
            "let mut kept = None;",
            "@for { if e > v.best { v.best = e; kept = Some(Token::new(e)); } }",
            "v.show(kept);",
        ),
        parallel(
            "let mut tokens = Token::each_of(&v.x);",
            "@for { tokens[i] = Token::new(e + 1); }",
            "v.show(tokens);",
        ),
    ],
    holes: &[
        ("@adaptor", &["", ".rev()", ".skip(k)", ".take(n)", ".step_by(w)", ".skip(2).rev().step_by(2)"]),
        (
            "@leaving",
            &[
                ".take(n + limit?)",
                ".skip(limit?)",
                ".rev().step_by(limit? + 1)",
                ".skip(match limit { Some(some) => some, None => return None })",
            ],
        ),
        (
            "@consume",
            &["v.sum += token.0;", "v.y[i] = token.clone().0;", "if token.0 < 0 { continue; } drop(token);"],
        ),
        ("@exit", &["break;", "return Err(i);", "continue;"]),
    ],
};
