//! The options before a loop.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprCall};

use crate::syntax::{bare, integer_literal, lone_ident, refuse, spelling};

/// The most loops that `collapse` takes.
const MAX_COLLAPSE: i64 = super::perfect::MOST_AXES as i64;

/// Each option, as it is written.
const FORMS: &[(&str, &str)] = &[
    ("min_batch", "min_batch = n"),
    ("threads", "threads = n"),
    ("schedule", "schedule = auto"),
    ("math", "math = fast"),
    ("collapse", "collapse = k"),
    ("ordered", "ordered(variable)"),
    ("local", "local(name = value)"),
    ("state", "state(name = &mut slice)"),
    ("reduce", "reduce(variable, identity, combine)"),
    ("accumulate", "accumulate(array)"),
    ("scatter", "scatter(array)"),
    ("mutate", "mutate(array)"),
    ("hide_communication", "hide_communication(domain, array)"),
    ("device", "device = &device"),
];
/// The label of a block among the options, in which `#[batch]` passes closures on.
pub const HOISTED: &str = "__batch_closures";
const KINDS_OF_MATH: &[&str] = &["exact", "fast"];
const SCHEDULES: &[&str] = &["auto", "even", "stride", "dynamic"];

#[derive(Clone, Default)]
pub struct Options {
    pub min_batch: Option<Expr>,
    pub threads: Option<Expr>,
    pub schedule: Option<Ident>,
    pub math: Option<Ident>,
    pub collapse: Option<(usize, Expr)>,
    pub device: Option<Expr>,
    /// The `let`s of the closures that a device loop calls, which `#[batch]` found before it.
    pub closures: Vec<syn::Stmt>,
    /// The places named by `ordered`.
    pub ordered: Vec<Expr>,
    pub locals: Vec<Named>,
    pub states: Vec<Named>,
    /// The places named by `reduce`, `accumulate`, `scatter` and `mutate`.
    pub declared: Vec<Declared>,
    /// Where the loop's cost is remembered, if not in a `static` of its own.
    pub site: Option<TokenStream>,
    /// Whether a macro such as `bail!` counts as an exit.
    pub follows_bails: bool,
    /// The table from which the body takes some of its items, if a front end has rewritten it so.
    pub item_table: Option<TokenStream>,
    /// The first of the header's adaptors that have moved into the body.
    pub fused: Option<Ident>,
}

/// `name = value`, in `local` or `state`.
#[derive(Clone)]
pub struct Named {
    pub name: Ident,
    pub value: Expr,
    /// Whether it is `local(name)`, whose value is the outer variable.
    pub is_clone: bool,
}

#[derive(Clone)]
pub struct Declared {
    pub place: Expr,
    pub usage: Usage,
}

#[derive(Clone)]
pub enum Usage {
    Reduce { identity: Box<Expr>, combine: Box<Expr> },
    Accumulate,
    Scatter,
    Mutate,
}

impl Options {
    pub fn new(written: &[Expr]) -> syn::Result<Self> {
        let mut options = Self::default();
        for option in written {
            options.add(bare(option))?;
        }
        Ok(options)
    }

    /// Whether the loop means the same without its options.
    pub fn only_schedule(&self) -> bool {
        self.locals.is_empty() && self.states.is_empty()
    }

    pub fn is_fast_math(&self) -> bool {
        self.math.as_ref().is_some_and(|word| word == "fast")
    }

    fn add(&mut self, option: &Expr) -> syn::Result<()> {
        if let Expr::Block(block) = option
            && block.label.as_ref().is_some_and(|label| label.name.ident == HOISTED)
        {
            self.closures.extend(block.block.stmts.iter().cloned());
            return Ok(());
        }
        let head = match option {
            Expr::Assign(assign) => &assign.left,
            Expr::Call(call) => &call.func,
            other => other,
        };
        let Some(name) = lone_ident(head) else {
            return refuse(option, "expected an option, such as `min_batch = 64` or `local(v = Vec::new())`");
        };
        let text = name.to_string();
        let Some((_, form)) = FORMS.iter().find(|(known, _)| *known == text) else {
            return refuse(name, unknown("option", &text, FORMS.iter().map(|(known, _)| *known)));
        };
        match (option, form.contains('(')) {
            // Where it applies, it has been taken out before.
            _ if text == "hide_communication" => refuse(
                name,
                "`hide_communication` needs a nest of `for` loops; write one under `batch!`, or call `update` afterwards",
            ),
            (Expr::Assign(assign), false) => self.add_setting(name, &assign.right),
            (Expr::Call(call), true) if !call.args.is_empty() => self.add_list(&text, call, form),
            _ => refuse(option, format!("`{text}` is written `{form}`")),
        }
    }

