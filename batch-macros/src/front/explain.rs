//! The text of `explain!`.

use std::fmt::Write;

use crate::nest::algebra::Atom;
use crate::nest::polynomial::Polynomial;
use crate::nest::update::Operation;
use crate::plan::Plan;
use crate::plan::arrays::{Array, Ownership};
use crate::plan::lockstep::{Across, Lanes, Lockstep};
use crate::plan::scalars::{Kind, Reduction};
use crate::scan::{ExitKind, LoopId, Mark, Mode};
use crate::syntax::spelling;

pub fn explain(plan: &Plan<'_>) -> String {
    let (body, options) = (plan.nest.algebra.body, plan.nest.options);
    let reads = plan.reads.iter().filter(|read| read.same_as.is_none()).map(|read| match read.is_indexed {
        true => format!("{}: shared, and indexed; a `Vec` or an array is passed as a slice", read.name),
        false => format!("{}: shared, by reference", read.name),
    });
    let arrays =
        plan.arrays.iter().map(|array| format!("{}: written; {}", array.name, ownership(plan, array)));
    let locals = options.locals.iter().map(|local| format!("{}: scratch, one for each thread", local.name));
    let states =
        options.states.iter().map(|state| format!("{}: state, one element for each fixed share", state.name));
    let copies =
        plan.accumulated.iter().map(|array| format!("{}: accumulated, through private copies", array.name));

    let mut seen = std::collections::HashSet::new();
    let left = body.uses().filter(|(id, place)| {
        let is_constant = place.name.text.starts_with(char::is_uppercase);
        !(place.can_hoist
            || is_constant
            || place.mode == Mode::Hidden
            || plan.nest.algebra.written.uses.contains(id))
    });
    let left = left.map(|(_, place)| place.name.text.clone()).filter(|name| seen.insert(name.clone()));
    let exits = body.marks.iter().enumerate().filter_map(|(id, mark)| match mark {
        Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue) => {
            Some(format!("`{}`: the lowest index wins", body.spell(id)))
        }
        _ => None,
    });

    let mut text = String::new();
    section(&mut text, "arguments", reads.chain(arrays).chain(locals).chain(states));
    section(&mut text, "captured by shared reference, inside a macro", left);
    section(&mut text, "reductions", plan.reductions.iter().map(reduction).chain(copies));
    section(&mut text, "exits", exits);
    let exposures = (plan.order.probes.iter())
        .map(|probe| spelling(body.source(&probe.value)))
        .map(|value| {
            format!("if `{value}` can be written through, since a call with it depends on a reduction")
        })
        .chain(plan.order.constructors.iter().map(|&id| {
            format!("if `{}` is a function, since a call of it depends on a reduction", body.spell(id))
        }))
        .chain(
            plan.order
                .is_certain
                .then(|| "always, since more than its own update depends on a reduction".to_owned()),
        );
    section(
        &mut text,
        "runs in order, on one thread",
        exposures.collect::<std::collections::BTreeSet<_>>().into_iter(),
    );
    section(&mut text, "lockstep", lockstep(plan));
    let regrouped = plan.regrouped.iter().filter_map(|each| body.loops[each.id].counted.as_ref());
    section(
        &mut text,
        "inner loops whose float sums are regrouped",
        regrouped.map(|it| body.spell(it.pattern)),
    );
    if text.is_empty() { "no arguments and no reductions\n".to_owned() } else { text }
}

pub fn section(text: &mut String, title: &str, lines: impl Iterator<Item = String>) {
    for (at, line) in lines.enumerate() {
        let _ = if at == 0 { writeln!(text, "{title}\n  {line}") } else { writeln!(text, "  {line}") };
    }
}

fn lockstep<'p>(plan: &'p Plan<'_>) -> impl Iterator<Item = String> + 'p {
    let (body, Lockstep { outer, inner, refusals }) = (plan.nest.body, &plan.lockstep);
    let row = spelling(&plan.nest.header.pattern);
    let column =
        |id: LoopId| body.loops[id].counted.as_ref().map(|it| body.spell(it.pattern)).unwrap_or_default();
    let chosen = outer.iter().chain(inner).map(move |Lanes { across, rows, columns, .. }| {
        let (names, lanes) = match *across {
            Across::Strip => (row.clone(), "a strip of".to_owned()),
            Across::Rows => (row.clone(), rows.to_string()),
            Across::Columns(id) => (column(id), columns.to_string()),
            Across::Tile(id) => (format!("{row} and {}", column(id)), format!("{rows} x {columns}")),
        };
        format!("{names}: {lanes} lanes, if types show plain arithmetic")
    });
    chosen.chain(refusals.iter().map(|(name, why)| format!("{name}: no lanes, as {why}")))
}

