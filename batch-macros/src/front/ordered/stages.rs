//! Which statements run first, which in parallel, and which later.
//!
//! A statement is ordered if it uses an ordered place, or a variable that an ordered statement binds. It runs later,
//! unless running it first, with all that it depends on, leaves more to the parallel stage.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use syn::{Expr, Stmt};

use super::effects::{Effects, may_be_endless};
use super::operands;
use super::records::{self, Demand, Keep};
use super::request::Request;
use super::tree::{Origin, Statement, Tree, Uses, VariableId};
use crate::front::mentions::{How, Mentions};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{refuse, spelling};

/// So many statements are tried in the first stage. The bound keeps the work near linear in the size of the body.
const MOST_SEEDS: usize = 24;

/// Why a loop runs as the plain loop.
#[derive(Clone, Copy)]
pub enum Obstacle {
    Declares,
    Fed,
    MacroJump,
    Namesakes,
    Scratch,
    Writes,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Declares => {
                "its body declares an item, or gives a name to a macro that may bind it or hide its use"
            }
            Self::Fed => "its header uses something that its body may change",
            Self::MacroJump => "its body gives `break` or `continue` to a macro",
            Self::Namesakes => "a name in its body may or may not mean one of its variables",
            Self::Scratch => "an ordered statement may change a `local`, or uses a `state`",
            Self::Writes => "its other statements write what cannot be lent to each iteration",
        }
    }
}

pub enum Part<'a> {
    First(&'a Statement),
    Parallel(&'a Statement),
    Later(Box<Step<'a>>),
    /// A parallel statement, with later ones in its blocks.
    Nested(&'a Statement, Vec<Vec<Part<'a>>>),
}

/// A statement of the later stage.
pub struct Step<'a> {
    pub statement: &'a Statement,
    /// Whether it runs whenever the parallel stage has made its record, unless the loop has ended.
    pub is_reached: bool,
    /// It without its operands, and what that uses.
    pub syntax: Stmt,
    pub uses: Uses,
    pub operands: Vec<Expr>,
    /// The variables of the parallel stage that it uses, and how those that it records are passed.
    pub wanted: Vec<VariableId>,
    pub kept: Vec<(VariableId, Keep)>,
}

pub struct Stages<'a> {
    pub tree: &'a Tree,
    pub parts: Vec<Part<'a>>,
    pub ordered: Vec<Path>,
    /// What the first and the later stage use.
    pub first: Vec<Uses>,
    pub later: Vec<Uses>,
    /// What the parallel stage uses, with the number of each statement.
    pub parallel: Vec<(usize, Uses)>,
    /// The variables that pass from the first stage to the parallel one.
    pub carried: BTreeSet<VariableId>,
    /// How many variables are recorded and used again, which not every type allows.
    hazards: usize,
}

impl<'a> Stages<'a> {
    /// With `lends_arrays`, the parallel stage writes the arrays that no ordered statement uses.
    pub fn best(request: &Request, tree: &'a Tree, lends_arrays: bool) -> Result<Self, Obstacle> {
        let mut all = tree.statements.iter().map(|statement| &statement.uses.mentions);
        if all.clone().any(|mentions| mentions.declares) || request.hides_a_use(tree) {
            return Err(Obstacle::Declares);
        } else if request.exits().any(|exit| exit.is_in_macro) {
            return Err(Obstacle::MacroJump);
        } else if tree.has_namesakes {
            return Err(Obstacle::Namesakes);
        } else if request.feeds_its_header() {
            return Err(Obstacle::Fed);
        }
        let mut ordered = [&request.named[..], &request.scalars[..]].concat();
        // Iterations after an exit may run, and must leave no trace in an array.
        if !lends_arrays || all.any(|mentions| may_exit(request, mentions)) {
            ordered.extend_from_slice(&request.arrays);
        }
        let mut best = Self::new(request, tree, &ordered, &BTreeSet::new());
        let (mut chosen, mut tried) = (BTreeSet::new(), BTreeSet::new());
        let is_seed = |at: &usize| ordered.iter().any(|path| tree.statements[*at].uses.overlaps(path));
        for seed in (0..tree.statements.len()).filter(is_seed).take(MOST_SEEDS) {
            // Two statements may gain only together, so all that can run first are tried together too.
            let candidates = [&chosen, &tried].map(|first| with_dependences(tree, &ordered, first, seed));
            for (at, first) in
                candidates.iter().enumerate().filter(|&(at, first)| at == 0 || *first != candidates[0])
            {
                let stages = Self::new(request, tree, &ordered, first).ok();
                let Some(stages) = stages.filter(|stages| stages.may_run_ahead(request)) else { continue };
                if at == 1 || *first == candidates[1] {
                    tried = first.clone();
                }
                if !best.as_ref().is_ok_and(|best| best.score() >= stages.score()) {
                    (best, chosen) = (Ok(stages), first.clone());
                }
            }
        }
        best
    }

