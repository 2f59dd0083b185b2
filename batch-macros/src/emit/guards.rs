//! Asking, outside the body, whether the body gets to a place.
//!
//! ```text
//! if k > 0 && noisy() { y[i + shift(k)] = .. }      attempt(|| { provided(k > 0)?; Some(shift(k)) })
//! ```
//!
//! Only tests that have no effect are repeated. The others are taken to pass.

use proc_macro2::TokenStream;

use super::Emitter;
use super::checked::checked;
use super::outside::Position;
use crate::scan::{Claim, Guard, LONGEST_CHAIN, Mark, TestId, Use};
use crate::syntax::code;

/// The group whose counters are in `__counters`, if any.
pub type Known = Option<usize>;

/// Which way an answer may err.
#[derive(Clone, Copy, PartialEq)]
enum Leaning {
    Possibly,
    Certainly,
}

impl Emitter<'_> {
    /// A statement that returns `None` if the body gets to none of these places. It is empty if that cannot be told.
    pub(super) fn provided(&mut self, guards: impl IntoIterator<Item = Guard>, known: Known) -> TokenStream {
        let mut tests: Vec<_> = guards.into_iter().map(|guard| guard.test).collect();
        tests.sort_unstable();
        tests.dedup();
        if tests.len() > LONGEST_CHAIN {
            return TokenStream::new();
        }
        let each = tests.into_iter().map(|test| self.reaches(test, known, Leaning::Possibly));
        match each.collect::<Option<Vec<_>>>().filter(|each| !each.is_empty()) {
            Some(each) => code!(__batch::provided(#(#each)||*)?;),
            None => TokenStream::new(),
        }
    }

    /// A test that the iteration with `__counters` certainly returns, if there is one.
    pub(super) fn returns(&mut self, group: usize) -> Option<TokenStream> {
        let tests = self.body.flow.returns.iter().take(LONGEST_CHAIN);
        let each: Vec<_> =
            tests.filter_map(|&test| self.reaches(test, Some(group), Leaning::Certainly)).collect();
        (!each.is_empty()).then(|| code!(#(#each)||*))
    }

    fn reaches(&mut self, last: Option<TestId>, known: Known, leaning: Leaning) -> Option<TokenStream> {
        let tests = &self.body.flow.tests;
        let chain = std::iter::successors(last, |&id| tests[id].outer);
        let mut claims: Vec<&Claim> = chain.take(LONGEST_CHAIN + 1).map(|id| &tests[id].claim).collect();
        claims.reverse();
        if claims.len() > LONGEST_CHAIN {
            return None;
        }
        self.all(claims, known, leaning)
    }

    fn all(&mut self, claims: Vec<&Claim>, known: Known, leaning: Leaning) -> Option<TokenStream> {
        let each: Vec<_> = claims.into_iter().map(|claim| self.claim(claim, known, leaning)).collect();
        if leaning == Leaning::Certainly && each.iter().any(Option::is_none) {
            return None;
        }
        let each: Vec<_> = each.into_iter().flatten().collect();
        (!each.is_empty()).then(|| code!((#(#each)&&*)))
    }

    /// Gives `None` where nothing can be said, which stands for what the leaning allows.
    fn claim(&mut self, claim: &Claim, known: Known, leaning: Leaning) -> Option<TokenStream> {
        match claim {
            Claim::Unknown => None,
            Claim::Holds(test) => self.test(test, known, leaning),
            // An empty segment still has a start.
            Claim::Enters(test) => self.test(test, None, leaning),
            Claim::Not(claim) => {
                let opposite =
                    if leaning == Leaning::Possibly { Leaning::Certainly } else { Leaning::Possibly };
                self.claim(claim, known, opposite).map(|test| code!(!#test))
            }
            Claim::All(claims) => self.all(claims.iter().collect(), known, leaning),
        }
    }

    fn test(&mut self, test: &TokenStream, known: Known, leaning: Leaning) -> Option<TokenStream> {
        let algebra = &self.plan.nest.algebra;
        if !algebra.is_harmless_test(test, known) {
            return None;
        }
        let marks = algebra.replay(test).marks;
        let mut fields = Vec::new();
        for &id in &marks {
            let Mark::Use(place) = &self.body.marks[id] else { continue };
            let is_asked =
                |call: &usize| self.outside.asked.contains(call) && self.body.call(*call).receiver == id;
            if algebra.written.out_of_reach.contains(&id) && !marks.iter().any(is_asked) {
                return None;
            }
            // The closure borrows the field alone, as the kernel does: an `Rc` around it cannot be shared.
            let mut reads = self.plan.reads.iter().flat_map(|read| &read.occurrences);
            fields.extend(reads.find(|each| each.id == id && each.taken > 0).map(|each| (place, *each)));
        }
        let mut renamed = Vec::new();
        for (place, each) in fields {
            let (name, field) = (self.kernel.name("tested"), place.prefix(each.taken));
            self.kernel.before_borrows.extend(code!(#[allow(unused_variables)] let #name = &#field;));
            renamed.push((each.id, Use::extend(code!((*#name)), &place.steps[each.taken..])));
        }
        let test = checked(self.outside.renamed(code!(__batch::Some(#test)), Position::Start, &renamed));
        let otherwise = leaning == Leaning::Possibly;
        Some(code!(__batch::holds(#otherwise, #[allow(unreachable_patterns, unused)] || #test)))
    }
}
