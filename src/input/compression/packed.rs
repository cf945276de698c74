//! The compressed bytes of a file.

use std::io::{self, BufRead, Read};

use memchr::memmem::Finder;

use crate::input::stream::Stream;

const READ_SIZE: u64 = 128 << 10;
/// A corrupt member can run on into those after it, so its bytes are kept for a second look, up to this many.
const LONGEST_REWIND: u64 = 4 << 20;

/// Buffered so that the current member can be gone back to.
#[derive(Default)]
pub(super) struct Packed {
    source: Option<Stream>,
    bytes: Vec<u8>,
    at: usize,
    /// The file offset of `bytes[0]`.
    base: u64,
    pub member_start: u64,
    /// Whether the source itself failed, which is not damage.
    pub failed: bool,
}

impl Packed {
    pub fn new(source: Stream) -> Packed {
        Packed { source: Some(source), ..Packed::default() }
    }

    pub fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    /// Goes back to just after the member's first byte, if allowed, and returns how far that is.
    pub fn rewind(&mut self, rewound: u64) -> u64 {
        let distance = self.offset().saturating_sub(self.member_start + 1);
        if distance >= LONGEST_REWIND || rewound > self.offset() + 4 * LONGEST_REWIND {
            return 0;
        }
        self.at -= distance as usize;
        distance
    }

    pub fn is_at(&mut self, magic: &[u8]) -> io::Result<bool> {
        if self.bytes.len() - self.at < magic.len() {
            self.read_more()?;
        }
        Ok(self.bytes[self.at..].starts_with(magic))
    }

    /// The bytes from here to the next that `magic` finds, or to the end. Empty if they are more than `most`.
    pub fn up_to_next(&mut self, magic: &Finder<'_>, most: usize) -> io::Result<&[u8]> {
        let mut searched = 1;
        let length = loop {
            let ahead = self.bytes.len() - self.at;
            if let Some(found) = magic.find(&self.bytes[self.at + searched.min(ahead)..]) {
                break searched + found;
            } else if ahead > most + magic.needle().len() {
                break ahead;
            }
            self.read_more()?;
            if self.bytes.len() - self.at == ahead {
                break ahead;
            }
            searched = ahead.saturating_sub(magic.needle().len()).max(1);
        };
        Ok(if length > most { &[] } else { &self.bytes[self.at..][..length] })
    }

    fn read_more(&mut self) -> io::Result<()> {
        let behind = self.offset() - self.member_start;
        let spent = if behind <= LONGEST_REWIND { self.at - behind as usize } else { self.at };
        self.bytes.drain(..spent);
        self.at -= spent;
        self.base += spent as u64;
        if let Some(source) = &mut self.source {
            source.take(READ_SIZE).read_to_end(&mut self.bytes).inspect_err(|_| self.failed = true)?;
        }
        Ok(())
    }
}

impl BufRead for Packed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.bytes.len() {
            self.read_more()?;
        }
        Ok(&self.bytes[self.at..])
    }

    fn consume(&mut self, length: usize) {
        self.at += length;
    }
}

impl Read for Packed {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}