    fn new(
        request: &Request,
        tree: &'a Tree,
        ordered: &[Path],
        first: &BTreeSet<usize>,
    ) -> Result<Self, Obstacle> {
        let (mut ordered, mut demands) = (ordered.to_vec(), Vec::new());
        loop {
            let stages = Self {
                tree,
                parts: Vec::new(),
                ordered: ordered.clone(),
                first: Vec::new(),
                later: Vec::new(),
                parallel: Vec::new(),
                carried: BTreeSet::new(),
                hazards: 0,
            };
            let mut divider = Divider { request, stages, demands: &demands, tainted: HashSet::new() };
            let parts = divider.top(first);
            let mut stages = Self { parts, ..divider.stages };
            let in_order = || stages.first.iter().chain(&stages.later);
            let is_used = |path: &&Path| in_order().any(|uses| uses.overlaps(path));
            let may_jump = stages.may_jump();
            let arrays = request.arrays.iter().filter(|array| may_jump || is_used(array));
            let promoted = arrays.chain(request.signalled.iter().filter(is_used));
            let promoted: Vec<Path> = promoted.filter(|path| !ordered.contains(path)).cloned().collect();
            if !promoted.is_empty() {
                ordered.extend(promoted);
                continue;
            }
            match records::decide(request, &mut stages)? {
                Ok(hazards) => return Ok(Self { hazards, carried: stages.find_carried(), ..stages }),
                Err(demand) if demands.contains(&demand) => return Err(Obstacle::Writes),
                Err(demand) => demands.push(demand),
            }
        }
    }

