//! `cargo bench --bench options`: loops with `accumulate`, `scatter`, `reduce`, `local` or pushes against the plain
//! loop; whole kernels against rayon with raw pointers; and what a rare loop costs. Words after `--` pick rows by name,
//! or `rayon` or `idle` for those parts. `--summary` gives one row for each option in place of one for each loop.

#[path = "../timing/mod.rs"]
mod timing;

mod data;
mod fft;
#[cfg(unix)]
mod idle;
mod lines;
mod loops;
mod multigrid;
mod peers;
mod sort;
mod twin;

const ROUNDS: usize = 5;

fn main() {
    let mut table = twin::Table::default();
    loops::accumulate(&mut table);
    loops::scatter(&mut table);
    loops::reduce(&mut table);
    loops::local(&mut table);
    loops::pushes(&mut table);
    table.print();

    let mut peers = peers::Peers::default();
    sort::time(&mut peers);
    lines::time(&mut peers);
    fft::time(&mut peers);
    multigrid::time(&mut peers);
    peers.print();

    #[cfg(unix)]
    idle::time();
}
