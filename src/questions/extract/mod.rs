//! Streams what the input holds, uncounted.

mod captures;
mod columns;
mod links;

pub use captures::extract_captures;
pub use columns::LinkColumn;
pub use links::{extract, extract_columns, extract_table};
