//! WARC, WAT and ARC. `framer` cuts a file into records, by the `syntax` of their headers; `record` and `wat` make
//! captures of them.

mod arc;
mod coding;
mod framer;
mod headers;
mod json;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod oracle;
mod record;
mod syntax;
mod wat;

pub(crate) use coding::decode as decode_body;
pub(super) use coding::is_binary;
pub(super) use framer::{Frame, Framer};
pub(super) use record::parse;
pub(crate) use record::read_record;

pub(super) use syntax::Syntax;
