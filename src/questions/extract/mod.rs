//! Streams what the input holds, uncounted.

mod captures;
mod columns;
mod links;

pub use captures::extract_captures;
pub(super) use links::answer;
pub use links::stream_links;
