//! From bytes to captures. Nothing here knows of levels or counts.
//!
//! One thread at a time inflates a file and cuts it into chunks of whole records (`gzip`, `window`,
//! `warc`, `table::framer`); any thread parses a chunk (`record`, `wat`, `html`, `table::rows`).

mod coding;
mod gzip;
mod headers;
mod html;
mod options;
mod pool;
mod record;
mod report;
mod sniff;
mod source;
mod table;
mod warc;
mod wat;
mod window;
mod worker;

pub use options::{Input, InputFormat, InputOptions};
pub(crate) use pool::{CaptureSink, read};
pub use report::Damage;
pub(crate) use report::{FileKind, FileReport};
pub(crate) use source::{Origin, Source};

/// A record, or a decoded page, is cut here. Common Crawl cuts its own at 5 MiB.
const LARGEST_RECORD: usize = 64 << 20;

/// A chunk ends with the first record that reaches this size, so that it stays in a core's cache.
const CHUNK_SIZE: usize = 256 << 10;
