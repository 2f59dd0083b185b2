//! All the `unsafe` of the runtime. Each file opens with the contract that it keeps.
//!
//! | files | job |
//! |---|---|
//! | `space`, `computed`, `items`, `stream`, `table` | Give each item of a header to one thread. |
//! | `cells`, `rows` | Turn indices into pointers. |
//! | `arg`, `blocks`, `segments`, `footprints`, `fields`, `scatter`, `assigned` | Lend each iteration what it owns. |
//! | `job`, `results`, `vector`, `kernel` | Run each chunk once, through pointers to the caller's stack. |
//! | `lockstep`, `strip` | Look at iterations before they run, several at once. |
//! | `floats` | Take a value of generic code for the float that it is. |
//! | `operands`, `broadcast`, `shares` | The other ways into a loop. |
//! | `ndarray`, `dense` | Keep those contracts for ndarray's arrays. |
//!
//! The traits that carry the contracts are not exported, so nothing outside this crate can implement or call them.

pub mod arg;
pub mod assigned;
pub mod blocks;
pub mod broadcast;
pub mod cells;
pub mod computed;
#[cfg(feature = "ndarray")]
pub mod dense;
pub mod fields;
pub mod floats;
pub mod footprints;
pub mod items;
pub mod job;
pub mod kernel;
pub mod lockstep;
#[cfg(feature = "ndarray")]
pub mod ndarray;
pub mod operands;
pub mod results;
pub mod rows;
pub mod scatter;
pub mod segments;
pub mod shares;
pub mod space;
pub mod stream;
pub mod strip;
pub mod table;
pub mod vector;
