//! Joins the best values of two threads.

use super::Printer;
use crate::reduction::Contest;
use crate::syntax::BinaryOp::{Eq, Ne};
use crate::types::Scalar::U64;

impl Printer<'_> {
    /// At the contest's leader, takes all its totals from `other` if that has the better value.
    pub(super) fn settle(&mut self, contest: Contest, total: usize, other: &str) {
        if total != contest.leader {
            return;
        }
        let [[value, rank], [own_value, own_rank]] =
            [other, "lanes[lane]"].map(|row| [0, 1].map(|k| format!("{row}.m{}", total + k)));
        let (scalar, none, [by_value, by_rank]) =
            (self.program.reductions[total].scalar, self.literal(U64, 0), contest.orders());
        let (has_one, lacks_one) =
            (self.binary(Ne, U64, &rank, &none), self.binary(Eq, U64, &own_rank, &none));
        let [is_better, is_equal] = [by_value, Eq].map(|op| self.binary(op, scalar, &value, &own_value));
        let wins_tie = self.binary(by_rank, U64, &rank, &own_rank);
        self.line(format!(
            "if (({has_one} & ({lacks_one} | {is_better} | ({is_equal} & {wins_tie}))) != 0u) {{"
        ));
        for (k, _) in
            self.program.reductions.iter().enumerate().filter(|(_, each)| each.contest == Some(contest))
        {
            self.line(format!("lanes[lane].m{k} = {other}.m{k};"));
        }
        self.line("}");
    }
}
