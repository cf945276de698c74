//! Takes captures through operators that map them to records, and those to their parts.
//!
//! `files` has a process's share of the files, `input` feeds captures to a dataflow, and `operator` maps them.

mod files;
mod input;
mod operator;

pub(super) use files::OwnFiles;
pub(super) use input::{CaptureInput, CaptureStream};
pub(super) use operator::{MapOperator, Mapper};
