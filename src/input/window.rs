//! A sliding view of a file's plain bytes, which knows where each came from and where they break off.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::compression::{Compression, Members};
use super::report::{FileReport, Position};
use super::stream::{Stream, peek};

enum Bytes {
    Plain(Stream),
    Compressed(Box<Members>),
}

/// Why no more bytes follow those in view.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    End,
    /// Broken compressed data at this offset. More may follow it.
    Gap(u64, &'static str),
}

pub(super) struct Window {
    source: Bytes,
    /// Bytes arrive in pieces of this size however the source delivers them, so damage costs the same on every run.
    pub piece_size: usize,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// How many plain bytes came before those in view.
    passed: u64,
    /// For each member in view, the plain bytes before it and its offset in the file.
    members: VecDeque<(u64, u64)>,
    pub stop: Option<Stop>,
}

impl Window {
    pub fn new(source: Stream, piece_size: usize) -> io::Result<Window> {
        let (start, source) = peek(source)?;
        let source = match Compression::of(&start) {
            Some(compression) => Bytes::Compressed(Box::new(Members::new(compression, source)?)),
            None => Bytes::Plain(source),
        };
        Ok(Window {
            source,
            piece_size,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            passed: 0,
            members: VecDeque::new(),
            stop: None,
        })
    }

    pub fn compression(&self) -> Option<Compression> {
        if let Bytes::Compressed(members) = &self.source { Some(members.compression) } else { None }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Brings at least `length` bytes into view, or returns false with all that come before the stop.
    pub fn ensure(&mut self, length: usize) -> io::Result<bool> {
        while self.end - self.start < length && self.stop.is_none() {
            self.read_piece()?;
        }
        Ok(self.end - self.start >= length)
    }

    pub fn consume(&mut self, length: usize) {
        self.start += length;
        self.passed += length as u64;
        while self.members.get(1).is_some_and(|&(before, _)| before <= self.passed) {
            self.members.pop_front();
        }
    }

    /// Drops what is in view and, if a gap follows, reports it and goes on behind it. False at the end of the file.
    pub fn cross_gap(&mut self, report: &mut FileReport) -> bool {
        self.consume(self.end - self.start);
        let Some(Stop::Gap(offset, problem)) = self.stop else { return false };
        report.damaged(Position { offset, ..Position::default() }, problem);
        self.stop = None;
        true
    }

    /// Where the first byte in view is.
    pub fn position(&self) -> Position {
        match self.members.front() {
            Some(&(before, offset)) => Position { offset, inflated: self.passed - before, line: None },
            None => Position { offset: self.passed, ..Position::default() },
        }
    }

    /// The indexes in view, after the first, at which members start.
    pub fn member_starts(&self) -> impl Iterator<Item = usize> {
        self.members.iter().skip(1).map(|&(before, _)| before.saturating_sub(self.passed) as usize)
    }

    fn read_piece(&mut self) -> io::Result<()> {
        if self.start >= self.end - self.start {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.buffer.len() < self.end + self.piece_size {
            self.buffer.resize(self.end + self.piece_size, 0);
        }
        let out = &mut self.buffer[self.end..self.end + self.piece_size];
        match &mut self.source {
            Bytes::Plain(source) => {
                let length = read_full(source, out)?;
                self.end += length;
                self.stop = (length < self.piece_size).then_some(Stop::End);
            }
            Bytes::Compressed(members) => {
                let Some(piece) = members.inflate(out)? else {
                    self.stop = Some(Stop::End);
                    return Ok(());
                };
                if let Some(offset) = piece.starts_member.filter(|_| piece.length > 0) {
                    self.members.push_back((self.passed + (self.end - self.start) as u64, offset));
                    self.consume(0);
                }
                self.end += piece.length;
                self.stop = piece.fault.map(|(offset, problem)| Stop::Gap(offset, problem));
            }
        }
        Ok(())
    }
}

fn read_full(source: &mut impl Read, out: &mut [u8]) -> io::Result<usize> {
    let mut length = 0;
    while length < out.len() {
        match source.read(&mut out[length..]) {
            Ok(0) => break,
            Ok(read) => length += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(length)
}
