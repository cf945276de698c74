//! Inflates gzip members one by one, and finds the next after a broken one.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::bufread::GzDecoder;

pub(super) const MAGIC: &[u8] = b"\x1f\x8b\x08";
const READ_SIZE: u64 = 128 << 10;

/// A corrupt member can run on into those after it, so its bytes are kept for a second look, up to this many.
const LONGEST_REWIND: u64 = 4 << 20;

/// The outcome of one call to [`Members::inflate`].
pub(super) struct Piece {
    pub length: usize,
    /// The file offset of the member that the bytes start, if they do.
    pub starts_member: Option<u64>,
    /// The offset of a member that breaks off after these bytes, and why.
    pub fault: Option<(u64, &'static str)>,
}

pub(super) struct Members {
    decoder: GzDecoder<Packed>,
    in_member: bool,
    /// After a fault, magic bytes may be chance ones, whose failure is no news.
    searching: bool,
    /// Bytes read a second time. Held to the file's own length, so that the time stays linear.
    rewound: u64,
}

impl Members {
    pub fn new(source: Box<dyn Read + Send>) -> Members {
        let mut decoder = GzDecoder::new(Packed::default());
        decoder.get_mut().source = Some(source);
        Members { decoder, in_member: false, searching: false, rewound: 0 }
    }

    /// Inflates until `out` is full or a member ends. `None` is the end of the file.
    ///
    /// Nothing is given of a piece that proves corrupt, since it may be wrong before the place where that showed.
    pub fn inflate(&mut self, out: &mut [u8]) -> io::Result<Option<Piece>> {
        loop {
            let is_start = !self.in_member;
            if is_start && !self.start_member()? {
                return Ok(None);
            }
            let member = self.decoder.get_ref().member_start;
            let (length, error) = self.fill(out);
            let starts_member = is_start.then_some(member);
            let Some(error) = error else {
                self.searching = false;
                return Ok(Some(Piece { length, starts_member, fault: None }));
            };
            let packed = self.decoder.get_mut();
            if packed.failed {
                return Err(error);
            }
            self.rewound += packed.rewind(self.rewound);
            self.in_member = false;
            if !std::mem::replace(&mut self.searching, true) {
                let (length, problem) = match error.kind() {
                    ErrorKind::UnexpectedEof => (length, "the gzip data ends early"),
                    _ => (0, "the gzip data is corrupt"),
                };
                return Ok(Some(Piece { length, starts_member, fault: Some((member, problem)) }));
            }
        }
    }

    fn start_member(&mut self) -> io::Result<bool> {
        // Tape blocks and some writers pad a file with zeros.
        let is_start: fn(u8) -> bool =
            if self.searching { |byte| byte == MAGIC[0] } else { |byte| byte != 0 };
        let packed = self.decoder.get_mut();
        loop {
            packed.member_start = packed.offset();
            let bytes = packed.fill_buf()?;
            let (found, length) = (bytes.iter().position(|&byte| is_start(byte)), bytes.len());
            packed.consume(found.unwrap_or(length));
            match found {
                None if length == 0 => return Ok(false),
                Some(_) if !self.searching || packed.is_at_magic()? => break,
                Some(_) => packed.consume(1),
                None => {}
            }
        }
        packed.member_start = packed.offset();
        let packed = std::mem::take(packed);
        self.decoder.reset(packed);
        self.in_member = true;
        Ok(true)
    }

    fn fill(&mut self, out: &mut [u8]) -> (usize, Option<io::Error>) {
        let mut length = 0;
        while length < out.len() && self.in_member {
            match self.decoder.read(&mut out[length..]) {
                Ok(0) => self.in_member = false,
                Ok(read) => length += read,
                Err(error) => return (length, Some(error)),
            }
        }
        (length, None)
    }
}

/// The compressed bytes, buffered so that the current member can be gone back to.
#[derive(Default)]
struct Packed {
    source: Option<Box<dyn Read + Send>>,
    bytes: Vec<u8>,
    at: usize,
    /// The file offset of `bytes[0]`.
    base: u64,
    member_start: u64,
    /// Whether the source itself failed, which is not damage.
    failed: bool,
}

impl Packed {
    fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    /// Goes back to just after the member's first byte, if allowed, and returns how far that is.
    fn rewind(&mut self, rewound: u64) -> u64 {
        let distance = self.offset().saturating_sub(self.member_start + 1);
        if distance >= LONGEST_REWIND || rewound > self.offset() + 4 * LONGEST_REWIND {
            return 0;
        }
        self.at -= distance as usize;
        distance
    }

    fn is_at_magic(&mut self) -> io::Result<bool> {
        if self.bytes.len() - self.at < MAGIC.len() {
            self.read_more()?;
        }
        Ok(self.bytes[self.at..].starts_with(MAGIC))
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