    pub fn first_statements(&self) -> impl Iterator<Item = &'a Statement> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::First(statement) = part { Some(*statement) } else { None })
    }

    /// Whether a macro may hide a jump in an ordered statement. In the parallel stage one does not compile.
    fn may_jump(&self) -> bool {
        let first = self.first_statements().map(|statement| &statement.syntax);
        let mut in_order = first.chain(self.steps().into_iter().map(|step| &step.syntax));
        in_order.any(|syntax| Effects::of_statement(syntax).may_jump)
    }

    fn find_carried(&self) -> BTreeSet<VariableId> {
        let is_early = |variable: &VariableId| {
            self.tree.variables[*variable].origin == Origin::Item
                || self.first_statements().any(|statement| statement.defines.contains(variable))
        };
        let used = self.parallel.iter().map(|(_, uses)| uses).chain(&self.later).flat_map(|uses| &uses.own);
        used.map(|&(variable, _)| variable).filter(is_early).collect()
    }

    /// Whether the first stage can run for a whole wave before the others, with the plain loop's result.
    fn may_run_ahead(&self, request: &Request) -> bool {
        let (variables, mut rest) =
            (&self.tree.variables, self.parallel.iter().map(|(_, uses)| uses).chain(&self.later));
        let defined: Vec<VariableId> =
            self.first_statements().flat_map(|statement| statement.defines.clone()).collect();
        let can_be_carried = |&variable: &VariableId| {
            let is_shadowed =
                defined.iter().any(|&other| other > variable && self.tree.is_namesake(variable, other));
            !(is_shadowed
                || variables[variable].loan.is_fleeting
                || variables[variable].origin == Origin::Deferred)
        };
        let is_used_later = |path: &Path| self.later.iter().any(|uses| uses.overlaps(path));
        let stands_apart = |uses: &Uses| {
            // What is called in both stages may be a closure with a state.
            let called = (uses.captured.iter()).filter(|mention| {
                mention.how == How::Called && !Role::Constructs.has(&mention.path.name.text)
            });
            let ordered = self.ordered.iter().filter(|path| uses.overlaps(path));
            !uses.mentions.has_opaque_macro
                && !uses.own.iter().any(|&(variable, _)| {
                    matches!(variables[variable].origin, Origin::Scratch | Origin::State)
                })
                && !ordered.chain(called.map(|mention| &mention.path)).any(is_used_later)
        };
        !rest.any(|uses| may_exit(request, &uses.mentions))
            && !self.may_jump()
            && self.first.iter().all(stands_apart)
            && self.carried.iter().all(can_be_carried)
    }

    fn score(&self) -> (usize, Reverse<usize>) {
        let work = self.parallel.iter().map(|(_, uses)| uses.mentions.calls + uses.mentions.loops);
        (work.sum(), Reverse(self.hazards))
    }

    /// The later statements, as they are written.
    pub fn steps(&self) -> Vec<&Step<'a>> {
        fn collect<'p, 'a>(parts: &'p [Part<'a>], steps: &mut Vec<&'p Step<'a>>) {
            for part in parts {
                match part {
                    Part::Later(step) => steps.push(step),
                    Part::Nested(_, blocks) => blocks.iter().for_each(|block| collect(block, steps)),
                    Part::First(_) | Part::Parallel(_) => {}
                }
            }
        }
        let mut steps = Vec::new();
        collect(&self.parts, &mut steps);
        steps
    }

    /// Refuses a body whose only work lies between two uses of an ordered variable.
    pub fn check_alternation(&self, request: &Request) -> syn::Result<()> {
        if self.parallel.iter().any(|(_, uses)| uses.mentions.calls > 0) {
            return Ok(());
        }
        let steps = self.steps();
        for (at, work) in steps.iter().enumerate().filter(|(_, step)| step.uses.mentions.slow_calls > 0) {
            let feeds =
                |step: &&&Step<'_>| step.statement.defines.iter().any(|&variable| work.uses.has(variable));
            for (source, path) in steps[..at]
                .iter()
                .filter(feeds)
                .flat_map(|step| request.named.iter().map(move |path| (step, path)))
            {
                let comes_again =
                    source.statement.depth > 0 || steps[at..].iter().any(|step| step.uses.overlaps(path));
                if source.uses.overlaps(path)
                    && comes_again
                    && !request.named.iter().any(|path| work.uses.overlaps(path))
                {
                    let name = spelling(path);
                    let message = format!(
                        "this needs a value from `{name}`, which is then used again, so the body would have to \
                         alternate between order and parallel work; take all that an iteration needs from `{name}` \
                         at the top of the body, make inner loops part of the header with `collapse`, or leave the loop plain"
                    );
                    return refuse(super::exits::as_written(request, &work.statement.syntax), message);
                }
            }
        }
        Ok(())
    }
}

fn may_exit(request: &Request, mentions: &Mentions) -> bool {
    mentions.has_opaque_macro || mentions.exits.iter().any(|&exit| !request.is_continue(exit))
}

