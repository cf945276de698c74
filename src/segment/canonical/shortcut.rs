//! The canonical form of ordinary URLs, without a full parse.
//!
//! Each function gives exactly what `canonical` would, or `None` to leave the URL to it: ports, user
//! info, IP addresses, IDNs, backslashes, and dot segments other than leading ones.

use super::{Canonical, push_escape, push_escaped};
use crate::common::byte_block::{ByteBlock, LongBlock, WIDTH};

/// Nearly every host ends within one of these.
type HostBlock = LongBlock<2>;
/// And most paths, with their query and fragment, within one of these.
type PathBlock = LongBlock<3>;

#[inline]
pub(in crate::segment) fn absolute(address: &str, out: &mut Canonical) -> Option<()> {
    from_host(after_scheme(address).unwrap_or(address), out)
}

pub(in crate::segment) fn relative(href: &str, base: Option<&Canonical>, out: &mut Canonical) -> Option<()> {
    if let Some(rest) = after_scheme(href) {
        return from_host(rest, out);
    }
    let base = base?;
    if let Some(rest) = href.strip_prefix("//") {
        return from_host(rest, out);
    }
    if !keeps_host(href) {
        return None;
    }
    let (kept, rest, part) = match href.as_bytes().first() {
        None | Some(b'#') => (base.query_end, href, UrlPart::Query),
        Some(b'?') => (base.path_end, href, UrlPart::Path),
        Some(b'/') => (base.path_start, href, UrlPart::Path),
        Some(_) => {
            let (slash, rest) = climb(base, href)?;
            (slash + 1, rest, UrlPart::Path)
        }
    };
    out.text.clear();
    out.text.push_str(&base.text[..kept]);
    (out.is_ip, out.host_end) = (base.is_ip, base.host_end);
    (out.path_start, out.path_end) = (base.path_start, base.path_end);
    push_tail(rest, part, out)
}

/// Whether a link is certain to be valid, and on the host of its base.
#[inline]
pub(in crate::segment) fn keeps_host(href: &str) -> bool {
    // A browser skips tabs and line ends, and reads a backslash as a slash.
    let is_unclear = |byte: u8| byte <= b' ' || byte == b'\\';
    match href.as_bytes() {
        [b'/', second, ..] => *second != b'/' && !is_unclear(*second),
        bytes => {
            let ends_step = |&&byte: &&u8| matches!(byte, b'/' | b'?' | b'#' | b':') || is_unclear(byte);
            matches!(bytes.iter().find(ends_step), None | Some(b'/' | b'?' | b'#'))
        }
    }
}

#[inline]
pub(in crate::segment) fn has_other_scheme(href: &str) -> bool {
    ["javascript:", "mailto:", "tel:", "data:"].iter().any(|scheme| href.starts_with(scheme))
}

#[inline]
pub(in crate::segment) fn after_scheme(address: &str) -> Option<&str> {
    address.strip_prefix("https://").or_else(|| address.strip_prefix("http://"))
}

/// Splits off a host name that is already canonical and has no port.
#[inline(always)]
fn split_host(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let (mut end, mut last_label, mut doubled) = (0, 0, false);
    let (mut dot_before, mut hyphen_before) = (1, 0);
    loop {
        let block = HostBlock::at(bytes, end);
        let length = block.within(*b"-._", [(b'a', b'z'), (b'0', b'9')]).trailing_ones() as usize;
        let [dots, hyphens] =
            [block.any_of(*b"."), block.any_of(*b"-")].map(|found| found & ((1 << length) - 1));
        // Two dots make an empty label, and two hyphens may be punycode, which has to be validated.
        doubled |= dots & (dots << 1 | dot_before) | hyphens & (hyphens << 1 | hyphen_before) != 0;
        last_label = dots.checked_ilog2().map_or(last_label, |dot| end + dot as usize + 1);
        end += length;
        if length < HostBlock::WIDTH {
            break;
        }
        (dot_before, hyphen_before) = (dots >> (HostBlock::WIDTH - 1), hyphens >> (HostBlock::WIDTH - 1));
    }
    // A last label that starts with a digit may make the host an IP address.
    let is_name = last_label < end && !bytes[last_label].is_ascii_digit() && !doubled;
    (is_name && matches!(bytes.get(end), None | Some(b'/' | b'?' | b'#'))).then(|| text.split_at(end))
}

/// The same for a short host, and quicker, but it may give one that is empty, ends in a dot, or is an IP address.
#[inline(always)]
pub(in crate::segment) fn short_host(text: &str) -> Option<&[u8]> {
    let block = HostBlock::at(text.as_bytes(), 0);
    let length = block.within(*b"_", [(b'-', b'.'), (b'a', b'z'), (b'0', b'9')]).trailing_ones();
    let marks = block.within([], [(b'-', b'.')]);
    let (host, rest) = text.as_bytes().split_at(length as usize);
    let is_plain = (marks & (marks << 1 | 1)).trailing_zeros() >= length;
    (is_plain && matches!(rest.first(), None | Some(b'/' | b'?' | b'#'))).then_some(host)
}