pub fn ownership(plan: &Plan<'_>, array: &Array) -> String {
    let body = plan.nest.algebra.body;
    let accesses = |writes: bool| {
        let shown = array
            .accesses
            .iter()
            .filter(|site| site.writes == writes)
            .map(|site| spelling(body.source(body.place(site.occurrence.id).prefix(site.end))));
        let mut shown: Vec<_> = shown.collect();
        shown.sort();
        shown.dedup();
        shown.join(", ")
    };
    let written = accesses(true);
    match &array.ownership {
        Ownership::Blocks { offsets, .. } if offsets.literal().is_some_and(|(low, high)| low == high) => {
            format!("an iteration owns the element {written}")
        }
        Ownership::Blocks { stride, .. } => {
            format!("an iteration owns the block around {written}, with stride {}", formula(plan, stride))
        }
        Ownership::Segments(_) => {
            format!("an iteration owns from the start of {written} to where the next one starts")
        }
        Ownership::Footprints { fields: Some(fields), .. } => {
            let names = |is_written: bool| {
                let alike = fields.list.iter().filter(|field| field.is_written == is_written);
                let paths =
                    alike.map(|field| field.path.iter().map(|member| format!(".{}", spelling(member))));
                paths.map(String::from_iter).collect::<Vec<_>>().join(", ")
            };
            format!(
                "an iteration owns {} of every {written}, and reads {} of any element",
                names(true),
                names(false)
            )
        }
        Ownership::Footprints { footprints, .. }
            if footprints.iter().all(|&at| array.accesses[at].writes) =>
        {
            format!("an iteration owns every {written}")
        }
        Ownership::Footprints { .. } => {
            format!("an iteration owns every {written}, and reads {} where no other writes", accesses(false))
        }
        Ownership::Scatter => "an iteration owns what it uses first, checked at each access".to_owned(),
    }
}

fn formula(plan: &Plan<'_>, polynomial: &Polynomial) -> String {
    let term = |(atoms, coefficient): (&[usize], i64)| {
        let names = atoms.iter().filter_map(|&atom| match &plan.nest.algebra.atoms[atom] {
            Atom::Invariant(expr) => Some(spelling(plan.nest.algebra.body.source(expr))),
            _ => None,
        });
        let factor = (coefficient != 1 || atoms.is_empty()).then(|| coefficient.to_string());
        factor.into_iter().chain(names).collect::<Vec<_>>().join(" * ")
    };
    polynomial.terms().map(term).collect::<Vec<_>>().join(" + ")
}

fn reduction(Reduction { target, kind }: &Reduction<'_>) -> String {
    let what = match kind {
        Kind::Fold(operation, _) | Kind::Flag { operation, .. } | Kind::Kept { operation, .. } => {
            name_of(*operation)
        }
        Kind::BestBy { beats, companions, .. } if beats.is_direct && companions.is_empty() => {
            name_of(beats.operation)
        }
        Kind::InOrder(_) => "updated by a function of your own",
        Kind::BestBy { companions, .. } => {
            let names: String =
                companions.iter().map(|companion| format!(", with {}", companion.name)).collect();
            return format!("{}: best value{names}", target.name);
        }
        Kind::Last => "last value",
        Kind::Pushes => "pushes, in order",
        Kind::Custom { .. } => "`reduce`, in order",
    };
    format!("{}: {what}", target.name)
}

fn name_of(operation: Operation) -> &'static str {
    match operation {
        Operation::Sum => "sum",
        Operation::Product => "product",
        Operation::And => "bitwise and",
        Operation::Or => "bitwise or",
        Operation::Xor => "bitwise xor",
        Operation::Min => "minimum",
        Operation::Max => "maximum",
        Operation::All => "logical and",
        Operation::Any => "logical or",
    }
}
