//! Jumps, and which of them leave the body.

use super::Walker;
use crate::scan::{Exit, ExitKind, Mark};
use crate::syntax::Name;
use proc_macro2::Ident;
use syn::{Expr, Lifetime};

impl Walker<'_> {
    pub(in crate::scan) fn exit(&mut self, kind: ExitKind, span: proc_macro2::Span) -> Expr {
        self.after_exit = self.guard();
        self.jumps += 1;
        if matches!(kind, ExitKind::Return(_)) && !self.context.in_unknown_macro {
            self.body.flow.returns.push(self.context.guard.test);
        }
        self.mark(Mark::Exit(Exit { kind, span, is_in_macro: false, hidden: None }))
    }

    /// Marks a `break` or `continue` that leaves the body.
    pub(super) fn jump(
        &mut self,
        keyword: Ident,
        label: Option<&Lifetime>,
        value: Option<Expr>,
    ) -> Option<Expr> {
        let same =
            |other: &Lifetime| label.is_some_and(|label| Name::of(&label.ident) == Name::of(&other.ident));
        if self.context.in_closure
            || label.map_or(self.context.is_in_loop, |_| self.context.labels.iter().any(same))
        {
            self.body.flow.inner_jumps.push((keyword, self.context.condition));
            self.jumps += 1;
            let mut skipped = self.context.within;
            while let Some(id) = skipped {
                self.body.loops[id].runs_whole = false;
                skipped = self.body.loops[id].parent.filter(|_| label.is_some());
            }
            return None;
        }
        let (span, innermost) = (keyword.span(), self.header.labels.len() - 1);
        let level = label.map_or(Some(innermost), |_| {
            self.header.labels.iter().position(|ours| ours.as_ref().is_some_and(same))
        });
        let kind = match (level, label) {
            (Some(level), _) if keyword == "continue" && level == innermost => ExitKind::Continue,
            (Some(0), _) if keyword == "break" && value.is_none() => ExitKind::Break,
            (None, Some(label)) => ExitKind::Jump { keyword, label: label.clone(), value },
            _ if value.is_some() => {
                self.fail(keyword, "`break` of a `for` loop takes no value; assign it to a variable first");
                return None;
            }
            _ => {
                self.fail(keyword, "this skips the rest of a collapsed loop, whose iterations may already have run; leave out `collapse`");
                return None;
            }
        };
        let mark = self.exit(kind, span);
        if let Some(Mark::Exit(exit)) = self.body.marks.last_mut() {
            exit.is_in_macro = label.is_none() && self.context.in_unknown_macro;
        }
        Some(mark)
    }
}
