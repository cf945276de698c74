//! The scores of a text: its readability, its entropy, and its information on a query.

mod language;
mod lexicon;
mod measures;
mod prose;
mod scorer;
mod syllables;

pub use measures::Metric;
pub(crate) use scorer::Scorer;
pub use scorer::{TextOptions, TextPart};
