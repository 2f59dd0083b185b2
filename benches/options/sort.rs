//! The ranking step of the NAS integer sort: count keys into buckets, move them there, and rank each bucket.

#![allow(clippy::multiple_unsafe_ops_per_block, reason = "the peer is written as its users would")]

use batch::batch;
use rayon::prelude::*;

use crate::data::keys;
use crate::peers::{Peers, Shared};
use crate::timing::is_wanted;

const BUCKETS: usize = 1024;

/// The keys by bucket, and for each value the number of keys up to it.
#[derive(Clone, PartialEq)]
struct Ranked {
    moved: Vec<u32>,
    ranks: Vec<u32>,
}

/// Turns each block's counts into the place of its first key in each bucket, and returns where the buckets start.
fn place(counts: &mut [Vec<u32>]) -> Vec<usize> {
    let (mut starts, mut next) = (vec![0], 0);
    for bucket in 0..BUCKETS {
        for block in counts.iter_mut() {
            next += std::mem::replace(&mut block[bucket], next);
        }
        starts.push(next as usize);
    }
    starts
}

fn batched(key: &[u32], shift: u32, Ranked { moved, ranks }: &mut Ranked) {
    let (blocks, width) = (rayon::current_num_threads(), 1 << shift);
    let (size, mut next) = (key.len().div_ceil(blocks), vec![vec![0u32; BUCKETS]; blocks]);
    batch!(for (counts, block) in next.iter_mut().zip(key.chunks(size)) {
        let counts = &mut counts[..];
        for &k in block {
            counts[(k >> shift) as usize] += 1;
        }
    });
    let starts = place(&mut next);
    batch!(
        scatter(moved),
        for (next, block) in next.iter_mut().zip(key.chunks(size)) {
            let next = &mut next[..];
            for &k in block {
                let at = &mut next[(k >> shift) as usize];
                moved[*at as usize] = k;
                *at += 1;
            }
        }
    );
    batch!(for (bucket, ranks) in ranks.chunks_mut(width).enumerate() {
        ranks.fill(0);
        for &k in &moved[starts[bucket]..starts[bucket + 1]] {
            ranks[k as usize - bucket * width] += 1;
        }
        let mut total = starts[bucket] as u32;
        for rank in ranks {
            total += *rank;
            *rank = total;
        }
    });
}

fn by_rayon(key: &[u32], shift: u32, Ranked { moved, ranks }: &mut Ranked) {
    let (blocks, width) = (rayon::current_num_threads(), 1 << shift);
    let (size, mut next) = (key.len().div_ceil(blocks), vec![vec![0u32; BUCKETS]; blocks]);
    next.par_iter_mut().zip(key.par_chunks(size)).for_each(move |(counts, block)| {
        let counts = &mut counts[..];
        for &k in block {
            // SAFETY: every key has a bucket.
            unsafe { *counts.get_unchecked_mut((k >> shift) as usize) += 1 };
        }
    });
    let (starts, out) = (place(&mut next), Shared::new(moved));
    next.par_iter_mut().zip(key.par_chunks(size)).for_each(move |(next, block)| {
        let (next, out, shift) = (&mut next[..], out, shift);
        for &k in block {
            // SAFETY: likewise, and each place is given out once.
            unsafe {
                let at = next.get_unchecked_mut((k >> shift) as usize);
                out.set(*at as usize, k);
                *at += 1;
            }
        }
    });
    ranks.par_chunks_mut(width).enumerate().for_each(|(bucket, ranks)| {
        ranks.fill(0);
        let lowest = bucket * width;
        for &k in &moved[starts[bucket]..starts[bucket + 1]] {
            // SAFETY: the key is in this bucket.
            unsafe { *ranks.get_unchecked_mut(k as usize - lowest) += 1 };
        }
        let mut total = starts[bucket] as u32;
        for rank in ranks {
            total += *rank;
            *rank = total;
        }
    });
}

pub fn time(peers: &mut Peers) {
    if !is_wanted("rayon bucket sort") {
        return;
    }
    // The classes W and A, whose keys are means of four uniform numbers.
    for (len, shift) in [(1 << 20, 6), (1 << 23, 9)] {
        let uniform = keys(4 * len, BUCKETS << shift);
        let key = Vec::from_iter(uniform.chunks(4).map(|four| (four.iter().sum::<usize>() / 4) as u32));
        let start = Ranked { moved: vec![0; len], ranks: vec![0; BUCKETS << shift] };
        peers.row(
            "bucket sort",
            &format!("{len} keys"),
            start,
            [&|data| by_rayon(&key, shift, data), &|data| batched(&key, shift, data)],
        );
    }
}
