//! Argmin and its kin. A thread keeps its best value with the rank of the iteration, which settles ties as the plain
//! loop's order does.

use BinaryOp::{Add, BitAnd, BitOr, Div, Eq, Gt, Mul, Sub};

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Id, Op, Origin, Root};
use crate::reduction::{Contest, Reduction};
use crate::syntax::{Best, BinaryOp, Expr};
use crate::types::{Scalar, ScalarLayout};

/// Stands where a reduction names its argument, for the rank.
const NO_ARGUMENT: usize = usize::MAX;

impl Lowering<'_> {
    /// How many iterations come before this one on an axis of the grid, as a `u32`.
    pub(super) fn position(&mut self, axis: usize) -> Id {
        let counter = self.scalar_op(Op::Counter(axis), self.program.counters[axis]);
        let (counter, zero) = (self.scalar_op(Op::Cast(counter), Scalar::U32), self.number(0.0, Scalar::U32));
        let [start, step] = [Origin::Start, Origin::Step].map(|origin| self.param(origin(axis), Scalar::U32));
        let (descends, distance) = (self.raw_with(Gt, step, i32::MAX.into()), self.raw(Sub, counter, start));
        let [distance, step] = [distance, step].map(|signed| {
            let negated = self.raw(Sub, zero, signed);
            self.select(descends, negated, signed)
        });
        self.raw(Div, distance, step)
    }

    /// In the plain loop's order, from 1.
    fn rank_of_iteration(&mut self) -> Id {
        let mut before = self.number(0.0, Scalar::U64);
        for axis in 0..self.program.counters.len() {
            let parts = [self.param(Origin::Count(axis), Scalar::U32), self.position(axis)];
            let [count, position] = parts.map(|part| self.scalar_op(Op::Cast(part), Scalar::U64));
            let rows = self.raw(Mul, before, count);
            before = self.raw(Add, rows, position);
        }
        self.raw_with(Add, before, 1.0)
    }

    fn contestant(&self, target: &Expr) -> Result<usize> {
        self.captured_value(target)
            .ok_or_else(|| unsupported("a device array cannot be assigned along with a best value"))
    }

    /// The totals of a contest: the value, the rank, and each scalar of each companion.
    fn enter(&mut self, best: &Best, scalar: Scalar) -> Result<Contest> {
        let argument = self.contestant(&best.target)?;
        let mut members = vec![(argument, scalar), (NO_ARGUMENT, Scalar::U64)];
        for (target, _) in &best.companions {
            let companion = self.contestant(target)?;
            members.extend(
                ScalarLayout::of(&self.element_type(companion))
                    .scalars
                    .iter()
                    .map(|&(_, scalar)| (companion, scalar)),
            );
        }
        let reductions = &mut self.program.reductions;
        let leader =
            reductions.iter().position(|known| known.argument == argument).unwrap_or(reductions.len());
        let contest = Some(Contest { leader, comparison: best.comparison });
        if leader == reductions.len() {
            reductions.extend(members.iter().map(|&(argument, scalar)| Reduction {
                argument,
                combine: BitOr,
                scalar,
                keeps_nan: false,
                contest,
            }));
        }
        let (own, others): (Vec<&Reduction>, Vec<_>) =
            reductions.iter().partition(|each| each.contest == contest);
        let is_shared = |other: &&Reduction| {
            other.argument != NO_ARGUMENT && members.iter().any(|member| member.0 == other.argument)
        };
        let is_alike = own.iter().map(|each| (each.argument, each.scalar)).eq(members.iter().copied());
        let is_alike = is_alike && !others.iter().any(is_shared);
        contest.filter(|_| is_alike).ok_or_else(|| self.not_a_reduction(argument))
    }

    pub(super) fn contest(&mut self, best: &Best) -> Result<()> {
        let value = self.read(&best.value)?;
        let scalar = self.scalar(value)?;
        let contest = self.enter(best, scalar)?;
        let ([by_value, by_rank], rank) = (contest.orders(), self.rank_of_iteration());
        let own_value = self.load(Term::Place(Root::Total(contest.leader).into()))?;
        let own_rank = self.load(Term::Place(Root::Total(contest.leader + 1).into()))?;
        // A NaN is not even the first.
        let (is_empty, is_number) = (self.raw_with(Eq, own_rank, 0.0), self.raw(Eq, value, value));
        let (is_equal, wins_tie) = (self.raw(Eq, value, own_value), self.raw(by_rank, rank, own_rank));
        let reasons = [self.raw(BitAnd, is_empty, is_number), self.raw(BitAnd, is_equal, wins_tie)];
        let is_better = self.raw(by_value, value, own_value);
        let wins = reasons.into_iter().fold(is_better, |any, next| self.raw(BitOr, any, next));
        self.only_if(wins, |this| {
            let mut scalars = vec![value, rank];
            for (_, companion) in &best.companions {
                let companion = this.value(companion)?;
                scalars.extend(this.scalars_of(companion));
            }
            scalars
                .into_iter()
                .zip(contest.leader..)
                .try_for_each(|(scalar, number)| this.store(&Root::Total(number).into(), scalar))
        })
    }
}
