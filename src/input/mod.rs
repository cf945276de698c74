//! From bytes to captures. Nothing here knows of levels or counts.
//!
//! `open` and `sniff` find what a file holds. One thread at a time inflates it and cuts it into chunks of whole
//! records (`compression`, `window`, and the two framers); any thread parses a chunk (`archive`, `html`, `table`).

pub(crate) mod archive;
mod collection;
mod compression;
mod container;
mod document;
pub(crate) mod html;
mod open;
mod options;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod oracle;
mod pool;
mod report;
mod sniff;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod window;
mod worker;

pub(crate) use archive::read_record;
pub(crate) use collection::{Finding, survey_folder};
pub(crate) use container::{parquet_as_text, read_sheet};
pub use options::{DateOrder, Input, InputFormat, InputOptions, MorePathLists, Undirected};
pub(crate) use pool::{CaptureSink, read};
pub use report::Damage;
pub(crate) use report::{FileKind, FileReport};
pub(crate) use source::{Origin, Source};
pub(crate) use table::{Vertices, parse_weight};

/// A record, or a decoded page, is cut here. Common Crawl cuts its own at 5 MiB.
const LARGEST_RECORD: usize = 64 << 20;
/// How many times their size compressed bytes may inflate to. Gzip cannot pass 1,032.
const MOST_EXPANSION: usize = 2000;
/// A chunk ends with the first record that reaches this size, so that it stays in a core's cache.
pub(crate) const CHUNK_SIZE: usize = 256 << 10;