/// Some statements of the body itself and one more, with all that must then run first too.
fn with_dependences(tree: &Tree, ordered: &[Path], first: &BTreeSet<usize>, seed: usize) -> BTreeSet<usize> {
    let (mut first, mut pending) = (first.clone(), vec![seed]);
    while let Some(at) = pending.pop() {
        if !first.insert(at) {
            continue;
        }
        let uses = &tree.statements[at].uses;
        let paths: Vec<&Path> = ordered.iter().filter(|path| uses.overlaps(path)).collect();
        let own = uses.own.iter().map(|&(variable, _)| variable);
        let own: Vec<_> =
            own.filter(|&variable| tree.variables[variable].origin != Origin::Counter).collect();
        for (other, statement) in tree.statements.iter().enumerate() {
            let shares =
                |variable: &VariableId| statement.uses.has(*variable) || statement.defines.contains(variable);
            let has_jump = !(uses.mentions.exits.is_empty() && statement.uses.mentions.exits.is_empty());
            if paths.iter().any(|path| statement.uses.overlaps(path))
                || (other < at && (has_jump || own.iter().any(shares)))
            {
                pending.push(other);
            }
        }
    }
    first
}

/// One pass over the statements.
struct Divider<'a, 'r> {
    request: &'r Request,
    stages: Stages<'a>,
    demands: &'r [Demand],
    /// The variables that exist only in the later stage.
    tainted: HashSet<VariableId>,
}

