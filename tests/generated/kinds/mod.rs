//! The kinds of loop, and the choice of loops for one run.

mod effects;
mod formulas;
mod lanes;
mod mixed;
mod names;
mod nests;
mod ownership;
mod replay;
mod spellings;
mod streams;
mod syntax;

use crate::loops::Loop;
use crate::random::Random;
use crate::verdicts::Class;

pub struct Kind {
    pub name: &'static str,
    /// How many loops it has in each round.
    weight: usize,
    make: fn(&mut Random) -> Loop,
    /// The least percentage of each class, since refusing every loop, or panicking in all, also keeps the promise.
    pub floors: &'static [(Class, usize)],
}

const fn kind(name: &'static str, make: fn(&mut Random) -> Loop) -> Kind {
    Kind { name, weight: 1, make, floors: &[] }
}

const KINDS: &[Kind] = &[
    Kind {
        weight: 10,
        floors: &[(Class::Same, 30), (Class::Refused, 10), (Class::Conflict, 5)],
        ..kind("mixed", mixed::random)
    },
    Kind { weight: 5, floors: &[(Class::Panics, 40)], ..kind("nests", nests::random) },
    Kind { weight: 2, ..kind("lanes", |random| lanes::LANES.random(random)) },
    kind("shadowing", |random| replay::SHADOWING.random(random)),
    kind("guards", |random| replay::GUARDS.random(random)),
    kind("locks", |random| replay::LOCKS.random(random)),
    kind("hook", |random| replay::HOOK.random(random)),
    kind("cfg", |random| syntax::CFG.random(random)),
    kind("macros", |random| syntax::MACROS.random(random)),
    kind("names", |random| names::NAMES.random(random)),
    kind("orders", |random| names::ORDERS.random(random)),
    kind("effects", |random| effects::MUTATIONS.random(random)),
    kind("atomics", |random| effects::ATOMICS.random(random)),
    kind("drops", |random| effects::DROPS.random(random)),
    kind("fields", |random| ownership::FIELDS.random(random)),
    kind("flat", |random| ownership::FLAT.random(random)),
    kind("parents", |random| ownership::PARENTS.random(random)),
    kind("counters", |random| ownership::COUNTERS.random(random)),
    kind("accessors", |random| spellings::ACCESSORS.random(random)),
    kind("data", |random| spellings::DATA.random(random)),
    kind("ordered", |random| streams::ORDERED.random(random)),
    kind("iterators", |random| streams::ITERATORS.random(random)),
];

/// The distance between the seeds of one run, so that runs with small seeds share no loop.
const SEED_STEP: u64 = 1_000_000;

impl Kind {
    pub fn make(&self, seed: u64) -> Loop {
        (self.make)(&mut Random::new(seed, self.name))
    }
}

/// The kinds in a list with commas, or all if it is empty.
pub fn named(list: &str) -> Vec<&'static Kind> {
    if list.is_empty() {
        return KINDS.iter().collect();
    }
    let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
    let find = |name: &str| {
        let kind = KINDS.iter().find(|kind| kind.name == name.trim());
        kind.unwrap_or_else(|| panic!("`{name}` is no kind of loop; choose from {}", names.join(", ")))
    };
    list.split(',').map(find).collect()
}

/// The kind and the seed of each loop. The first of a kind has the run's seed, so that any loop can be run alone.
pub fn deal(kinds: &[&'static Kind], seed: u64) -> impl Iterator<Item = (&'static Kind, u64)> {
    let in_round = move |round: usize, kind: &'static Kind| {
        let numbers = round * kind.weight..(round + 1) * kind.weight;
        numbers.map(move |number| (kind, seed.wrapping_add(number as u64 * SEED_STEP)))
    };
    (0..).flat_map(move |round| kinds.iter().flat_map(move |kind| in_round(round, kind)))
}
