//! What the framer knows of one record.

use std::ops::Range;

use super::Syntax;
use crate::input::report::Position;

/// Where a record lies in its chunk.
#[derive(Default)]
pub(crate) struct Frame {
    pub(super) syntax: Syntax,
    pub(super) header: Range<usize>,
    pub(super) block: Range<usize>,
    pub(super) is_cut: bool,
    /// It was joined from segments, and its end is missing.
    pub(super) is_partial: bool,
    pub(super) position: Position,
    /// For a response, the method of its request. Empty if that is GET, or unknown.
    pub(super) method: &'static str,
}
