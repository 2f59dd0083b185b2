//! Where a loop is cut: into *blocks*, which fix the grouping of float reductions, and into *chunks*, which
//! threads run.

use std::ops::Range;

/// The number of partial sums that a float reduction keeps side by side, on every CPU.
pub(crate) const LANES: usize = 16;
/// The most blocks of a loop, and the most chunks of one that keeps something for each.
pub(crate) const MAX_PARTS: usize = 1024;

/// The blocks of a stretch of iterations. They depend on its length and on the text of the loop alone.
///
/// Both halves are cut alike, so that any loop can be split evenly in two.
#[derive(Clone, Copy, Debug)]
pub struct Grouping {
    start: u64,
    len: u64,
    size: u64,
}

impl Grouping {
    /// Up to this length each iteration is a block, so that a few slow iterations can spread.
    const SINGLY: u64 = 256;
    pub(crate) const SINGLY_IF_LIGHT: u64 = 64;

    /// Each block ends in a fold of its lanes, so a body that is known to be light gets long ones: about four
    /// times the root of the length, which leaves a block for each thread that such a loop repays.
    #[inline(always)]
    pub(crate) fn new(start: u64, len: u64, is_light: bool) -> Self {
        if len <= if is_light { Self::SINGLY_IF_LIGHT } else { Self::SINGLY } {
            return Self { start, len, size: 1 };
        }
        let wanted = if is_light { (1 << ((len.ilog2() + 5) / 2)).max(128) } else { (len / 128).min(512) };
        Self { start, len, size: wanted.max(len / MAX_PARTS as u64 + 1).next_multiple_of(LANES as u64) }
    }

    /// How a chunk steps through these blocks. `is_whole` says that it has them all.
    #[inline(always)]
    pub(crate) fn walk(&self, is_whole: bool) -> Pieces {
        match self.size {
            // Blocks of one iteration fold in the order of the plain loop, so together they are one piece.
            1 => Pieces::in_order(if is_whole { u64::MAX } else { 1 }),
            size => Pieces { middle: self.start + self.len / 2, odd: self.len % 2, ..Pieces::by(size) },
        }
    }

    #[inline]
    pub(crate) fn blocks(&self) -> u64 {
        if self.size == 1 { self.len } else { 2 * (divide(self.len / 2 - 1, self.size) + 1) }
    }

    #[inline]
    fn block_start(&self, block: u64, blocks: u64) -> u64 {
        self.start
            + match block {
                _ if block == blocks => self.len,
                _ if self.size == 1 || block < blocks / 2 => block * self.size,
                _ => self.len / 2 + (block - blocks / 2) * self.size,
            }
    }

    /// The most chunks of whole blocks that have `min_batch` iterations each.
    #[inline]
    pub(crate) fn most_chunks(&self, min_batch: u64) -> u64 {
        if min_batch == 1 {
            return self.blocks();
        }
        // One block of a chunk may be a short one.
        let blocks_each = (min_batch - 1).div_ceil(self.size) + 1;
        (self.blocks() / blocks_each).max((self.len / min_batch).min(2))
    }
}

/// How a chunk is taken in pieces. These are all numbers, since the compiler would copy the loop for each flag.
#[derive(Clone, Copy)]
pub(crate) struct Pieces {
    pub(crate) piece: u64,
    /// No piece crosses this position.
    middle: u64,
    /// The last piece after the middle is longer by this much.
    odd: u64,
    /// The shortest run that uses lanes.
    pub(crate) least_for_lanes: u64,
}

impl Pieces {
    #[inline(always)]
    pub(crate) fn by(piece: u64) -> Self {
        Self { piece, middle: u64::MAX, odd: 0, least_for_lanes: LANES as u64 }
    }

    /// Pieces that use no lanes.
    #[inline(always)]
    pub(crate) fn in_order(piece: u64) -> Self {
        Self { least_for_lanes: u64::MAX, ..Self::by(piece) }
    }

    /// The end of the block that starts at `position`, in a chunk that ends at `end`.
    #[inline(always)]
    pub(crate) fn block_end(&self, position: u64, end: u64) -> u64 {
        let (limit, odd) = if position < self.middle { (self.middle.min(end), 0) } else { (end, self.odd) };
        if limit - position <= self.piece + odd { limit } else { position + self.piece }
    }
}

/// `a / b`. The divisors on the way to a loop's start are mostly powers of two, and a division is slow.
#[inline(always)]
pub(crate) fn divide(a: u64, b: u64) -> u64 {
    if b.is_power_of_two() { a >> b.trailing_zeros() } else { a / b }
}

/// Consecutive iterations that one thread runs in order.
#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub(crate) index: usize,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// The index of its first block.
    pub(crate) block: usize,
    /// Whether it is the whole loop.
    pub(crate) is_whole: bool,
}

/// A stretch of iterations, cut into even chunks.
#[derive(Clone, Debug)]
pub struct Cuts {
    start: u64,
    len: u64,
    grouping: Option<Grouping>,
    /// The number of blocks, or of iterations where there is no grouping.
    units: u64,
    chunks: u64,
    quotient: u64,
    remainder: u64,
    /// Chunks start at multiples of this power of two.
    grain: u64,
    is_whole: bool,
}