    fn add_setting(&mut self, name: &Ident, value: &Expr) -> syn::Result<()> {
        let was_set = if name == "schedule" || name == "math" {
            let (what, words, setting) = match name == "math" {
                true => ("mode", KINDS_OF_MATH, &mut self.math),
                false => ("schedule", SCHEDULES, &mut self.schedule),
            };
            let Some(word) = lone_ident(value).filter(|word| words.iter().any(|known| word == known)) else {
                return refuse(value, unknown(what, &spelling(value), words.iter().copied()));
            };
            setting.replace(word.clone()).is_some()
        } else if name == "device" {
            self.device.replace(value.clone()).is_some()
        } else if name == "collapse" {
            let Some(depth @ 1..=MAX_COLLAPSE) = integer_literal(value) else {
                return refuse(
                    value,
                    format!("`collapse` takes the number of loops, as a literal from 1 to {MAX_COLLAPSE}"),
                );
            };
            self.collapse.replace((depth as usize, value.clone())).is_some()
        } else if integer_literal(value).is_some_and(|number| number < 1) {
            return refuse(
                value,
                format!("`{name}` must be at least 1; leave it out to have it chosen for you"),
            );
        } else {
            let setting = if name == "threads" { &mut self.threads } else { &mut self.min_batch };
            setting.replace(value.clone()).is_some()
        };
        if was_set { refuse(name, format!("`{name}` is given twice; keep one")) } else { Ok(()) }
    }

    fn add_list(&mut self, name: &str, call: &ExprCall, form: &str) -> syn::Result<()> {
        let misspelt = |tokens: &dyn quote::ToTokens| refuse(tokens, format!("`{name}` is written `{form}`"));
        if name == "reduce" {
            let [place, identity, combine] = call.args.iter().collect::<Vec<_>>()[..] else {
                return misspelt(call);
            };
            let usage = Usage::Reduce { identity: identity.clone().into(), combine: combine.clone().into() };
            self.declared.push(Declared { place: place.clone(), usage });
            return Ok(());
        }
        if name == "ordered" {
            self.ordered.extend(call.args.iter().cloned());
            return Ok(());
        }
        for argument in &call.args {
            let usage = match name {
                "accumulate" => Usage::Accumulate,
                "scatter" => Usage::Scatter,
                "mutate" => Usage::Mutate,
                _ => {
                    let (left, value, is_clone) = match bare(argument) {
                        Expr::Assign(assign) => (&*assign.left, &*assign.right, false),
                        _ => (argument, argument, true),
                    };
                    let may_bind = |bound: &&Ident| *bound != "self" && (name == "local" || !is_clone);
                    let Some(bound) = lone_ident(left).filter(may_bind) else {
                        return misspelt(left);
                    };
                    if self.locals.iter().chain(&self.states).any(|earlier| earlier.name == *bound) {
                        return refuse(bound, format!("`{bound}` is bound twice by the options; keep one"));
                    }
                    let list = if name == "local" { &mut self.locals } else { &mut self.states };
                    list.push(Named { name: bound.clone(), value: value.clone(), is_clone });
                    continue;
                }
            };
            self.declared.push(Declared { place: argument.clone(), usage });
        }
        Ok(())
    }
}

/// Suggests the nearest known word, or lists them all.
fn unknown<'a>(what: &str, word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let familiar = match word {
        "num_threads" => Some("threads"),
        "reduction" => Some("reduce"),
        "private" | "threadlocal" => Some("local"),
        "static" => Some("even"),
        "guided" => Some("auto"),
        _ => None,
    };
    let nearest = known.clone().min_by_key(|known| edit_distance(word, known));
    let near = nearest.filter(|nearest| edit_distance(word, nearest) <= nearest.len().div_ceil(3));
    match familiar.filter(|word| known.clone().any(|known| known == *word)).or(near) {
        Some(meant) => format!("unknown {what} `{word}`; did you mean `{meant}`?"),
        None => {
            format!("unknown {what} `{word}`; the {what}s are `{}`", known.collect::<Vec<_>>().join("`, `"))
        }
    }
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.chars().count()).collect();
    for (i, from) in a.chars().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, to) in b.chars().enumerate() {
            let best = (diagonal + usize::from(from != to)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[row.len() - 1]
}
