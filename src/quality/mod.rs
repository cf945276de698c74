//! Page quality: the scores of pages, how they compare across links, and what a crawl could skip by them.

mod comparison;
mod language;
mod lexicon;
mod measures;
mod pages;
mod prose;
mod prune;
mod replay;
mod scorer;
mod stats;
mod syllables;

pub(crate) use comparison::Comparison;
pub use comparison::HomogeneityOptions;
pub use measures::Metric;
pub use pages::{PagesOptions, pages};
pub use prune::{PruneOptions, Threshold, prune};
pub(crate) use scorer::Scorer;
pub use scorer::{TextOptions, TextPart};
