//! Results, and the formats that they are written in.

mod format;
mod segments;
mod table;

pub use format::Format;
pub(crate) use format::{Columns, Encoder};
pub use segments::write_segments;
pub(crate) use table::rank_prefix;
pub use table::{Row, Table};
