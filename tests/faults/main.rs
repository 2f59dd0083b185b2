//! Loops in a process where something has gone wrong. Each scenario has a process to itself, and a hang fails it.

mod checked;
#[cfg(unix)]
mod fork;
mod global_pool;
mod isolation;
mod lifecycle;
mod panics;
mod soak;
mod spawning;
mod tracked;
