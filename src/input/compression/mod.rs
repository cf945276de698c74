//! Inflates a file's members one by one, and finds the next after a broken one.

mod codec;
mod packed;
#[cfg(test)]
mod tests;
mod whole;

use std::io::{self, BufRead, ErrorKind};

use codec::Codec;
pub(super) use codec::Compression;

use super::MOST_EXPANSION;
use super::stream::Stream;

/// So many inflated bytes are allowed however few they came from.
const FREE_BYTES: u64 = 2 << 30;

/// The outcome of one call to [`Members::inflate`].
pub(super) struct Piece {
    pub length: usize,
    /// The file offset of the member that the bytes start, if they do.
    pub starts_member: Option<u64>,
    /// The offset of a member that breaks off after these bytes, and why.
    pub fault: Option<(u64, &'static str)>,
}

pub(super) struct Members {
    pub compression: Compression,
    codec: Codec,
    in_member: bool,
    /// After a fault, magic bytes may be chance ones, whose failure is no news.
    searching: bool,
    /// Bytes read a second time. Held to the file's own length, so that the time stays linear.
    rewound: u64,
    inflated: u64,
}

impl Members {
    pub fn new(compression: Compression, source: Stream) -> io::Result<Members> {
        let codec = Codec::new(compression, source)?;
        Ok(Members { compression, codec, in_member: false, searching: false, rewound: 0, inflated: 0 })
    }

    /// Inflates until `out` is full or a member ends. `None` is the end of the file.
    ///
    /// Nothing is given of a piece that proves corrupt, since it may be wrong before the place where that showed.
    pub fn inflate(&mut self, out: &mut [u8]) -> io::Result<Option<Piece>> {
        loop {
            let is_start = !self.in_member;
            if is_start && !self.find_member()? {
                return Ok(None);
            }
            let (member, mut length) = (self.codec.packed().member_start, 0);
            let outcome = self.fill(out, &mut length);
            let (packed, starts_member) = (self.codec.packed(), is_start.then_some(member));
            self.inflated += length as u64;
            if self.inflated > FREE_BYTES + MOST_EXPANSION as u64 * packed.offset() {
                let problem = format!(
                    "offset {member}: it inflates to over {MOST_EXPANSION} times its size, which no crawl does"
                );
                return Err(io::Error::other(problem));
            }
            let Err(error) = outcome else {
                self.searching = false;
                return Ok(Some(Piece { length, starts_member, fault: None }));
            };
            if packed.failed {
                return Err(error);
            }
            self.rewound += packed.rewind(self.rewound);
            // Every attempt passes at least one byte.
            if packed.offset() == member {
                packed.consume(1);
            }
            self.in_member = false;
            if !std::mem::replace(&mut self.searching, true) {
                let (length, problem) = match (error.kind(), self.compression) {
                    (ErrorKind::UnexpectedEof, Compression::Gzip) => (length, "the gzip data ends early"),
                    (ErrorKind::UnexpectedEof, Compression::Zstd) => (length, "the zstd data ends early"),
                    (_, Compression::Gzip) => (0, "the gzip data is corrupt"),
                    (_, Compression::Zstd) => {
                        (0, "the zstd data is corrupt, lacks its dictionary, or needs over 128 MiB")
                    }
                };
                return Ok(Some(Piece { length, starts_member, fault: Some((member, problem)) }));
            }
        }
    }

    fn find_member(&mut self) -> io::Result<bool> {
        let (magic, searching, packed) = (self.compression.magic(), self.searching, self.codec.packed());
        // Tape blocks and some writers pad a file with zeros.
        let is_start = |byte: u8| if searching { byte == magic[0] } else { byte != 0 };
        loop {
            packed.member_start = packed.offset();
            let bytes = packed.fill_buf()?;
            let (found, length) = (bytes.iter().position(|&byte| is_start(byte)), bytes.len());
            packed.consume(found.unwrap_or(length));
            match found {
                None if length == 0 => return Ok(false),
                Some(_) if !searching || packed.is_at(magic)? => break,
                Some(_) => packed.consume(1),
                None => {}
            }
        }
        packed.member_start = packed.offset();
        Ok(true)
    }

    fn fill(&mut self, out: &mut [u8], length: &mut usize) -> io::Result<()> {
        if !std::mem::replace(&mut self.in_member, true) {
            *length = self.codec.start(out)?;
        }
        while *length < out.len() && self.in_member {
            let read = self.codec.read(&mut out[*length..])?;
            *length += read;
            self.in_member = read > 0;
        }
        Ok(())
    }
}

const GZIP: &[u8] = b"\x1f\x8b\x08";