impl<'a> Divider<'a, '_> {
    fn is_ordered(&self, uses: &Uses) -> bool {
        uses.mentions.has_opaque_macro
            || uses.own.iter().any(|(variable, _)| self.tainted.contains(variable))
            || self.stages.ordered.iter().any(|path| uses.overlaps(path))
    }

    fn binds_later(&self, variables: &[VariableId]) -> bool {
        variables.iter().any(|&variable| self.demands.contains(&Demand::Bind(variable)))
    }

    /// The variables that the later stage takes over in this statement.
    fn seized_in(&self, statement: &Statement) -> Vec<VariableId> {
        let seized = self.demands.iter().filter_map(|demand| match *demand {
            Demand::Seize(variable, at) if (statement.id..statement.end).contains(&at) => Some(variable),
            _ => None,
        });
        seized.filter(|&variable| statement.uses.has(variable)).collect()
    }

    /// Whether an ordered statement decides if the rest of some block runs.
    fn skips(&self, step: &Step<'_>) -> bool {
        let mentions = &step.uses.mentions;
        mentions.has_inner_jump || mentions.exits.iter().any(|&exit| self.request.is_continue(exit))
    }

    fn top(&mut self, first: &BTreeSet<usize>) -> Vec<Part<'a>> {
        let (mut parts, mut may_be_skipped) = (Vec::new(), false);
        for (at, statement) in self.stages.tree.statements.iter().enumerate() {
            let part = if first.contains(&at) {
                self.stages.first.push(statement.uses.clone());
                Part::First(statement)
            } else if may_be_skipped {
                self.step(statement, false)
            } else {
                self.part(statement)
            };
            may_be_skipped |= matches!(&part, Part::Later(step) if self.skips(step));
            parts.push(part);
        }
        parts
    }

    fn part(&mut self, statement: &'a Statement) -> Part<'a> {
        if !self.is_ordered(&statement.uses) && !self.binds_later(&statement.defines) {
            self.stages.parallel.push((statement.id, statement.uses.clone()));
            return Part::Parallel(statement);
        }
        let before = (self.stages.parallel.len(), self.stages.later.len());
        self.nested(statement).unwrap_or_else(|| {
            self.stages.parallel.truncate(before.0);
            self.stages.later.truncate(before.1);
            self.step(statement, true)
        })
    }

    fn nested(&mut self, statement: &'a Statement) -> Option<Part<'a>> {
        let (inside, variables) = (statement.inside.as_ref()?, &self.stages.tree.variables);
        // rustc could not see that each way through it gives such a variable a value.
        let initialises = |&(variable, _): &(VariableId, How)| {
            variables[variable].origin == Origin::Deferred && self.tainted.contains(&variable)
        };
        if self.is_ordered(&inside.head)
            || self.binds_later(&inside.binds)
            || !self.seized_in(statement).is_empty()
            || statement.uses.own.iter().any(initialises)
        {
            return None;
        }
        self.stages.parallel.push((statement.id, inside.head.clone()));
        let earlier = self.stages.later.len();
        let mut part = |statement| {
            Some(self.part(statement)).filter(|part| !matches!(part, Part::Later(step) if self.skips(step)))
        };
        let blocks = inside.blocks.iter().map(|block| block.iter().map(&mut part).collect());
        let blocks = blocks.collect::<Option<_>>()?;
        // The parallel stage would not see the exit that ends it.
        let exits = self.stages.later[earlier..].iter().any(|uses| may_exit(self.request, &uses.mentions));
        (!(exits && may_be_endless(&inside.shell))).then_some(Part::Nested(statement, blocks))
    }

    fn step(&mut self, statement: &'a Statement, is_reached: bool) -> Part<'a> {
        let tree = self.stages.tree;
        let (syntax, operands) = is_reached.then(|| self.without_operands(statement)).flatten().unzip();
        let (syntax, operands) =
            (syntax.unwrap_or_else(|| statement.syntax.clone()), operands.unwrap_or_default());
        for operand in &operands {
            self.stages
                .parallel
                .push((statement.id, tree.uses_within(statement, Mentions::of_expression(operand))));
        }
        let uses = tree.uses_within(statement, Mentions::of_statement(&syntax));
        let wanted = uses
            .own
            .iter()
            .map(|&(variable, _)| variable)
            .filter(|variable| !self.tainted.contains(variable));
        let wanted = BTreeSet::from_iter(wanted).into_iter().collect();
        self.tainted.extend(self.seized_in(statement).iter().chain(&statement.defines));
        self.stages.later.push(uses.clone());
        Part::Later(Step { statement, is_reached, syntax, uses, operands, wanted, kept: Vec::new() }.into())
    }

    /// All of a statement that names a variable of the option runs in order. Of another, only the update has to.
    fn without_operands(&self, statement: &Statement) -> Option<(Stmt, Vec<Expr>)> {
        let (uses, tree) = (&statement.uses, self.stages.tree);
        let is_entangled = |&(variable, how): &(VariableId, How)| {
            (tree.variables[variable].may_change(how) || how == How::Suspect)
                && uses.own.iter().filter(|(other, _)| *other == variable).count() > 1
        };
        if self.request.named.iter().any(|path| uses.overlaps(path))
            || !self.stages.ordered.iter().any(|path| uses.overlaps(path))
            || uses.mentions.has_opaque_macro
            || uses.mentions.has_inner_jump
            || uses.own.iter().any(is_entangled)
        {
            return None;
        }
        let mut syntax = statement.syntax.clone();
        let is_free = |mentions: &Mentions| !self.is_ordered(&tree.uses_within(statement, mentions.clone()));
        let operands = operands::take(&mut syntax, &is_free);
        // A variable that is not `mut` may still be a `&mut`, which a call changes before or after another part looks.
        let parts = operands.iter().map(Mentions::of_expression).chain([Mentions::of_statement(&syntax)]);
        let parts = Vec::from_iter(parts.map(|mentions| tree.uses_within(statement, mentions)));
        let is_split = |is_in: &dyn Fn(&Uses) -> bool| {
            let sharing = Vec::from_iter(parts.iter().filter(|part| is_in(part)));
            sharing.len() > 1 && sharing.iter().any(|part| part.mentions.calls > 0)
        };
        let mut variables =
            uses.own.iter().filter(|(variable, _)| tree.variables[*variable].origin != Origin::Counter);
        if variables.any(|&(variable, _)| is_split(&|part| part.has(variable)))
            || self.request.arrays.iter().any(|array| is_split(&|part| part.overlaps(array)))
            || operands::may_exit_around_its_target(&statement.syntax)
        {
            return None;
        }
        // An exit in an operand must not overtake an effect, and no operand may be evaluated after an exit.
        let is_in_branch = matches!(&syntax, Stmt::Expr(Expr::If(branch), _) if Mentions::of_expression(&branch.cond).exits.is_empty())
            && operands.iter().all(|operand| Mentions::of_expression(operand).exits.is_empty());
        (uses.mentions.exits.is_empty() || is_in_branch || operands::is_simple(&syntax))
            .then_some((syntax, operands))
    }
}
