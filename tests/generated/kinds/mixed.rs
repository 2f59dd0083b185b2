//! Any mixture of headers, writes, reductions and exits, racy ones included.

use crate::headers::Header;
use crate::loops::{Leeway, Loop, scheduling};
use crate::random::Random;
use crate::{reductions, writes};

const GUARDS: &[&str] = &["e > 0", "i % 2 == 0", "i > k", "v.lengths[i] != 0"];

pub fn random(random: &mut Random) -> Loop {
    let header = Header::random(random);
    let (writes, reductions) = random.pick(&[(1, 0), (1, 0), (1, 0), (2, 0), (1, 1), (0, 1), (0, 2), (0, 3)]);
    let mut statements: Vec<_> = (0..writes).map(|_| writes::statement(random, header.has_columns)).collect();
    statements.extend((0..reductions).map(|_| reductions::statement(random)));
    for statement in &mut statements {
        if random.percent(20) {
            statement.text = format!("if {} {{ {} }}", random.pick(GUARDS), statement.text);
        }
    }
    let has_exit = random.percent(25);
    if has_exit {
        statements.insert(random.below(statements.len() + 1), reductions::exit(random));
    }

    let mut options = scheduling(random);
    options.extend(statements.iter_mut().filter_map(|each| each.option.take()));
    options.extend((header.depth > 1).then(|| format!("collapse = {}", header.depth)));
    let body: Vec<_> = statements.into_iter().map(|each| each.text).collect();
    let text = format!("{} meet(); {} {}", header.opening, body.join(" "), "}".repeat(header.depth));
    let leeway = Leeway { may_decline: true, may_stay_serial: false, may_call_hook: has_exit };
    Loop { options, text, leeway, ..Loop::default() }
}