fn from_host(text: &str, out: &mut Canonical) -> Option<()> {
    let (host, rest) = split_host(text)?;
    out.text.clear();
    (out.is_ip, out.host_end, out.path_start) = (false, host.len(), host.len());
    if !rest.starts_with('/') {
        out.text.extend([host, "/"]);
    } else if let Some(ends) = ends_if_canonical(text.as_bytes(), host.len()) {
        [out.path_end, out.query_end] = ends;
        out.text.push_str(text);
        return Some(());
    } else {
        out.text.push_str(host);
    }
    push_tail(rest, UrlPart::Path, out)
}

/// Where the path and the query end, if all from the path's first slash on is short and stands for itself.
#[inline(always)]
fn ends_if_canonical(bytes: &[u8], slash: usize) -> Option<[usize; 2]> {
    let length = Some((bytes.len() - slash) as u32).filter(|&length| length as usize <= PathBlock::WIDTH)?;
    let block = PathBlock::at(bytes, slash);
    let plain = block.within(*b"!&=_~", [(b'#', b'$'), (b'(', b';'), (b'?', b'Z'), (b'a', b'z')]);
    let query_end = block.any_of(*b"#").trailing_zeros().min(length);
    let path_end = block.any_of(*b"?").trailing_zeros().min(query_end);
    let has_empty_part = (path_end + 1 == query_end) | (query_end + 1 == length);
    let is_plain = (plain & !(block.any_of(*b".") & block.any_of(*b"/") << 1)).trailing_ones() == length;
    (is_plain & !has_empty_part).then_some([path_end, query_end].map(|end| slash + end as usize))
}

/// Applies leading `./` and `../` steps, and returns the slash of the base that the rest follows.
fn climb<'a>(base: &Canonical, mut href: &'a str) -> Option<(usize, &'a str)> {
    let mut slash = base.last_slash();
    loop {
        if let Some(rest) = href.strip_prefix("./") {
            href = rest;
        } else if let Some(rest) = href.strip_prefix("../") {
            // The `url` crate takes a step such as `c:` for a drive, and does not climb past it.
            if base.text[..slash].ends_with([':', '|']) {
                return None;
            }
            href = rest;
            slash = base.text[..slash].rfind('/').unwrap_or(slash);
        } else {
            return Some((slash, href));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum UrlPart {
    Path,
    Query,
    Fragment,
}

/// Appends the rest of a URL to `out`, whose text so far ends within `part`.
fn push_tail(tail: &str, mut part: UrlPart, out: &mut Canonical) -> Option<()> {
    let bytes = tail.as_bytes();
    let mut at = 0;
    loop {
        let plain = plain_end(bytes, at) - at;
        if plain > 0 {
            out.text.push_str(&tail[at..at + plain]);
        }
        at += plain + 1;
        let Some(&byte) = bytes.get(at - 1) else { break };
        let after = &bytes[at..];
        let starts_step = part == UrlPart::Path && out.text.ends_with('/');
        match byte {
            b'.' if starts_step && !after.first().is_some_and(u8::is_ascii_alphanumeric) => return None,
            b'%' if starts_step && matches!(after, [b'2', b'e' | b'E', ..]) => return None,
            b'%' => at += push_escape(after, &mut out.text),
            b'?' if part == UrlPart::Path => {
                out.path_end = out.text.len();
                out.text.push('?');
                part = UrlPart::Query;
            }
            b'#' if part != UrlPart::Fragment => {
                end_query(part, out);
                out.text.push('#');
                part = UrlPart::Fragment;
            }
            b'.' | b'?' | b'#' => out.text.push(byte.into()),
            b'[' | b']' if part != UrlPart::Path => out.text.push(byte.into()),
            b' ' | 0x80.. => push_escaped(byte, &mut out.text),
            _ => return None,
        }
    }
    if part != UrlPart::Fragment {
        end_query(part, out);
    } else if out.text.len() == out.query_end + 1 {
        out.text.pop();
    }
    Some(())
}

/// Passes the bytes that stand for themselves in a path, a query and a fragment alike, but no dot that may start a step.
#[inline]
fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let block = ByteBlock::at(bytes, at);
        let plain = block.within(*b"!$&=_~", [(b'(', b';'), (b'@', b'Z'), (b'a', b'z')]);
        let length =
            (plain & !(block.any_of(*b".") & (block.any_of(*b"/") << 1 | 1))).trailing_ones() as usize;
        at += length;
        if length < WIDTH {
            return at;
        }
    }
}

fn end_query(part: UrlPart, out: &mut Canonical) {
    if part == UrlPart::Path {
        out.path_end = out.text.len();
    } else if out.text.len() == out.path_end + 1 {
        out.text.pop();
    }
    out.query_end = out.text.len();
}
