//! Cuts a WARC file into records, by their lengths alone, and finds the next record after a damaged one.

use std::io;
use std::ops::Range;

use super::report::{FileReport, Position};
use super::window::{Stop, Window};
use super::{CHUNK_SIZE, LARGEST_RECORD, headers};

const LONGEST_HEADER: usize = 1 << 20;
const VERSION_LINE: usize = "WARC/0.17\r\n".len();
const TRAILER: &[u8] = b"\r\n\r\n";

/// Writers differ in how many line ends follow a record; more than this many bytes of them are rubbish.
const LONGEST_TRAILER: usize = 64;

/// Where a record lies in its chunk.
pub(super) struct Frame {
    pub header: Range<usize>,
    pub block: Range<usize>,
    pub is_cut: bool,
    pub position: Position,
}

/// Whether `bytes` start with a line such as `WARC/1.1`.
pub(super) fn starts_record(bytes: &[u8]) -> bool {
    matches!(
        bytes.strip_prefix(b"WARC/"),
        Some(
            [b'0' | b'1', b'.', b'0'..=b'9', b'\r' | b'\n', ..]
                | [b'0', b'.', b'1', b'0'..=b'9', b'\r' | b'\n', ..]
        )
    )
}

pub(super) fn find_record(bytes: &[u8]) -> Option<usize> {
    memchr::memmem::find_iter(bytes, b"WARC/").find(|&at| starts_record(&bytes[at..]))
}

pub(super) struct Framer {
    window: Window,
    /// Damage has been reported, and everything up to the next record belongs to it.
    lost: bool,
}

enum Fault {
    /// The bytes stop within the record.
    Unfinished,
    Other(&'static str),
}

impl Framer {
    pub fn new(window: Window, lost: bool) -> Framer {
        Framer { window, lost }
    }

    /// Appends whole records to `chunk`. Returns false once the file has no more.
    pub fn fill(
        &mut self,
        chunk: &mut Vec<u8>,
        frames: &mut Vec<Frame>,
        report: &mut FileReport,
    ) -> io::Result<bool> {
        while chunk.len() < CHUNK_SIZE {
            if !self.reach_content()? {
                self.lost = true;
                if self.window.cross_gap(report) {
                    continue;
                }
                return Ok(false);
            }
            let position = self.window.position();
            let fault = self.take_record(chunk, frames)?.err();
            self.lost = fault.is_some();
            match fault {
                None => {}
                Some(Fault::Other(problem)) => report.damaged(position, problem),
                Some(Fault::Unfinished) if self.window.stop == Some(Stop::End) => {
                    report.damaged(position, "the file ends within this record");
                }
                // The gap is reported when it is crossed.
                Some(Fault::Unfinished) => {}
            }
        }
        Ok(true)
    }

    /// Passes empty lines or, when lost, all that is not a record. False if the bytes stop first.
    fn reach_content(&mut self) -> io::Result<bool> {
        loop {
            let has_more = self.window.ensure(2 * VERSION_LINE)?;
            let bytes = self.window.bytes();
            let is_content = |byte: &u8| !byte.is_ascii_whitespace() && *byte != 0;
            let found = if self.lost { find_record(bytes) } else { bytes.iter().position(is_content) };
            self.window.consume(found.unwrap_or(bytes.len().saturating_sub(VERSION_LINE)));
            if found.is_some() || !has_more {
                return Ok(found.is_some());
            }
        }
    }

    /// Always consumes something. After a fault in the length, the block stays to be searched for records.
    fn take_record(&mut self, chunk: &mut Vec<u8>, frames: &mut Vec<Frame>) -> io::Result<Result<(), Fault>> {
        let position = self.window.position();
        let (header, length) = match self.read_header()? {
            Ok(lengths) => lengths,
            Err(fault) => {
                self.window.consume(1);
                return Ok(Err(fault));
            }
        };
        let kept = length.min(LARGEST_RECORD as u64) as usize;
        let is_cut = (kept as u64) < length;
        let ending = if !self.window.ensure(header + kept)? {
            Ending::Short
        } else if is_cut && self.record_in_members(header + kept).is_some() {
            Ending::Wrong
        } else if is_cut {
            Ending::Whole
        } else {
            self.check_ending(header + kept)?
        };
        if let Ending::Short | Ending::Wrong = ending {
            self.window.consume(header);
            let is_last = ending == Ending::Short && find_record(self.window.bytes()).is_none();
            return Ok(Err(if is_last { Fault::Unfinished } else { WRONG_LENGTH }));
        }
        let start = chunk.len();
        chunk.extend_from_slice(&self.window.bytes()[..header + kept]);
        self.window.consume(header + kept);
        frames.push(Frame {
            header: start..start + header,
            block: start + header..chunk.len(),
            is_cut,
            position,
        });
        Ok(match if is_cut { self.skip(length - kept as u64)? } else { ending } {
            Ending::Whole => Ok(()),
            Ending::Wrong => Err(WRONG_LENGTH),
            Ending::Short | Ending::NoTrailer => Err(Fault::Unfinished),
        })
    }

