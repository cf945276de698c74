//! Inflates a small gzip member in one call, which libdeflate does faster than any inflater that streams.

use std::io;

use libdeflater::Decompressor;
use memchr::memmem;

use super::codec::Compression;
use super::packed::Packed;

const LARGEST_PACKED: usize = 1 << 20;
const LARGEST_PLAIN: usize = 2 << 20;
/// The flag for a checksum of the header, which libdeflate does not check.
const HEADER_CHECKSUM: u8 = 2;

pub(super) struct WholeMember {
    inflater: Decompressor,
    next_member: memmem::Finder<'static>,
    buffer: Vec<u8>,
    /// The part of `buffer` that is still to be read. `None` if the member is left to the streaming inflater.
    unread: Option<std::ops::Range<usize>>,
}

impl WholeMember {
    pub fn new() -> WholeMember {
        let next_member = memmem::Finder::new(Compression::Gzip.magic());
        WholeMember { inflater: Decompressor::new(), next_member, buffer: Vec::new(), unread: None }
    }

    /// Takes the member that `packed` is at, if it is small and sound, and otherwise takes nothing.
    pub fn take(&mut self, packed: &mut Packed) -> io::Result<bool> {
        self.unread = None;
        let member = packed.up_to_next(&self.next_member, LARGEST_PACKED)?;
        let length = member.len();
        self.unread = self.inflate(member).map(|size| 0..size);
        if self.unread.is_some() {
            io::BufRead::consume(packed, length);
        }
        Ok(self.unread.is_some())
    }

    pub fn read(&mut self, out: &mut [u8]) -> Option<usize> {
        let unread = self.unread.as_mut()?;
        let length = unread.len().min(out.len());
        out[..length].copy_from_slice(&self.buffer[unread.start..][..length]);
        unread.start += length;
        Some(length)
    }

    /// libdeflate does not say where a member ends. But one ends with its size, so if that is found nowhere
    /// earlier, it ends where `member` does.
    fn inflate(&mut self, member: &[u8]) -> Option<usize> {
        let size_bytes = member.last_chunk()?;
        let size = u32::from_le_bytes(*size_bytes) as usize;
        if size > LARGEST_PLAIN
            || member[3] & HEADER_CHECKSUM != 0
            || memmem::find(member, size_bytes)? + 4 < member.len()
        {
            return None;
        }
        if self.buffer.len() < size + SLACK {
            self.buffer.resize(size + SLACK, 0);
        }
        self.inflater.gzip_decompress(member, &mut self.buffer).ok().filter(|&found| found == size)
    }
}

/// libdeflate slows down near the end of its buffer.
const SLACK: usize = 512;
