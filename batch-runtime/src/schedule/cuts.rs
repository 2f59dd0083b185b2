//! Where a loop is cut: into *blocks*, which fix the grouping of float reductions, and into *chunks*, which
//! threads run.

use std::ops::Range;

/// The number of partial sums that a float reduction keeps side by side, on every CPU.
pub(crate) const LANES: usize = 16;
/// The most blocks of a loop, and the most chunks of one that keeps something for each.
pub(crate) const MAX_PARTS: usize = 1024;

/// The blocks of a stretch of iterations. They depend on its length alone.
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

    #[inline(always)]
    pub(crate) fn new(start: u64, len: u64) -> Self {
        let size = if len <= Self::SINGLY {
            1
        } else {
            (len / 128).min(512).max(len / MAX_PARTS as u64 + 1).next_multiple_of(LANES as u64)
        };
        Self { start, len, size }
    }

    /// Whether blocks are long enough to use lanes.
    #[inline(always)]
    pub(crate) fn has_lanes(&self) -> bool {
        self.size > 1
    }

    /// The end of the block that starts at `position`.
    #[inline(always)]
    pub(crate) fn block_end(&self, position: u64) -> u64 {
        let middle = self.start + self.len / 2;
        if position < middle {
            (position + self.size).min(middle)
        } else if self.size == 1 || middle + self.len / 2 - position > self.size {
            position + self.size
        } else {
            // The last block also takes the odd iteration.
            self.start + self.len
        }
    }

    pub(crate) fn blocks(&self) -> u64 {
        if self.size == 1 { self.len } else { 2 * (self.len / 2).div_ceil(self.size) }
    }

    fn block_start(&self, block: u64, blocks: u64) -> u64 {
        self.start
            + match block {
                _ if block == blocks => self.len,
                _ if self.size == 1 || block < blocks / 2 => block * self.size,
                _ => self.len / 2 + (block - blocks / 2) * self.size,
            }
    }

    /// The most chunks of whole blocks that have `min_batch` iterations each.
    pub(crate) fn most_chunks(&self, min_batch: u64) -> u64 {
        // One block of a chunk may be a short one.
        let blocks_each = (min_batch - 1).div_ceil(self.size) + 1;
        (self.blocks() / blocks_each).max((self.len / min_batch).min(2))
    }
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
    is_whole: bool,
}

impl Cuts {
    /// Cuts `stretch`, which is part of a loop of `len` iterations.
    pub(crate) fn new(stretch: Range<u64>, len: u64, grouping: Option<Grouping>, chunks: usize) -> Self {
        let units = grouping.map_or(stretch.end - stretch.start, |grouping| grouping.blocks());
        let (chunks, is_whole) = (chunks as u64, chunks == 1 && stretch == (0..len));
        let (quotient, remainder) = (units / chunks, units % chunks);
        Self {
            start: stretch.start,
            len: stretch.end - stretch.start,
            grouping,
            units,
            chunks,
            quotient,
            remainder,
            is_whole,
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn chunks(&self) -> usize {
        self.chunks as usize
    }

    pub(crate) fn grouping(&self) -> Option<Grouping> {
        self.grouping
    }

    /// The number of blocks, or zero without a grouping.
    pub(crate) fn blocks(&self) -> usize {
        self.grouping.map_or(0, |_| self.units as usize)
    }

    pub(crate) fn chunk(&self, index: usize) -> Chunk {
        let unit = |index: u64| index * self.quotient + index * self.remainder / self.chunks;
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

    fn lengths() -> impl Iterator<Item = u64> {
        (1..1200).chain([4097, 65_535, 65_536, 524_287, 524_289, 1_000_003, (1 << 28) + 1, u64::MAX - 9])
    }

    #[test]
    fn walking_the_blocks_agrees_with_finding_them() {
        for len in lengths() {
            let grouping = Grouping::new(7, len);
            let blocks = grouping.blocks();
            assert!(blocks <= MAX_PARTS as u64, "{len}");
            let mut position = 7;
            for block in 0..blocks {
                assert_eq!(position, grouping.block_start(block, blocks), "{len}");
                position = grouping.block_end(position);
            }
            assert_eq!(position, 7 + len);
        }
    }

    #[test]
    fn chunks_of_blocks_cover_the_loop_and_respect_min_batch() {
        for len in lengths() {
            for min_batch in [1, 2, 17, 100, len / 2].into_iter().filter(|&n| n > 0 && n <= len) {
                let grouping = Grouping::new(0, len);
                let most = grouping.most_chunks(min_batch) as usize;
                assert_eq!(most >= 2, len / 2 >= min_batch);
                for chunks in [1, 2, 3, most].into_iter().filter(|&chunks| chunks <= most) {
                    let cuts = Cuts::new(0..len, len, Some(grouping), chunks);
                    let mut position = 0;
                    for chunk in (0..chunks).map(|index| cuts.chunk(index)) {
                        assert_eq!(chunk.start, position);
                        assert!(chunk.end - chunk.start >= min_batch, "{len} {min_batch} {chunks}");
                        position = chunk.end;
                    }
                    assert_eq!(position, len);
                }
            }
        }
    }
}
