//! Lanes that take a whole body and store their own results: tiles and strips. Nothing in them may panic.

use syn::Stmt;

use super::model::*;
use super::statements::{Reader, Tally};
use super::{for_loop, plain_range};
use crate::plan::Plan;
use crate::scan::Mark;

/// Enough sums to fill the pipelines of two vector units, and few enough to stay in 16 registers.
const TILE: (usize, usize) = (4, 8);

/// Lanes across the parallel loop and an inner one, where each loads what the other can use again.
pub(super) fn tile(plan: &Plan<'_>) -> Option<Lanes> {
    let (body, mut statements) = (plan.nest.body, &plan.nest.body.block.stmts[..]);
    // Going across a loop inside another exchanges the two, so nothing but `let`s may stand beside it.
    loop {
        let (last, before) = statements.split_last()?;
        let inner = for_loop(last)
            .filter(|_| before.iter().all(|it| matches!(it, Stmt::Local(_) | Stmt::Item(_))))?;
        statements = &inner.body.stmts;
        let is_fixed =
            body.marks_within(&inner.expr).iter().all(|&id| !matches!(body.marks[id], Mark::Bound(..)));
        if let Some(lanes) = plain_range(body, inner).filter(|_| is_fixed).and_then(|id| {
            let mut reader = Reader::new(plan, Across::Tile(id));
            reader.sequence(&inner.expr).ok()?;
            tiled(reader)
        }) {
            return Some(lanes);
        }
    }
}

fn tiled(mut reader: Reader<'_>) -> Option<Lanes> {
    let statements = &reader.body.block.stmts;
    let of_columns = Step::Require(std::mem::take(&mut reader.pending));
    let mut steps = reader.block(statements).ok()?;
    let has_load = |on_row, on_column| {
        let mut loads = reader.loads.iter().filter(|load| load.is_adjacent || on_row);
        loads.any(|load| (load.facts.on_row, load.facts.on_column) == (on_row, on_column))
    };
    if !(has_load(true, false) && has_load(false, true) && reader.tally.most_carried == 1) {
        return None;
    }
    require_harmless(&mut steps)?;
    steps.insert(0, of_columns);
    Some(Lanes { rows: TILE.0, columns: TILE.1, taken: statements.len(), ..reader.into_lanes(steps) })
}

/// Lanes for a sweep down columns, where neighbouring iterations write neighbouring elements at each turn.
pub(super) fn strip(plan: &Plan<'_>) -> Option<Lanes> {
    let (mut reader, statements) = (Reader::new(plan, Across::Strip), &plan.nest.body.block.stmts);
    let mut steps = reader.block(statements).ok()?;
    let Tally { long_loops, has_adjacent_stores, has_uneven_turns, .. } = reader.tally;
    // Types are asked in the first turn of each loop, so that must reach all that the others do.
    if long_loops == 0 || !has_adjacent_stores || has_uneven_turns {
        return None;
    }
    if reader.variables.iter().any(|it| it.names_place && it.kind == Kind::Borrowed) {
        return None;
    }
    require_harmless(&mut steps)?;
    Some(Lanes { taken: statements.len(), ..reader.into_lanes(steps) })
}

/// What is the same in all lanes fails in the first group.
fn require_harmless(steps: &mut Vec<Step>) -> Option<()> {
    for mut step in std::mem::take(steps) {
        match &mut step {
            Step::Require(_) => {}
            Step::Let { value: Value { is_harmless, .. }, .. } | Step::Assign { is_harmless, .. } => {
                steps.push(Step::Require(is_harmless.clone()?));
            }
            Step::For { body, .. } => require_harmless(body)?,
            _ => return None,
        }
        steps.push(step);
    }
    Some(())
}
