//! Halos between ranks that are threads of one process. `mpi.rs` runs the same scenarios under MPI.

mod in_process;
mod overlap;
mod scenarios;
