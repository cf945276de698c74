//! WARC, WAT and ARC. `framer` cuts a file into records, by the `syntax` of their headers, and `segments` joins
//! those that were split, and `requests` pairs responses with their requests; `record` and `wat` make captures of them.

mod arc;
mod coding;
mod fill;
mod frame;
mod framer;
mod headers;
mod http;
mod json;
mod media;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod oracle;
mod record;
mod requests;
mod segments;
mod syntax;
mod wat;

pub(super) use coding::is_binary;
pub(super) use frame::Frame;
pub(super) use framer::Framer;
#[cfg(feature = "crawler")]
pub(crate) use http::decode_body;
pub(super) use record::parse;
#[cfg(feature = "crawler")]
pub(crate) use record::read_record;

pub(super) use syntax::Syntax;
