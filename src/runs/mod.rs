//! Sorted runs: how named counts wait between stages.
//!
//! An entry is a key and two signed counts. Runs are never changed; reading several at once adds up the
//! entries that share a key, so a run can also stand for a change to those before it.

mod merge;
mod run;
mod sorter;
pub(crate) mod varint;

pub(crate) use merge::Merge;
pub(crate) use run::{Run, RunWriter};
pub(crate) use sorter::Sorter;

pub(crate) type Counts = [i64; 2];
