//! Results, and the formats that they are written in.

mod columns;
mod format;
mod lines;
mod listing;
mod network;
mod parquet;
mod segments;
mod table;
mod workbook;

pub(crate) use columns::{Columns, Edges, Kind, decimal};
pub use format::Format;
pub(crate) use lines::Encoder;
pub(crate) use listing::{Listing, falling};
pub use segments::write_segments;
pub(crate) use table::rank_prefix;
pub use table::{Row, Table};

/// Besides control characters, which no cell holds, XML cannot hold these.
const NOT_XML: [char; 2] = ['\u{fffe}', '\u{ffff}'];
