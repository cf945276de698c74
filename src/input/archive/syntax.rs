//! How a record starts and ends, in WARC and in ARC.

use super::{arc, headers};

const VERSION_LINE: usize = "WARC/0.17\r\n".len();
const TRAILER: &[u8] = b"\r\n\r\n";
/// Writers differ in how many line ends follow a record; more than this many bytes of them are rubbish.
pub(super) const LONGEST_TRAILER: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Syntax {
    #[default]
    Warc,
    Arc,
}

/// What a header says of the block that follows it.
pub(super) struct RecordBlock {
    pub length: u64,
    /// It is one segment of a longer block.
    pub is_segment: bool,
}

/// What is found where a block should end.
#[derive(PartialEq)]
pub(super) enum Ending {
    Whole,
    /// The block is all there, but the bytes stop before any line end closes it.
    NoTrailer,
    Short,
    Wrong,
}

impl Syntax {
    /// From the start of a file, which may be damaged or cut short.
    pub fn of(sample: &[u8]) -> Option<Syntax> {
        let version = sample.trim_ascii_start();
        if version.starts_with(b"filedesc:") || (arc::has_scheme(sample) && is_arc_response(sample)) {
            Some(Syntax::Arc)
        } else {
            let is_cut =
                sample.len() < VERSION_LINE && (b"WARC/".starts_with(sample) || sample.starts_with(b"WARC/"));
            (Syntax::Warc.find_record(sample).is_some() || is_cut).then_some(Syntax::Warc)
        }
    }

    /// How many bytes tell whether a record starts.
    pub(super) fn lookahead(self) -> usize {
        if self == Syntax::Warc { VERSION_LINE } else { arc::USUAL_LINE }
    }

    pub(super) fn starts_record(self, bytes: &[u8]) -> bool {
        if self == Syntax::Arc {
            return arc::starts_record(bytes);
        }
        matches!(
            bytes.strip_prefix(b"WARC/"),
            Some(
                [b'0' | b'1', b'.', b'0'..=b'9', b'\r' | b'\n', ..]
                    | [b'0', b'.', b'1', b'0'..=b'9', b'\r' | b'\n', ..]
            )
        )
    }

    pub(super) fn find_record(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Syntax::Warc => {
                memchr::memmem::find_iter(bytes, b"WARC/").find(|&at| self.starts_record(&bytes[at..]))
            }
            Syntax::Arc => arc::find_record(bytes),
        }
    }

    pub(super) fn header_length(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Syntax::Warc => headers::block_length(bytes),
            Syntax::Arc => memchr::memchr(b'\n', bytes).map(|end| end + 1),
        }
    }

    pub(super) fn block(self, header: &[u8]) -> Result<RecordBlock, &'static str> {
        match self {
            Syntax::Warc => {
                let [length, segment] = headers::find(header, ["Content-Length", "WARC-Segment-Number"]);
                let length = headers::number(length).ok_or("the record has no valid Content-Length")?;
                Ok(RecordBlock { length, is_segment: !segment.is_empty() })
            }
            Syntax::Arc => arc::Header::parse(header)
                .map(|header| RecordBlock { length: header.length, is_segment: false })
                .ok_or("no ARC record starts here"),
        }
    }

    /// `after` holds the longest trailer and the lookahead, unless the bytes stop.
    pub(super) fn ending(self, block: &[u8], after: &[u8]) -> Ending {
        let line_ends = after.iter().take(LONGEST_TRAILER).take_while(|byte| b"\r\n".contains(byte)).count();
        let (trailer, next) = after.split_at(line_ends);
        let is_whole = match self {
            // One line end is enough to close the last record.
            Syntax::Warc if next.is_empty() && matches!(trailer, b"" | b"\r") => {
                // Quirk of ClueWeb09, and of files edited by hand: the length takes in the line ends.
                let is_closed = block.ends_with(b"\n\n") && trailer.is_empty();
                return if is_closed { Ending::Whole } else { Ending::NoTrailer };
            }
            Syntax::Warc => trailer == TRAILER || self.starts_record(next) || b"WARC/1.".starts_with(next),
            Syntax::Arc => {
                let is_on_new_line = line_ends > 0 || block.ends_with(b"\n");
                next.is_empty() || (is_on_new_line && (arc::has_scheme(next) || arc::starts_record(next)))
            }
        };
        if is_whole { Ending::Whole } else { Ending::Wrong }
    }
}

/// Records that were cut from an ARC file lack its description.
fn is_arc_response(sample: &[u8]) -> bool {
    arc::starts_record(sample)
        && Syntax::Arc.header_length(sample).is_some_and(|end| sample[end..].starts_with(b"HTTP/"))
}