    /// The lengths of the header and of the block.
    fn read_header(&mut self) -> io::Result<Result<(usize, u64), Fault>> {
        let is_long_enough = self.window.ensure(VERSION_LINE)?;
        if !starts_record(self.window.bytes()) {
            return Ok(Err(if is_long_enough {
                Fault::Other("no WARC record starts here")
            } else {
                Fault::Unfinished
            }));
        }
        let mut seen = 1024;
        let header = loop {
            let has_more = self.window.ensure(seen)?;
            let bytes = &self.window.bytes()[..seen.min(self.window.bytes().len())];
            let end = headers::block_length(bytes);
            if find_record(&bytes[1..end.unwrap_or(bytes.len())]).is_some() {
                return Ok(Err(Fault::Other("the record's header breaks off")));
            }
            match end {
                Some(end) => break &bytes[..end],
                None if !has_more => return Ok(Err(Fault::Unfinished)),
                None if seen >= LONGEST_HEADER => {
                    return Ok(Err(Fault::Other("the record's header is over 1 MiB")));
                }
                None => seen *= 4,
            }
        };
        let [length] = headers::find(header, ["Content-Length"]);
        let length = headers::number(length).ok_or(Fault::Other("the record has no valid Content-Length"));
        Ok(length.map(|length| (header.len(), length)))
    }

    /// What follows a block that ends at index `end`.
    fn check_ending(&mut self, end: usize) -> io::Result<Ending> {
        self.window.ensure(end + LONGEST_TRAILER)?;
        let bytes = self.window.bytes();
        let after = &bytes[end..bytes.len().min(end + LONGEST_TRAILER)];
        let line_ends = after.iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let (trailer, next) = after.split_at(line_ends);
        Ok(if next.is_empty() && trailer.len() < TRAILER.len() && TRAILER.starts_with(trailer) {
            // Quirk of ClueWeb09, and of files edited by hand: the length takes in the line ends.
            if bytes[..end].ends_with(b"\n\n") && trailer.is_empty() {
                Ending::Whole
            } else {
                Ending::NoTrailer
            }
        } else if trailer == TRAILER || starts_record(next) || b"WARC/1.".starts_with(next) {
            Ending::Whole
        } else {
            Ending::Wrong
        })
    }

    /// Passes the rest of a block that is too large to hold.
    fn skip(&mut self, mut rest: u64) -> io::Result<Ending> {
        while rest > 0 {
            self.window.ensure(CHUNK_SIZE)?;
            let length = rest.min(self.window.bytes().len() as u64) as usize;
            if let Some(start) = self.record_in_members(length) {
                self.window.consume(start);
                return Ok(Ending::Wrong);
            }
            if length == 0 {
                return Ok(Ending::Short);
            }
            self.window.consume(length);
            rest -= length as u64;
        }
        self.check_ending(0)
    }

    /// A gzip member that starts a record within a huge block shows that the block's length is wrong.
    fn record_in_members(&self, end: usize) -> Option<usize> {
        let starts = self.window.member_starts().take_while(|&start| start < end);
        starts.into_iter().find(|&start| starts_record(&self.window.bytes()[start..]))
    }
}

const WRONG_LENGTH: Fault = Fault::Other("the record's Content-Length is wrong");

#[derive(PartialEq)]
enum Ending {
    Whole,
    /// The block is all there, but the bytes stop before the line ends that close it.
    NoTrailer,
    Short,
    Wrong,
}
