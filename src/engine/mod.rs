//! Drives the dataflow: maps links to keys, deals them into parts, and runs each part on some core.
//!
//! A row is named by its segments, joined with tabs. A tab sorts before anything in a segment, so names
//! sort as their columns do, and a row's name is also the start of its line in TSV.
//!
//! `batch` ranks rows as they leave the dataflow. `state` keeps them as changes to a store's relations,
//! which `show` ranks later.

mod batch;
mod colinks;
mod dealer;
mod fold;
mod homogeneity;
mod intake;
mod parts;
mod ranking;
mod sharing;
mod show;
mod state;
#[cfg(test)]
mod tests;

pub use batch::{Counted, count};
pub(crate) use batch::{count_in, relations};
pub(crate) use homogeneity::{Family, PageGraph, Value};
pub(crate) use intake::{Intake, kinds_needed};
pub(crate) use show::{changed_rows, show, show_changes};
pub(crate) use state::{Relation, Relations, Sums, update};
