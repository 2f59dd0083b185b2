//! A random loop, as the text of its two versions. Its variables are those of `program/world.rs`.

use std::collections::BTreeSet;

use crate::headers::Header;
use crate::random::Random;
use crate::{reductions, writes};

pub struct Statement {
    pub text: String,
    pub option: Option<String>,
}

pub struct Loop {
    options: BTreeSet<String>,
    text: String,
}

const GUARDS: &[&str] = &["e > 0", "i % 2 == 0", "i > k", "v.lengths[i] != 0"];
const SCHEDULING: &[&str] = &["schedule = even", "schedule = stride", "schedule = dynamic", "threads = 2"];

impl Loop {
    pub fn random(random: &mut Random) -> Self {
        let header = Header::random(random);
        let (writes, reductions) =
            random.pick(&[(1, 0), (1, 0), (1, 0), (2, 0), (1, 1), (0, 1), (0, 2), (0, 3)]);
        let mut statements: Vec<_> =
            (0..writes).map(|_| writes::statement(random, header.has_columns)).collect();
        statements.extend((0..reductions).map(|_| reductions::statement(random)));
        for statement in &mut statements {
            if random.percent(20) {
                statement.text = format!("if {} {{ {} }}", random.pick(GUARDS), statement.text);
            }
        }
        if random.percent(25) {
            statements.insert(random.below(statements.len() + 1), reductions::exit(random));
        }

        let mut options: BTreeSet<_> = statements.iter_mut().filter_map(|each| each.option.take()).collect();
        options.insert(format!("min_batch = {}", random.pick(&[1, 1, 1, 3])));
        options.extend(random.percent(50).then(|| random.pick(SCHEDULING).to_owned()));
        options.extend((header.depth > 1).then(|| format!("collapse = {}", header.depth)));
        let body: Vec<_> = statements.into_iter().map(|each| each.text).collect();
        let text = format!("{} meet(); {} {}", header.opening, body.join(" "), "}".repeat(header.depth));
        Self { options, text }
    }

    pub fn parallel(&self) -> String {
        let options: String = self.options.iter().map(|option| format!("{option}, ")).collect();
        format!("batch::batch!({options}{});", self.text)
    }

    pub fn plain(&self) -> String {
        format!("let (mut scratch, share) = (Vec::<i64>::new(), &mut v.shares[0]); {}", self.text)
    }
}
