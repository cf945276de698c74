//! Cuts an archive into records, by their lengths alone, and finds the next record after a damaged one.

use std::io;

use super::Frame;
use super::arc;
use super::requests::Requests;
use super::segments::Joiner;
use super::syntax::{Ending, LONGEST_TRAILER, RecordBlock, Syntax};
use crate::input::LARGEST_RECORD;
use crate::input::report::FileReport;
use crate::input::window::{Stop, Window};

const LONGEST_HEADER: usize = 1 << 20;

pub(crate) struct Framer {
    syntax: Syntax,
    window: Window,
    /// Damage has been reported, and everything up to the next record belongs to it.
    lost: bool,
    joiner: Joiner,
    requests: Requests,
}

enum Fault {
    /// The bytes stop within the record.
    Unfinished,
    Other(&'static str),
}

impl Framer {
    pub fn new(syntax: Syntax, window: Window, lost: bool) -> Framer {
        Framer { syntax, window, lost, joiner: Joiner::default(), requests: Requests::default() }
    }

    /// Appends whole records to `chunk`. Returns false once the file has no more.
    pub fn fill(
        &mut self,
        chunk: &mut Vec<u8>,
        frames: &mut Vec<Frame>,
        report: &mut FileReport,
    ) -> io::Result<bool> {
        // A request that follows its response goes into the same chunk.
        let mut is_past_size = false;
        while chunk.len() < self.window.piece_size
            || (!std::mem::replace(&mut is_past_size, true) && self.is_request_next()?)
        {
            if !self.reach_content()? {
                self.lost = true;
                if self.window.cross_gap(report) {
                    continue;
                }
                self.joiner.finish(chunk, frames, report);
                return Ok(false);
            }
            let (position, known) = (self.window.position(), frames.len());
            let fault = self.take_record(chunk, frames, report)?.err();
            if frames.len() > known && self.syntax == Syntax::Warc {
                self.requests.see(chunk, frames);
            }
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

    fn is_request_next(&mut self) -> io::Result<bool> {
        const ENOUGH: usize = 8 << 10;
        self.window.ensure(ENOUGH)?;
        let bytes = self.window.bytes();
        let next = bytes[..bytes.len().min(ENOUGH)].trim_ascii_start();
        Ok(self.syntax == Syntax::Warc && !self.lost && self.requests.may_come_next(next))
    }

    /// Passes empty lines or, when lost, all that is not a record. False if the bytes stop first.
    fn reach_content(&mut self) -> io::Result<bool> {
        loop {
            let lookahead = self.syntax.lookahead();
            let has_more = self.window.ensure(2 * lookahead)?;
            let bytes = self.window.bytes();
            let is_content = |byte: &u8| !byte.is_ascii_whitespace() && *byte != 0;
            let found =
                if self.lost { self.syntax.find_record(bytes) } else { bytes.iter().position(is_content) };
            self.window.consume(found.unwrap_or(bytes.len().saturating_sub(lookahead)));
            if found.is_some() || !has_more {
                return Ok(found.is_some());
            }
        }
    }

    /// Always consumes something. After a fault in the length, the block stays to be searched for records.
    fn take_record(
        &mut self,
        chunk: &mut Vec<u8>,
        frames: &mut Vec<Frame>,
        report: &mut FileReport,
    ) -> io::Result<Result<(), Fault>> {
        let position = self.window.position();
        let (header, RecordBlock { length, is_segment }) = match self.read_header()? {
            Ok(lengths) => lengths,
            Err(fault) => {
                self.window.consume(1);
                return Ok(Err(fault));
            }
        };
        let mut kept = length.min(LARGEST_RECORD as u64) as usize;
        let is_cut = (kept as u64) < length;
        let ending = if !self.window.ensure(header + kept)? {
            let rest = &self.window.bytes()[header..];
            kept = rest.len();
            let is_whole =
                self.syntax == Syntax::Arc && !is_cut && arc::lacks_only_carriage_returns(rest, length);
            if is_whole { Ending::Whole } else { Ending::Short }
        } else if is_cut && self.record_in_members(header + kept).is_some() {
            Ending::Wrong
        } else if is_cut {
            Ending::Whole
        } else {
            self.check_ending(header + kept)?
        };
        if let Ending::Short | Ending::Wrong = ending {
            self.window.consume(header);
            let is_last = ending == Ending::Short && self.syntax.find_record(self.window.bytes()).is_none();
            return Ok(Err(if is_last { Fault::Unfinished } else { WRONG_LENGTH }));
        }
        let start = chunk.len();
        chunk.extend_from_slice(&self.window.bytes()[..header + kept]);
        self.window.consume(header + kept);
        let frame = Frame {
            syntax: self.syntax,
            header: start..start + header,
            block: start + header..chunk.len(),
            is_cut,
            position,
            ..Frame::default()
        };
        if is_segment {
            self.joiner.add(frame, chunk, frames, report);
        } else {
            frames.push(frame);
        }
        Ok(match if is_cut { self.skip(length - kept as u64)? } else { ending } {
            Ending::Whole => Ok(()),
            Ending::Wrong => Err(WRONG_LENGTH),
            Ending::Short | Ending::NoTrailer => Err(Fault::Unfinished),
        })
    }

    /// The length of the header, and what it says of the block.
    fn read_header(&mut self) -> io::Result<Result<(usize, RecordBlock), Fault>> {
        let (syntax, is_warc) = (self.syntax, self.syntax == Syntax::Warc);
        let is_long_enough = self.window.ensure(syntax.lookahead())?;
        if is_warc && !syntax.starts_record(self.window.bytes()) {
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
            let end = syntax.header_length(bytes);
            if is_warc && syntax.find_record(&bytes[1..end.unwrap_or(bytes.len())]).is_some() {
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
        Ok(syntax.block(header).map(|block| (header.len(), block)).map_err(Fault::Other))
    }

    /// What follows a block that ends at index `end`.
    fn check_ending(&mut self, end: usize) -> io::Result<Ending> {
        self.window.ensure(end + LONGEST_TRAILER + self.syntax.lookahead())?;
        let (block, after) = self.window.bytes().split_at(end);
        Ok(self.syntax.ending(block, after))
    }

    /// Passes the rest of a block that is too large to hold.
    fn skip(&mut self, mut rest: u64) -> io::Result<Ending> {
        while rest > 0 {
            self.window.ensure(self.window.piece_size)?;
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

    /// A compressed member that starts a record within a huge block shows that the block's length is wrong.
    fn record_in_members(&self, end: usize) -> Option<usize> {
        let starts = self.window.member_starts().take_while(|&start| start < end);
        starts.into_iter().find(|&start| self.syntax.starts_record(&self.window.bytes()[start..]))
    }
}

const WRONG_LENGTH: Fault = Fault::Other("the record's length is wrong");
