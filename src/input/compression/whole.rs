//! Inflates a small gzip member in one call, which libdeflate does faster than any inflater that streams.

use std::io::{self, BufRead};

use libdeflater::Decompressor;
use memchr::memmem;

use super::GZIP;
use super::packed::Packed;

const LARGEST_PACKED: usize = 1 << 20;
const LARGEST_PLAIN: usize = 2 << 20;
/// The flag for a checksum of the header, which libdeflate does not check.
const HEADER_CHECKSUM: u8 = 2;
/// libdeflate slows down near the end of its buffer.
const SLACK: usize = 512;

pub(super) struct WholeMember {
    inflater: Decompressor,
    next_member: memmem::Finder<'static>,
    buffer: Vec<u8>,
    /// The part of `buffer` that is still to be read. `None` if the member is left to the streaming inflater.
    unread: Option<std::ops::Range<usize>>,
}

impl WholeMember {
    pub fn new() -> WholeMember {
        let next_member = memmem::Finder::new(GZIP);
        WholeMember { inflater: Decompressor::new(), next_member, buffer: Vec::new(), unread: None }
    }

    /// Takes the member that `packed` is at, if it is small and sound, and otherwise takes nothing. Returns how much
    /// of it is in `out`: all, or else none.
    pub fn take(&mut self, packed: &mut Packed, out: &mut [u8]) -> io::Result<Option<usize>> {
        self.unread = None;
        let member = packed.up_to_next(&self.next_member, LARGEST_PACKED)?;
        let Some(size) = size_if_whole(member) else { return Ok(None) };
        let fits = size + SLACK <= out.len();
        if !fits && self.buffer.len() < size + SLACK {
            self.buffer.resize(size + SLACK, 0);
        }
        if self.inflater.gzip_decompress(member, if fits { out } else { &mut self.buffer }) != Ok(size) {
            return Ok(None);
        }
        let (length, given) = (member.len(), if fits { size } else { 0 });
        packed.consume(length);
        self.unread = Some(given..size);
        Ok(Some(given))
    }

    pub fn read(&mut self, out: &mut [u8]) -> Option<usize> {
        let unread = self.unread.as_mut()?;
        let length = unread.len().min(out.len());
        if length > 0 {
            out[..length].copy_from_slice(&self.buffer[unread.start..][..length]);
        }
        unread.start += length;
        Some(length)
    }
}

/// libdeflate does not say where a member ends. But one ends with its size, so if it inflates to a size that is found
/// nowhere earlier, it ends where `member` does.
fn size_if_whole(member: &[u8]) -> Option<usize> {
    let last = member.last_chunk()?;
    let size = u32::from_le_bytes(*last) as usize;
    (size <= LARGEST_PLAIN
        && member[3] & HEADER_CHECKSUM == 0
        && memchr::memchr_iter(last[0], member).find(|&at| member[at..].starts_with(last))? + 4
            == member.len())
    .then_some(size)
}
