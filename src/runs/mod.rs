//! Sorted runs: how named counts wait between stages.
//!
//! An entry is a key and two signed counts. Runs are never changed; reading several at once adds up the
//! entries that share a key, so a run can also stand for a change to those before it.

mod file;
mod merge;
mod pile;
mod ranges;
mod run;
mod shared_file;
mod sorter;
mod spool;
#[cfg(test)]
mod tests;
pub(crate) mod varint;

pub(crate) use merge::Merge;
pub(crate) use pile::Pile;
pub(crate) use ranges::ranges;
pub(crate) use run::{Blocks, Run, RunWriter};
pub(crate) use shared_file::{Extent, SharedFile};
pub(crate) use sorter::Sorter;
pub(crate) use spool::{Blob, Spool, temporary_name};

pub(crate) type Counts = [i64; 2];
