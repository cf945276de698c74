//! From the text of a URL to its seven segments.
//!
//! `canonical` puts a URL in one form, `shortcut` does the same for the common cases without a full
//! parse, and `segmenter` applies the switches and finds the levels, which are ranges of one string.

mod canonical;
mod level;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod oracle;
mod prefix;
mod segmenter;
mod shortcut;
mod sites;
mod suffix;
mod switches;
mod tables;
#[cfg(test)]
mod tests;

pub use canonical::Rejection;
pub(crate) use canonical::{Base, parse_absolute, with_plain_escapes};
pub use level::Level;
pub(crate) use prefix::{Prefix, PrefixMap};
pub(crate) use segmenter::Countries;
pub use segmenter::{Segmenter, Segments};
pub use suffix::SUFFIX_LIST;
pub(crate) use suffix::is_public_host;
pub use switches::SegmentOptions;
pub(crate) use tables::version_of_tables;
