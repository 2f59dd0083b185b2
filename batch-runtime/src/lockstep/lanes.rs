//! Doing one thing in each lane. It is written out, so that the compiler sees like operations side by side.

/// A number of lanes.
#[derive(Clone, Copy)]
pub struct Width<const L: usize>;

/// The widths that there are.
pub trait EachLane<const L: usize> {
    /// A value for each lane.
    fn __batch_each<T>(self, value: impl FnMut(usize) -> T) -> [T; L];
}

macro_rules! widths {
    ($($width:literal: $($lane:literal)*;)*) => {$(
        impl EachLane<$width> for Width<$width> {
            #[inline(always)]
            fn __batch_each<T>(self, mut value: impl FnMut(usize) -> T) -> [T; $width] {
                [$(value($lane)),*]
            }
        }
    )*};
}

widths! {
    1: 0;
    4: 0 1 2 3;
    8: 0 1 2 3 4 5 6 7;
    16: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15;
    32: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31;
}

/// How many turns the loops of all lanes have in common, if that is `enough`.
#[inline(always)]
pub fn common_turns<I: Iterator, const L: usize>(loops: &[I; L], enough: usize) -> Option<usize>
where
    Width<L>: EachLane<L>,
{
    let mut least = usize::MAX;
    Width.__batch_each(|lane| least = least.min(loops[lane].size_hint().0));
    (least >= enough).then_some(least)
}

/// The item of one of those turns.
#[inline(always)]
pub fn next_turn<I: Iterator>(items: &mut I) -> I::Item {
    items.next().expect("the standard iterators know their lengths")
}
