//! Undoes the transfer and content codings of an HTTP body.
//!
//! Writers often decode a body and keep its headers, so one that is not in its declared coding is taken as it is.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

use crate::input::{LARGEST_RECORD, MOST_EXPANSION};

/// Each layer costs a pass over the body, and real responses have at most three, though proxies repeat them.
const MOST_CODINGS: usize = 16;
const GZIP: &[u8] = b"\x1f\x8b";

/// The size at which a body is cut when it is decoded.
pub(super) fn limit(coded: &[u8]) -> usize {
    coded.len().saturating_mul(MOST_EXPANSION).clamp(1 << 20, LARGEST_RECORD)
}

/// The plain body, at most one byte past its [`limit`]; `None` if a coding is unknown or broken.
pub(super) fn decode<'a>(codings: &[&[u8]], body: &'a [u8], breaks_off: &mut bool) -> Option<Cow<'a, [u8]>> {
    if codings.len() > MOST_CODINGS {
        return None;
    }
    let (limit, mut body) = (limit(body), Cow::Borrowed(body));
    let mut pending = Vec::from_iter(codings.iter().rev().map(|coding| coding.to_ascii_lowercase()));
    // Servers list codings twice and in the wrong order, so one that does not apply is tried again further in.
    'layers: while !pending.is_empty() {
        for index in 0..pending.len() {
            if pending[..index].contains(&pending[index]) {
                continue;
            }
            if let Some(decoded) = undo(&pending[index], &body, limit, breaks_off)? {
                pending.remove(index);
                body = Cow::Owned(decoded);
                continue 'layers;
            }
        }
        break;
    }
    let is_garbled = || is_binary(&body) && !body.trim_ascii_start().starts_with(b"<");
    let is_compressed =
        |coding: &Vec<u8>| matches!(&coding[..], b"gzip" | b"x-gzip" | b"deflate" | b"br" | b"zstd");
    let is_still_coded = body.starts_with(GZIP) || (pending.iter().any(is_compressed) && is_garbled());
    (!is_still_coded).then_some(body)
}

/// `None` if the coding is unknown or broken, and `Some(None)` if the bytes are not in it.
fn undo(coding: &[u8], bytes: &[u8], limit: usize, breaks_off: &mut bool) -> Option<Option<Vec<u8>>> {
    Some(match coding {
        b"chunked" => dechunk(bytes),
        b"gzip" | b"x-gzip" | b"deflate" if bytes.starts_with(GZIP) => {
            Some(read(MultiGzDecoder::new(bytes), bytes, limit, breaks_off)?)
        }
        b"gzip" | b"x-gzip" | b"none" => None,
        b"deflate" => read(ZlibDecoder::new(bytes), bytes, limit, breaks_off)
            .or_else(|| read(DeflateDecoder::new(bytes), bytes, limit, breaks_off)),
        b"br" => read(brotli_decompressor::Decompressor::new(bytes, 4096), bytes, limit, breaks_off),
        b"zstd" => read(zstd::Decoder::with_buffer(bytes).ok()?, bytes, limit, breaks_off),
        // Quirk of misconfigured servers: the charset is sent as a coding.
        other if encoding_rs::Encoding::for_label(other).is_some() => None,
        _ => return None,
    })
}

/// Crawlers cut long bodies, so a stream that breaks off still gives what it held until then.
fn read(decoder: impl Read, coded: &[u8], limit: usize, breaks_off: &mut bool) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    let is_whole = decoder.take(limit as u64 + 1).read_to_end(&mut plain).is_ok();
    let is_decoded =
        if is_whole { !plain.is_empty() || is_binary(coded) } else { !plain.is_empty() && is_binary(coded) };
    *breaks_off |= is_decoded && !is_whole;
    is_decoded.then_some(plain)
}

/// Whether the start holds control bytes that text does not, as the MIME sniffing standard tells binary data.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f);
    encoding_rs::Encoding::for_bom(bytes).is_none() && bytes.iter().take(512).any(is_control)
}

/// `None` if the body does not start with a chunk. What follows a broken chunk is kept as it is.
fn dechunk(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut plain = None;
    while let Some((size, data)) = chunk_size(rest) {
        let plain = plain.get_or_insert_with(|| Vec::with_capacity(rest.len()));
        if size == 0 {
            rest = &[];
            break;
        }
        let (chunk, after) = data.split_at(size.min(data.len()));
        plain.extend_from_slice(chunk);
        rest = after;
    }
    plain.map(|mut plain| {
        plain.extend_from_slice(rest);
        plain
    })
}

fn chunk_size(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let bytes = bytes.trim_ascii_start();
    let line_end = memchr::memchr(b'\n', bytes)?;
    let digits = bytes[..line_end].split(|&byte| byte == b';').next()?.trim_ascii();
    Some((usize::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?, &bytes[line_end + 1..]))
}
