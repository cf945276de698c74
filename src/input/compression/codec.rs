//! Inflates one member of a file: a gzip member, or a zstd frame.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::bufread::GzDecoder;
use zstd::stream::raw::{Decoder, Operation};

use super::GZIP;
use super::packed::Packed;
use super::whole::WholeMember;
use crate::input::stream::Stream;

const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// The skippable frame in which a `.warc.zst` keeps the dictionary for all later frames.
const DICTIONARY: &[u8] = b"\x5d\x2a\x4d\x18";
const LARGEST_DICTIONARY: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// From a file's first four bytes, or all that it has.
    pub fn of(start: &[u8]) -> Option<Compression> {
        match start {
            [0x1f] | [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Compression::Zstd),
            [_, _, ..] if ZSTD.starts_with(start) => Some(Compression::Zstd),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        ["gzip", "zstd"][self as usize]
    }

    pub(super) fn magic(self) -> &'static [u8] {
        [GZIP, ZSTD][self as usize]
    }
}

pub(super) enum Codec {
    Gzip(Box<GzDecoder<Packed>>, Box<WholeMember>),
    Zstd { decoder: Decoder<'static>, packed: Packed, is_done: bool },
}

impl Codec {
    pub fn new(compression: Compression, source: Stream) -> io::Result<Codec> {
        let mut codec = match compression {
            Compression::Gzip => {
                Codec::Gzip(Box::new(GzDecoder::new(Packed::default())), Box::new(WholeMember::new()))
            }
            Compression::Zstd => {
                Codec::Zstd { decoder: Decoder::new()?, packed: Packed::default(), is_done: true }
            }
        };
        *codec.packed() = Packed::new(source);
        Ok(codec)
    }

    pub fn packed(&mut self) -> &mut Packed {
        match self {
            Codec::Gzip(decoder, _) => decoder.get_mut(),
            Codec::Zstd { packed, .. } => packed,
        }
    }

    /// Takes the next bytes for the start of a member, and returns how many of its plain bytes that put in `out`.
    pub fn start(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self {
            Codec::Gzip(decoder, whole) => {
                if let Some(length) = whole.take(decoder.get_mut(), out)? {
                    return Ok(length);
                }
                let packed = std::mem::take(decoder.get_mut());
                decoder.reset(packed);
            }
            Codec::Zstd { decoder, packed, is_done } => {
                *is_done = packed.is_at(DICTIONARY)?;
                if *is_done {
                    *decoder = Decoder::with_dictionary(&dictionary(packed)?)?
                } else {
                    decoder.reinit()?
                }
            }
        }
        Ok(0)
    }

    /// Gives no bytes at the member's end.
    pub fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (decoder, packed, is_done) = match self {
            Codec::Gzip(decoder, whole) => return whole.read(out).map_or_else(|| decoder.read(out), Ok),
            Codec::Zstd { decoder, packed, is_done } => (decoder, packed, is_done),
        };
        while !*is_done {
            let status = decoder.run_on_buffers(packed.fill_buf()?, out)?;
            packed.consume(status.bytes_read);
            *is_done = status.remaining == 0;
            if status.bytes_written > 0 {
                return Ok(status.bytes_written);
            } else if status.bytes_read == 0 && !*is_done {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(0)
    }
}

fn dictionary(packed: &mut Packed) -> io::Result<Vec<u8>> {
    let mut head = [[0; 4]; 2];
    packed.read_exact(head.as_flattened_mut())?;
    let length = u32::from_le_bytes(head[1]) as usize;
    if length > LARGEST_DICTIONARY {
        return Err(ErrorKind::InvalidData.into());
    }
    let mut bytes = Vec::new();
    if packed.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    if bytes.starts_with(ZSTD) { zstd::bulk::decompress(&bytes, LARGEST_DICTIONARY) } else { Ok(bytes) }
}
