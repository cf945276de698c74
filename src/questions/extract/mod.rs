//! Streams what the input holds, uncounted.

mod captures;
mod links;

pub use captures::extract_captures;
pub use links::extract;