impl Cuts {
    /// Cuts `stretch`, which is part of a loop of `len` iterations.
    #[inline(always)]
    pub(crate) fn new(stretch: Range<u64>, len: u64, grouping: Option<Grouping>, chunks: usize) -> Self {
        let units = grouping.map_or(stretch.end - stretch.start, |grouping| grouping.blocks());
        let (chunks, is_whole) = (chunks as u64, chunks == 1 && stretch == (0..len));
        let quotient = divide(units, chunks);
        let remainder = units - quotient * chunks;
        Self {
            start: stretch.start,
            len: stretch.end - stretch.start,
            grouping,
            units,
            chunks,
            quotient,
            remainder,
            grain: 1,
            is_whole,
        }
    }

    /// The same, with chunks of whole groups of lanes, if each has room for one.
    #[inline(always)]
    pub(crate) fn in_groups_of(self, lanes: u64) -> Self {
        let has_room = lanes.is_power_of_two() && self.units == self.len && self.quotient >= lanes;
        Self { grain: if has_room { lanes } else { 1 }, ..self }
    }

    #[inline]
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    #[inline]
    pub(crate) fn chunks(&self) -> usize {
        self.chunks as usize
    }

    #[inline]
    pub(crate) fn end(&self) -> u64 {
        self.start + self.len
    }

    #[inline]
    pub(crate) fn grouping(&self) -> Option<Grouping> {
        self.grouping
    }

    /// The number of blocks, or zero without a grouping.
    #[inline]
    pub(crate) fn blocks(&self) -> usize {
        self.grouping.map_or(0, |_| self.units as usize)
    }

    /// The first chunk that starts after `position`.
    pub(crate) fn first_after(&self, position: u64) -> Option<Chunk> {
        (0..self.chunks()).map(|index| self.chunk(index)).find(|chunk| chunk.start > position)
    }

    #[inline]
    pub(crate) fn chunk(&self, index: usize) -> Chunk {
        let unit = |index: u64| {
            let even = index * self.quotient + divide(index * self.remainder, self.chunks);
            if index == self.chunks { even } else { even & self.grain.wrapping_neg() }
        };
        let position = |unit| match self.grouping {
            Some(grouping) => grouping.block_start(unit, self.units),
            None => self.start + unit,
        };
        let (first, end) = (unit(index as u64), unit(index as u64 + 1));
        Chunk {
            index,
            start: position(first),
            end: position(end),
            block: first as usize,
            is_whole: self.is_whole,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each length, for a light body and for any other.
    fn lengths() -> impl Iterator<Item = (u64, bool)> {
        let long = [4097, 65_535, 65_536, 524_287, 524_289, 1_000_003, (1 << 28) + 1, u64::MAX - 9];
        (1..1200).chain(long).flat_map(|len| [(len, false), (len, true)])
    }

    #[test]
    fn walking_the_blocks_agrees_with_finding_them() {
        for (len, is_light) in lengths() {
            let grouping = Grouping::new(7, len, is_light);
            let blocks = grouping.blocks();
            assert!(blocks <= MAX_PARTS as u64, "{len}");
            let mut position = 7;
            for block in 0..blocks {
                assert_eq!(position, grouping.block_start(block, blocks), "{len}");
                position = grouping.walk(false).block_end(position, 7 + len);
            }
            assert_eq!(position, 7 + len);
        }
    }

    #[test]
    fn chunks_of_whole_groups_cover_the_loop() {
        for (len, chunks) in (1..200).flat_map(|len| (1..=len.min(20)).map(move |chunks| (len, chunks))) {
            let (cuts, mut position) = (Cuts::new(5..5 + len, 999, None, chunks as usize).in_groups_of(4), 5);
            for chunk in (0..cuts.chunks()).map(|index| cuts.chunk(index)) {
                assert!(chunk.start == position && chunk.end > position, "{len} {chunks}");
                assert!(len < 4 * chunks || (position - 5) % 4 == 0, "{len} {chunks}");
                position = chunk.end;
            }
            assert_eq!(position, 5 + len);
        }
    }

    #[test]
    fn chunks_of_blocks_cover_the_loop_and_respect_min_batch() {
        for (len, is_light) in lengths() {
            for min_batch in [1, 2, 17, 100, len / 2].into_iter().filter(|&n| n > 0 && n <= len) {
                let grouping = Grouping::new(0, len, is_light);
                let most = grouping.most_chunks(min_batch) as usize;
                assert_eq!(most >= 2, len / 2 >= min_batch);
                for chunks in [1, 2, 3, most].into_iter().filter(|&chunks| chunks <= most) {
                    let cuts = Cuts::new(0..len, len, Some(grouping), chunks);
                    let mut position = 0;
                    for chunk in (0..chunks).map(|index| cuts.chunk(index)) {
                        assert_eq!(chunk.start, position);
                        assert!(chunk.end - chunk.start >= min_batch, "{len} {min_batch} {chunks}");
                        let walk = grouping.walk(false);
                        let block_ends = std::iter::successors(Some(position), |&at| {
                            (at < chunk.end).then(|| walk.block_end(at, chunk.end))
                        });
                        let blocks =
                            (chunk.block as u64..).map(|block| grouping.block_start(block, cuts.units));
                        assert!(
                            block_ends.zip(blocks).all(|(walked, found)| walked == found),
                            "{len} {chunks}"
                        );
                        position = chunk.end;
                    }
                    assert_eq!(position, len);
                }
            }
        }
    }
}
